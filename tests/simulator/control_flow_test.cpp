// Divergence, calls, barriers and warp operations.
#include "simulator/fixtures.h"

namespace gpu {
namespace {

using ControlFlow = AnyDriver;

// Runs the body in one block, with `t` the thread's index, and returns `out`, which starts as -1.
std::vector<int> runBody(unsigned count, const std::string& body, const std::string& helpers = "") {
  const Buffer<int> out(count, -1);
  Program(helpers + "\nKERNEL k(int* out) { const int t = threadIdx.x; " + body + "}").run("k", threads(count), out);
  return out.read();
}

// Defines a function for the host, and its text for the device.
#define ON_BOTH_SIDES(source, ...) \
  __VA_ARGS__                      \
  constexpr const char* source = "__device__ __noinline__ " #__VA_ARGS__

// clang-format off
ON_BOTH_SIDES(kTangleSource, int tangle(int t) {
  unsigned x = t * 2654435761U;
  int steps = 0;
  if (t % 3 == 0) goto second;
first:
  x = x * 5 + 1;
  if (++steps > t) return static_cast<int>(x >> 1);
  for (unsigned i = 0; i < (x >> 29); ++i) {
    if ((x >> i & 3) == 0) continue;
    if ((x >> i & 15) == 7) goto first;
    switch ((x >> 9) % 6) {
      case 0: x ^= x >> 7; break;
      case 1: x += i; [[fallthrough]];
      case 2: x *= 3; break;
      case 4: goto second;
      default: --x;
    }
  }
second:
  x ^= x << 3;
  steps += 2;
  if ((x >> 11) % 9 != 0) goto first;
  return steps;
});
// clang-format on

TEST_F(ControlFlow, IrreducibleLoopsGiveEachThreadItsOwnAnswer) {
  EXPECT_EQ(runBody(200, "out[t] = tangle(t);", kTangleSource), tabulate(200, tangle));
}

TEST_F(ControlFlow, ThreadsAndBlocksAreNumberedInThreeDimensions) {
  const Program program(R"(KERNEL k(int* out) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    out[block * 105 + thread] = lane + gridDim.z * blockDim.z;
  })");
  const Buffer<int> out(24 * 105, -1);
  program.run("k", {{2, 3, 4}, {3, 5, 7}}, out);
  EXPECT_EQ(out.read(), tabulate(24 * 105, [](int i) { return i % 105 % 32 + 28; }));
}

TEST_F(ControlFlow, CallsRecurseAndPassStructures) {
  const char* helpers = R"(
    struct Mixed { char c; double d; float f[3]; };
    __device__ __noinline__ Mixed bump(Mixed m, int i, int* count) { m.f[i] += m.c; m.d *= 2; ++*count; return m; }
    __device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    __device__ __noinline__ int square(int n) { return n * n; }
    __device__ int (*functions[])(int) = {fibonacci, square};)";
  const char* body = R"(int count = 0;
    Mixed m = bump({-3, 0.5 * t, {10, 20, 30}}, t % 3, &count);
    out[t] = functions[t % 2](t % 7) * 1000 + m.f[t % 3] + m.d + count;)";
  EXPECT_EQ(runBody(64, body, helpers), tabulate(64, [](int t) {
              const int n = t % 7;
              return (t % 2 == 0 ? std::array{0, 1, 1, 2, 3, 5, 8}[n] : n * n) * 1000 + 10 * (t % 3 + 1) - 3 + t + 1;
            }));
}

TEST_F(ControlFlow, IndexedBranchSplitsTheWarp) {
  const char* body = R"(asm volatile("{ list: .branchtargets A, B, C; brx.idx %1, list;"
    "A: mov.b32 %0, 10; bra END; C: mov.b32 %0, 30; bra END; B: mov.b32 %0, 20; END: }" : "=r"(out[t]) : "r"(t % 3));)";
  EXPECT_EQ(runBody(40, body), tabulate(40, [](int t) { return 10 * (t % 3 + 1); }));
}

TEST_F(ControlFlow, BarriersOrderSharedMemoryInLoops) {
  const char* body = R"(__shared__ int sums[200];
    sums[t] = t;
    for (int step = 1; step < 200; step *= 2) {
      __syncthreads();
      int before = t >= step ? sums[t - step] : 0;
      __syncthreads();
      sums[t] += before;
    }
    out[t] = sums[t];)";
  EXPECT_EQ(runBody(200, body), tabulate(200, [](int t) { return t * (t + 1) / 2; }));
}

TEST_F(ControlFlow, ExitedThreadsCountAsArrivedEvenInsideACall) {
  const char* helpers = R"(__device__ __noinline__ int mirror(int t) {
    __shared__ int values[40];
    values[t] = t;
    __syncthreads();
    return values[39 - t];
  })";
  EXPECT_EQ(runBody(100, "if (t >= 40) return; out[t] = mirror(t);", helpers),
            tabulate(100, [](int t) { return t < 40 ? 39 - t : -1; }));
}

TEST_F(ControlFlow, BarriersVote) {
  const char* body = R"(out[t] = __syncthreads_count(t % 3 == 0) * 1000 + !!__syncthreads_or(t == 69) * 100 +
                                 !!__syncthreads_and(t != 69) * 10 + !!__syncthreads_and(t < 70);)";
  EXPECT_EQ(runBody(70, body), std::vector(70, 24101));
}

TEST_F(ControlFlow, ShufflesRespectTheirWidth) {
  EXPECT_EQ(runBody(64, "out[t] = __shfl_up_sync(~0u, t, 3, 8);"),
            tabulate(64, [](int t) { return t % 8 < 3 ? t : t - 3; }));
  EXPECT_EQ(runBody(64, "out[t] = __shfl_down_sync(~0u, t, 5, 16);"),
            tabulate(64, [](int t) { return t % 16 > 10 ? t : t + 5; }));
  EXPECT_EQ(runBody(64, "out[t] = __shfl_sync(~0u, t, t + 1, 4);"),
            tabulate(64, [](int t) { return t / 4 * 4 + (t + 1) % 4; }));
  EXPECT_EQ(runBody(64, "double x = t; for (int m = 16; m; m /= 2) x += __shfl_xor_sync(~0u, x, m); out[t] = x;"),
            tabulate(64, [](int t) { return t < 32 ? 496 : 1520; }));
}

TEST_F(ControlFlow, VotesAndMatchesSeeOnlyTheirMask) {
  EXPECT_EQ(runBody(32, "out[t] = __ballot_sync(t < 8 ? 0xFF : ~0xFF, t % 2);"),
            tabulate(32, [](int t) -> int { return t < 8 ? 0xAA : static_cast<int>(0xAAAAAA00); }));
  EXPECT_EQ(runBody(32, "unsigned m = 0xFFFF << (t & 16); out[t] = __all_sync(m, t != 3) * 2 + __any_sync(m, t == 3);"),
            tabulate(32, [](int t) { return t < 16 ? 1 : 2; }));
  EXPECT_EQ(runBody(32, "out[t] = __match_any_sync(~0u, (long long)(t % 4) << 40);"),
            tabulate(32, [](int t) { return static_cast<int>(0x11111111U << t % 4); }));
}

TEST_F(ControlFlow, LanesMeetFromDifferentBranches) {
  const char* body = R"(int x;
    if (t % 2) {
      asm volatile("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(x) : "r"(t));
    } else {
      asm volatile("{ .reg .b64 w; cvt.u64.u32 w, %1; shfl.sync.bfly.b32 %0, %1, 3, 31, -1; }" : "=r"(x) : "r"(100 + t));
    }
    out[t] = x;)";
  EXPECT_EQ(runBody(32, body), tabulate(32, [](int t) { return t % 2 == 1 ? 100 + (t ^ 1) : t ^ 3; }));
}

TEST_F(ControlFlow, ASpinningThreadLetsTheOthersRun) {
  const char* body = R"(__shared__ int turn;
    if (t == 0) turn = 39;
    __syncthreads();
    while (atomicAdd(&turn, 0) != t) {}
    out[t] = atomicSub(&turn, 1);)";
  EXPECT_EQ(runBody(40, body), tabulate(40, [](int t) { return t; }));
}

// A GPU does not promise when lanes reconverge, but the simulator's counts and speed rest on it.
using Reconvergence = SimulatorOnly;

TEST_F(Reconvergence, FollowsBranchesLoopsAndCalls) {
  const char* body = R"(int x = t % 2 ? tangle(t) : 0;
    for (int i = 0; i < t; ++i) { if (out[i] == 12345) break; x = x * x + 1; }
    out[t] = __activemask() ^ (x == 12345);)";
  EXPECT_EQ(runBody(40, body, kTangleSource), tabulate(40, [](int t) { return t < 32 ? -1 : 0xFF; }));
}

TEST_F(Reconvergence, LanesThatContinueWaitForTheRestOfTheIteration) {
  const Program program(R"(.version 7.0 .target sm_75 .address_size 64
    .visible .entry k(.param .u64 out) {
      .reg .b32 t, i, mask, all; .reg .b64 p, offset; .reg .pred done, skip;
      mov.u32 t, %tid.x; mov.u32 i, 0; mov.u32 all, -1;
      bra HEAD;
    EXIT:
      ld.param.u64 p, [out]; mul.wide.u32 offset, t, 4; add.u64 p, p, offset; st.u32 [p], all;
      ret;
    HEAD:
      activemask.b32 mask; and.b32 all, all, mask; add.u32 i, i, 1;
      setp.gt.u32 done, i, 40;
      @done bra EXIT;
      setp.lt.u32 skip, t, i;
      @skip bra HEAD;
      add.u32 mask, mask, 1;
      bra HEAD;
    })");
  const Buffer<int> out(32);
  program.run("k", threads(32), out);
  EXPECT_EQ(out.read(), std::vector(32, -1));
}

}  // namespace
}  // namespace gpu
