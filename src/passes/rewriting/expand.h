// Replaces single ops by the code that a pass builds for them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/builder.h"
#include "ir/ir.h"

namespace tornado::passes {

// The values that stand for an op's results; nothing if the op stays.
using Expansion = std::optional<std::vector<ir::Value*>>;
// The builder is at the op's place, and the op's operands are up to date. What it builds is not visited.
using Expander = std::function<Expansion(ir::Builder&, ir::Op&)>;

// Visits nested ops before the op that holds them. Takes linear time.
void expandOps(ir::Module& module, ir::Function& function, const Expander& expand);
// In the kernels, and then in the routines, also those that this adds.
void expandOps(ir::Module& module, const Expander& expand);

// Gives the number of the routine with that name, which `define` fills in if there is none yet.
int routineNamed(ir::Module& module, const std::string& name, const std::function<void(ir::Function&)>& define);
std::vector<ir::Value*> callRoutine(ir::Builder& builder, int routine, std::vector<ir::Value*> arguments,
                                    ir::Memory* memory = nullptr);

}  // namespace tornado::passes
