// Within one iteration, gives each load the value that its element is known to hold, and removes stores that are
// overwritten unread.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// One of the elements that only this iteration touches: a memory's id, and a number that tells its elements apart.
using OwnElement = std::pair<uint32_t, int32_t>;
using OwnAccesses = std::unordered_map<const ir::Op*, OwnElement>;

// Precondition: `body` has no loops, and leaves only by its last op. If `accesses` has one access to a memory, it has
// all of them. Returns the ids of those memories that the body no longer reads, and of which it writes the same
// elements whichever way it branches.
std::set<uint32_t> forwardStores(ir::Module& module, ir::Region& body, const OwnAccesses& accesses);

}  // namespace tornado::passes
