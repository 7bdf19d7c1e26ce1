#include "codegen/cuda.h"

#include <gtest/gtest.h>

#include "codegen/namer.h"
#include "ir/text.h"
#include "passes/pipeline/legalize.h"

namespace tornado::codegen {
namespace {

std::string sourceOf(const std::string& ops, const std::string& mapping) {
  ir::Module module = ir::parse(R"(tornado-ir 1
    location !0 "a.B" "run" "B.java" 7
    location !1 "java.lang.Math" "abs" "Math.java" 99 library at !0
    memory @a argument i32
    fault index "X" "" ()
    entry "t" () { return }
    kernel "B.run" (%n: i32, %m: i32) buffers (@a) )" +
                                mapping + " {\n" + ops + "\nreturn }");
  passes::legalize(module, ir::Target::cuda(1));
  return generateCuda(module).text;
}

// The kernel's statements, without its head and the prelude.
std::string bodyOf(const std::string& ops, const std::string& mapping = "loops 1") {
  const std::string text = sourceOf(ops, mapping);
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
  auto fail = [&](int site, int first, int second, int order) {
    tornado_fault(fault_record, tornado_launch, site, first, second, order);
  };
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < max(n, 0); i += gridDim.x * blockDim.x) {
    if (i >= m) return fail(0, i, m, i);
#line 7 "B.java"
    a[i] = (unsigned)a[i] * n;
  }
)");
}

TEST(Cuda, GroupLeavesAtTheBarrierAfterAFault) {
  EXPECT_EQ(bodyOf(R"(%0: bool = ult %n, %m
    check %0, %n, %m
    barrier
    store @a %n, %m)",
                   "user_grid"),
            R"(
  __shared__ volatile int group_faulted[2];
  auto fail = [&](int site, int first, int second, int phase) {
    group_faulted[phase] = 1;
    __threadfence_block();
    tornado_fault(fault_record, tornado_launch, site, first, second, tornado_thread_order());
  };
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) {
    group_faulted[0] = 0;
    group_faulted[1] = 0;
  }
  __syncthreads();
  if ((unsigned)n >= m) return fail(0, n, m, 0);
  __syncthreads();
  if (group_faulted[0] != 0) return;
  a[n] = m;
)");
}

TEST(Cuda, RoutineIsDefinedOnceAndBeforeItsCaller) {
  const std::string text = sourceOf("check false, %n, %m", "user_grid");
  const size_t definition = text.find("static __device__ __noinline__ void tornado_fault(long long* fault_record,");
  EXPECT_LT(definition, text.find("__global__")) << text;
  EXPECT_EQ(text.find("void tornado_fault("), text.rfind("void tornado_fault("));
  EXPECT_EQ(text.find("#define"), std::string::npos);
}

TEST(Cuda, LoadIsSpelledWhereItIsUsedEvenPastACheck) {
  const std::string body = bodyOf(R"(%0: i32 = load @a i32 1
    %1: bool = lt %n, %m
    check %1, i32 0, i32 0
    store @a %n, %0)");
  EXPECT_TRUE(body.ends_with("  if (n >= m) return fail(0, 0, 0, 0);\n  a[n] = a[1];\n")) << body;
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
