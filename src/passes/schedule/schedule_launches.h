// Gives each likely launch of a nest of loops a version that is normalised and scheduled for the target.
#pragma once

#include <map>

#include "ir/target.h"
#include "passes/schedule/schedule.h"
#include "passes/schedule/scheduler.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

struct ScheduleOptions {
  LoopNest::Permissions allows;
  std::map<int, Schedule> given;  // in place of the rules, by Provenance::nest
  Chooser chooser;
};

void scheduleLaunches(ir::Module& module, const Expectation& expectation, const ir::Target& target,
                      const ScheduleOptions& options);

}  // namespace tornado::passes
