// Kernels of parallel loops: their ranges, their accesses to memory, and their faults.
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <climits>

#include "backends/cpu/harness.h"
#include "support/error.h"

namespace tornado::cpu::testing {
namespace {

TORNADO_TEST_ON_EACH_TARGET(Loops);

// `body` runs for each %i below %n.
std::string loopKernel(std::string_view body, std::string_view element = "i32", std::string_view memories = "") {
  return fmt::format(R"(
memory @a argument {1}
memory @b argument {1}
{2}
kernel "k" (%n: i32, %length: i32) buffers (@a, @b) loops 1 {{
  parallel ^p %n (%i: i32) {{
{0}
    continue ^p
  }}
  return
}})",
                     body, element, memories);
}

Call over(int n, Array a, Array b, int length = 0) {
  return {.extent = {n, 1, 1}, .buffers = {a, b}, .scalars = {n, length}};
}

// A page between two that cannot be touched.
class FencedPage {
 public:
  static constexpr size_t kBytes = 4096;
  FencedPage()
      : start_(static_cast<std::byte*>(mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(start_ + kBytes, kBytes, PROT_READ | PROT_WRITE);
  }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;
  ~FencedPage() { munmap(start_, 3 * kBytes); }

  template <typename T>
  std::span<T> first(size_t count) const {
    return {reinterpret_cast<T*>(start_ + kBytes), count};
  }
  template <typename T>
  std::span<T> last(size_t count) const {
    return {reinterpret_cast<T*>(start_ + 2 * kBytes) - count, count};
  }

 private:
  std::byte* start_;
};

// b[i - 1] = a[i - 1] / 2, and then b[2i] = a[2i], so that inactive lanes fall off both ends of both arrays.
template <typename T>
void expectOnlyActiveLanesTouchMemory(const std::string& element) {
  const Compiled compiled = OnEachTarget::compile(loopKernel(fmt::format(R"(
    %before: i32 = sub %i, i32 1
    %double: i32 = shl %i, i32 1
    %strided: bool = ne %length, i32 0
    if ^choice %strided {{
      %past: bool = ge %double, %length
      if ^skip %past {{ continue ^p }} else {{ break ^skip }}
      %x: {0} = load @a %double
      store @b %double, %x
      break ^choice
    }} else {{
      %isFirst: bool = eq %i, i32 0
      if ^skip2 %isFirst {{ continue ^p }} else {{ break ^skip2 }}
      %y: {0} = load @a %before
      %half: {0} = div %y, {0} 2
      store @b %before, %half
      break ^choice
    }})",
                                                                         sizeof(T) < 4 ? "i32" : element),
                                                             element));
  constexpr int kLength = 21;
  const FencedPage from;
  const FencedPage to;
  for (const auto& [a, b] : {std::pair(from.first<T>(kLength), to.first<T>(kLength)),
                             std::pair(from.last<T>(kLength), to.last<T>(kLength))}) {
    for (int i = 0; i < kLength; ++i) a[i] = static_cast<T>(7 * i - 70);
    compiled.run(over(kLength + 1, std::as_writable_bytes(a), std::as_writable_bytes(b)));
    compiled.run(over(kLength + 1, std::as_writable_bytes(a), std::as_writable_bytes(b), kLength));
    for (int i = 0; i < kLength; ++i) ASSERT_EQ(b[i], i % 2 == 0 ? a[i] : a[i] / 2) << element << i;
  }
}

TEST_P(Loops, OnlyActiveLanesTouchMemory) {
  expectOnlyActiveLanesTouchMemory<int8_t>("i8");
  expectOnlyActiveLanesTouchMemory<uint16_t>("u16");
  expectOnlyActiveLanesTouchMemory<float>("f32");
  expectOnlyActiveLanesTouchMemory<int64_t>("i64");
}

// b[3i + 1] = a[n - 1 - i] and b[3i] = a[clamp(i - 3)], then a[clamp(i - 3)] = i, with whole and partial vectors.
template <typename T>
void expectPatternsToBeFollowed(const std::string& element) {
  const Compiled compiled = OnEachTarget::compile(loopKernel(fmt::format(R"(
    %last: i32 = sub %n, i32 1
    %mirror: i32 = sub %last, %i
    %shifted: i32 = sub %i, i32 3
    %clamped: i32 = max %shifted, i32 0
    %x: {0} = load @a %mirror
    %y: {0} = load @a %clamped
    %triple: i32 = mul %i, i32 3
    %next: i32 = add %triple, i32 1
    store @b %next, %x
    store @b %triple, %y
    %beyond: i32 = add %clamped, %n
    store @a %beyond, %y)",
                                                                         sizeof(T) < 4 ? "i32" : element),
                                                             element));
  constexpr int kCount = 75;
  std::vector<T> a(2 * kCount - 3);
  std::vector<T> b(3 * kCount);
  for (int i = 0; i < kCount; ++i) a[i] = static_cast<T>(901 * i - 20000);
  compiled.run(over(kCount, a, b));
  for (int i = 0; i < kCount; ++i) {
    const int clamped = std::max(i - 3, 0);
    ASSERT_EQ(std::tuple(b[3 * i], b[3 * i + 1], b[3 * i + 2], a[kCount + clamped]),
              std::tuple(a[clamped], a[kCount - 1 - i], T{}, a[clamped]))
        << element << i;
  }
}

TEST_P(Loops, StridedAndClampedIndicesReachTheirElements) {
  expectPatternsToBeFollowed<int8_t>("i8");
  expectPatternsToBeFollowed<int16_t>("i16");
  expectPatternsToBeFollowed<double>("f64");
}

TEST(Strips, CoverAnImageOnceAndKeepFaultsInRowOrder) {
  const Compiled compiled(parseKernels(R"(
memory @indices argument i32
memory @counts argument i32
kernel "k" () buffers (@indices, @counts) loops 2 {
  parallel ^y #1 i32 300 (%y: i32) {
    parallel ^x i32 150 (%x: i32) {
      %row: i32 = mul %y, i32 150
      %at: i32 = add %row, %x
      %index: i32 = load @indices %at
      %inBounds: bool = ult %index, i32 45000
      check %inBounds, %x, %y
      %count: i32 = load @counts %index
      %more: i32 = add %count, i32 1
      store @counts %index, %more
      continue ^x
    }
    continue ^y
  }
  return
})"));
  std::vector<int> indices = countFrom(0, 45000);
  std::vector<int> counts(45000);
  const Call call{.extent = {150, 300, 1}, .buffers = {indices, counts}};
  EXPECT_FALSE(compiled.run(call));
  EXPECT_EQ(counts, std::vector<int>(45000, 1));
  indices[140] = indices[151] = -1;
  const auto fault = compiled.run(call);
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->first, fault->second), std::tuple(140, 0));
}

TEST_P(Loops, ALinearIndexIsOneContiguousAccess) {
  const Compiled compiled = compile(loopKernel(R"(
    %sum: i32 = loop ^l i32 0, i32 0 (%k: i32, %s: i32) {
      %done: bool = ge %k, %length
      if ^end %done { break ^l %s } else { break ^end }
      %at: i32 = add %i, %k
      %x: i32 = load @a %at
      %more: i32 = add %s, %x
      %next: i32 = add %k, i32 1
      continue ^l %next, %more
    }
    store @b %i, %sum)"));
  EXPECT_TRUE(compiled.isVectorizedWith("load_lanes @a %at"));
  EXPECT_TRUE(compiled.isVectorizedWith("%k: i32,"));
  std::vector<int> a = countFrom(0, 12);
  std::vector<int> b(10);
  compiled.run(over(10, a, b, 3));
  EXPECT_EQ(b, (std::vector{3, 6, 9, 12, 15, 18, 21, 24, 27, 30}));
}

TEST_P(Loops, ARaggedNestRunsEachIterationOnceWhateverTheExtent) {
  const Compiled compiled = compile(R"(
memory @a argument i32
kernel "k" () buffers (@a) loops 3 {
  parallel ^z #2 i32 3 (%z: i32) {
    parallel ^y #1 i32 40 (%y: i32) {
      %count: i32 = sub %y, %z
      parallel ^x ragged %count (%x: i32) {
        %plane: i32 = mul %z, i32 40
        %row: i32 = add %plane, %y
        %start: i32 = mul %row, i32 40
        %at: i32 = add %start, %x
        %old: i32 = atomic_add @a %at, i32 1
        continue ^x
      }
      continue ^y
    }
    continue ^z
  }
  return
})");
  for (const runtime::Extent& extent : {runtime::Extent{17, 1, 1}, {1, 40, 3}, {1000, 1000, 1000}}) {
    std::vector<int> a(3 * 40 * 40);
    compiled.run({.extent = extent, .buffers = {a}});
    for (int at = 0; at < std::ssize(a); ++at) ASSERT_EQ(a[at], at % 40 < at / 40 % 40 - at / 1600 ? 1 : 0) << at;
  }
}

TEST(LoopRanges, ReachTheGreatestInt) {
  const Compiled compiled(parseKernels(loopKernel(R"(
    %late: bool = ult %length, %i
    if ^last %late {
      %old: i32 = atomic_add @a i32 0, i32 1
      break ^last
    } else { break ^last })")));
  std::vector<int> count(1);
  compiled.run(over(INT_MAX, count, count, INT_MAX - 21));
  EXPECT_EQ(count[0], 20);
}

TEST_P(Loops, TheEarliestIterationsFaultWinsOverTheEarliestCheck) {
  const Compiled compiled = compile(loopKernel(R"(
    %inBounds: bool = ult %i, %length
    check #0 %inBounds, %i, %length
    %x: i32 = load @a %i
    %nonZero: bool = ne %x, i32 0
    check #1 %nonZero, %i, i32 0
    %q: i32 = div i32 100, %x
    store @b %i, %q)"));
  std::vector<int> a(100003, 1);
  std::vector<int> b(a.size());
  auto fault = compiled.run(over(500000, a, b, 100003));
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->site, fault->first, fault->second), std::tuple(0, 100003, 100003));
  a[100001] = 0;
  fault = compiled.run(over(500000, a, b, 100003));
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->site, fault->first), std::tuple(1, 100001));
}

TEST_P(Loops, AFaultEndsALoopThatHasNoOtherExit) {
  const Compiled compiled = compile(loopKernel(R"(
    loop ^l %i (%k: i32) {
      %inBounds: bool = ult %k, %length
      check %inBounds, %k, %i
      %next: i32 = add %k, i32 1
      continue ^l %next
    })"));
  std::vector<int> none;
  const auto fault = compiled.run(over(100, none, none, 50));
  ASSERT_TRUE(fault);
  EXPECT_EQ(std::tuple(fault->first, fault->second), std::tuple(50, 0));
}

TEST_P(Loops, PrivateArraysOfAnySizeAreEachThreadsOwn) {
  for (const int length : {3, 4000, 5'000'000}) {
    const Compiled compiled = compile(loopKernel(R"(
    clear @own
    %at: i32 = rem %i, %length
    %old: i32 = load @own %at
    %new: i32 = add %old, %i
    store @own %at, %new
    %first: i32 = load @own i32 0
    %back: i32 = load @own %at
    store @a %i, %first
    store @b %i, %back)",
                                                 "i32", fmt::format("memory @own private i32 length {}", length)));
    std::vector<int> a(20);
    std::vector<int> b(20);
    compiled.run(over(20, a, b, length));
    for (int i = 0; i < 20; ++i) ASSERT_EQ(a[i], i % length == 0 ? i : 0);
    EXPECT_EQ(b, countFrom(0, 20));
  }
}

TEST(PrivateArrays, BeyondTheLimitAreRefused) {
  const std::string text = loopKernel("store @own %i, f64 1", "i32", "memory @own private f64 length 2000000000");
  EXPECT_THROW(Compiled(parseKernels(text)), Error);
}

TEST_P(Loops, AtomicsHandOutEachValueOnce) {
  const Compiled compiled = compile(loopKernel(R"(
    %ticket: f32 = atomic_add @a i32 0, f32 1
    store @b %i, %ticket)",
                                               "f32"));
  std::vector<float> counter(1);
  std::vector<float> tickets(50001);
  compiled.run(over(50001, counter, tickets));
  std::ranges::sort(tickets);
  for (int i = 0; i < 50001; ++i) ASSERT_EQ(tickets[i], i);
}

TEST_P(Loops, ASpinLockMakesProgress) {
  const Compiled compiled = compile(loopKernel(R"(
    loop ^spin {
      %held: i32 = atomic_cas @a i32 0, i32 0, i32 1
      %taken: bool = eq %held, i32 0
      if ^try %taken { break ^spin } else { continue ^spin }
      unreachable
    }
    %count: i32 = load @b i32 0
    %more: i32 = add %count, i32 1
    store @b i32 0, %more
    %old: i32 = atomic_exchange @a i32 0, i32 0)"));
  std::vector<int> lock(1);
  std::vector<int> count(1);
  compiled.run(over(5000, lock, count));
  EXPECT_EQ(count[0], 5000);
}

}  // namespace
}  // namespace tornado::cpu::testing
