// Moves a kernel's checks to the host, which makes each once for all threads.
#pragma once

#include "passes/specialize/version.h"

namespace tornado::passes {

// Also marks the arithmetic of subscripts and counters as exact, which lets a later compiler step pointers through
// arrays. Returns whether anything changed.
bool hoistChecks(Version& version);

}  // namespace tornado::passes
