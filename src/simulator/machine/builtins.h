#pragma once

#include "simulator/machine/program.h"

namespace tornado::sim {

// Gives a body to a declared function if it is one that the driver provides: vprintf and __assertfail.
void defineBuiltin(Function& function);

}  // namespace tornado::sim
