#include "passes/schedule/schedule_launches.h"

#include <unordered_set>

#include "passes/legalize/for_ops.h"
#include "passes/normalize/distribute.h"
#include "passes/normalize/normalize.h"
#include "passes/normalize/wrap_serial.h"
#include "passes/schedule/choose_schedule.h"
#include "passes/simplify/cleanup.h"

namespace tornado::passes {
namespace {

bool schedule(LoopNest& nest, int number, const ScheduleOptions& options) {
  NestReport report = chooseSchedule(nest, number, options);
  const bool isScheduled = report.source != NestReport::Source::None;
  if (options.report) options.report(std::move(report));
  if (!isScheduled) return false;
  lowerForOps(nest.module, nest.version.kernel);
  nest.version.kernel.provenance.nest = number;
  return true;
}

}  // namespace

void scheduleLaunches(ir::Module& module, const Expectation& expectation, const ir::Target& target,
                      const ScheduleOptions& options) {
  const auto isNest = [&](const ir::Function& kernel) {
    // One thread of a GPU is so slow that its loops are worth sharing too.
    if (target.isGpu() && isSerialLoops(module, kernel)) return true;
    return kernel.mapping == ir::Mapping::Loops && kernel.dimensions > 0 && kernel.groupWidth == 0;
  };
  int number = 0;
  std::vector<int> distributed;
  bool mayDistribute = target.threads != ir::Target::Threads::Plain && options.allows.tiling;
  const auto optimize = [&](Version& version) {
    if (version.kernel.dimensions == 0) wrapSerial(version);
    LoopNest nest(version, target, options.allows);
    normalize(nest);
    if (!mayDistribute || !distribute(nest)) return schedule(nest, number++, options);
    distributed.push_back(static_cast<int>(module.kernels.size()));
    return true;
  };
  addVersions(module, expectation, isNest, {optimize});
  if (distributed.empty()) return;

  const size_t firstPart = module.kernels.size();
  separateNests(module, distributed);
  std::unordered_set<const ir::Function*> parts;
  for (size_t i = firstPart; i < module.kernels.size(); i++) parts.insert(&module.kernels[i]);
  mayDistribute = false;
  addVersions(module, expectation, [&](const ir::Function& kernel) { return parts.contains(&kernel); }, {optimize});
  removeUnused(module);
}

}  // namespace tornado::passes
