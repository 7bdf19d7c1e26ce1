// @Reduce: an element that every iteration only adds to, multiplies, or takes the minimum or maximum with.
#pragma once

#include <optional>
#include <vector>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

struct Reduction {
  const ir::Op* loop = nullptr;
  ir::Memory* memory = nullptr;
  ir::Value* index = nullptr;  // a constant
  // Add, Mul, Min, Max, And, Or or Xor; or Lt, Le, Gt or Ge for `if (x < result) result = x` on floats, which passes
  // over NaN, and keeps the first or the last of two zeros.
  ir::Opcode combine = ir::Opcode::Add;
};

// One for each element of `memory` that the loop stores, or none if any is used in another way.
std::optional<std::vector<Reduction>> matchReductions(const ir::Op& loop, ir::Memory& memory);

// a[key] = a[key] <combine> x, or the same under `if (x < a[key])`.
struct Update {
  ir::Op* load = nullptr;
  ir::Op* store = nullptr;
  ir::Op* guard = nullptr;  // that `if`
};

struct Updates {
  ir::Opcode combine = ir::Opcode::Add;  // not a comparison
  std::vector<Update> sites;
  ValueSet running;  // all that is computed from the loads
};

// Empty if the loop uses `memory` in any other way, or with two operators.
std::optional<Updates> matchUpdates(const ir::Op& loop, const ir::Memory& memory);

inline bool isComparison(ir::Opcode combine) { return combine >= ir::Opcode::Lt && combine <= ir::Opcode::Ge; }

std::vector<Reduction> reductionsOf(const ir::Function& kernel, const std::vector<Reduction>& all);
void copyReductions(const ir::Function& from, const ir::Function& to, std::vector<Reduction>& all);

// The value that changes nothing when it is combined with another.
ir::Value* identityOf(ir::Builder& builder, ir::Opcode combine, ir::Type type);

struct ReductionShape {
  int groupSize = 256;  // whole warps, or one thread
  int iterationsPerGroup = 4096;
};

// Makes each such loop's kernel reduce within groups, and adds a second that combines the groups. The order of
// combining depends only on the count and the shape. Precondition: the kernels are outlined.
void lowerReductions(ir::Module& module, const std::vector<Reduction>& reductions, ReductionShape shape);

}  // namespace tornado::passes
