// Which of some chosen values, such as loop indices, each value of a kernel depends on.
#pragma once

#include <span>
#include <vector>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

class Variance {
 public:
  // Bit n stands for root n.
  using Mask = unsigned;

  Variance(std::span<ir::Op* const> ops, const std::vector<ir::Value*>& roots);
  // The roots are iterations that each have their own copy of these private arrays, and their own results of atomics.
  Variance(std::span<ir::Op* const> ops, const std::vector<ir::Value*>& roots, const MemorySet& own);

  Mask of(const ir::Value* value) const;
  // Of all that the op uses.
  Mask of(ir::Op& op) const;
  // The roots that decide which way control goes in this op.
  Mask ofControl(const ir::Op& op) const;

 private:
  void spread(std::span<ir::Op* const> ops, const std::vector<ir::Value*>& roots);
  void visit(ir::Op& op);
  void add(Mask& mask, Mask more);

  std::unordered_map<const ir::Value*, Mask> values_;
  std::unordered_map<const ir::Op*, Mask> control_;
  std::unordered_map<const ir::Memory*, Mask> arrays_;  // private ones
  std::vector<const ir::Op*> enclosing_;
  Mask ofWrites_ = 0;
  bool changed_ = false;
};

}  // namespace tornado::passes
