// Recognises the shapes that structured control takes: guards, induction variables and counted loops.
#pragma once

#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "ir/ir.h"

namespace tornado::ir {

// Whether the region does nothing but leave `op`, with no values.
bool isEmptyArm(const Region& region, const Op& op);
// For `if c { jump } else { }`, where the jump leaves more than the `if`: that jump. Otherwise null.
Op* guardedJump(const Op& op);

// The parts of a `for` op.
inline Value* counterOf(const Op& loop) { return loop.body().arguments.front(); }
inline Value* beginOf(const Op& loop) { return loop.operands[0]; }
inline Value* endOf(const Op& loop) { return loop.operands[1]; }
// Of a `for` or a `loop`: the arguments that `continue` gives, and what they are at first.
inline std::span<Value* const> carriedBy(const Op& loop) {
  return std::span(loop.body().arguments).subspan(loop.code == Opcode::Loop ? 0 : 1);
}
inline std::span<Value* const> initialValuesOf(const Op& loop) {
  return std::span(loop.operands).last(carriedBy(loop).size());
}
inline bool repeats(const Op& op) {
  return op.code == Opcode::Loop || op.code == Opcode::For || op.code == Opcode::Parallel;
}

class LoopInfo {
 public:
  explicit LoopInfo(const Op& loop);

  bool isInvariant(const Value* value) const { return !inside_.contains(value); }
  const std::vector<Op*>& continues() const { return continues_; }
  // The jumps from inside the loop to outside it, returns included.
  const std::vector<Op*>& exits() const { return exits_; }

  // If every `continue` passes the loop's integer argument plus or minus the same invariant: one such add or sub.
  const Op* increment(size_t argument) const;
  static Value* step(const Op& increment, const Value* variable);

  // The first op with an effect, if it is a guarded jump out of the loop.
  Op* exitTest() const;

 private:
  const Op& loop_;
  std::unordered_set<const Value*> inside_;
  std::vector<Op*> continues_;
  std::vector<Op*> exits_;
};

// A loop that starts by leaving unless `variable <comparison> bound`, and steps the variable by an invariant.
struct CountedLoop {
  size_t argument = 0;
  Value* variable = nullptr;
  Value* start = nullptr;
  Value* bound = nullptr;
  Opcode comparison = Opcode::Lt;
  const Op* increment = nullptr;
  Op* exitTest = nullptr;
};

std::optional<CountedLoop> matchCountedLoop(const Op& loop, const LoopInfo& info);

}  // namespace tornado::ir
