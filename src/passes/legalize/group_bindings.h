// The layout of bindings.h that has groups and threads. Their counters become parts of `group_id` and `local_id`.
#pragma once

#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

void lowerGroupBindings(LoopNest& nest);

}  // namespace tornado::passes
