#include "passes/schedule/schedule_launches.h"

#include <algorithm>

#include "passes/legalize/bindings.h"
#include "passes/legalize/for_ops.h"
#include "passes/normalize/distribute.h"
#include "passes/normalize/normalize.h"
#include "passes/schedule/refusal.h"
#include "passes/schedule/rules.h"
#include "passes/simplify/cleanup.h"

namespace tornado::passes {
namespace {

// Takes the steps back if they do not make a kernel that the target can launch.
bool attempt(Scheduler& scheduler, const std::function<bool(Scheduler&)>& write) {
  Scheduler::Mark start = scheduler.mark();
  try {
    if (write(scheduler)) {
      lowerBindings(scheduler.nest);
      return true;
    }
  } catch (const Refusal& refusal) {
    scheduler.explain(toString(scheduler.schedule()), refusal.what());
  }
  scheduler.rollBack(std::move(start));
  return false;
}

bool schedule(LoopNest& nest, int number, const ScheduleOptions& options) {
  Version& version = nest.version;
  const std::string outline = nest.outline();
  Scheduler scheduler(nest, options.chooser);
  const auto given = options.given.find(number);
  const auto replay = [&](Scheduler& each) {
    for (const Step& step : given->second) each.apply(step);
    return true;
  };
  if (!(given != options.given.end() && attempt(scheduler, replay)) &&
      std::ranges::none_of(rulesFor(nest.target), [&](Rule rule) { return attempt(scheduler, rule); })) {
    return false;
  }
  lowerForOps(version.module, version.kernel);
  ir::Provenance& provenance = version.kernel.provenance;
  provenance.nest = number;
  provenance.loops = outline;
  provenance.schedule = toString(scheduler.schedule());
  provenance.refusals = scheduler.refusals();
  return true;
}

}  // namespace

void scheduleLaunches(ir::Module& module, const Expectation& expectation, const ir::Target& target,
                      const ScheduleOptions& options) {
  const auto isNest = [](const ir::Function& kernel) {
    return kernel.mapping == ir::Mapping::Loops && kernel.dimensions > 0 && kernel.groupWidth == 0;
  };
  int number = 0;
  std::vector<int> distributed;
  bool mayDistribute = target.threads != ir::Target::Threads::Plain;
  const auto optimize = [&](Version& version) {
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
