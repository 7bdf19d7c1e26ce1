// The routines that a failing thread of a GPU calls (see faults.h).
//
// An order is an i32 taken as unsigned, and is lower for what the JVM would run first.
#pragma once

#include <span>

#include "ir/builder.h"
#include "ir/target.h"

namespace tornado::passes {

inline constexpr int32_t kLastInOrder = -1;

// Of a thread that is written for a grid.
ir::Value* threadOrder(ir::Builder& builder);
// Of code inside these `parallel` ops, which are the outermost of a nest of `dimensions`.
ir::Value* iterationOrder(ir::Builder& builder, std::span<const ir::Op* const> loops, int dimensions);

struct FaultReport {
  ir::Value* launch;
  ir::Value* site;
  ir::Value* first;
  ir::Value* second;
  ir::Value* order;
};

// Keeps the earliest fault in runtime::FaultRecord. A target without atomics on longs keeps the first in time.
void recordFault(ir::Builder& builder, const ir::Target& target, const FaultReport& report);

}  // namespace tornado::passes
