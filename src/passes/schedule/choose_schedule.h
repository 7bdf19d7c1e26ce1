// Gives one nest its schedule: the user's, a random one, or the rules' with their tuned or default decisions.
#pragma once

#include "passes/schedule/schedule_launches.h"

namespace tornado::passes {

// Applies the steps and lowers the bindings. If the report's source is None, the nest is as it was.
NestReport chooseSchedule(LoopNest& nest, int number, const ScheduleOptions& options);

}  // namespace tornado::passes
