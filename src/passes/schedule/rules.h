// The rules that write a nest's default schedule.
#pragma once

#include <vector>

#include "passes/schedule/scheduler.h"

namespace tornado::passes {

// Looks at the nest, and applies the steps that its cost model favours. If it gives false, they are taken back.
using Rule = bool (*)(Scheduler& scheduler);

// In the order in which they are offered a nest.
std::vector<Rule> rulesFor(const ir::Target& target);

}  // namespace tornado::passes
