// Single instructions against answers worked out from the PTX manual.
#include <bit>
#include <cmath>

#include "simulator/fixtures.h"

namespace gpu {
namespace {

using Instructions = AnyDriver;

// The operands are in a, b, c (32 bits), A, B, C (64) and ha, hb, hc (16). The result goes to d, D, hd or p.
struct Case {
  const char* ptx;
  uint64_t expected;
  uint64_t a = 0, b = 0, c = 0;
};

uint64_t f(float value) { return std::bit_cast<uint32_t>(value); }
uint64_t g(double value) { return std::bit_cast<uint64_t>(value); }
constexpr uint64_t kNan = 0x7FFFFFFF;
constexpr uint64_t kOnes = ~uint64_t{0};
constexpr uint64_t kTop = uint64_t{1} << 63;

void expectAnswers(const std::vector<Case>& cases) {
  std::string source = "KERNEL k(const unsigned long long* in, unsigned long long* out) {\n";
  std::vector<uint64_t> operands;
  for (const Case& test : cases) {
    source += std::string(R"(asm volatile("{ .reg .b64 A, B, C, D, W; .reg .b32 a, b, c, d; .reg .b16 ha, hb, hc, hd;"
      ".reg .pred p, q; mov.b64 A, %1; mov.b64 B, %2; mov.b64 C, %3; cvt.u32.u64 a, A; cvt.u32.u64 b, B;"
      "cvt.u32.u64 c, C; cvt.u16.u64 ha, A; cvt.u16.u64 hb, B; cvt.u16.u64 hc, C;"
      "mov.b64 D, 0; mov.b32 d, 0; mov.b16 hd, 0; mov.pred p, 0;)") +
              test.ptx + R"(; cvt.u64.u32 W, d; or.b64 D, D, W; cvt.u64.u16 W, hd; or.b64 D, D, W;"
      "selp.b64 %0, 1, D, p; }" : "=l"(*out) : "l"(in[0]), "l"(in[1]), "l"(in[2])); in += 3; ++out;
)";
    operands.insert(operands.end(), {test.a, test.b, test.c});
  }
  source += "}";
  // The real assembler confirms that each case is valid PTX.
  ASSERT_FALSE(compileToCubin(source).empty());
  const Buffer<uint64_t> in(operands);
  const Buffer<uint64_t> out(cases.size());
  Program(source).run("k", {}, in, out);
  const std::vector<uint64_t> results = out.read();
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(results[i], cases[i].expected)
        << cases[i].ptx << std::hex << " of " << cases[i].a << ", " << cases[i].b << " gave " << results[i];
  }
}

TEST_F(Instructions, IntegerArithmetic) {
  expectAnswers({
      {"add.s16 hd, ha, hb", 0x8000, 0x7FFF, 1},
      {"add.sat.s32 d, a, b", 0x7FFFFFFF, 0x7FFFFFFF, 1},
      {"sub.sat.s32 d, a, b", 0x80000000, 0x80000000, 1},
      {"mul.hi.s16 hd, ha, hb", 0xFFFF, 0xFFFF, 2},
      {"mul.hi.u32 d, a, b", 0xFFFFFFFE, kOnes, kOnes},
      {"mul.hi.s64 D, A, B", kOnes, kOnes, 5},
      {"mul.hi.u64 D, A, B", 4, kOnes, 5},
      {"mul.wide.s16 d, ha, hb", 0xFFFF0000, 0x8000, 2},
      {"mul.wide.u16 d, ha, hb", 0xFFFE0001, 0xFFFF, 0xFFFF},
      {"mad.wide.s32 D, a, b, C", 0x100000000 - 6, 0xFFFFFFFE, 3, 0x100000000},
      {"mad.hi.sat.s32 d, a, b, c", 0x7FFFFFFF, 0x40000000, 16, 0x7FFFFFFE},
      {"mul24.lo.s32 d, a, b", 0xFFFFFFFD, 0x12FFFFFF, 3},
      {"mul24.hi.u32 d, a, b", 0xFFFFFE00, 0xFFFFFF, 0xFFFFFF},
      {"mad24.lo.u32 d, a, b, c", 11, 0x1000002, 3, 5},
      {"div.s32 d, a, b", 0xFFFFFFFD, 0xFFFFFFF9, 2},
      {"div.u16 hd, ha, hb", 0x7FFC, 0x1FFF9, 2},
      {"rem.s64 D, A, B", kOnes, kOnes - 6, 2},
      {"min.s16 hd, ha, hb", 0x8000, 0x8000, 1},
      {"max.u64 D, A, B", kTop, kTop, 1},
      {"abs.s32 d, a", 0x80000000, 0x80000000},
      {"abs.s16 hd, ha", 2, 0xFFFE},
      {"sad.s32 d, a, b, c", 17, 0xFFFFFFFB, 2, 10},
      {"dp4a.s32.s32 d, a, b, c", 100 - 1 + 4 + 128 * 128 + 127, 0xFF02807F, 0x01028001, 100},
      {"dp4a.u32.s32 d, a, b, c", 0xFFFFFF01, 0xFF, 0xFF},
      {"dp2a.hi.s32.u32 d, a, b, c", 7, 0xFFFF0002, 0x03050000},
      {"vabsdiff4.u32.u32.u32 d, a, b, c", 0xFF000102, 0xFF050203, 0x00050301},
      {"vabsdiff4.u32.u32.u32.add d, a, b, c", 268, 0xFF050203, 0x00050301, 10},
      {"add.cc.u32 c, a, b; addc.u32 d, 5, 0", 6, kOnes, 1},
      {"add.cc.u32 c, a, b; addc.cc.u32 c, a, 0; addc.u32 d, 0, 0", 1, kOnes, 1},
      {"sub.cc.u64 C, A, B; subc.u64 D, 5, 0", 4, 1, 2},
      {"sub.cc.u32 c, a, b; subc.cc.u32 c, a, a; subc.u32 d, 9, 0", 8, 1, 2},
      {"mad.lo.cc.u32 d, a, b, c; madc.hi.u32 d, a, b, 0", 0xFFFFFFFF, kOnes, kOnes, kOnes},
  });
}

TEST_F(Instructions, Bits) {
  expectAnswers({
      {"shl.b32 d, a, b", 0, 1, 32},
      {"shl.b16 hd, ha, b", 0, 1, 16},
      {"shl.b64 D, A, b", kTop, 1, 63},
      {"shr.s32 d, a, b", 0xFFFFFFFF, 0x80000000, 200},
      {"shr.u16 hd, ha, b", 0x4000, 0xFFFF8000, 1},
      {"shr.s16 hd, ha, b", 0xC000, 0x8000, 1},
      {"shr.u64 D, A, b", 0, kOnes, 64},
      {"shf.l.wrap.b32 d, a, b, c", 0x23456789, 0x9ABCDEF0, 0x12345678, 36},
      {"shf.r.clamp.b32 d, a, b, c", 0x12345678, 0x9ABCDEF0, 0x12345678, 36},
      {"shf.r.wrap.b32 d, a, b, c", 0x89ABCDEF, 0x9ABCDEF0, 0x12345678, 4},
      {"lop3.b32 d, a, b, c, 0xCA", 0x12CD, 0xFF00, 0x1234, 0xABCD},
      {"cnot.b32 d, a", 1, 0},
      {"popc.b64 d, A", 64, kOnes},
      {"clz.b64 d, A", 64, 0},
      {"bfind.s32 d, a", 3, 0xFFFFFFF0},
      {"bfind.u32 d, a", 0xFFFFFFFF, 0},
      {"bfind.shiftamt.u64 d, A", 59, 16},
      {"fns.b32 d, a, b, c", 5, 0xAAAAAAAA, 3, 2},
      {"fns.b32 d, a, b, c", 1, 0xAAAAAAAA, 2, 0xFFFFFFFF},
      {"fns.b32 d, a, b, c", 0xFFFFFFFF, 0xAAAAAAAA, 2, 0},
      {"brev.b32 d, a", 0x1E6A2C48, 0x12345678},
      {"brev.b64 D, A", kTop | kTop >> 2, 5},
      {"bfe.u32 d, a, b, c", 0x67, 0x12345678, 4, 8},
      {"bfe.s32 d, a, b, c", 0xFFFFFFF8, 0x12345678, 0, 4},
      {"bfe.s32 d, a, b, c", 0xFFFFFFF9, 0x92345678, 28, 20},
      {"bfe.s64 D, A, b, c", kOnes, kTop, 70, 3},
      {"bfe.s32 d, a, b, c", 0, kOnes, 3, 0},
      {"bfi.b32 d, a, b, c, 8", 0x123AB678, 0xFAB, 0x12345678, 12},
      {"bfi.b64 D, A, B, c, 8", 0xB000000000000001, 0xAB, 1, 60},
      {"bmsk.clamp.b32 d, a, b", 0xFFFFFFF0, 4, 40},
      {"szext.wrap.s32 d, a, b", 0xFFFFFFF8, 0x78, 36},
      {"prmt.b32 d, a, b, c", 0xFF007711, 0x33221100, 0x77669944, 0xD971},
      {"prmt.b32.f4e d, a, b, c", 0x44332211, 0x33221100, 0x77665544, 1},
      {"prmt.b32.b4e d, a, b, c", 0x77001122, 0x33221100, 0x77665544, 2},
      {"prmt.b32.ecl d, a, b, c", 0x33221111, 0x33221100, 0x77665544, 1},
      {"mov.b64 D, {ha, hb, hc, ha}", 0x0001000300020001, 0x70001, 2, 3},
      {"mov.b64 {c, d}, A", 0x12345678, 0x123456789ABCDEF0},
      {"mov.b32 {_, hd}, a", 0x1234, 0x12345678},
  });
}

TEST_F(Instructions, RoundingModes) {
  expectAnswers({
      {"add.rp.f32 d, a, b", f(1) + 1, f(1), f(1e-20F)},
      {"add.rn.f32 d, a, b", f(1), f(1), f(0x1p-24F)},
      {"sub.rz.f32 d, a, b", f(1) - 1, f(1), f(1e-20F)},
      {"sub.rm.f64 D, A, B", kTop, g(1), g(1)},
      {"mul.rz.f32 d, a, b", 0x7F7FFFFF, f(1e30F), f(1e30F)},
      {"mul.rp.f64 D, A, B", 1, g(1e-300), g(1e-300)},
      {"fma.rn.f32 d, a, a, b", f(0x1p-46F), f(1) + 1, f(-1) + 2},
      {"fma.rm.f64 D, A, B, C", g(-1) + 1, g(-1e-200), g(1e-200), g(-1)},
      {"div.rn.f32 d, a, b", 0x3EAAAAAB, f(1), f(3)},
      {"div.rz.f32 d, a, b", 0x3EAAAAAA, f(1), f(3)},
      {"rcp.rp.f64 D, A", 0x3FD5555555555556, g(3)},
      {"sqrt.rp.f32 d, a", 0x3FB504F4, f(2)},
      {"sqrt.rz.f64 D, A", 0x3FF6A09E667F3BCC, g(2)},
      {"add.ftz.f32 d, a, b", 0, 1, 1},
      {"mul.ftz.f32 d, a, b", 0x80000000, f(-0x1p-100F), f(0x1p-30F)},
      {"add.f32 d, a, b", 2, 1, 1},
      {"add.sat.f32 d, a, b", f(1), f(1), f(1)},
      {"mul.sat.f32 d, a, b", 0, f(INFINITY), 0},
      {"add.rn.f16 hd, ha, hb", 0x3C02, 0x3C01, 0x1000},
      {"fma.rn.f16x2 d, a, b, c", 0x4700C000, 0x40003C00, 0x4200C200, 0x3C003C00},
  });
}

TEST_F(Instructions, NansZerosAndComparisons) {
  expectAnswers({
      {"add.f32 d, a, b", kNan, 0xFFC12345, f(1)},
      {"sqrt.rn.f32 d, a", kNan, f(-1)},
      {"min.f32 d, a, b", f(2), kNan, f(2)},
      {"max.f64 D, A, B", g(-2), g(-2), g(NAN)},
      {"min.f32 d, a, b", 0x80000000, 0, 0x80000000},
      {"max.f64 D, A, B", 0, kTop, 0},
      {"copysign.f32 d, a, b", f(-3), f(-0.0F), f(3)},
      {"neg.f64 D, A", kTop, 0},
      {"testp.subnormal.f32 p, a", 1, 1},
      {"testp.finite.f64 p, A", 0, g(INFINITY)},
      {"setp.ne.f32 p, a, b", 0, kNan, 0},
      {"setp.neu.f32 p, a, b", 1, kNan, 0},
      {"setp.ge.f64 p, A, B", 1, kTop, 0},
      {"setp.ltu.f64 p, A, B", 1, g(NAN), 0},
      {"setp.num.f32 p, a, b", 0, 0, kNan},
      {"setp.gt.ftz.f32 p, a, b", 0, 1, 0},
      {"setp.lt.s16 p, ha, hb", 1, 0x8000, 0},
      {"setp.hi.u32 p, a, b", 1, 0x80000000, 0},
      {"setp.eq.s32 q, a, a; setp.lt.and.s32 q|p, a, b, q", 1, 2, 1},
      {"setp.eq.s32 q, a, a; setp.gt.or.s32 p, b, a, !q", 0, 2, 1},
      {"set.lt.f32.s32 d, a, b", f(1), 1, 2},
      {"set.eq.u32.f64 d, A, B", 0xFFFFFFFF, 0, kTop},
      {"slct.b32.f32 d, a, b, c", 7, 7, 8, 0x80000000},
      {"setp.eq.s32 q, a, b; @q mov.b32 d, 5; @!q mov.b32 d, 6", 6, 1, 2},
  });
}

TEST_F(Instructions, Conversions) {
  expectAnswers({
      {"cvt.s32.s8 d, a", 0xFFFFFF80, 0x180},
      {"cvt.s64.s16 D, ha", kOnes, 0xFFFF},
      {"cvt.u64.s32 D, a", kOnes, 0xFFFFFFFF},
      {"cvt.s64.u32 D, a", 0xFFFFFFFF, kOnes},
      {"cvt.s64.s32 D, A", kOnes, 0x1FFFFFFFF},
      {"cvt.sat.u8.s32 d, a", 0, 0xFFFFFFFF},
      {"cvt.sat.s16.u64 hd, A", 0x7FFF, kOnes},
      {"cvt.sat.s8.s32 d, a", 0xFFFFFF80, 0x80000000},
      {"cvt.rzi.s32.f32 d, a", 0x7FFFFFFF, f(0x1p31F)},
      {"cvt.rzi.u32.f32 d, a", 0, f(-5)},
      {"cvt.rzi.u64.f64 D, A", kOnes, g(INFINITY)},
      {"cvt.rzi.s64.f32 D, a", kTop, f(-1e30F)},
      {"cvt.rzi.s32.f32 d, a", 0, kNan},
      {"cvt.rzi.s64.f32 D, a", kTop, kNan},
      {"cvt.rzi.s32.f64 d, A", 0x80000000, g(NAN)},
      {"cvt.rzi.s64.f64 D, A", kTop, g(NAN)},
      {"cvt.rni.s32.f32 d, a", 2, f(2.5F)},
      {"cvt.rmi.s32.f64 d, A", 0xFFFFFFFD, g(-2.5)},
      {"cvt.rpi.f32.f32 d, a", 0x80000000, f(-0.5F)},
      {"cvt.rn.f32.s32 d, a", f(0x1p24F), 0x1000001},
      {"cvt.rp.f32.s32 d, a", f(0x1p24F) + 1, 0x1000001},
      {"cvt.rm.f32.u32 d, a", 0, 0},
      {"cvt.rz.f32.u32 d, a", f(0x1p32F) - 1, kOnes},
      {"cvt.rn.f32.s64 d, A", f(0x1p62F) + 1, 0x4000004000000001},
      {"cvt.rz.f64.u64 D, A", g(0x1p64) - 1, kOnes},
      {"cvt.rn.f32.f64 d, A", f(INFINITY), g(1e300)},
      {"cvt.rz.f32.f64 d, A", 0x7F7FFFFF, g(1e300)},
      {"cvt.f64.f32 D, a", g(0x1p-149), 1},
      {"cvt.ftz.f64.f32 D, a", 0, 1},
      {"cvt.sat.f32.f32 d, a", 0, f(-3)},
      {"cvt.f32.f16 d, ha", f(-0x1p-24F), 0x8001},
      {"cvt.f32.f16 d, ha", f(INFINITY), 0x7C00},
      {"cvt.rn.f16.f32 hd, a", 0x7BFF, f(65519)},
      {"cvt.rn.f16.f32 hd, a", 0x7C00, f(65520)},
      {"cvt.rz.f16.f32 hd, a", 0xFBFF, f(-1e30F)},
      {"cvt.rn.f16.f32 hd, a", 0, f(0x1p-25F)},
      {"cvt.rn.f16.f32 hd, a", 1, f(0x1p-25F) + 1},
      {"cvt.rm.f16.f32 hd, a", 0x8001, f(-1e-30F)},
      {"cvt.rn.f16.f32 hd, a", 0x7FFF, kNan},
      {"cvt.rn.f16.f64 hd, A", 0x3C01, g(1 + 0x1p-11) + 1},
      {"cvt.rn.f16.s32 hd, a", 0x6800, 2049},
      {"cvt.rzi.s32.f16 d, ha", 0xFFFFFFFE, 0xC180},
  });
}

TEST_F(Instructions, OfNewerArchitectures) {
  if (architecture() < 90) GTEST_SKIP() << "needs sm_90";
  expectAnswers({
      {"add.u16x2 d, a, b", 0x00030001, 0x0001FFFF, 0x00020002},
      {"max.s16x2 d, a, b", 0xFFFF0002, 0xFFFFFFFF, 0x80000002},
      {"min.s16x2.relu d, a, b", 0x00010000, 0x0001FFFF, 0x00020002},
      {"min.s32.relu d, a, b", 0x12345, 0x12345, 0x7FFFFFFF},
      {"min.NaN.f32 d, a, b", kNan, f(1), 0xFFC00000},
      {"max.NaN.f32 d, a, b", f(2), f(1), f(2)},
      {"cvt.rn.bf16.f32 hd, a", 0x3F82, 0x3F818000},
      {"cvt.rn.bf16.f32 hd, a", 0x0001, 0x00010000},
      {"cvt.rn.f16x2.f32 d, a, b", 0x3C004000, f(1), f(2)},
      {"redux.sync.min.s32 d, a, 1", 0xFFFFFFFB, 0xFFFFFFFB},
  });
}

}  // namespace
}  // namespace gpu
