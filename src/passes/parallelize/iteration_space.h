// A @Parallel loop's iterations, numbered from 0: how many there are, and what its counters are in each.
#pragma once

#include <optional>
#include <string>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

class IterationSpace {
 public:
  explicit IterationSpace(ir::Op& loop);

  // Why the iterations cannot be numbered in advance, as the end of a sentence. Empty if they can.
  const std::string& obstacle() const { return obstacle_; }

  ir::Op& loop;
  const ir::LoopInfo info;

  // Appends the count, which may be negative, and a check that the counter does not overflow on its way.
  ir::Value* count(ir::Builder& builder) const;
  std::optional<int64_t> constantCount(ir::Module& module) const;
  // The loop's arguments in iteration `number`, an i32.
  ValueMap argumentsAt(ir::Builder& builder, ir::Value* number) const;
  // Whether the value is a linear function of the loop's counters.
  bool isLinear(const ir::Value* value) const;

 private:
  std::string findObstacle();

  std::string obstacle_;
  // The loop goes on while `tested_ <comparison_> bound_`.
  ir::Value* tested_ = nullptr;
  ir::Value* bound_ = nullptr;
  ir::Opcode comparison_ = ir::Opcode::Lt;
};

// "Blur.java:12", in the user's code.
std::string placeOf(const ir::Op& op);

}  // namespace tornado::passes
