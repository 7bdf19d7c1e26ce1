// Proves, with no annotation to trust, that iterations of `for` ops never meet in memory. Two accesses cannot meet if
// the difference of their subscripts is never zero. Its range may show that, or its range modulo the length of a row:
//
//   c[i * n + j] and c[i' * n + j']    differ by at least n - (n - 1) if i < i'
//   b[k * n + j] and b[k' * n + j']    differ by 1 to n - 1, modulo n, if j < j'
//
// What that takes of the arguments becomes an assumption of the version.
#pragma once

#include <span>

#include "passes/specialize/version.h"

namespace tornado::passes {

// Within one run of the ops of `scope`: whether two accesses in `loops`, at least one of them a write, can touch the
// same element only if their loops' counters are equal. With a loop as its own scope, that is its independence.
bool keepApart(Version& version, std::span<ir::Op* const> scope, std::span<ir::Op* const> loops);
// The same for the accesses to these memories alone.
bool keepApart(Version& version, std::span<ir::Op* const> scope, std::span<ir::Op* const> loops,
               const MemorySet& written);

// Whether two accesses in `scope` touch different elements, in whatever iterations of one run of it.
bool neverMeet(Version& version, std::span<ir::Op* const> scope, const ir::Op& first, const ir::Op& second);

}  // namespace tornado::passes
