// Cubins, which the simulator cannot load. The C API's tests have the rest of hand-written CUDA.
#include "backends/cuda/harness.h"
#include "runtime/cuda_code.h"
#include "runtime/cuda_kernels.h"
#include "support/options.h"

namespace tornado::cuda::test {
namespace {

constexpr const char* kSource = R"(
struct Block { int words[300]; };
__device__ __noinline__ int helper(int x) { return 2 * x; }
extern "C" __global__ void twice(int* out, int x) { *out = helper(x); }
__global__ void pick(char at, Block block, const double* in, double* out) { *out = *in + block.words[at]; }
__global__ void nothing() {}
)";

TEST(UserCode, ACubinListsWhatItsPtxDoes) {
  for (const char* target : {"sm_75", "sm_90", "sm_120", "compute_90"}) {
    SCOPED_TRACE(target);
    const std::vector<runtime::CudaKernel> kernels =
        runtime::kernelsIn(nvrtc().compile(kSource, Target::parse(target), {}));
    ASSERT_EQ(kernels.size(), 3U);
    EXPECT_EQ(kernels[0].signature, "nothing()");
    EXPECT_TRUE(kernels[0].parameters.empty());
    EXPECT_EQ(kernels[1].signature, "pick(char, Block, double const*, double*)");
    std::vector<size_t> sizes;
    for (const runtime::CudaParameter& parameter : kernels[1].parameters) sizes.push_back(parameter.bytes);
    ASSERT_EQ(sizes, (std::vector<size_t>{1, 1200, 8, 8}));
    EXPECT_TRUE(kernels[1].parameters[2].pointsToConst());
    EXPECT_EQ(kernels[2].symbol, "twice");
  }
}

TEST(UserCode, ATruncatedCubinIsRefused) {
  const std::string cubin = nvrtc().compile(kSource, Target{90}, {});
  for (size_t size = 4; size < cubin.size() - 1; size += 97) {
    EXPECT_TRUE(fails(ErrorKind::InvalidArgument, {"damaged"}, [&] { runtime::kernelsIn(cubin.substr(0, size)); }));
  }
}

TEST(UserCode, ACubinRuns) {
  const std::string& description = device().info().description;
  const Target target = Target::parse(description.substr(0, description.find(',')));
  const runtime::CudaSource source{.contents = nvrtc().compile(kSource, target, {})};
  if (!Options::current().simulate.empty()) {
    EXPECT_TRUE(fails(ErrorKind::Device, {"PTX only"}, [&] { device().loadCuda(source); }));
    return;
  }
  Session session;
  runtime::Buffer* out = session.zeros<int32_t>(1);
  session.launch(device().loadCuda(source)->entry("twice", {0, 1}, 0).program,
                 {.grid = groupsOf(1, 1), .buffers = {out}, .scalars = {21}});
  EXPECT_EQ(session.download<int32_t>(out)[0], 42);
}

}  // namespace
}  // namespace tornado::cuda::test
