// Finds the carried values of a `for` whose terms may be combined in any order without changing the result.
#pragma once

#include <optional>

#include "ir/ir.h"

namespace tornado::passes {

// The one operator by which the loop updates that carried value, if it uses the value in no other way. The updates may
// be conditional, and may stand in inner loops. A floating-point sum or product counts only if it is marked as fast, or
// with `reassociate`.
std::optional<ir::Opcode> accumulatorOf(const ir::Op& loop, size_t carried, bool reassociate);

bool onlyAccumulates(const ir::Op& loop, bool reassociate);

}  // namespace tornado::passes
