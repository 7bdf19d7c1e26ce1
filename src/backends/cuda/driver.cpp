#include "backends/cuda/driver.h"

#include <type_traits>
#include <vector>

#include "runtime/device_lost.h"
#include "simulator/simulator.h"
#include "support/error.h"
#include "support/shared_library.h"

namespace tornado::cuda {
namespace {

constexpr const char* kSoname = "libcuda.so.1";
constexpr const char* kConfigureSimulator = "tornadoSimConfigure";
constexpr auto kForGood = SharedLibrary::Lifetime::Process;

SharedLibrary openRealDriver(const Options& options) {
  // Containers and WSL mount the driver in folders that the loader is not always told about.
  std::vector<std::string> places = {kSoname, "/usr/local/nvidia/lib64/libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1",
                                     "/run/opengl-driver/lib/libcuda.so.1"};
  if (!options.cudaDriver.empty()) places = {options.cudaDriver};
  return SharedLibrary::openFirst("The NVIDIA driver (libcuda.so.1)", places, kForGood);
}

SharedLibrary openSimulator(const Options& options) {
  // Both have one soname, so whoever else asks for the driver would get whichever came first.
  const std::string loaded = loadedLibraryPath(kSoname);
  if (!loaded.empty() && SharedLibrary(loaded).find(kConfigureSimulator) == nullptr) {
    fail(ErrorKind::Unavailable, "The simulator cannot run in this process, which has already loaded the driver {}",
         loaded);
  }
  const std::string place[] = {options.cudaDriver.empty() ? ownFolder() + "/simulator/" + kSoname : options.cudaDriver};
  // A file that is not the simulator must not stay loaded.
  const SharedLibrary library = SharedLibrary::openFirst("The simulator", place);
  const auto configure = library.find<void(const char*)>(kConfigureSimulator);
  if (configure == nullptr) {
    fail(ErrorKind::Unavailable, "tornado.simulate is set, but {} is not the simulator", library.path());
  }
  configure(toLowerCase(options.simulate).c_str());
  library.require<decltype(tornadoSimConfigureSanitizer)>("tornadoSimConfigureSanitizer")(
      options.sanitize, options.sanitizeChecks.c_str(), options.simulateShuffle);
  return SharedLibrary(library.path(), kForGood);
}

std::string_view adviceFor(CUresult result) {
  switch (result) {
    case CUDA_ERROR_STUB_LIBRARY:
      return "This is the toolkit's stub, not a driver: take its stubs folder off LD_LIBRARY_PATH.";
    case CUDA_ERROR_NO_DEVICE: return "The machine has no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides them all.";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
      return "libcuda does not match the kernel's NVIDIA module: restart the machine, or install the driver again.";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return "The PTX is newer than the driver: update the driver, or name an older NVRTC in tornado.cuda.nvrtc.";
    case CUDA_ERROR_ILLEGAL_ADDRESS: return "If checks are off, run with -Dtornado.checks=true to find the bad index.";
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return "A GPU that drives a display limits how long a kernel may run: split the work into shorter tasks.";
    default: return "";
  }
}

// Whether the backend may be passed over in silence. Whoever has a GPU wants to know why it is idle.
ErrorKind kindOfFailedStart(CUresult result, const Options& options) {
  const bool hasNoGpu = result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY;
  const bool isThrownAnyway = !options.backends.empty() || !options.simulate.empty();
  return hasNoGpu || isThrownAnyway ? ErrorKind::Unavailable : ErrorKind::Device;
}

}  // namespace

std::shared_ptr<const Driver> Driver::open(const Options& options) {
  const SharedLibrary library = options.simulate.empty() ? openRealDriver(options) : openSimulator(options);
  auto driver = std::make_shared<Driver>();
  // Only the # and ## operators see a name before cuda.h's macros rename it.
#define ENTRY(member, name, suffix, version) \
  driver->member = library.require<std::remove_pointer_t<PFN_##name##_v##version>>(#name suffix);
#define GRAPH_ENTRY(member, name, suffix, version)                                             \
  driver->member = library.find<std::remove_pointer_t<PFN_##name##_v##version>>(#name suffix); \
  driver->hasGraphs &= driver->member != nullptr;
#include "backends/cuda/driver.def"
#undef GRAPH_ENTRY
#undef ENTRY
  driver->path = library.path();
  driver->lastError = library.find<const char*()>("tornadoSimLastError");
  if (options.sanitize) {
    driver->describeKernel = library.require<decltype(tornadoSimDescribeKernel)>("tornadoSimDescribeKernel");
    driver->forgetContents = library.require<decltype(tornadoSimForgetContents)>("tornadoSimForgetContents");
  }

  if (const CUresult result = driver->init(0); result != CUDA_SUCCESS) {
    const std::string what = options.simulate.empty()
                                 ? "The NVIDIA driver"
                                 : fmt::format("The simulator for tornado.simulate={}", options.simulate);
    fail(kindOfFailedStart(result, options), "{} ({}) did not start: {}", what, library.path(),
         driver->explain(result));
  }
  int number = 0;
  driver->check(driver->driverGetVersion(&number), "read the driver's version");
  driver->version = {number / 1000, number % 1000 / 10};
  return driver;
}

void Driver::raise(CUresult result, std::string_view action) const {
  if (sanitizes() && result == kTornadoSimFinding) {
    // The simulator puts the name of the call that waited in front.
    const std::string_view findings = lastError();
    fail(ErrorKind::Device, "{}", findings.substr(findings.find(' ') + 1));
  }
  const std::string message = fmt::format("Could not {}: {}", action, explain(result));
  if (isSticky(result)) throw runtime::DeviceLost(message);
  throw Error(result == CUDA_ERROR_OUT_OF_MEMORY ? ErrorKind::OutOfMemory : ErrorKind::Device, message);
}

std::string Driver::explain(CUresult result) const {
  // The toolkit's stub fails even these two.
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (getErrorName(result, &name) != CUDA_SUCCESS || name == nullptr) name = "CUDA error";
  if (getErrorString(result, &meaning) != CUDA_SUCCESS) meaning = nullptr;

  std::string text = fmt::format("{} ({})", name, static_cast<int>(result));
  if (meaning != nullptr) text += fmt::format(", {}", meaning);
  if (!text.ends_with('.')) text += '.';
  if (isKernelsFault(result)) text += " The cause is a kernel that ran earlier, perhaps another task's.";
  if (isSticky(result)) {
    text += " The context is lost: CUDA refuses all further work on this device until the process restarts.";
  }
  if (const std::string_view advice = adviceFor(result); !advice.empty()) text += fmt::format(" {}", advice);
  if (simulated() && *lastError() != '\0') text += fmt::format("\nThe simulator says: {}", lastError());
  return text;
}

}  // namespace tornado::cuda
