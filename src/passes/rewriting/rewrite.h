// Small tools that the passes share for looking at, copying and moving ops.
#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/builder.h"
#include "ir/ir.h"

namespace tornado::passes {

using ValueMap = std::unordered_map<const ir::Value*, ir::Value*>;
using ValueSet = std::unordered_set<const ir::Value*>;
using MemorySet = std::unordered_set<const ir::Memory*>;

// Calls `visit(Op&)` on `op` and on every op nested in it.
template <typename Visit>
void walkFrom(ir::Op& op, const Visit& visit) {
  visit(op);
  for (const ir::Region& region : op.regions) ir::walk(region, visit);
}

template <typename Visit>
void forEachFunction(ir::Module& module, const Visit& visit) {
  visit(module.entry);
  for (ir::Function& kernel : module.kernels) visit(kernel);
}

ir::Value* lookUp(const ValueMap& map, ir::Value* value);
void substitute(std::span<ir::Op* const> ops, const ValueMap& map);
void redirect(ir::Op& op, const ir::Memory* from, ir::Memory* to);

ValueSet definedIn(std::span<ir::Op* const> ops);
// What the ops use but do not define, other than constants, in order of first use.
std::vector<ir::Value*> freeValues(std::span<ir::Op* const> ops);
MemorySet writtenIn(const ir::Region& region);
bool containsOp(const ir::Op& op, ir::Opcode code);

std::vector<ir::Op*> jumpsTo(ir::Op& target, ir::Opcode code);
// The jumps and returns in `op` that go beyond it.
std::vector<ir::Op*> escapesFrom(ir::Op& op);

// Computes `value` again at the builder, with `map` applied. What `inside` lacks is used as it is. Returns null if
// that takes anything but pure ops.
ir::Value* recompute(ir::Builder& builder, ir::Value* value, const ValueSet& inside, ValueMap& map);

// Appends `for (k = start; k < end; k += step)`, where that cannot overflow. The body is to be ended with
// endCountedLoop.
struct LoopBody {
  ir::Op* loop;
  ir::Value* counter;
  ir::Builder builder;
};
LoopBody beginCountedLoop(ir::Builder& builder, ir::Value* start, ir::Value* end);
void endCountedLoop(LoopBody& body, ir::Value* step);

}  // namespace tornado::passes
