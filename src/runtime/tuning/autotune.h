// Tunes a task's nests just before it first runs, when its real arguments are on the device.
#pragma once

#include "runtime/compiled_task.h"

namespace tornado::runtime {

// The task is bound. Records the best decisions for the nests that have none yet, and tells the user how it goes.
// Returns whether compiling the task again would give it faster schedules.
bool autoTune(CompiledTask& task, OnceWarnings& warnings);

}  // namespace tornado::runtime
