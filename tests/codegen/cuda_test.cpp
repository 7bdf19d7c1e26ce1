#include "codegen/cuda.h"

#include <gtest/gtest.h>

#include "codegen/namer.h"
#include "ir/text.h"

namespace tornado::codegen {
namespace {

// The kernel's statements, without its head and the prelude.
std::string bodyOf(const std::string& ops) {
  const std::string text = generateCuda(ir::parse(R"(tornado-ir 1
    location !0 "a.B" "run" "B.java" 7
    location !1 "java.lang.Math" "abs" "Math.java" 99 library at !0
    memory @a argument i32
    fault index "X" "" ()
    entry "t" () { return }
    kernel "B.run" (%n: i32, %m: i32) buffers (@a) loops 1 {
    )" + ops + "\nreturn }"))
                               .text;
  const size_t start = text.find("{\n", text.find("extern \"C\" __global__ void B_run(")) + 1;
  return text.substr(start, text.size() - start - 2);
}

TEST(Cuda, ParallelLoopIsGridStrideWithChecksAndLines) {
  EXPECT_EQ(bodyOf(R"(parallel ^p %n (%i: i32) {
      %0: bool = ult %i, %m
      check %0, %i, %m
      %1: i32 = load @a %i
      %2: i32 = mul %1, %n
      store @a %i, %2 at !1
      continue ^p
    })"),
            R"(
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < max(n, 0); i += gridDim.x * blockDim.x) {
    tornado_check_index(i, m, 0, i);
#line 7 "B.java"
    a[i] = (unsigned)a[i] * n;
  }
)");
}

TEST(Cuda, CountedLoopIsAForAndItsValuesSwapThroughACopy) {
  EXPECT_EQ(bodyOf(R"(%r: i32 = loop ^l i32 0, %n, %m (%k: i32, %x: i32, %y: i32) {
      %0: bool = ge %k, %n
      if ^t %0 { break ^l %x } else { break ^t }
      %1: i32 = add exact %k, i32 1
      continue ^l %1, %y, %x
    }
    store @a i32 0, %r)"),
            R"(
  int x = n;
  int y = m;
  for (int k = 0; k < n; k++) {
    int next_x = y;
    y = x;
    x = next_x;
  }
  a[0] = x;
)");
}

TEST(Cuda, LoadStaysAboveAStore) {
  EXPECT_EQ(bodyOf(R"(%0: i32 = load @a %n
    store @a %m, i32 1
    store @a i32 0, %0)"),
            R"(
  int t1 = a[n];
  a[m] = 1;
  a[0] = t1;
)");
}

TEST(Cuda, UnsignedShiftDoesNotMakeAComparisonUnsigned) {
  EXPECT_EQ(bodyOf(R"(%0: i32 = ushr %n, %m
    %1: bool = lt %0, i32 -1
    %2: i32 = select %1, i32 1, i32 -2147483648
    store @a i32 0, %2)"),
            R"(
  a[0] = (int)((unsigned)n >> (m & 31)) < -1 ? 1 : -2147483647 - 1;
)");
}

TEST(Namer, GivesUniqueIdentifiersThatNothingReserves) {
  Namer namer;
  EXPECT_EQ(namer.fresh("sum"), "sum");
  EXPECT_EQ(namer.fresh("sum_2"), "sum_2");
  EXPECT_EQ(namer.fresh("sum"), "sum_3");
  EXPECT_EQ(namer.fresh("register"), "register_");
  EXPECT_EQ(namer.fresh("sinf"), "sinf_");
  EXPECT_EQ(namer.fresh("NULL"), "NULL_");
  EXPECT_EQ(namer.fresh("__größe$1"), "gr_e_1");
  EXPECT_EQ(namer.fresh("tornado_launch"), "v_tornado_launch");
  EXPECT_EQ(namer.fresh("大"), "t1");
}

}  // namespace
}  // namespace tornado::codegen
