#include "backends/cuda/program.h"

#include <array>

#include "backends/cuda/tensor_support.h"
#include "backends/cuda/toolkit_headers.h"
#include "codegen/cuda.h"
#include "passes/legalize/group_flags.h"
#include "passes/pipeline/legalize.h"
#include "support/error.h"
#include "support/large_stack.h"
#include "support/log.h"
#include "support/options.h"

namespace tornado::cuda {
namespace {

// Larger blocks reach the same occupancy, but hold a multiprocessor until their slowest warp ends.
constexpr int kLargestDefaultBlock = 256;
constexpr int64_t kMostPrivateBytes = 512 << 10;

// NVRTC notices these only when it makes a cubin, and the driver's word for them is "invalid value".
void checkMemoryFits(const ir::Function& kernel, const Limits& limits) {
  const bool hasFlags = passes::needsGroupFlags(kernel);
  const int64_t room = limits.sharedMemoryBytes - (hasFlags ? codegen::kArrayAlignment : 0);
  if (const int64_t bytes = codegen::bytesIn(ir::Space::Shared, kernel); bytes > room) {
    fail(ErrorKind::Unsupported, "Kernel {} has {} bytes of local arrays, and a group may have {}{}. Use smaller tiles",
         kernel.name, bytes, room, hasFlags ? fmt::format(" ({} without checks)", limits.sharedMemoryBytes) : "");
  }
  if (const int64_t bytes = codegen::bytesIn(ir::Space::Private, kernel); bytes > kMostPrivateBytes) {
    fail(ErrorKind::Unsupported,
         "Kernel {} creates {} bytes of arrays in each thread, and a thread may have {}. Pass them as arguments",
         kernel.name, bytes, kMostPrivateBytes);
  }
}

// The driver takes an option's number in the place of a pointer.
void* asOption(size_t number) { return reinterpret_cast<void*>(number); }

}  // namespace

codegen::Source sourceOf(ir::Module& module, const Limits& limits, const runtime::CompileOptions& options) {
  if (!module.openClSource.empty()) {
    fail(ErrorKind::Unsupported, "It is written in OpenCL C, which a CUDA device cannot run. Give it an OpenCL device");
  }
  if (!module.cudaSource.empty()) {
    codegen::Source given{.text = module.cudaSource};
    for (const ir::Function& kernel : module.kernels) given.symbols.push_back(kernel.name);
    return given;
  }
  for (const ir::Function& kernel : module.kernels) checkMemoryFits(kernel, limits);
  passes::legalize(module, ir::Target::cuda(limits.multiprocessors),
                   {.fusesMultiplyAdds = options.fuseMultiplyAdd, .observer = options.observer});
  return codegen::generateCuda(module);
}

void forbidContraction(std::vector<std::string>& flags) {
  const auto settles = [](std::string_view flag) {
    flag.remove_prefix(std::min(flag.find_first_not_of('-'), flag.size()));
    return flag.starts_with("fmad") || flag == "use_fast_math";
  };
  if (std::ranges::none_of(flags, settles)) flags.emplace_back("--fmad=false");
}

CudaProgram::CudaProgram(Gpu gpu, ir::Module& module, const runtime::CompileOptions& options) : gpu_(std::move(gpu)) {
  checkTensorSupport(module, gpu_.target, gpu_.nvrtc->version());
  codegen::Source generated = sourceOf(module, gpu_.limits, options);
  source_ = std::move(generated.text);
  if (options.onSource) options.onSource(source_, sourceExtension());
  if (module.kernels.empty()) return;

  flags_ = Options::current().cudaCompilerFlags;
  flags_.insert(flags_.end(), options.compilerFlags.begin(), options.compilerFlags.end());
  if (module.isHandWritten()) {
    language_ = Nvrtc::Language::Full;
    for (std::string& flag : toolkitIncludeFlags(gpu_.nvrtc->path())) flags_.push_back(std::move(flag));
  }
  if (!module.isHandWritten() || !options.fuseMultiplyAdd) forbidContraction(flags_);
  // So that the simulator can name the Java line of a bad access, and Nsight any line.
  if (gpu_.context->driver().simulated() || Options::current().cudaLineInfo)
    flags_.emplace_back("--generate-line-info");

  const Context::Scope scope(*gpu_.context);
  const Driver& driver = gpu_.context->driver();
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
  std::array<char, 4096> log{};
  std::vector<CUjit_option> options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::vector<void*> values = {log.data(), asOption(log.size() - 1)};
  std::vector<std::string> flags = flags_;
  // Registers are allocated by whoever makes the machine code: NVRTC for a cubin, the driver for PTX.
  if (registerCap != kNoCap && gpu_.target.format == Target::Format::Cubin) {
    std::erase_if(flags, [](const std::string& flag) { return flag.find("-maxrregcount") != std::string::npos; });
    flags.push_back(fmt::format("--maxrregcount={}", registerCap));
  } else if (registerCap != kNoCap) {
    options.push_back(CU_JIT_MAX_REGISTERS);
    values.push_back(asOption(registerCap));
  }
  const std::string image = gpu_.nvrtc->compile(source_, gpu_.target, flags, language_);

  const Driver& driver = gpu_.context->driver();
  auto module = std::make_unique<OwnedModule>(gpu_.context);
  // Given PTX, the driver runs a compiler of its own on the caller's stack.
  runOnLargeStack([&] {
    const Context::Scope scope(*gpu_.context);
    const CUresult result = module->create([&](CUmodule* made) {
      return driver.moduleLoadDataEx(made, image.c_str(), options.size(), options.data(), values.data());
    });
    if (result == CUDA_SUCCESS) return;
    driver.raise(result, fmt::format("load the kernel's code for {}{}", gpu_.target.name(),
                                     log[0] == '\0' ? "" : fmt::format(" ({})", log.data())));
  });
  return module;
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
