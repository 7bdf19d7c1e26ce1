// The least and the greatest value that an int takes over some loops, as code for the kernel that needs none of their
// counters. Over `for t < 8`, `first + t` lies between `first` and `first + 7`.
#pragma once

#include <optional>
#include <span>

#include "passes/analysis/bounds.h"
#include "passes/analysis/variance.h"

namespace tornado::passes {

class Extremes {
 public:
  // The builder stands just before `place`. The loops, at most 32, are around that op, in it, or the op itself. Those
  // around it carry nothing.
  Extremes(Version& version, ir::Builder& builder, ir::Op& place, std::span<ir::Op* const> loops);

  bool varies(const ir::Value* value) const { return variance_.of(value) != 0; }
  // Null unless the value is made of sums, constant multiples, minima and maxima that the host can keep from wrapping.
  ir::Value* least(ir::Value* value) { return extreme(value, false); }
  ir::Value* greatest(ir::Value* value) { return extreme(value, true); }
  // A condition under which `condition` has that outcome in all iterations, or null.
  ir::Value* throughout(ir::Value* condition, bool holds);

 private:
  ir::Value* extreme(ir::Value* value, bool isUpper);
  ir::Value* ofOp(const ir::Op& op, bool isUpper);
  ir::Value* ofComparison(ir::Opcode code, ir::Value* a, ir::Value* b);
  ir::Value* both(ir::Opcode code, ir::Value* a, ir::Value* b);
  ir::Value* either(ir::Value* a, ir::Value* b);

  Version& version_;
  ir::Builder& builder_;
  BoundsAnalysis bounds_;
  Variance variance_;
  ValueSet inside_;
  ValueMap recomputed_;
  std::array<ValueMap, 2> known_;  // the least, the greatest
};

}  // namespace tornado::passes
