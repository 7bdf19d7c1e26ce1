// Updates an element in one step, with the atomics that every device has.
#pragma once

#include <functional>

#include "ir/builder.h"

namespace tornado::passes {

struct AtomicUpdate {
  ir::Memory* memory = nullptr;
  ir::Value* index = nullptr;
  ir::Opcode combine = ir::Opcode::Add;  // not a comparison
  // What the element becomes, given what it holds.
  std::function<ir::Value*(ir::Builder&, ir::Value* old)> updated;
  ir::Value* addend = nullptr;  // if the update only adds this
};

void appendAtomicUpdate(ir::Builder& builder, const AtomicUpdate& update);

}  // namespace tornado::passes
