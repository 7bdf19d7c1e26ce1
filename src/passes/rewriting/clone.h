// Copies ops.
#pragma once

#include <span>
#include <unordered_map>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// Whatever the maps lack is shared with the original. Copying adds to the first two.
struct Cloner {
  ir::Module& module;
  ValueMap values;
  std::unordered_map<const ir::Op*, ir::Op*> targets;  // a `continue` whose target becomes a block leaves that block
  std::unordered_map<const ir::Memory*, ir::Memory*> memories;

  ir::Op* copy(const ir::Op& op);
  void append(ir::Region& region, std::span<ir::Op* const> ops);
  // Appends a block that runs `ops`, which are the end of the parallel op's body.
  void appendIteration(ir::Builder& builder, const ir::Op& parallel, std::span<ir::Op* const> ops);
};

// The op alone: with the same operands, and regions that are empty. It has no results or arguments yet.
ir::Op* copyHead(ir::Module& module, const ir::Op& op);

// With parameters, shared arrays and private arrays of its own.
ir::Function cloneKernel(ir::Module& module, const ir::Function& kernel);

// Computes `value` again at the builder, with `map` applied, using as it is whatever `inside` lacks. It must be made
// of pure ops and loads.
ir::Value* reload(ir::Builder& builder, ir::Value* value, const ValueSet& inside, ValueMap& map);

}  // namespace tornado::passes
