// Buffers, the queue, the pool, and finding and running the C compiler.
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "backends/cpu/c_compiler.h"
#include "backends/cpu/harness.h"
#include "backends/cpu/program.h"
#include "backends/cpu/thread_pool.h"
#include "support/error.h"
#include "support/scratch.h"

namespace tornado::cpu::testing {
namespace {

const std::string kIncrement = R"(
memory @a argument i32
kernel "k" (%n: i32, %length: i32) buffers (@a) loops 1 {
  parallel ^p %n (%i: i32) {
    %inBounds: bool = ult %i, %length
    check %inBounds, %i, %length
    %x: i32 = load @a %i
    %more: i32 = add %x, i32 1
    store @a %i, %more
    continue ^p
  }
  return
})";

class VectorData final : public runtime::HostData {
 public:
  VectorData(std::vector<int>& elements, bool stable) : bytes_(elements), stable_(stable) {}
  size_t bytes() const override { return bytes_.size(); }
  std::byte* stableAddress() override { return stable_ ? bytes_.data() : nullptr; }
  void read(size_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), &bytes_[offset], into.size());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::memcpy(&bytes_[offset], from.data(), from.size());
  }

 private:
  Array bytes_;
  bool stable_;
};

TEST(Queue, CopiesAndClearsParts) {
  constexpr int kCount = 700'000;
  for (const bool stable : {false, true}) {
    std::vector<int> from = countFrom(0, kCount);
    std::vector<int> to(kCount, -1);
    VectorData source(from, stable);
    VectorData destination(to, stable);
    const auto buffer = device().allocate(source.bytes());
    const auto queue = device().createQueue();
    queue->upload(*buffer, source, 4, source.bytes() - 4);
    queue->clear(*buffer, 12, 8);
    queue->download(*buffer, destination, 8, source.bytes() - 12);
    EXPECT_FALSE(queue->finish());
    from[0] = from[1] = from.back() = -1;
    from[3] = from[4] = 0;
    EXPECT_EQ(to, from);
  }
  EXPECT_EQ(device().allocate(0)->bytes(), 0);
}

TEST(Queue, ReportsTheFirstLaunchThatFaultedAndThenForgetsIt) {
  const Compiled compiled(parseKernels(kIncrement));
  std::vector<int> data(10);
  const auto buffer = device().alias(Array(data));
  const auto queue = device().createQueue();
  const auto launch = [&](int length) {
    queue->launch(
        {&compiled.program(), 0, {10, 1, 1}, nullptr, std::array{buffer.get()}, std::array<ir::Bits, 2>{10, length}});
  };
  for (const int length : {10, 7, 2}) launch(length);
  const auto fault = queue->finish();
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->launch, fault->first), std::tuple(1, 7));
  launch(10);
  EXPECT_FALSE(queue->finish());
}

TEST(Device, WorksOnMisalignedHostMemory) {
  std::vector<std::byte> bytes(1 + 4 * 50);
  Compiled(parseKernels(kIncrement))
      .run({.extent = {50, 1, 1}, .buffers = {std::span(bytes).subspan(1)}, .scalars = {50, 50}});
  for (size_t i = 0; i < bytes.size(); ++i) ASSERT_EQ(static_cast<int>(bytes[i]), i % 4 == 1 ? 1 : 0);
}

TEST(Device, ServesManyThreadsAtOnce) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([] {
      constexpr int kCount = 200'000;
      const Compiled compiled(parseKernels(kIncrement));
      std::vector<int> data(kCount);
      for (int i = 0; i < 50; ++i)
        compiled.run({.extent = {kCount, 1, 1}, .buffers = {data}, .scalars = {kCount, kCount}});
      EXPECT_EQ(data, std::vector<int>(kCount, 50));
    });
  }
}

TEST(ThreadPool, RunsTasksSideBySide) {
  ThreadPool pool(4);
  std::atomic<int> arrived = 0;
  pool.run(4, [&](size_t) {
    for (++arrived; arrived < 4;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 4);
}

TEST(ThreadPool, PassesOnAnErrorAndStaysUsable) {
  ThreadPool pool(3);
  EXPECT_THROW(pool.run(100,
                        [](size_t index) {
                          if (index == 60) fail(ErrorKind::OutOfMemory, "full");
                        }),
               Error);
  std::atomic<size_t> sum = 0;
  pool.run(100, [&](size_t index) { sum += index; });
  EXPECT_EQ(sum, 4950);
}

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value, 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

void expectFailure(ErrorKind kind, std::string_view part, const runtime::CompileOptions& options = {}) {
  try {
    const Compiled compiled(parseKernels(kIncrement), options);
    ADD_FAILURE() << "it compiled";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind);
    EXPECT_NE(std::string_view(error.what()).find(part), std::string_view::npos) << error.what();
  }
}

TEST(CCompiler, SaysWhereItLooked) {
  const ScopedVariable option("TORNADO_CPU_COMPILER", "");
  const ScopedVariable path("PATH", "/no/bin");
  const ScopedVariable cc("CC", "my-cc -m64");
  const ScopedVariable conda("CONDA_PREFIX", "/no/conda");
  expectFailure(ErrorKind::Unavailable, "my-cc, cc, gcc, clang, /no/conda/bin/x86_64-conda-linux-gnu-gcc");
}

TEST(CCompiler, DoesNotReplaceAChosenOne) {
  const ScopedVariable missing("TORNADO_CPU_COMPILER", "/no/cc");
  expectFailure(ErrorKind::Unavailable, "tornado.cpu.compiler is '/no/cc'");
  const ScopedVariable useless("TORNADO_CPU_COMPILER", "true");
  expectFailure(ErrorKind::Device, "needs GCC or Clang");
}

TEST(CCompiler, ShowsItsOutputAndTheSourceWhenItFails) {
  expectFailure(ErrorKind::Device, "no-such-flag", {.compilerFlags = {"--no-such-flag"}});
  std::string shown;
  expectFailure(ErrorKind::Device, "kernel.c:",
                {.compilerFlags = {"-Dtornado_work=1"},
                 .onSource = [&](std::string_view source, std::string_view) { shown = source; }});
  EXPECT_NE(shown.find("void k_kernel("), std::string::npos);
}

TEST(CCompiler, TakesFlagsFromTheOptions) {
  const ScopedVariable flags("TORNADO_CPU_COMPILER_FLAGS", "-O1 --not-a-flag");
  expectFailure(ErrorKind::Device, "-O1 --not-a-flag");
}

// The real compiler, but while the file "broken" exists, that script runs after it with the library as its argument.
class BrokenCompiler : public ::testing::Test {
 protected:
  void expectFailureAndRecovery(const std::string& script, std::string_view message) {
    const std::string broken = folder_.script("broken", script);
    expectFailure(ErrorKind::Device, message);
    std::filesystem::remove(broken);
    std::vector<int> values{1};
    Compiled(parseKernels(kIncrement)).run({.buffers = {values}, .scalars = {1, 1}});
    EXPECT_EQ(values[0], 2);
  }

  // No shell may see this name.
  test::Scratch folder_{"a b;$(no) 'c'"};
  ScopedVariable real_{"REAL_COMPILER", CCompiler::find({}).program().c_str()};
  ScopedVariable temporary_{"TMPDIR", folder_.path().c_str()};
  ScopedVariable compiler_{"TORNADO_CPU_COMPILER", folder_
                                                       .script("cc", R"(
    broken="$(dirname "$0")/broken"
    "$REAL_COMPILER" "$@" || exit
    while [ $# -gt 0 ] && [ "$1" != -o ]; do shift; done
    if [ $# -gt 0 ] && [ -f "$broken" ]; then exec "$broken" "$2"; fi)")
                                                       .c_str()};
};

TEST_F(BrokenCompiler, OneThatCrashes) { expectFailureAndRecovery("kill -9 $$", "ended by signal 9"); }

TEST_F(BrokenCompiler, OneThatLeavesHalfALibrary) {
  expectFailureAndRecovery(R"(truncate --size 3000 "$1")", "no whole library");
}

TEST_F(BrokenCompiler, OneThatHangs) {
  CCompiler::find({});
  folder_.script("cc", "sleep 100000");
  const ScopedVariable timeout("TORNADO_CPU_COMPILER_TIMEOUT", "1");
  expectFailure(ErrorKind::Device, "killed after 1 s, the limit in tornado.cpu.compiler.timeout");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

TEST(CCompiler, NamesAFolderItCannotWriteTo) {
  const Compiled works(parseKernels(kIncrement));
  const ScopedVariable folder("TMPDIR", "/no/tmp");
  expectFailure(ErrorKind::Device, "cannot write to /no/tmp", {.compilerFlags = {"-DNOT_YET_LOADED"}});
}

TEST(CCompiler, EqualKernelsShareOneLibraryForAsLongAsEitherLives) {
  const auto codeOf = [](const Compiled& compiled) {
    return static_cast<const Program&>(compiled.program()).kernel(0).function;
  };
  const runtime::CompileOptions options{.compilerFlags = {"-DSHARED"}};
  std::optional<Compiled> first(std::in_place, parseKernels(kIncrement), options);
  const Compiled second(parseKernels(kIncrement), options);
  EXPECT_EQ(codeOf(*first), codeOf(second));
  EXPECT_NE(codeOf(Compiled(parseKernels(kIncrement))), codeOf(second));
  first.reset();
  std::vector<int> values{1};
  second.run({.buffers = {values}, .scalars = {1, 1}});
  EXPECT_EQ(values[0], 2);
}

}  // namespace
}  // namespace tornado::cpu::testing
