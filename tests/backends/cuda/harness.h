// Runs kernels written as IR text on the simulator, or on the driver that TORNADO_TEST_DRIVER names.
// TORNADO_TEST_NVRTC names another NVRTC than the build's, and TORNADO_BACKENDS=ptx chooses the PTX backend.
#pragma once

#include "backends/cuda/nvrtc.h"
#include "backends/gpu/harness.h"

namespace tornado::cuda::test {

using namespace gpu_test;  // NOLINT(google-build-using-namespace): this is the rest of that harness

const Nvrtc& nvrtc();

}  // namespace tornado::cuda::test
