#include "backends/cuda/user_code.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "backends/cuda/module_loader.h"
#include "backends/cuda/program.h"
#include "backends/cuda/toolkit_headers.h"
#include "runtime/cuda_kernels.h"
#include "runtime/user_source.h"
#include "support/error.h"
#include "support/log.h"

namespace tornado::cuda {
namespace {

class UserCode final : public runtime::CudaCode {
 public:
  UserCode(Gpu gpu, const runtime::CudaSource& source) : gpu_(std::move(gpu)) {
    const bool isCubin = runtime::isCubin(source.contents);
    const std::string text = isCubin ? "" : runtime::cleanSource(source.file, source.contents);
    if (isCubin || runtime::isPtx(text)) {
      image = isCubin ? source.contents : runtime::asciiOnly(text);
      module_ = loadModule(gpu_.context, image, {}, source.file);
      return;
    }
    compiler_ = gpu_.nvrtc->findFor(source.file);
    commandLine = commandLineFor(source, compiler_.target);
    if (Options::current().debug) note("NVRTC compiles {} with: {}", source.file, fmt::join(commandLine, " "));
    Nvrtc::Output output =
        compiler_.nvrtc->compileUserCode(source.file, text, compiler_.target, commandLine, source.instances);
    module_ = loadModule(gpu_.context, output.image, {}, source.file);
    image = std::move(output.ptx);
    instanceSymbols = std::move(output.symbols);
    log = std::move(output.log);
  }

  Entry entry(const std::string& symbol, std::vector<int> signature, size_t sharedBytes) override {
    const Context::Scope scope(*gpu_.context);
    CudaProgram::Kernel kernel{.traits = {symbol, ir::Mapping::UserGrid}, .symbol = symbol};
    driver_.check(driver_.moduleGetFunction(&kernel.function, module_->get(), symbol.c_str()), "load kernel " + symbol);
    kernel.notes.attachTo(kernel.function, driver_);
    allowSharedMemory(kernel, sharedBytes);
    kernel.signature = std::move(signature);
    kernel.sharedBytes = static_cast<unsigned>(sharedBytes);
    const int mostThreads = kernel.mostThreads = attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    return {std::make_shared<CudaProgram>(gpu_, module_, std::move(kernel)), mostThreads};
  }

  // The kernels' names are known only after a compilation, so this takes a second, which stops at PTX.
  void learnTypes(const runtime::CudaSource& source, std::vector<runtime::CudaKernel>& kernels) const override {
    if (commandLine.empty()) return;
    std::vector<runtime::CudaKernel*> plain;
    for (runtime::CudaKernel& kernel : kernels) {
      const auto mayBePointer = [](const runtime::CudaParameter& given) { return given.bytes == sizeof(void*); };
      if (kernel.signature == kernel.symbol && std::ranges::any_of(kernel.parameters, mayBePointer)) {
        plain.push_back(&kernel);
      }
    }
    if (!plain.empty()) askForTypes(source, plain);
  }

 private:
  void askForTypes(const runtime::CudaSource& source, std::span<runtime::CudaKernel* const> kernels) const {
    Words names;
    for (const runtime::CudaKernel* kernel : kernels) {
      names.push_back(fmt::format("tornado_type_of<decltype({})>", kernel->symbol));
    }
    const Target target{compiler_.target.architecture, Target::Format::Ptx, compiler_.target.variant};
    const std::string text = runtime::cleanSource(source.file, source.contents) +
                             "\n\ntemplate <class> __global__ void tornado_type_of() {}\n";
    try {
      const Words symbols =
          compiler_.nvrtc->compileUserCode(source.file, text, target, commandLineFor(source, target), names).symbols;
      for (size_t i = 0; i < kernels.size(); ++i) runtime::takeTypes(*kernels[i], symbols[i]);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::InvalidArgument) throw;
      // A kernel inside a namespace, or one that is overloaded, cannot be named by its symbol alone. The others can.
      if (kernels.size() == 1) return;
      askForTypes(source, kernels.first(kernels.size() / 2));
      askForTypes(source, kernels.subspan(kernels.size() / 2));
    }
  }

  std::vector<std::string> commandLineFor(const runtime::CudaSource& source, const Target& target) const {
    const Options options = Options::current();
    Words flags = options.cudaCompilerFlags;
    if (driver_.simulated() || options.cudaLineInfo) flags.emplace_back("--generate-line-info");
    for (const std::string& path : source.includePaths) flags.push_back("-I" + path);
    for (std::string& flag : toolkitIncludeFlags(compiler_.nvrtc->path())) flags.push_back(std::move(flag));
    flags.insert(flags.end(), source.options.begin(), source.options.end());
    return compiler_.nvrtc->commandLine(target, flags, Nvrtc::Language::Full);
  }

  int attribute(const CudaProgram::Kernel& kernel, CUfunction_attribute which) const {
    int value = 0;
    driver_.check(driver_.funcGetAttribute(&value, which, kernel.function), "read a kernel's attributes");
    return value;
  }

  // A kernel has to ask for more than 48 KB. The allowance only rises, as other tasks may launch the same kernel.
  void allowSharedMemory(const CudaProgram::Kernel& kernel, size_t bytes) {
    if (bytes == 0) return;
    const std::scoped_lock lock(mutex_);
    if (std::cmp_less_equal(bytes, attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES))) return;
    const int room = gpu_.mostSharedBytes - attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    if (std::cmp_greater(bytes, room)) {
      fail(ErrorKind::InvalidArgument, "Kernel {} is given {} bytes of dynamic shared memory, and has room for {}",
           kernel.symbol, bytes, room);
    }
    driver_.check(driver_.funcSetAttribute(kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           static_cast<int>(bytes)),
                  "give a kernel more shared memory");
  }

  Gpu gpu_;
  const Driver& driver_ = gpu_.context->driver();
  GpuNvrtc::Found compiler_;  // none for PTX or a cubin
  std::shared_ptr<OwnedModule> module_;
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<runtime::CudaCode> loadUserCode(const Gpu& gpu, const runtime::CudaSource& source) {
  return std::make_unique<UserCode>(gpu, source);
}

}  // namespace tornado::cuda
