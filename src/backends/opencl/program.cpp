#include "backends/opencl/program.h"

#include <fmt/ranges.h>
#include <pthread.h>

#include <algorithm>

#include "backends/opencl/drivers.h"
#include "backends/opencl/signature.h"
#include "passes/converge/converge.h"
#include "passes/pipeline/legalize.h"
#include "runtime/kernel_cache.h"
#include "runtime/pass_settings.h"
#include "support/exit_delay.h"
#include "support/large_stack.h"

namespace tornado::opencl {
namespace {

// As for CUDA. A CPU calls a function for each group, so there the largest are best.
constexpr int kPreferredGpuThreads = 256;

// PoCL keeps the private arrays of a whole group on one thread's stack, and crashes if they do not fit.
size_t threadsThatFitAStack(const ir::Function& kernel) {
  pthread_attr_t defaults;
  size_t stackBytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stackBytes);
  pthread_attr_destroy(&defaults);
  return stackBytes / 2 / std::max<size_t>(codegen::bytesIn(ir::Space::Private, kernel), 1);
}

}  // namespace

Program::Program(std::shared_ptr<Target> target, ir::Module& module, const runtime::CompileOptions& options)
    : target_(std::move(target)) {
  if (!module.cudaSource.empty()) {
    fail(ErrorKind::Unsupported,
         "It is written in CUDA C, which the OpenCL device {} cannot run. Give it an NVIDIA GPU, or use the simulator: "
         "`tornado --simulate`",
         target_->info.name);
  }
  const bool isHandWritten = module.isHandWritten();
  codegen::OpenClFeatures features = target_->features;
  // PoCL can take a variable that is only ever given constants to be the same in all threads.
  if (target_->isPocl()) features.volatileName = passes::kMaskName;
  codegen::Source generated{module.openClSource};
  if (!isHandWritten) {
    passes::legalize(module, runtime::targetOf(target_->info),
                     {.fusesMultiplyAdds = options.fuseMultiplyAdd, .observer = options.observer});
    for (const ir::Function& kernel : module.kernels) target_->checkAbilities(module, kernel);
    generated = codegen::generateOpenCl(module, features);
  }
  source_ = std::move(generated.text);
  if (options.onSource) options.onSource(source_, sourceExtension());
  if (module.kernels.empty()) return;

  // Some compilers count their warnings on the process's standard error.
  const std::string flags =
      fmt::format("-cl-std=CL1.2 -w {} {} {}", features.exactDivision ? "-cl-fp32-correctly-rounded-divide-sqrt" : "",
                  fmt::join(Options::current().openClCompilerFlags, " "), fmt::join(options.compilerFlags, " "));
  runOnLargeStack([&] {
    const ExitDelay delay;
    const SignalKeeper signals;
    // Only a program from source need describe its kernels' parameters.
    isHandWritten ? buildSource(flags + " -cl-kernel-arg-info", ErrorKind::Unsupported) : buildThroughCache(flags);
    for (const ir::Function& kernel : module.kernels) {
      addKernel(kernel, isHandWritten ? kernel.name : generated.symbols[kernels_.size()], isHandWritten);
    }
  });
}

void Program::buildSource(const std::string& flags, ErrorKind blame) {
  const char* text = source_.c_str();
  program_ = create(api_.clReleaseProgram, "create a program", api_.clCreateProgramWithSource, target_->context(), 1,
                    &text, nullptr);
  const cl_int status = api_.clBuildProgram(program_.get(), 1, &target_->device, flags.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail(blame, "The OpenCL compiler of {} refused the kernel:\n{}", target_->info.name,
         queryText(api_.clGetProgramBuildInfo, program_.get(), target_->device, CL_PROGRAM_BUILD_LOG));
  }
  check(status, fmt::format("build a program with `{}`", fmt::join(splitWords(flags), " ")));
}

bool Program::buildBinary(const std::string& binary, const std::string& flags) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  program_ = Owned<cl_program>{
      api_.clCreateProgramWithBinary(target_->context(), 1, &target_->device, &size, &bytes, nullptr, nullptr),
      api_.clReleaseProgram};
  return program_ &&
         api_.clBuildProgram(program_.get(), 1, &target_->device, flags.c_str(), nullptr, nullptr) == CL_SUCCESS;
}

// A driver need not give binaries, nor take back one that it gave.
void Program::buildThroughCache(const std::string& flags) {
  const auto buildAndExport = [&] {
    buildSource(flags, ErrorKind::Device);
    size_t size = 0;
    api_.clGetProgramInfo(program_.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* place = binary.data();
    const bool given = size != 0 && api_.clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof place,
                                                          static_cast<void*>(&place), nullptr) == CL_SUCCESS;
    return given ? binary : "";
  };
  const runtime::DeviceInfo& device = target_->info;
  const std::string key =
      runtime::KernelCache::key({"opencl", source_, flags, device.platform, device.name, device.description});
  program_ = target_->recentPrograms().find(key);
  if (program_) return;
  const std::string binary = runtime::KernelCache::standard().obtain(key, buildAndExport);
  if (!program_ && (binary.empty() || !buildBinary(binary, flags)))
    runtime::KernelCache::standard().store(key, buildAndExport());
  target_->recentPrograms().add(key, program_);
}

void Program::addKernel(const ir::Function& function, const std::string& symbol, bool isHandWritten) {
  cl_int status = CL_SUCCESS;
  Owned<cl_kernel> handle{api_.clCreateKernel(program_.get(), symbol.c_str(), &status), api_.clReleaseKernel};
  if (status == CL_INVALID_KERNEL_NAME) fail(ErrorKind::Unsupported, "The OpenCL source has no kernel {}", symbol);
  check(status, "load kernel " + symbol);
  const runtime::DeviceInfo& device = target_->info;
  auto fitting = query<size_t>(api_.clGetKernelWorkGroupInfo, handle.get(), target_->device, CL_KERNEL_WORK_GROUP_SIZE);
  if (device.kind == runtime::DeviceKind::Cpu) fitting = std::min(fitting, threadsThatFitAStack(function));
  // Some drivers give a cautious figure even for a kernel that was compiled for one size.
  const int threads = isHandWritten || function.mapping != ir::Mapping::FixedGroups
                          ? static_cast<int>(std::clamp<size_t>(fitting, 1, device.maxGroupThreads))
                          : function.groupSize;
  const bool isGpu = device.kind == runtime::DeviceKind::Gpu;

  Kernel& kernel = *kernels_.emplace_back(new Kernel{std::move(handle)});
  kernel.traits = {function.name,
                   function.mapping,
                   function.dimensions,
                   function.groupSize,
                   isGpu ? std::min(threads, kPreferredGpuThreads) : threads,
                   isGpu ? function.groupWidth : threads};
  kernel.limits = {.multiprocessors = device.computeUnits,
                   .blockThreads = threads,
                   .blockSize = device.maxGroupSize,
                   .gridSize = {INT32_MAX, INT32_MAX, INT32_MAX}};
  if (isHandWritten) {
    kernel.parameters = matchParameters(api_, kernel.handle.get(), function);
  } else {
    const codegen::ParameterLayout layout(function, target_->features.mostParameters);
    const std::vector<Parameter> all = parametersOf(function);
    for (const size_t index : layout.passed) kernel.parameters.push_back(all[index]);
    if (layout.spills()) kernel.spilled = SpilledArguments(function, layout);
  }
  kernel.canFault = codegen::canFault(function);
}

}  // namespace tornado::opencl
