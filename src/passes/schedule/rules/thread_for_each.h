// The last resort of a device with threads: each iteration of the band gets one, and neighbouring threads take the loop
// that moves least through memory. Only here is the task's WorkerGrid followed.
#pragma once

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

bool threadForEach(Scheduler& scheduler);

// For a device whose own compiler makes vectors of threads, which a test for surplus ones would keep it from.
bool threadForEachInWholeRows(Scheduler& scheduler);

}  // namespace tornado::passes::rules
