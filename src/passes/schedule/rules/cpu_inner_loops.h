// Steps that make the loops inside an iteration easier for the vectoriser.
#pragma once

#include <string>

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

// A recurrence that goes through a value, and not through a[j - 1], leaves rows that can be staged.
void carryRecurrences(Scheduler& scheduler);

// Within that loop, and only if nothing else that repeats is left around them, as in a small window of an image. Their
// tests then fold, and their neighbouring accesses join.
void unrollWindows(Scheduler& scheduler, const std::string& loop);

}  // namespace tornado::passes::rules
