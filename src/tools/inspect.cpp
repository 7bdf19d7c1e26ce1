#include "tools/inspect.h"

#include <fmt/ranges.h>

#include "ir/text.h"
#include "passes/arithmetic/fast_math.h"
#include "runtime/backends.h"
#include "runtime/compile.h"
#include "runtime/grid.h"
#include "support/error.h"
#include "tools/check_census.h"

#ifdef TORNADO_HAS_CUDA
#include "backends/cuda/offline_gpu.h"
#endif
#ifdef TORNADO_HAS_CPU
#include "backends/cpu/backend.h"
#include "backends/cpu/jit.h"
#endif
#ifdef TORNADO_HAS_OPENCL
#include "backends/opencl/backend.h"
#endif

namespace tornado::tools {
namespace {

std::string shapeOf(const ir::Function& kernel) {
  switch (kernel.mapping) {
    case ir::Mapping::UserGrid: return "the task's grid";
    case ir::Mapping::FixedGroups: return fmt::format("groups of {} threads", kernel.groupSize);
    case ir::Mapping::Loops: break;
  }
  return kernel.dimensions == 0 ? "one thread" : fmt::format("{}-dimensional loop", kernel.dimensions);
}

// The stages that every device shares, and what there is to say of them.
class Lowering {
 public:
  Lowering(runtime::TaskCode& task, runtime::Device& device, const InspectionRequest& request, const Options& options) {
    ir::Module& module = task.module;
    const std::string name = module.entry.name;
    if (request.grid) runtime::checkGrid(*request.grid, name);
    passes::Expectation expectation{std::vector<ir::Bits>(module.entry.parameters.size()),
                                    runtime::factsOf(request.grid)};
    task.readScalars(expectation.parameters);

    const CheckCensus census(module);
    const runtime::Compilation compilation = runtime::compile(module, name, device, options, {}, expectation);
    const std::vector<bool> likely = passes::likelyKernels(module, expectation);
    for (size_t i = 0; i < likely.size(); ++i) {
      const ir::Function& kernel = module.kernels[i];
      if (likely[i]) kernels_.push_back(fmt::format("Kernel {}: {}\n", kernel.name, shapeOf(kernel)));
    }
    if (const size_t others = likely.size() - kernels_.size(); others > 0) {
      summary_ += fmt::format("Kernels for other arguments, compiled only if needed: {}\n", others);
    }
    std::set<std::string> optimizations = compilation.kernels->optimizations;
    for (size_t i = 0; i < likely.size(); ++i) {
      const ir::Provenance& provenance = module.kernels[i].provenance;
      if (!likely[i]) continue;
      optimizations.insert(provenance.optimizations.begin(), provenance.optimizations.end());
    }
    const std::string advice = passes::takeFastMathAdvice(optimizations);
    if (!optimizations.empty()) summary_ += fmt::format("Optimisations: {}\n", fmt::join(optimizations, ", "));
    if (!advice.empty()) summary_ += fmt::format("Would gain from fast math: {}\n", advice);
    for (const passes::NestReport& nest : compilation.kernels->nests) summary_ += describe(nest) + '\n';
    summary_ += census.report(module, likely);
    if (request.emit == Emit::Ir) ir = ir::print(module);

    const auto first = std::ranges::find(likely, true);
    if (first != likely.end()) source = compilation.kernels->at(first - likely.begin()).program->source();
  }

  // `details` has a line for each kernel, or none.
  std::string report(std::string_view device, const Words& details = {}) const {
    std::string text = fmt::format("Device: {}\n", device);
    if (kernels_.empty()) text += "There is no kernel: the host does all that the task does.\n";
    for (size_t i = 0; i < kernels_.size(); ++i) {
      text += kernels_[i];
      if (i < details.size()) text += fmt::format("  {}\n", details[i]);
    }
    return text + summary_;
  }

  std::string ir;
  std::string source;

 private:
  Words kernels_;
  std::string summary_;
};

#ifdef TORNADO_HAS_CUDA
// Whether a run would do without NVRTC.
bool emitsPtx(const InspectionRequest& request, const Options& options) {
  return runtime::prefersPtx(options) || !cuda::OfflineGpu(request.architecture, 0).hasNvrtc(options);
}

Inspection inspectForGpu(runtime::TaskCode& task, const InspectionRequest& request, const Options& options) {
  cuda::OfflineGpu gpu(request.architecture, request.multiprocessors,
                       request.emit == Emit::Ptx && emitsPtx(request, options));
  const Lowering lowering(task, gpu, request, options);
  const bool needsNvrtc = request.emit == Emit::Ptx || request.emit == Emit::Cubin;
  if (lowering.source.empty() && needsNvrtc) {
    fail(ErrorKind::InvalidArgument, "The task has no kernel: the host does all that it does");
  }
  if (gpu.info().emitsPtx) {
    return {lowering.source,
            lowering.report(gpu.info().name) + "This is the PTX backend's code, made without NVRTC.\n"};
  }

  cuda::OfflineGpu::Binary binary;
  Words details;
  std::string remark;
  try {
    if (!lowering.source.empty()) binary = gpu.assemble(options);
  } catch (const Error& error) {
    if (needsNvrtc || error.kind() != ErrorKind::Unavailable) throw;
    remark = "Registers and shared memory are unknown without an NVRTC for this GPU; see `tornado doctor`.\n";
  }
  for (const cuda::OfflineGpu::Resources& used : binary.kernels) {
    details.push_back(fmt::format("{}: {} registers, {} bytes of shared memory, {} of stack, {} spilled", used.symbol,
                                  used.registers, used.sharedBytes, used.stackBytes, used.spilledBytes));
  }

  const std::string report = lowering.report(gpu.info().name, details) + remark;
  switch (request.emit) {
    case Emit::Ir: return {lowering.ir, report};
    case Emit::Ptx: return {binary.ptx, report};
    case Emit::Cubin: return {binary.cubin, report};
    default: return {lowering.source, report};
  }
}
#endif

[[maybe_unused]] Inspection inspectOn(runtime::OpenBackend open, runtime::TaskCode& task,
                                      const InspectionRequest& request, const Options& options) {
  const std::unique_ptr<runtime::Device> device = std::move(open().front());
  const Lowering lowering(task, *device, request, options);
  return {request.emit == Emit::Ir ? lowering.ir : lowering.source, lowering.report(device->info().name)};
}

#ifdef TORNADO_HAS_CPU
Inspection inspectForCpu(runtime::TaskCode& task, const InspectionRequest& request, const Options& options) {
  Inspection inspection = inspectOn(cpu::openBackend, task, request, options);
  if (request.emit == Emit::Assembly && !inspection.code.empty()) {
    inspection.code = cpu::assemblyOf(inspection.code, cpu::Processor::current());
  }
  return inspection;
}
#endif

}  // namespace

Inspection inspect(runtime::TaskCode& task, const InspectionRequest& request, const Options& options) {
  const std::string backend =
      request.architecture == "cpu" || request.architecture == "opencl" ? request.architecture : "cuda";
#ifdef TORNADO_HAS_CUDA
  if (backend == "cuda") return inspectForGpu(task, request, options);
#endif
#ifdef TORNADO_HAS_CPU
  if (backend == "cpu") return inspectForCpu(task, request, options);
#endif
#ifdef TORNADO_HAS_OPENCL
  if (backend == "opencl") return inspectOn(opencl::openBackend, task, request, options);
#endif
  fail(ErrorKind::Unavailable, "This build has no backend '{}'", backend);
}

}  // namespace tornado::tools
