#include "backends/cuda/program.h"

#include <fmt/ranges.h>

#include "backends/cuda/kernel_source.h"
#include "backends/cuda/module_loader.h"
#include "backends/cuda/tensor_support.h"
#include "backends/cuda/toolkit_headers.h"
#include "codegen/cuda.h"
#include "runtime/cuda_kernels.h"
#include "support/error.h"
#include "support/log.h"
#include "support/options.h"

namespace tornado::cuda {
namespace {

// Larger blocks reach the same occupancy, but hold a multiprocessor until their slowest warp ends.
constexpr int kLargestDefaultBlock = 256;

bool isCudaC(const ir::Module& module, const runtime::DeviceInfo& device) {
  const std::string& given = module.cudaSource;
  return given.empty() ? !device.emitsPtx : !runtime::isPtx(given) && !runtime::isBarePtx(given);
}

// A program that has flags for NVRTC should still run on a machine that lacks it.
void warnOfUnusedFlags(const Words& flags) {
  static std::atomic_flag said;
  if (flags.empty() || said.test_and_set()) return;
  warn("There is no NVRTC, so its flags are ignored: {}", fmt::join(flags, " "));
}

}  // namespace

void forbidContraction(std::vector<std::string>& flags) {
  const auto settles = [](std::string_view flag) {
    flag.remove_prefix(std::min(flag.find_first_not_of('-'), flag.size()));
    return flag.starts_with("fmad") || flag == "use_fast_math";
  };
  if (std::ranges::none_of(flags, settles)) flags.emplace_back("--fmad=false");
}

CudaProgram::CudaProgram(Gpu gpu, const runtime::DeviceInfo& device, ir::Module& module,
                         const runtime::CompileOptions& options)
    : gpu_(std::move(gpu)), target_(gpu_.target) {
  const Driver& driver = gpu_.context->driver();
  if (isCudaC(module, device)) {
    GpuNvrtc::Found found = gpu_.nvrtc->findFor("It");
    nvrtc_ = std::move(found.nvrtc);
    target_ = std::move(found.target);
  } else {
    target_.format = Target::Format::Ptx;
  }
  checkTensorSupport(
      module, target_,
      nvrtc_ ? CompilerRelease{"NVRTC", nvrtc_->version()} : CompilerRelease{"a driver for CUDA", driver.version});
  codegen::Source generated = sourceOf(module, device, target_.architecture, options, driver.version);
  source_ = std::move(generated.text);
  if (options.onSource) options.onSource(source_, sourceExtension());
  if (module.kernels.empty()) return;
  chooseFlags(module, options);

  const Context::Scope scope(*gpu_.context);
  module_ = load(kNoCap);
  for (const ir::Function& function : module.kernels) {
    Kernel kernel{{function.name, function.mapping, function.dimensions, function.groupSize},
                  generated.symbols[kernels_.size()],
                  codegen::canFault(function)};
    kernel.signature = function.signature;
    if (!module.isHandWritten()) kernel.layout = codegen::ParameterLayout(function, codegen::kMostCudaParameters);
    kernel.traits.groupWidth = function.groupWidth;
    kernel.ignoresGrid = function.keepsIterationsApart;
    if (driver.sanitizes() && !module.isHandWritten()) kernel.notes = KernelNotes(function, kernel.layout);
    kernel.function = find(*module_, kernel);
    kernel.mostThreads = attribute(kernel.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (function.mapping == ir::Mapping::Loops) {
      int blocksToFillDevice = 0;
      driver.check(driver.occupancyMaxPotentialBlockSize(&blocksToFillDevice, &kernel.traits.preferredThreads,
                                                         kernel.function, nullptr, 0, kLargestDefaultBlock),
                   "compute a kernel's occupancy");
      if (kernel.traits.preferredThreads < 1)
        fail(ErrorKind::Device, "No block of kernel {} fits the GPU", function.name);
    }
    kernels_.push_back(std::move(kernel));
  }
}

void CudaProgram::chooseFlags(const ir::Module& module, const runtime::CompileOptions& options) {
  const Options current = Options::current();
  flags_ = current.cudaCompilerFlags;
  if (gpu_.backend == Backend::Cuda) {
    flags_.insert(flags_.end(), options.compilerFlags.begin(), options.compilerFlags.end());
  }
  if (!nvrtc_) {
    if (current.cudaLineInfo) jitOptions_[CU_JIT_GENERATE_LINE_INFO] = 1;
    addJitOptions(jitOptions_, current.ptxCompilerFlags);
    if (gpu_.backend == Backend::Ptx) return addJitOptions(jitOptions_, options.compilerFlags);
    if (!module.isHandWritten()) warnOfUnusedFlags(flags_);
    return;
  }
  if (module.isHandWritten()) {
    language_ = Nvrtc::Language::Full;
    for (std::string& flag : toolkitIncludeFlags(nvrtc_->path())) flags_.push_back(std::move(flag));
  }
  if (!module.isHandWritten() || !options.fuseMultiplyAdd) forbidContraction(flags_);
  // So that the simulator can name the Java line of a bad access, and Nsight any line.
  if (gpu_.context->driver().simulated() || current.cudaLineInfo) flags_.emplace_back("--generate-line-info");
}

CUfunction CudaProgram::functionFor(const Kernel& kernel, int64_t threads) const {
  if (threads <= kernel.mostThreads) return kernel.function;
  const int cap = registerCap(threads, gpu_.limits);
  const std::scoped_lock lock(mutex_);
  CUfunction& known = cappedFunctions_[{&kernel, cap}];
  if (known != nullptr) return known;

  std::unique_ptr<OwnedModule>& module = cappedModules_[cap];
  if (!module) module = load(cap);
  CUfunction function = find(*module, kernel);
  if (const int most = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); threads > most) {
    fail(ErrorKind::InvalidArgument,
         "Kernel {} cannot be launched in groups of {} threads: with {} registers each, only {} fit",
         kernel.traits.name, threads, attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS), most);
  }
  if (Options::current().debug) {
    note("Kernel {} was compiled again with at most {} registers, for groups of {} threads", kernel.traits.name, cap,
         threads);
  }
  return known = function;
}

void CudaProgram::warnOfIgnoredBlock(const Kernel& kernel, const std::string& objection) const {
  if (!warned_.exchange(true)) warn("Kernel {} runs with the default local size: {}", kernel.traits.name, objection);
}

std::unique_ptr<OwnedModule> CudaProgram::load(int registerCap) const {
  JitOptions jitOptions = jitOptions_;
  std::vector<std::string> flags = flags_;
  // Registers are allocated by whoever makes the machine code: NVRTC for a cubin, the driver for PTX.
  if (registerCap != kNoCap && target_.format == Target::Format::Cubin) {
    std::erase_if(flags, [](const std::string& flag) { return flag.find("-maxrregcount") != std::string::npos; });
    flags.push_back(fmt::format("--maxrregcount={}", registerCap));
  } else if (registerCap != kNoCap) {
    jitOptions[CU_JIT_MAX_REGISTERS] = registerCap;
  }
  const std::string what = "the kernel's code for " + target_.name();
  if (!nvrtc_) return loadPtx(gpu_.context, gpu_.architecture, source_, jitOptions, what);
  return loadModule(gpu_.context, nvrtc_->compile(source_, target_, flags, language_), jitOptions, what);
}

CUfunction CudaProgram::find(const OwnedModule& module, const Kernel& kernel) const {
  const Driver& driver = gpu_.context->driver();
  CUfunction function = nullptr;
  driver.check(driver.moduleGetFunction(&function, module.get(), kernel.symbol.c_str()),
               "load kernel " + kernel.symbol);
  kernel.notes.attachTo(function, driver);
  return function;
}

int CudaProgram::attribute(CUfunction function, CUfunction_attribute which) const {
  const Driver& driver = gpu_.context->driver();
  int value = 0;
  driver.check(driver.funcGetAttribute(&value, which, function), "read a kernel's attributes");
  return value;
}

}  // namespace tornado::cuda
