// Accesses that are not consecutive in the lanes, and yet need no gather: records, blocks and halves.
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <random>

#include "backends/cpu/harness.h"
#include "ir/evaluate.h"

namespace tornado::cpu::testing {
namespace {

TORNADO_TEST_ON_EACH_TARGET(Accesses);

// Random bytes, with a page behind them that cannot be touched.
class Fenced {
 public:
  explicit Fenced(size_t size)
      : start_(static_cast<std::byte*>(
            mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        bytes(start_ + kPage - size, size) {
    mprotect(start_ + kPage, kPage, PROT_NONE);
    std::ranges::generate(bytes, [random = std::mt19937(size)]() mutable { return static_cast<std::byte>(random()); });
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(start_, 2 * kPage); }

  int64_t element(ir::Type type, int index) const {
    int64_t bits = 0;
    std::memcpy(&bits, &bytes[static_cast<size_t>(index) * type.bytes()], type.bytes());
    const int unused = type == ir::kU16 ? 0 : 64 - (8 * type.bytes());
    return bits << unused >> unused;
  }

 private:
  static constexpr size_t kPage = 4096;
  std::byte* start_;

 public:
  std::span<std::byte> bytes;
};

struct Layout {
  ir::Type element;
  int stride;
  std::vector<int> fields;  // in the order of their accesses
  bool isWide;              // whether the kernel has longs, and so four lanes

  std::string name() const {
    return fmt::format("{} by {}, {} fields{}", toString(element), stride, fields.size(), isWide ? ", wide" : "");
  }
};

// Each element type with each list of fields, with longs in every other one.
std::vector<Layout> layouts(const std::vector<std::pair<int, std::vector<int>>>& records) {
  std::vector<Layout> all;
  for (const ir::Type element : {ir::kI8, ir::kI16, ir::kU16, ir::kI32, ir::kI64}) {
    for (const auto& [stride, fields] : records) {
      const bool isWide = element.isWide() || element == ir::kU16;
      all.push_back({element, stride, fields, isWide});
      if (element == ir::kI8) all.push_back({element, stride, fields, true});
    }
  }
  return all;
}

// `access` gives the text for one field, whose index is %at<field>.
std::string recordKernel(size_t number, const Layout& layout, const auto& access) {
  std::string text = fmt::format(R"(
memory @records{0} argument {1}
memory @plain{0} argument {2}
kernel "k" (%n: i32) buffers (@records{0}, @plain{0}) loops 1 {{
  parallel ^each %n (%i: i32) {{
    %start: i32 = mul %i, i32 {3}
)",
                                 number, toString(layout.element), layout.isWide ? "i64" : "i32", layout.stride);
  for (const int field : layout.fields) {
    text += fmt::format("%at{0}: i32 = add %start, i32 {0}\n%place{0}: i32 = add %i, i32 {1}\n", field, 64 * field);
    text += access(field);
  }
  return text + "continue ^each\n}\nreturn\n}\n";
}

// The last vector is whole with the first, and partial with the second.
constexpr int kCounts[] = {64, 43};

TEST_P(Accesses, FieldsOfRecordsAreLoadedTogetherAndNothingBehindThem) {
  const std::vector<Layout> all = layouts(
      {{2, {0}}, {2, {1, 0}}, {3, {0}}, {3, {0, 1, 2}}, {4, {2, 0}}, {4, {0, 1, 2, 3}}, {6, {0, 1, 2, 3, 4, 5}}});
  std::string text;
  for (size_t k = 0; k < all.size(); ++k) {
    text += recordKernel(k, all[k], [&](int field) {
      return fmt::format(
          "%v{0}: {1} = load @records{2} %at{0}\n%w{0}: {3} = convert %v{0}\nstore @plain{2} %place{0}, %w{0}\n", field,
          toString(all[k].element.widened()), k, all[k].isWide ? "i64" : "i32");
    });
  }
  const Compiled compiled = compile(text);
  EXPECT_TRUE(compiled.isVectorizedWith("load_fields"));
  for (size_t k = 0; k < all.size(); ++k) {
    const Layout& layout = all[k];
    const ir::Type plain = layout.isWide ? ir::kI64 : ir::kI32;
    for (const int n : kCounts) {
      const Fenced in(static_cast<size_t>(((n - 1) * layout.stride) + std::ranges::max(layout.fields) + 1) *
                      layout.element.bytes());
      const Fenced out(size_t{64} * layout.stride * plain.bytes());
      compiled.run({.extent = {n, 1, 1}, .buffers = {in.bytes, out.bytes}, .scalars = {n}, .kernel = k});
      for (const int field : layout.fields) {
        for (int i = 0; i < n; ++i)
          ASSERT_EQ(out.element(plain, (64 * field) + i), in.element(layout.element, (i * layout.stride) + field))
              << layout.name();
      }
    }
  }
}

TEST_P(Accesses, FieldsOfRecordsAreStoredTogetherAndNothingBetweenThem) {
  const std::vector<Layout> all =
      layouts({{2, {1, 0}}, {3, {0, 1, 2}}, {4, {3, 0, 1, 2}}, {4, {0, 1, 2}}, {5, {1, 2, 3, 4}}});
  std::string text;
  for (size_t k = 0; k < all.size(); ++k) {
    text += recordKernel(k, all[k], [&](int field) {
      return fmt::format(
          "%v{0}: {3} = load @plain{2} %place{0}\n%w{0}: {1} = convert %v{0}\nstore @records{2} %at{0}, %w{0}\n", field,
          toString(all[k].element.widened()), k, all[k].isWide ? "i64" : "i32");
    });
  }
  const Compiled compiled = compile(text);
  EXPECT_TRUE(compiled.isVectorizedWith("store_fields"));
  for (size_t k = 0; k < all.size(); ++k) {
    const Layout& layout = all[k];
    const size_t size = layout.element.bytes();
    const size_t plainSize = layout.isWide ? 8 : 4;
    for (const int n : kCounts) {
      const Fenced in(size_t{64} * layout.stride * plainSize);
      const Fenced out(size * n * layout.stride);
      std::vector<std::byte> expected(out.bytes.begin(), out.bytes.end());
      for (const int field : layout.fields) {
        for (int i = 0; i < n; ++i)
          std::memcpy(&expected[((i * layout.stride) + field) * size], &in.bytes[((64 * field) + i) * plainSize], size);
      }
      compiled.run({.extent = {n, 1, 1}, .buffers = {out.bytes, in.bytes}, .scalars = {n}, .kernel = k});
      ASSERT_TRUE(std::ranges::equal(out.bytes, expected)) << layout.name();
    }
  }
}

std::string loopKernel(std::string_view body, std::string_view element = "i32") {
  return fmt::format(R"(
memory @in argument {}
memory @out argument i32
kernel "k" (%n: i32, %from: i32, %by: i32) buffers (@in, @out) loops 1 {{
  parallel ^each %n (%i: i32) {{
{}
    continue ^each
  }}
  return
}})",
                     element, body);
}

TEST_P(Accesses, AnArrayIsReadAndWrittenBackwards) {
  const Compiled compiled = compile(loopKernel(R"(
    %back: i32 = sub %from, %i
    %value: i32 = load @in %back
    %sum: i32 = add %value, %i
    store @out %back, %sum)",
                                               "i8"));
  const Fenced in(43);
  std::vector<int> out(43);
  compiled.run({.extent = {43, 1, 1}, .buffers = {in.bytes, out}, .scalars = {43, 42, 0}});
  for (int i = 0; i < 43; ++i) ASSERT_EQ(out[i], in.element(ir::kI8, i) + 42 - i);
}

TEST_P(Accesses, NeighbouringLanesShareAPackedElement) {
  const Compiled compiled = compile(loopKernel(R"(
    %x: i32 = add %from, %i
    %half: i32 = div %x, i32 2
    %at: i32 = add %by, %half
    %nibbles: i32 = load @in %at
    %quarter: i32 = shr %i, i32 2
    %pairs: i32 = load @in %quarter
    %high: i32 = shl %pairs, i32 8
    %both: i32 = add %high, %nibbles
    store @out %i, %both)",
                                               "i8"));
  EXPECT_TRUE(compiled.isVectorizedWith("gather @in %\\S+, i32 [24],"));
  for (const int from : {0, 1, -8}) {
    const Fenced in(4 + ((from + 63) / 2) + 1);
    std::vector<int> out(64);
    compiled.run({.extent = {64, 1, 1}, .buffers = {in.bytes, out}, .scalars = {64, from, 4}});
    for (int i = 0; i < 64; ++i)
      ASSERT_EQ(out[i], (256 * in.element(ir::kI8, i / 4)) + in.element(ir::kI8, 4 + ((from + i) / 2)));
  }
}

TEST_P(Accesses, QuotientsAreRightAcrossBlocksSignsAndOverflow) {
  const Compiled compiled = compile(loopKernel(R"(
    %x: i32 = add %from, %i
    %row: i32 = div %x, %by
    %column: i32 = rem %x, %by
    %twice: i32 = shl %x, i32 1
    %block: i32 = div %twice, i32 32
    %place: i32 = rem %twice, i32 32
    %at: i32 = add %place, i32 32
    %value: i32 = load @in %at
    %a: i32 = mul %row, i32 31
    %b: i32 = xor %a, %column
    %c: i32 = mul %block, i32 67
    %d: i32 = xor %b, %c
    %e: i32 = xor %d, %value
    store @out %i, %e)"));
  std::vector<int> in = countFrom(1000, 64);
  for (const int from : {0, 3, -70, INT_MAX - 50, (1 << 30) - 50}) {
    for (const int by : {1, 7, 48, -48, INT_MAX}) {
      std::vector<int> out(150);
      compiled.run({.extent = {150, 1, 1}, .buffers = {in, out}, .scalars = {150, from, by}});
      for (unsigned i = 0; i < 150; ++i) {
        const auto x = static_cast<int>(from + i);
        const auto twice = static_cast<int>(2 * (from + i));
        const unsigned expected = (x / by * 31U) ^ (x % by) ^ (twice / 32 * 67U) ^ in[(twice % 32) + 32];
        ASSERT_EQ(out[i], static_cast<int>(expected)) << x << " / " << by;
      }
    }
  }
}

// Four bytes of a block of 32 for each thread, times the block's scale, with a sum for each of the four.
TEST_P(Accesses, ARowOfBlocksIsSummedWithoutShufflingItsBytes) {
  std::string terms;
  for (int k = 0; k < 4; ++k) {
    terms += fmt::format(R"(%at{0}: i32 = add %bytes, i32 {1}
      %q{0}: i32 = load @in %at{0}
      %p{0}: i32 = mul %q{0}, %scale
      %next{0}: i32 = add %s{0}, %p{0}
)",
                         k, k + 1);
  }
  const Compiled compiled = compile(loopKernel(fmt::format(R"(
    %offset: i32 = mul %i, i32 4
    %start: i32 = add %from, %offset
    %a: i32, %b: i32, %c: i32, %d: i32 = loop ^row %start, i32 0, i32 0, i32 0, i32 0 (%j: i32, %s0: i32, %s1: i32, %s2: i32, %s3: i32) {{
      %done: bool = ge %j, %by
      if ^end %done {{ break ^row %s0, %s1, %s2, %s3 }} else {{ break ^end }}
      %block: i32 = div %j, i32 32
      %place: i32 = rem %j, i32 32
      %head: i32 = mul %block, i32 33
      %scale: i32 = load @in %head
      %bytes: i32 = add %head, %place
      {}
      %further: i32 = add %j, i32 128
      continue ^row %further, %next0, %next1, %next2, %next3
    }}
    %ab: i32 = sub %a, %b
    %abc: i32 = xor %ab, %c
    %all: i32 = mul %abc, %d
    store @out %i, %all)",
                                                           terms),
                                               "i8"));
  if (GetParam() == 0) {
    EXPECT_TRUE(compiled.isVectorizedWith("load_fields.* @records"));
    EXPECT_TRUE(compiled.isVectorizedWith("load_lanes.* @in"));
  }
  const Fenced in(size_t{33} * 20);
  for (const auto& [from, end] : {std::pair{0, 640}, {0, 500}, {12, 640}}) {
    std::vector<int> out(32);
    compiled.run({.extent = {32, 1, 1}, .buffers = {in.bytes, out}, .scalars = {32, from, end}});
    for (int i = 0; i < 32; ++i) {
      std::array<int64_t, 4> sums{};
      for (int j = from + (4 * i); j < end; j += 128) {
        for (int k = 0; k < 4; ++k)
          sums[k] += in.element(ir::kI8, j / 32 * 33) * in.element(ir::kI8, (j / 32 * 33) + (j % 32) + k + 1);
      }
      ASSERT_EQ(out[i], static_cast<int>(((sums[0] - sums[1]) ^ sums[2]) * sums[3])) << from << " to " << end;
    }
  }
}

TEST_P(Accesses, RecordsWhoseFieldsAreTreatedAlikeStayInterleaved) {
  std::string body = "%start: i32 = mul %i, i32 3\n";
  for (int k = 0; k < 3; ++k) {
    body += fmt::format(R"(%at{0}: i32 = add %start, i32 {0}
      %v{0}: i32 = load @in %at{0}
      %dark{0}: bool = lt %v{0}, %from
      %w{0}: i32 = select %dark{0}, %by, %v{0}
      store @out %at{0}, %w{0}
)",
                        k);
  }
  const Compiled compiled = compile(loopKernel(body, "i8"));
  EXPECT_TRUE(compiled.isVectorizedWith("store_lanes.* @out"));
  EXPECT_TRUE(compiled.isVectorizedWith("load_lanes.* @in"));
  const Fenced in(size_t{3} * 75);
  std::vector<int> out(size_t{3} * 75);
  compiled.run({.extent = {75, 1, 1}, .buffers = {in.bytes, out}, .scalars = {75, 10, -7}});
  for (int i = 0; i < 3 * 75; ++i) ASSERT_EQ(out[i], in.element(ir::kI8, i) < 10 ? -7 : in.element(ir::kI8, i));
}

TEST_P(Accesses, ASumOfHalvesIsRoundedAtEachStep) {
  const Compiled compiled = compile(loopKernel(R"(
    %total: i32 = loop ^sum %i, i32 0 (%k: i32, %bits: i32) {
      %done: bool = ge %k, %from
      if ^end %done { break ^sum %bits } else { break ^end }
      %half: i32 = load @in %k
      %term: f32 = half_to_float %half
      %old: f32 = half_to_float %bits
      %new: f32 = add %old, %term
      %rounded: i32 = float_to_half %new
      %next: i32 = add %k, %n
      continue ^sum %next, %rounded
    }
    store @out %i, %total)",
                                               "i16"));
  EXPECT_TRUE(compiled.isVectorizedWith("f32x[0-9]+ = half_to_float"));
  std::vector<int16_t> in(1001);
  // Of both signs and all sizes, but finite.
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same values in every run
  std::ranges::generate(in, [&] { return static_cast<int16_t>(random() & 0xefff); });
  std::vector<int> out(70);
  compiled.run({.extent = {70, 1, 1}, .buffers = {in, out}, .scalars = {70, 1001, 0}});
  const auto widen = [](ir::Bits bits) {
    return ir::asFloat(ir::evaluate(ir::Opcode::HalfToFloat, ir::kF32, ir::kI32, {&bits, 1}));
  };
  for (int i = 0; i < 70; ++i) {
    ir::Bits sum = 0;
    for (int k = i; k < 1001; k += 70)
      sum =
          ir::evaluate(ir::Opcode::FloatToHalf, ir::kI32, ir::kF32, std::array{ir::bitsOf(widen(sum) + widen(in[k]))});
    ASSERT_EQ(out[i], sum) << i;
  }
}

TEST_P(Accesses, ALoopWithAStrideEndsForEachLaneInTurn) {
  const Compiled compiled = compile(loopKernel(R"(
    %offset: i32 = mul %i, i32 4
    %start: i32 = add %from, %offset
    %trips: i32 = loop ^each_block %start, i32 0 (%k: i32, %count: i32) {
      %done: bool = ge %k, %by
      if ^end %done { break ^each_block %count } else { break ^end }
      %more: i32 = add %count, i32 1
      %next: i32 = add %k, i32 100000007
      continue ^each_block %next, %more
    }
    store @out %i, %trips)"));
  std::vector<int> in(1);
  // In the last, the lanes that have wrapped are the only ones that run.
  for (const auto& [from, end] : {std::pair{0, 0}, {0, 50}, {0, 200000100}, {INT_MAX - 10, 0}}) {
    std::vector<int> out(43);
    compiled.run({.extent = {43, 1, 1}, .buffers = {in, out}, .scalars = {43, from, end}});
    for (unsigned i = 0; i < 43; ++i) {
      int trips = 0;
      for (auto k = static_cast<int>(from + (4 * i)); k < end; k += 100000007) ++trips;
      ASSERT_EQ(out[i], trips) << from << " to " << end;
    }
  }
}

}  // namespace
}  // namespace tornado::cpu::testing
