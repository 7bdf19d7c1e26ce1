#include "tools/doctor.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "runtime/kernel_cache.h"
#include "support/error.h"
#include "support/shared_library.h"

#ifdef TORNADO_HAS_CUDA
#include "backends/cuda/driver.h"
#include "backends/cuda/nvrtc_search.h"
#include "libraries/nvidia/nvidia.h"
#endif
#ifdef TORNADO_HAS_CPU
#include "backends/cpu/llvm_library.h"
#include "backends/cpu/processor.h"
#endif
#ifdef TORNADO_HAS_OPENCL
#include "backends/opencl/backend.h"
#include "backends/opencl/drivers.h"
#endif

namespace tornado::tools {
namespace {

namespace fs = std::filesystem;
using enum Finding::State;

#ifdef TORNADO_HAS_CUDA
std::set<int> architecturesOf(const cuda::Driver& driver) {
  int count = 0;
  driver.check(driver.deviceGetCount(&count), "count the GPUs");
  std::set<int> architectures;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    driver.check(driver.deviceGet(&device, ordinal), "open a GPU");
    const auto attribute = [&](CUdevice_attribute which) {
      int value = 0;
      driver.check(driver.deviceGetAttribute(&value, which, device), "read the GPU's attributes");
      return value;
    };
    architectures.insert(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  }
  return architectures;
}

Finding driverFailure(const Options& options, std::string_view cause) {
  if (!options.simulate.empty() || !options.cudaDriver.empty()) {
    return {Broken, "Driver",
            fmt::format("{}\nCorrect or unset {}.", cause,
                        options.cudaDriver.empty() ? "tornado.simulate" : "tornado.cuda.driver")};
  }
  std::error_code ignored;
  const bool hasKernelModule = fs::exists("/proc/driver/nvidia/version", ignored);
  return {hasKernelModule ? Broken : Missing, "Driver",
          fmt::format("{}\nTo use a GPU, install NVIDIA's driver, or name its libcuda.so.1 in tornado.cuda.driver. "
                      "A container needs `--gpus all`.\nWithout a GPU, -Dtornado.simulate=sm_90 runs the CUDA path.",
                      cause)};
}

// NVIDIA's release notes for CUDA 13.2 Update 2, whose NVRTC is 13.2.86.
std::string knownFaultOf(const cuda::Nvrtc& nvrtc) {
  constexpr cuda::Version kFirst{12, 8};
  constexpr cuda::Version kLast{13, 2};
  constexpr int kMendedBuild = 86;
  const cuda::Version version = nvrtc.version();
  if (version < kFirst || version > kLast || (version == kLast && nvrtc.buildNumber() >= kMendedBuild)) return "";
  return "\nThis release has NVIDIA's known fault 6111901: on a GPU, a kernel with nested divergent branches may "
         "compute with stale values.\nNVRTC 13.2.86 (CUDA 13.2 Update 2) and later are free of it, as are those before "
         "12.8.";
}

constexpr std::string_view kWithoutNvrtc = "Java kernels do without it, as PTX. Only hand-written CUDA C needs it.";

// `gpu` is null if there is none for it to suit.
Finding examineNvrtc(const Options& options, const cuda::Machine* gpu) {
  try {
    std::string use;
    const std::shared_ptr<const cuda::Nvrtc> nvrtc = cuda::findNvrtc(options.cudaNvrtc, [&](const cuda::Nvrtc& found) {
      const std::span<const int> known = found.architectures();
      use = gpu != nullptr ? cuda::chooseTarget(*gpu, found.version(), known, options.cudaArch).name()
                           : fmt::format("sm_{} to sm_{}", known.front(), known.back());
    });
    return {
        Good, "NVRTC",
        fmt::format("{}, compiling for {}: {}{}", nvrtc->version().text(), use, nvrtc->path(), knownFaultOf(*nvrtc))};
  } catch (const Error& error) {
    if (gpu == nullptr) return {Missing, "NVRTC", fmt::format("{}\n{}", error.what(), kWithoutNvrtc)};
    // NVRTC 13 knows nothing older than sm_75.
    const cuda::Version best = gpu->architecture < 75 ? std::min(gpu->driver, cuda::Version{12, 9}) : gpu->driver;
    const bool isNeeded = error.kind() != ErrorKind::Unavailable || gpu->architecture < 75;
    return {isNeeded ? Broken : Missing, "NVRTC",
            fmt::format("{}\nThis driver and its sm_{} GPU go best with NVRTC {}.\n{}", error.what(), gpu->architecture,
                        best.text(), isNeeded ? "" : kWithoutNvrtc)};
  }
}

Finding examineSimulator() {
  const std::string file = ownFolder() + "/simulator/libcuda.so.1";
  std::error_code ignored;
  if (fs::exists(file, ignored)) return {Good, "Simulator", file};
  return {Missing, "Simulator", fmt::format("There is no {}.\nCopy it there from the SDK's lib/simulator.", file)};
}

// `gpu` is null unless there is a real one.
void examineLibraries(const Options& options, const cuda::Machine* gpu, std::vector<Finding>& findings) {
  using libraries::nvidia::Search;
  const Search search =
      gpu != nullptr ? Search::suiting(options, gpu->architecture, gpu->driver.major) : Search{options.cudaLibraries};
  std::vector<std::string> unneeded;
  for (const auto& [name, found, description] : libraries::nvidia::survey(search)) {
    if (found) {
      findings.push_back({Good, name, description});
    } else if (gpu != nullptr || !options.cudaLibraries.empty()) {
      findings.push_back({Missing, name, description + "\nIts tasks run as portable kernels, which are slower."});
    } else {
      unneeded.push_back(name);
    }
  }
  if (unneeded.empty()) return;
  findings.push_back({Missing, "Libraries", fmt::format("{}: only a GPU uses them.", fmt::join(unneeded, ", "))});
}

void examineCuda(const Options& options, std::vector<Finding>& findings) {
  std::vector<cuda::Machine> gpus;
  try {
    const std::shared_ptr<const cuda::Driver> driver = cuda::Driver::open(options);
    for (const int architecture : architecturesOf(*driver)) {
      gpus.push_back({architecture, driver->version, !driver->simulated()});
    }
    findings.push_back({Good, "Driver",
                        fmt::format("{}for CUDA {}: {}", driver->simulated() ? "simulated, " : "",
                                    driver->version.text(), driver->path)});
  } catch (const Error& error) {
    findings.push_back(driverFailure(options, error.what()));
  }
  for (const cuda::Machine& gpu : gpus) findings.push_back(examineNvrtc(options, &gpu));
  if (gpus.empty()) findings.push_back(examineNvrtc(options, nullptr));
  examineLibraries(options, gpus.empty() || !options.simulate.empty() ? nullptr : &gpus.front(), findings);
  findings.push_back(examineSimulator());
}
#endif

#ifdef TORNADO_HAS_CPU
Finding examineCpuCompiler(const Options& options) {
  try {
    const cpu::Processor processor = cpu::Processor::named(options.cpuArch);
    return {Good, "CPU compiler",
            fmt::format("LLVM {} in {}, for {} with {}-byte vectors", cpu::LlvmLibrary::identity(),
                        cpu::LlvmLibrary::instance().place(), processor.architecture, processor.vectorBytes)};
  } catch (const Error& error) {
    return {Broken, "CPU compiler", error.what()};
  }
}
#endif

#ifdef TORNADO_HAS_OPENCL
Finding examineOpenCl(const Options& options) {
  try {
    std::set<std::string> platforms;
    for (const auto& device : opencl::openBackend()) platforms.insert(device->info().platform);
    return {Good, "OpenCL", fmt::format("{}: {}", fmt::join(platforms, ", "), opencl::openLoader(options).path())};
  } catch (const Error& error) {
    return {error.kind() == ErrorKind::Unavailable ? Missing : Broken, "OpenCL",
            fmt::format(
                "{}\nOnly OpenCL devices need it. Install an ICD loader, or name one in tornado.opencl.loader, and the "
                "device's driver. OCL_ICD_VENDORS chooses among drivers.",
                error.what())};
  }
}
#endif

Finding examineCache(const Options& options) {
  if (options.cacheMegabytes == 0) return {Good, "Cache", "off, as tornado.cache.size is 0"};
  runtime::KernelCache& cache = runtime::KernelCache::standard();
  if (const std::optional<std::string> objection = cache.objection()) {
    return {Broken, "Cache",
            fmt::format("{}: {}.\nEvery run compiles its kernels again. Mend the folder, or name another in "
                        "tornado.cache.dir.",
                        cache.folder(), *objection)};
  }
  uintmax_t bytes = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(cache.folder(), error)) {
    if (const uintmax_t size = entry.file_size(error); !error) bytes += size;
  }
  return {Good, "Cache",
          fmt::format("{:.1f} of {} MB: {}", static_cast<double>(bytes) / (1 << 20), options.cacheMegabytes,
                      cache.folder())};
}

}  // namespace

std::vector<Finding> examine(const Options& options) {
  std::vector<Finding> findings{{Good, "Library", ownFolder() + "/libtornado-cuda.so"}};
#ifdef TORNADO_HAS_CUDA
  examineCuda(options, findings);
#endif
#ifdef TORNADO_HAS_CPU
  findings.push_back(examineCpuCompiler(options));
#endif
#ifdef TORNADO_HAS_OPENCL
  findings.push_back(examineOpenCl(options));
#endif
  findings.push_back(examineCache(options));
  return findings;
}

}  // namespace tornado::tools
