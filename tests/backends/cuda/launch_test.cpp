// Launches: that every iteration runs once, that arguments arrive, and that the device's limits are met.
#include <numeric>
#include <thread>

#include "backends/cuda/harness.h"
#include "support/log.h"

namespace tornado::cuda::test {
namespace {

using runtime::Extent;
using runtime::Grid;

constexpr const char* kCountVisits = R"(
memory @visits argument i32
kernel "visit" (%nx: i32, %ny: i32, %nz: i32) buffers (@visits) loops 3 {
  parallel ^z #2 %nz (%z: i32) {
    parallel ^y #1 %ny (%y: i32) {
      parallel ^x %nx (%x: i32) {
        %plane: i32 = mul %z, %ny
        %row: i32 = add %plane, %y
        %start: i32 = mul %row, %nx
        %cell: i32 = add %start, %x
        %old: i32 = atomic_add @visits %cell, i32 1
        continue ^x
      }
      continue ^y
    }
    continue ^z
  }
  return
})";

void expectOneVisitEach(const Extent& extent, const std::optional<Grid>& grid = std::nullopt) {
  static const auto program = compile(kCountVisits);
  const size_t cells = extent[0] * extent[1] * extent[2];
  Session session;
  runtime::Buffer* visits = session.zeros<int32_t>(cells);
  session.launch(program, {0, extent, grid, {visits}, {extent[0], extent[1], extent[2]}});
  EXPECT_TRUE(session.download<int32_t>(visits) == std::vector<int32_t>(cells, 1)) << testing::PrintToString(extent);
}

TEST(Launch, EveryIterationRunsOnce) {
  for (const Extent& extent : {Extent{1, 1, 1}, {1001, 1, 1}, {33, 9, 5}, {3, 777, 1}, {1, 1, 130}}) {
    expectOneVisitEach(extent);
  }
}

TEST(Launch, EveryIterationRunsOnceWhateverTheUsersGrid) {
  expectOneVisitEach({100, 7, 3}, Grid{{10, 2, 2}, Extent{3, 2, 1}});
  expectOneVisitEach({100, 7, 3}, Grid{{512, 16, 4}, std::nullopt});
  expectOneVisitEach({100, 7, 3}, groupsOf(64, 64));
}

TEST(Launch, LoopsLongerThanTheLargestGridStride) {
  expectOneVisitEach({1, 70000, 1}, Grid{{1, 70000, 1}, Extent{1, 1, 1}});
}

TEST(Launch, AnImpossibleBlockForLoopsIsDroppedWithOneWarning) {
  static std::vector<std::string> warnings;
  warnings.clear();
  const auto program = compile(kCountVisits);
  Session session;
  runtime::Buffer* visits = session.zeros<int32_t>(50);
  setLogSink([](Stream, std::string_view text) { warnings.emplace_back(text); });
  for (int i = 0; i < 2; ++i) session.launch(program, {0, {50, 1, 1}, groupsOf(4096, 4096), {visits}, {50, 1, 1}});
  setLogSink(nullptr);
  EXPECT_EQ(session.download<int32_t>(visits), std::vector<int32_t>(50, 2));
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find("4096 x 1 x 1"), std::string::npos);
}

TEST(Launch, ThreadsShareAProgram) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 1; t <= 4; ++t) {
    threads.emplace_back([t] {
      for (int round = 1; round <= 5; ++round) expectOneVisitEach({50 * t, round, 1});
    });
  }
}

TEST(Launch, ScalarsOfEveryTypeArriveAndAnEmptyBufferIsHarmless) {
  const auto program = compile(R"(
memory @empty argument f32
memory @out argument f64
kernel "scalars" (%flag: bool, %l: i64, %i: i32, %d: f64, %f: f32) buffers (@empty, @out) loops 0 {
  %a: f64 = select %flag, f64 1, f64 2
  %b: f64 = convert %l
  %c: f64 = convert %i
  %e: f64 = convert %f
  store @out i32 0, %a
  store @out i32 1, %b
  store @out i32 2, %c
  store @out i32 3, %d
  store @out i32 4, %e
  return
})");
  Session session;
  runtime::Buffer* out = session.zeros<double>(5);
  session.launch(program, {.buffers = {session.zeros<float>(0), out},
                           .scalars = {1, -5000000000, -7, ir::bitsOf(0.1), ir::bitsOf(-2.5F)}});
  EXPECT_EQ(session.download<double>(out), (std::vector<double>{1, -5e9, -7, 0.1, -2.5}));
}

TEST(Launch, AUserGridRunsWholeGroupsInThreeDimensions) {
  std::string text = "memory @sums argument i32\nkernel \"ids\" () buffers (@sums) user_grid {\n";
  int cell = 0;
  for (const char* op : {"local_id", "group_id", "group_size", "group_count"}) {
    for (int axis = 0; axis < 3; ++axis, ++cell) {
      text += fmt::format("%v{0}: i32 = {1} #{2}\n%old{0}: i32 = atomic_add @sums i32 {0}, %v{0}\n", cell, op, axis);
    }
  }
  const auto program = compile(text + "return\n}");
  Session session;
  runtime::Buffer* sums = session.zeros<int32_t>(12);
  session.launch(program, {.grid = Grid{{0, 1, 1}, Extent{4, 1, 1}}, .buffers = {sums}});
  session.launch(program, {.grid = Grid{{9, 4, 7}, Extent{5, 3, 2}}, .buffers = {sums}});
  constexpr int kThreads = 10 * 6 * 8;
  std::vector<int32_t> expected;
  for (const double mean : {2.0, 1.0, 0.5, 0.5, 0.5, 1.5, 5.0, 3.0, 2.0, 2.0, 2.0, 4.0}) {
    expected.push_back(static_cast<int32_t>(mean * kThreads));
  }
  EXPECT_EQ(session.download<int32_t>(sums), expected);
}

// Each thread carries `kValues` numbers around a loop, in which each is added to its neighbour.
TEST(Launch, TheLargestBlockRunsEvenARegisterHungryKernel) {
  constexpr int kValues = 100;
  constexpr int kRounds = 3;
  std::string initial, arguments, body, next, stores;
  for (int v = 0; v < kValues; ++v) {
    initial += ", %t";
    arguments += fmt::format(", %a{}: i32", v);
    body += fmt::format("%m{0}: i32 = xor %a{0}, i32 {0}\n%n{0}: i32 = add %m{0}, %a{1}\n", v, (v + 1) % kValues);
    next += fmt::format(", %n{}", v);
    stores += fmt::format("%s{}: i32 = add %s{}, %n{}\n", v + 1, v, v);
  }
  const auto program = compile(fmt::format(R"(
memory @out argument i32
kernel "hungry" (%rounds: i32, %s0: i32) buffers (@out) user_grid {{
  %t: i32 = local_id
  loop ^round i32 1{} (%round: i32{}) {{
    {}
    %again: bool = lt %round, %rounds
    %following: i32 = add %round, i32 1
    if ^more %again {{ continue ^round %following{} }} else {{ break ^more }}
    {}
    store @out %t, %s{}
    break ^round
  }}
  return
}})",
                                           initial, arguments, body, next, stores, kValues));
  const int threads = device().info().maxGroupThreads;
  std::vector<int32_t> expected;
  for (int t = 0; t < threads; ++t) {
    std::vector<int32_t> values(kValues, t);
    for (int round = 0; round < kRounds; ++round) {
      const std::vector<int32_t> old = values;
      for (int v = 0; v < kValues; ++v) values[v] = (old[v] ^ v) + old[(v + 1) % kValues];
    }
    expected.push_back(std::accumulate(values.begin(), values.end(), 0));
  }
  Session session;
  runtime::Buffer* out = session.zeros<int32_t>(threads);
  session.launch(program, {.grid = groupsOf(threads, threads), .buffers = {out}, .scalars = {kRounds, 0}});
  EXPECT_EQ(session.download<int32_t>(out), expected);
}

TEST(Compile, ArraysTooLargeForTheDeviceAreRefusedByName) {
  const auto withArray = [](const char* space, int length) {
    compile(
        fmt::format("memory @a {} f32 length {}\nkernel \"big\" () buffers () user_grid {{\n"
                    "store @a i32 0, f32 1\nreturn\n}}",
                    space, length));
  };
  EXPECT_TRUE(fails(ErrorKind::Unsupported, {"big", "49168 bytes", "49152"}, [&] { withArray("shared", 12289); }));
  EXPECT_TRUE(fails(ErrorKind::Unsupported, {"big", "4000000 bytes"}, [&] { withArray("private", 1000000); }));
}

TEST(Compile, LocalArraysMayFillAllThatTheFaultFlagsLeave) {
  const auto withLength = [](int length) {
    compile(fmt::format(R"(
memory @out argument f32
memory @tile shared f32 length {}
fault throw "java.lang.Error" "" ()
kernel "full" (%fine: bool, %i: i32) buffers (@out) user_grid {{
  %t: i32 = local_id
  check %fine, i32 0, i32 0
  store @tile %t, f32 1
  barrier
  %v: f32 = load @tile %i
  store @out %t, %v
  return
}})",
                        length));
  };
  EXPECT_NO_THROW(withLength(12284));
  EXPECT_TRUE(fails(ErrorKind::Unsupported, {"49136 (49152 without checks)"}, [&] { withLength(12285); }));
}

TEST(Compile, TheSourceIsShownEvenIfItsCompilationFails) {
  std::string shown;
  const runtime::CompileOptions options{.compilerFlags = {"--bad-flag"},
                                        .onSource = [&](std::string_view text, std::string_view) { shown = text; }};
  EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"--bad-flag"}, [&] { compile(kCountVisits, options); }));
  EXPECT_NE(shown.find(device().info().emitsPtx ? ".entry" : "extern \"C\" __global__"), std::string::npos);
}

TEST(Compile, MultiplyAddIsFusedOnlyIfAllowed) {
  constexpr float kNearOne = 1 + 0x1p-13F;
  for (const bool fused : {true, false}) {
    const auto program = compile(R"(
memory @out argument f32
kernel "mad" (%a: f32, %c: f32) buffers (@out) loops 0 {
  %product: f32 = mul fast %a, %a
  %sum: f32 = add fast %product, %c
  store @out i32 0, %sum
  return
})",
                                 {.fuseMultiplyAdd = fused});
    Session session;
    runtime::Buffer* out = session.zeros<float>(1);
    session.launch(program, {.buffers = {out}, .scalars = {ir::bitsOf(kNearOne), ir::bitsOf(-1.0F)}});
    EXPECT_EQ(session.download<float>(out)[0], fused ? 0x1p-12F + 0x1p-26F : 0x1p-12F);
  }
}

}  // namespace
}  // namespace tornado::cuda::test
