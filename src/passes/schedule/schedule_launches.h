// Gives each likely launch of a nest of loops a version that is normalised and scheduled for the target.
#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "ir/target.h"
#include "passes/schedule/loop_nest.h"
#include "passes/schedule/nest_report.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

struct ScheduleOptions {
  LoopNest::Permissions allows;
  std::map<int, Schedule> given;  // in place of the rules, by the nest's number
  uint64_t seed = 0;              // unless 0, the other nests get random schedules
  // If set, it is shown the default of each nest that has a tuning class, and gives the decisions to take instead.
  std::function<Decisions(const NestReport& byDefault)> tuned;
  std::function<void(NestReport)> report;  // if set, it is told of each nest
};

void scheduleLaunches(ir::Module& module, const Expectation& expectation, const ir::Target& target,
                      const ScheduleOptions& options);

}  // namespace tornado::passes
