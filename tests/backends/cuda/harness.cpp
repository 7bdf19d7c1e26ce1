#include "backends/cuda/harness.h"

#include <cstdlib>

#include "backends/cuda/backend.h"
#include "ir/text.h"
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
  setOption("tornado.cuda.nvrtc", nvrtc().path());
  return std::move(openBackend().front());
}

}  // namespace

runtime::Device& device() {
  static const std::unique_ptr<runtime::Device> opened = openDevice();
  return *opened;
}

const Nvrtc& nvrtc() {
  static const Nvrtc opened(variableOr("TORNADO_TEST_NVRTC", BUILT_NVRTC));
  return opened;
}

testing::AssertionResult fails(ErrorKind kind, const std::vector<std::string>& parts,
                               const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.kind() != kind) return testing::AssertionFailure() << "the wrong kind of error: " << message;
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos) {
        return testing::AssertionFailure() << "'" << part << "' is not in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

std::shared_ptr<runtime::Program> compile(const std::string& declarations, const runtime::CompileOptions& options) {
  ir::Module module = ir::parse("tornado-ir 1\n" + declarations + "\nentry \"task\" () { return }\n");
  std::shared_ptr<runtime::Program> program = device().compile(module, options);
  // The simulator takes PTX, which is checked far less than machine code is.
  for (const int architecture : {75, 90}) nvrtc().compile(program->source(), Target{architecture}, {});
  return program;
}

runtime::LaunchShape Session::launch(const std::shared_ptr<runtime::Program>& program, const Call& call) {
  programs_.push_back(program);
  return queue->launch(
      {program.get(), call.kernel, call.extent, call.grid ? &*call.grid : nullptr, call.buffers, call.scalars});
}

}  // namespace tornado::cuda::test
