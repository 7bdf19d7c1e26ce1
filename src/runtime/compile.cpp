#include "runtime/compile.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/limits.h"
#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/pipeline/pipeline.h"
#include "support/large_stack.h"
#include "support/log.h"
#include "support/remarks.h"

namespace tornado::runtime {
namespace {

ir::Target targetOf(const DeviceInfo& device) {
  using Threads = ir::Target::Threads;
  constexpr int kScheduledGroupThreads = 256;
  // Where there are no warps, their shuffles take shared memory too.
  constexpr int kBytesForWarps = 4 << 10;
  ir::Target target = device.isCuda() ? ir::Target::cuda(device.computeUnits) : ir::Target{};
  target.processors = device.computeUnits;
  target.hasDoubles = device.hasDoubles;
  target.hasWideAtomics = device.hasWideAtomics;
  target.isSanitized = device.sanitizes;
  if (device.isOpenCl()) {
    const bool sharesWork = device.kind == DeviceKind::Gpu && device.maxGroupThreads >= kScheduledGroupThreads;
    target.backend = ir::Target::Backend::OpenCl;
    target.threads = sharesWork ? Threads::Groups : Threads::Plain;
    target.groupThreads = device.maxGroupThreads;
    target.sharedBytes =
        static_cast<int>(std::min<int64_t>(target.sharedBytes, device.sharedMemoryBytes - kBytesForWarps));
  }
  return target;
}

passes::PipelineOptions pipelineFor(std::string_view task, const DeviceInfo& device, const Options& options,
                                    const passes::Expectation& expectation) {
  passes::PipelineOptions pipeline{.checks = options.checks,
                                   .verifyEachPass = options.verifyIr,
                                   .specialize = options.specialize,
                                   .tiling = options.tiling,
                                   .fastMath = options.fastMath,
                                   .fuseAnywhere = options.enableFma.value_or(false),
                                   .reassociate = options.reassociate,
                                   .target = targetOf(device),
                                   .expectation = expectation};
  if (!options.schedule.empty()) pipeline.schedules.given[0] = passes::parseSchedule(options.schedule);
  if (options.printIr) {
    pipeline.afterPass = [task](std::string_view pass, const ir::Module& result) {
      writeLog(Stream::Output, fmt::format("// {} after {}\n{}\n", task, pass, ir::print(result)));
    };
  }
  return pipeline;
}

void lowerIfNeeded(ir::Module& module, const passes::PipelineOptions& pipeline, OnceWarnings* warnings) {
  if (pipeline.afterPass) pipeline.afterPass("the front end", module);
  if (pipeline.verifyEachPass) ir::verify(module, "the front end");
  if (!module.kernels.empty()) return;
  for (const std::string& warning : passes::lower(module, pipeline))
    warnings != nullptr ? warnings->say(warning, warning) : warn("{}", warning);
}

}  // namespace

Compilation compile(ir::Module& module, std::string_view task, Device& device, const Options& options,
                    const Words& compilerFlags, const passes::Expectation& expectation, OnceWarnings* warnings) {
  const int64_t start = nowInNanos();
  const passes::PipelineOptions pipeline = pipelineFor(task, device.info(), options, expectation);
  Compilation result;
  runOnLargeStack([&] {
    const Remarks remarks;
    ir::checkLimits(module);
    lowerIfNeeded(module, pipeline, warnings);
    if (options.fusion) result.elementwise = passes::copyIfElementwise(module);
    if (!module.isHandWritten()) passes::tune(module, pipeline);
    result.access = passes::analyzeAccess(module);
    result.host = std::make_unique<HostProgram>(module);
    result.kernels = std::make_unique<KernelSet>(std::string(task), module, passes::likelyKernels(module, expectation),
                                                 device, options, compilerFlags);
    result.kernels->optimizations = remarks.all();
  });
  result.kernels->times.passes = nowInNanos() - start;
  return result;
}

}  // namespace tornado::runtime
