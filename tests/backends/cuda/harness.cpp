#include "backends/cuda/harness.h"

#include <cstdlib>

#include "backends/cuda/backend.h"
#include "ir/text.h"
#include "runtime/backends.h"
#include "support/options.h"

namespace tornado::cuda::test {
namespace {

std::string variableOr(const char* name, const char* fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::unique_ptr<runtime::Device> openDevice() {
  const std::string driver = variableOr("TORNADO_TEST_DRIVER", BUILT_SIMULATOR);
  if (driver == BUILT_SIMULATOR && Options::current().simulate.empty()) setOption("tornado.simulate", "sm_90");
  setOption("tornado.cuda.driver", driver);
  if (runtime::prefersPtx(Options::current())) return std::move(openPtxBackend().front());
  setOption("tornado.cuda.nvrtc", nvrtc().path());
  return std::move(openBackend().front());
}

}  // namespace

const Nvrtc& nvrtc() {
  static const Nvrtc opened(variableOr("TORNADO_TEST_NVRTC", BUILT_NVRTC));
  return opened;
}

}  // namespace tornado::cuda::test

namespace tornado::gpu_test {

runtime::Device& device() {
  static const std::unique_ptr<runtime::Device> opened = cuda::test::openDevice();
  return *opened;
}

std::shared_ptr<runtime::Program> compile(const std::string& declarations, const runtime::CompileOptions& options) {
  ir::Module module = ir::parse("tornado-ir 1\n" + declarations + "\nentry \"task\" () { return }\n");
  std::shared_ptr<runtime::Program> program = device().compile(module, options);
  if (device().info().emitsPtx) return program;
  // The simulator takes PTX, which is checked far less than machine code is.
  for (const int architecture : {75, 90})
    cuda::test::nvrtc().compile(program->source(), cuda::Target{architecture}, {});
  return program;
}

}  // namespace tornado::gpu_test
