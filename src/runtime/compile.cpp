#include "runtime/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/limits.h"
#include "ir/verifier.h"
#include "passes/pipeline/pipeline.h"
#include "runtime/given_schedules.h"
#include "runtime/pass_settings.h"
#include "support/large_stack.h"
#include "support/log.h"
#include "support/remarks.h"

namespace tornado::runtime {
namespace {

passes::PipelineOptions pipelineFor(std::string_view task, const DeviceInfo& device, const Options& options,
                                    const passes::Expectation& expectation) {
  passes::PipelineOptions pipeline{.checks = options.checks,
                                   .observer = observerFor(task, options),
                                   .specialize = options.specialize,
                                   .tiling = options.tiling,
                                   .fastMath = options.fastMath,
                                   .fuseAnywhere = options.enableFma.value_or(false),
                                   .reassociate = options.reassociate,
                                   .target = targetOf(device),
                                   .expectation = expectation};
  pipeline.schedules.seed = options.scheduleSeed;
  return pipeline;
}

void say(const std::string& warning, OnceWarnings* warnings) {
  warnings != nullptr ? warnings->say(warning, warning) : warn("{}", warning);
}

void lowerIfNeeded(ir::Module& module, const passes::PipelineOptions& pipeline, OnceWarnings* warnings) {
  if (pipeline.observer.afterPass) pipeline.observer.afterPass("the front end", module);
  if (pipeline.observer.verifiesEachPass) ir::verify(module, "the front end");
  if (!module.kernels.empty()) return;
  for (const std::string& warning : passes::lower(module, pipeline)) say(warning, warnings);
}

bool mayBeTuned(const ir::Module& lowered, const passes::PipelineOptions& pipeline) {
  const auto hasLoops = [](const ir::Function& kernel) { return kernel.dimensions > 0; };
  return pipeline.specialize && pipeline.schedules.given.empty() && pipeline.schedules.seed == 0 &&
         !lowered.isHandWritten() && std::ranges::any_of(lowered.kernels, hasLoops);
}

// Fits the lowered module to the device.
std::vector<passes::NestReport> schedule(ir::Module& module, std::string_view task, passes::PipelineOptions pipeline,
                                         const Options& options, OnceWarnings* warnings) {
  std::vector<passes::NestReport> nests;
  pipeline.schedules.report = [&](passes::NestReport nest) {
    for (const std::string& mistake : nest.mistakes)
      say(fmt::format("In the schedule for {}#{}, this is not applied: {}", task, nest.number, mistake), warnings);
    // At once, as a later pass may fail on it.
    if (options.printSchedule && options.scheduleSeed != 0) note("{}: {}", task, describe(nest));
    nests.push_back(std::move(nest));
  };
  passes::tune(module, pipeline);
  for (const auto& [number, steps] : pipeline.schedules.given) {
    if (std::cmp_less(number, nests.size())) continue;
    say(fmt::format("The schedule for {}#{} is not applied: the task has {} of parallel loops to schedule.", task,
                    number, nests.size() == 1 ? "1 nest" : fmt::format("{} nests", nests.size())),
        warnings);
  }
  return nests;
}

}  // namespace

Compilation compile(ir::Module& module, std::string_view task, Device& device, const Options& options,
                    const Words& compilerFlags, const passes::Expectation& expectation, OnceWarnings* warnings,
                    const Decider& decider) {
  const int64_t start = nowInNanos();
  passes::PipelineOptions pipeline = pipelineFor(task, device.info(), options, expectation);
  pipeline.schedules.given = schedulesGivenFor(options.schedule, task, module.entry.name);
  Compilation result;
  runOnLargeStack([&] {
    const Remarks remarks;
    ir::checkLimits(module);
    lowerIfNeeded(module, pipeline, warnings);
    // Fusing would replace the nest that the user has scheduled.
    if (options.fusion && pipeline.schedules.given.empty()) result.elementwise = passes::copyIfElementwise(module);
    if (!decider && mayBeTuned(module, pipeline)) result.records = TaskRecords::open(module, device.info(), options);
    pipeline.schedules.tuned = decider;
    if (result.records) pipeline.schedules.tuned = std::bind_front(&TaskRecords::decisionsFor, &*result.records);
    std::vector<passes::NestReport> nests;
    if (!module.isHandWritten()) nests = schedule(module, task, pipeline, options, warnings);
    result.access = passes::analyzeAccess(module);
    result.host = std::make_unique<HostProgram>(module);
    result.kernels = std::make_unique<KernelSet>(std::string(task), module, passes::likelyKernels(module, expectation),
                                                 device, options, compilerFlags);
    result.kernels->optimizations = remarks.all();
    result.kernels->nests = std::move(nests);
  });
  result.kernels->times.passes = nowInNanos() - start;
  return result;
}

}  // namespace tornado::runtime
