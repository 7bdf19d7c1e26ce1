// Draws a legal schedule, for the fuzzer. No schedule changes a result, so whatever is drawn must give the JVM's.
// It is one of three kinds: what the rules write when they decide at random; that with a few steps dropped, changed or
// added, which reaches the steps that need others before them; or steps drawn from their usage in the step table.
#pragma once

#include <cstdint>

#include "passes/schedule/schedule.h"

namespace tornado::passes {

class LoopNest;

// Leaves the nest as it was. The steps all apply to it, though together they may not make a kernel.
Schedule drawSchedule(LoopNest& nest, uint64_t seed);

}  // namespace tornado::passes
