// Joins the states of paths that meet. Objects of one shape become one object whose fields are joined in turn, as long
// as each path's objects stay distinct; where that cannot be, a reference becomes a choice.
#pragma once

#include <span>
#include <vector>

#include "bytecode/state.h"
#include "ir/builder.h"

namespace tornado::bytecode {

// The end of a path. Its region has no terminator yet.
struct Edge {
  State state;
  ir::Region* region = nullptr;
  const ir::Location* location = nullptr;
};

struct Merged {
  State state;
  // What each edge must pass, for each of the op's new results, or for a loop its arguments.
  std::vector<std::vector<ir::Value*>> inputs;
  bool hasNewAlternatives = false;  // that the first edge lacks
  std::vector<std::pair<const Class*, size_t>> joinedFields;
};

// Values whose id is `firstHidden` or more are not visible after the join, so they are passed even if the paths agree.
Merged merge(ir::Module& module, Objects& objects, std::span<const Edge* const> edges, ir::Op& op,
             uint32_t firstHidden);

// A selector for the same choice, once its alternatives have moved to these `places`.
ir::Value* renumber(ir::Builder& builder, ir::Value* selector, std::span<const int> places);

// The objects that the frames can reach.
std::vector<const Object*> reachableObjects(const State& state);

}  // namespace tornado::bytecode
