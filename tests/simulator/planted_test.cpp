// Kernels with a planted bug, each with a correct twin. On a GPU they only run, for compute-sanitizer to watch.
#include "simulator/fixtures.h"

namespace gpu {
namespace {

constexpr int kThreads = 64;
constexpr int kBlocks = 4;
constexpr int kCount = kThreads * kBlocks;

// The body gets `in`, which counts from 0; `zeros`; and `fresh`, which was never written. BUG is 1, or 0 for the twin.
// Its first line is line 1.
struct Planted {
  std::string name;  // begins with the tool of compute-sanitizer that looks for it, or with "only"
  std::string body;
  std::vector<std::string> finding;
};

void PrintTo(const Planted& planted, std::ostream* out) { *out << planted.name; }  // NOLINT: GoogleTest's name

const std::vector<Planted>& plantedKernels() {
  static const std::vector<Planted> kAll{
      {"racecheck_readBeforeWrite",
       R"(__shared__ int tile[64]; tile[t] = in[i];
          if (!BUG) __syncthreads();
          fresh[i] = tile[63 - t];)",
       {"[shared-race] threads of kernel planted race on tile[32]", "read at test.cu:3 by thread (31,0,0)",
        "written at test.cu:1 by thread (32,0,0) of block (0,0,0)"}},
      {"racecheck_overwriteWhileOthersRead",
       R"(__shared__ int tile[64]; int sum = 0;
          for (int round = 0; round < in[3]; round++) { tile[t] = in[i] + round; __syncthreads();
            sum += tile[(t + 32) % 64];
            if (!BUG) __syncthreads();
          }
          fresh[i] = sum;)",
       {"[shared-race]", "written at test.cu:2", "read at test.cu:3"}},
      {"racecheck_lanesOfOneWarp",
       R"(__shared__ int tile[64]; tile[t] = in[i];
          if (!BUG) __syncwarp();
          fresh[i] = tile[t ^ 1];)",
       {"[shared-race]", "tile[1]", "written at test.cu:1 by thread (1,0,0)", "read at test.cu:3 by thread (0,0,0)"}},
      {"racecheck_syncwarpOfOtherLanes",
       R"(__shared__ int tile[64]; tile[t] = in[i];
          __syncwarp(t % 32 < 16 ? 0xFFFF : 0xFFFF0000);
          fresh[i] = tile[t ^ (BUG ? 16 : 8)];)",
       {"[shared-race]", "tile[16]"}},
      {"racecheck_clearThenCount",
       R"(__shared__ int count; if (t == 0) count = 0;
          if (!BUG) __syncthreads();
          atomicAdd(&count, in[i]); __syncthreads(); fresh[i] = count;)",
       {"[shared-race]", "race on count\n", "written at test.cu:1", "written atomically at test.cu:3"}},
      {"racecheck_neighbouringBytes",
       R"(__shared__ char flags[65]; flags[t] = in[t];
          if (BUG) flags[t + in[1]] = 100;
          __syncthreads(); fresh[i] = flags[t];)",
       {"[shared-race]", "flags[1]"}},
      {"only_shuffleShowsNoWrites",
       R"(__shared__ int tile[64]; tile[t] = in[i]; int other = __shfl_xor_sync(~0u, in[i], 1);
          if (BUG) asm volatile("" ::: "memory"); else __syncwarp();
          other += tile[t ^ 1]; other += __shfl_xor_sync(~0u, other, 1); tile[t] = other; __syncthreads();
          fresh[i] = tile[63 - t];)",
       {"[shared-race]", "written at test.cu:1", "read at test.cu:3"}},
      {"only_syncwarpsInAChain",
       R"(__shared__ int cell; if (t == 0) cell = in[i];
          if (t < 2 && !BUG) __syncwarp(3);
          if (t == 1 || t == 2) __syncwarp(6);
          if (t == 2) fresh[i] = cell;)",
       {"[shared-race]", "read at test.cu:4 by thread (2,0,0)"}},
      {"only_histogram",
       R"(if (BUG) zeros[in[i] % 7]++; else atomicAdd(&zeros[in[i] % 7], 1);)",
       {"[global-race] threads of kernel planted race on byte 0 of parameter 2", "read at test.cu:1",
        "written at test.cu:1"}},
      {"only_barrierDoesNotReachOtherBlocks",
       R"(zeros[i] = in[i]; __syncthreads();
          fresh[i] = zeros[i ^ (BUG ? 64 : 32)];)",
       {"[global-race]", "read at test.cu:2 by thread (0,0,0) of block (0,0,0)",
        "written at test.cu:1 by thread (0,0,0) of block (1,0,0)"}},
      {"only_differentValues", R"(zeros[0] = BUG ? in[i] : in[5];)", {"[global-race]", "by thread (1,0,0)"}},
      {"only_partOfAVector",
       R"(if (i == 0) *(int4*)zeros = make_int4(1, 2, 3, 4);
          if (i == 100) ((short*)zeros)[BUG ? 7 : 8] = 9;)",
       {"[global-race]", "byte 14 of parameter 2"}},
      {"only_plainReadOfACounter",
       R"(atomicAdd(&total, 1);
          if (BUG) fresh[i] = total; else fresh[i] = *(volatile int*)&total;)",
       {"[global-race]", "race on total\n", "written atomically at test.cu:1", "read at test.cu:2"}},
      {"only_atomicsOfOneBlock",
       R"(atomicAdd_block(&zeros[BUG ? 0 : blockIdx.x], 1);)",
       {"[global-race]", "of block (0,0,0)", "of block (1,0,0)"}},
      {"only_lastBlockWithoutAFence",
       R"(__shared__ bool last; if (t == 0) { fresh[blockIdx.x] = in[i];
            if (!BUG) __threadfence();
            last = atomicAdd(&total, 1) == gridDim.x - 1; }
          __syncthreads();
          if (last && t < gridDim.x) zeros[t] = fresh[t];)",
       {"[global-race]", "written at test.cu:1", "read at test.cu:5"}},
      {"only_lastBlockWithTheWrongFence",
       R"(__shared__ bool last; fresh[i] = in[i];
          if (BUG) __threadfence_block(); else __threadfence();
          __syncthreads(); if (t == 0) last = atomicAdd(&total, 1) == gridDim.x - 1; __syncthreads();
          if (last) for (int b = 0; b < gridDim.x; b++) zeros[t] += fresh[b * 64 + 63 - t];)",
       {"[global-race]", "written at test.cu:1", "read at test.cu:4"}},
      {"only_writeAfterTheFence",
       R"(if (t != 0) return; if (!BUG) fresh[blockIdx.x] = in[i];
          __threadfence(); if (BUG) fresh[blockIdx.x] = in[i];
          if (atomicAdd(&total, 1) == gridDim.x - 1) for (int b = 0; b < gridDim.x; b++) zeros[b] = fresh[b];)",
       {"[global-race]", "written at test.cu:2", "read at test.cu:3"}},
      {"only_lockLeftEarly",
       R"(if (t % 32 != 0) return; while (atomicCAS(&total, 0, 1) != 0) {} __threadfence();
          if (!BUG) zeros[0] += in[i] + 1;
          __threadfence(); atomicExch(&total, 0);
          if (BUG) zeros[0] += in[i] + 1;)",
       {"[global-race]", "written at test.cu:4"}},
      {"only_messagePassedOn",
       R"(volatile int* flags = zeros;
          if (i == 0) { fresh[0] = in[7]; __threadfence(); flags[0] = 1; }
          if (i == 64 && flags[0] == 1) { if (!BUG) __threadfence(); flags[1] = 1; }
          if (i == 128 && flags[1] == 1) fresh[1] = fresh[0];)",
       {"[global-race]", "written at test.cu:2", "read at test.cu:4 by thread (0,0,0) of block (2,0,0)"}},
      {"only_relaxedInPlaceOfRelease",
       R"(int seen; if (i == 0) { fresh[0] = in[7];
            if (BUG) asm volatile("st.relaxed.gpu.b32 [%0], 1;" :: "l"(zeros) : "memory");
            else asm volatile("st.release.gpu.b32 [%0], 1;" :: "l"(zeros) : "memory"); }
          asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(seen) : "l"(zeros) : "memory");
          if (i == 128 && seen == 1) fresh[1] = fresh[0];)",
       {"[global-race]", "written at test.cu:1", "read at test.cu:5"}},
      {"initcheck_accumulateInFreshMemory",
       R"(if (!BUG || i != 70) fresh[i] = 0; __syncthreads();
          fresh[i ^ 1] += in[i];)",
       {"[unwritten-global] kernel planted reads byte 280 of parameter 3, which was never written",
        "read at test.cu:2 by thread (7,0,0) of block (1,0,0)"}},
      {"only_paddingThatTheCompilerLoadsToo",
       R"(__shared__ __align__(16) int records[4 * 64]; int* own = records + 4 * threadIdx.x;
          own[0] = in[i]; own[1] = 1; if (!BUG || i != 70) own[2] = 2; __syncthreads();
          const int* other = records + 4 * (threadIdx.x ^ 1); fresh[i] = other[0] + other[1] + other[2];)",
       {"[unwritten-shared]"}},
      {"initcheck_atomicOnFreshMemory",
       R"(atomicAdd(BUG ? fresh : zeros, in[i]);)",
       {"[unwritten-global]", "at test.cu:1"}},
      {"only_halfFilledTile",
       R"(__shared__ int tile[64]; if (!BUG || t < 60 || blockIdx.x == 0) tile[t] = in[i]; __syncthreads();
          fresh[i] = tile[63 - t];)",
       {"[unwritten-shared] kernel planted reads tile[63]", "read at test.cu:2 by thread (0,0,0) of block (1,0,0)"}},
      {"only_halfFilledLocalArray",
       R"(int own[40]; for (int k = 0; k < in[BUG ? 30 : 40]; k++) own[k] = in[k];
          fresh[i] = own[in[t] % 40];)",
       {"[unwritten-local]", "read at test.cu:2 by thread (30,0,0)"}},
      {"only_asyncCopyWithoutAWait",
       R"(__shared__ int tile[64]; const unsigned to = __cvta_generic_to_shared(tile + t); tile[t] = 0;
          #if __CUDA_ARCH__ >= 800
          asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"(to), "l"(in + i) : "memory");
          if (!BUG) asm volatile("cp.async.wait_all;" ::: "memory");
          #endif
          __syncthreads(); fresh[i] = tile[63 - t];)",
       {"[unwritten-shared]", "tile[63]", "read at test.cu:6"}},
      {"only_asyncCopyAwaitedAfterTheBarrier",
       R"(__shared__ int tile[64]; const unsigned to = __cvta_generic_to_shared(tile + t); tile[t] = 0;
          #if __CUDA_ARCH__ >= 800
          asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"(to), "l"(in + i) : "memory");
          if (BUG) __syncthreads(); asm volatile("cp.async.wait_all;" ::: "memory");
          #endif
          if (!BUG) __syncthreads(); fresh[i] = tile[t ^ 1];)",
       {"[shared-race]", "written at test.cu:3", "read at test.cu:6"}},
      {"only_matrixLoadOfAnotherWarpsRows",
       R"(__shared__ __align__(16) int tile[64]; tile[t] = in[i]; int value = 0;
          if (!BUG) __syncthreads(); unsigned row = __cvta_generic_to_shared(tile + (~t & 32) + t % 8 * 4);
          asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(value) : "r"(row) : "memory");
          fresh[i] = value;)",
       {"[shared-race]", "written at test.cu:1", "read at test.cu:3"}},
      {"synccheck_barrierThatSomeSkip",
       R"(zeros[i] = in[i];
          if (in[t] < (BUG ? 16 : 64)) __syncthreads();
          fresh[i] = 1;)",
       {"[barrier] not all threads of kernel planted reach a barrier", "reached at test.cu:2 by thread (0,0,0)",
        "thread (16,0,0) of block (0,0,0) has ended, and last wrote at test.cu:3"}},
      {"synccheck_barrierInAnUnevenLoop",
       R"(for (int k = t; k < in[BUG ? 100 : 128]; k += 64) { zeros[i] += k;
            __syncthreads(); })",
       {"[barrier]", "reached at test.cu:2", "thread (36,0,0) of block (0,0,0) has ended"}},
      {"synccheck_twoDifferentBarriers",
       R"(if (in[BUG ? t : 0] < 16) { zeros[i] = 1; __syncthreads(); zeros[i] += in[i]; }
          else { fresh[i] = 2; fresh[i] += __syncthreads_count(in[i] > 3); })",
       {"[fault] divergent barrier", "test.cu:1", "test.cu:2"}},
      {"only_returnAfterTakingPart",
       R"(if (BUG) zeros[i] = 1;
          if (in[t] >= 40) return;
          __syncthreads(); fresh[i] = 2;)",
       {"[barrier]", "thread (40,0,0) of block (0,0,0) has ended, and last wrote at test.cu:1"}},
      {"synccheck_maskNamesLanesThatSkip",
       R"(int value = in[i];
          if (in[t] % 32 < 16) value += __any_sync(BUG ? ~0u : 0xFFFF, value > 3);
          fresh[i] = value;)",
       {"[warp] not all lanes of the mask 0xffffffff reach a warp operation", "reached at test.cu:2",
        "thread (16,0,0) of block (0,0,0) has ended"}},
      {"only_shuffleFromALaneThatReturned",
       R"(if (in[t] % 32 >= 16) return;
          fresh[i] = __shfl_xor_sync(~0u, in[i], BUG ? 16 : 8);)",
       {"[warp] a shuffle in kernel planted reads a lane that does not reach it", "reached at test.cu:2"}},
      {"memcheck_pastTheEnd", R"(fresh[i + BUG] = 1;)", {"[fault] out-of-bounds 4-byte store", "test.cu:1"}},
  };
  return kAll;
}

class PlantedKernel : public Sanitized, public testing::WithParamInterface<Planted> {
 protected:
  void SetUp() override {
    if (isSimulator()) return Sanitized::SetUp();
    bind();
  }

  static CUresult run(bool hasBug) {
    const std::string source = R"(__device__ int total; KERNEL planted(const int* in, int* zeros, int* fresh) {
      const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
      #line 1
      )" + GetParam().body + "}";
    const Program program(source, {"-lineinfo", hasBug ? "-DBUG=1" : "-DBUG=0"});
    const Buffer<int> in(tabulate(kCount, [](int i) { return i; }));
    const Buffer<int> zeros(kCount, 0);
    const Buffer<int> fresh(kCount);
    check(program.launch("planted", threads(kThreads, kBlocks), in, zeros, fresh));
    return DRIVER(cuStreamSynchronize)(nullptr);
  }
};

TEST_P(PlantedKernel, Bug) {
  if (!isSimulator() && std::getenv("TORNADO_TEST_RUN_BUGS") == nullptr) GTEST_SKIP() << "it could ruin the context";
  const CUresult result = run(true);
  if (!isSimulator()) return;
  ASSERT_EQ(result, kTornadoSimFinding);
  for (const std::string& part : GetParam().finding) EXPECT_TRUE(lastErrorHas(part)) << "it lacks: " << part;
  EXPECT_EQ(DRIVER(cuCtxSynchronize)(), CUDA_SUCCESS);
}

TEST_P(PlantedKernel, Twin) {
  EXPECT_NO_THROW(check(run(false)));
  if (!isSimulator()) return;
  start("", 5);
  EXPECT_NO_THROW(check(run(false)));
}

INSTANTIATE_TEST_SUITE_P(Sanitizer, PlantedKernel, testing::ValuesIn(plantedKernels()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace gpu
