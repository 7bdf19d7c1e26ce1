// @Reduce: an element that every iteration only adds to, multiplies, or takes the minimum or maximum with.
#pragma once

#include <optional>
#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

struct Reduction {
  const ir::Op* loop = nullptr;
  ir::Memory* memory = nullptr;
  ir::Value* index = nullptr;  // a constant
  // Add, Mul, Min, Max, And, Or or Xor; or Lt or Gt for `if (x < result) result = x`, which passes over NaN.
  ir::Opcode combine = ir::Opcode::Add;
};

// One for each element of `memory` that the loop stores, or none if any is used in another way.
std::optional<std::vector<Reduction>> matchReductions(const ir::Op& loop, ir::Memory& memory);

// Makes each such loop's kernel reduce within groups, and adds a second that combines the groups. The order of
// combining depends only on the count. Precondition: the kernels are outlined.
void lowerReductions(ir::Module& module, const std::vector<Reduction>& reductions);

}  // namespace tornado::passes
