// What the routines of a GPU's kernels are built from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/builder.h"
#include "ir/ir.h"

namespace tornado::passes {

ir::Value* addParameter(ir::Module& module, ir::Function& routine, ir::Type type, std::string name);
// The module's memory of this description, which is made if it has none. A module is legalised once for each batch of
// kernels, and should not grow each time.
ir::Memory* memoryNamed(ir::Module& module, std::string_view name, ir::Type element, ir::Space space, int32_t length);
// A `load_volatile` or an atomic op on the memory taken as integers of this type, whatever its elements are.
ir::Value* onWords(ir::Builder& builder, ir::Opcode code, ir::Memory* memory, ir::Type word,
                   std::vector<ir::Value*> operands);
// Appends an `if [rare]` with nothing to do otherwise, and gives a builder for the region that is left to fill.
ir::Builder rarely(ir::Builder& builder, ir::Value* condition);
void returnIf(ir::Builder& builder, ir::Value* condition, std::vector<ir::Value*> results = {});

}  // namespace tornado::passes
