// Interval analysis whose ends are expressions for the host: at a place in a kernel, the least and the greatest that an
// int can be in any thread, given the launch's arguments.
#pragma once

#include <vector>

#include "passes/specialize/version.h"

namespace tornado::passes {

// i64 values on the host, within the ints. Null where nothing is known.
struct Bounds {
  ir::Value* low = nullptr;
  ir::Value* high = nullptr;
};

// The caller walks the kernel in order, and says what it passes.
class BoundsAnalysis {
 public:
  explicit BoundsAnalysis(Version& version) : version_(version) {}

  void learn(ir::Value* condition, bool holds);
  void enterParallel(const ir::Op& parallel);
  // Call after the loop's first exit.
  void enterLoop(const ir::Op& loop);
  size_t factCount() const { return facts_.size(); }
  void forgetSince(size_t count);
  Bounds of(ir::Value* value);

  // The counter of a `for` needs no walk.
  // A condition on the host under which `condition` holds here in every thread, or null.
  ir::Value* guarantee(ir::Value* condition);
  // The same for an add, sub, mul or neg not overflowing.
  ir::Value* guaranteeExact(const ir::Op& op);
  // The same for no thread getting here, as in a loop over a remainder that is empty. Null unless that is expected.
  ir::Value* guaranteeUnreached();

 private:
  struct Fact {
    const ir::Value* value;
    Bounds before;  // what narrowed_ had
  };

  ir::Value* roundedDown(ir::Value* high, ir::Value* value);
  Bounds ofOp(const ir::Op& op);
  Bounds ofArm(ir::Value* condition, bool holds, ir::Value* arm);
  Bounds beforeWrapping(const ir::Op& op);
  Bounds corners(ir::Opcode code, Bounds a, Bounds b);
  Bounds ofCounter(const ir::Op& loop, size_t argument);
  ir::Value* fits(Bounds bounds);
  ir::Value* guarantee(ir::Value* condition, bool holds);
  Bounds onlyIf(ir::Value* condition, Bounds bounds);
  Bounds intersect(Bounds a, Bounds b);
  void narrow(const ir::Value* value, Bounds bounds);
  void learnOrder(ir::Value* less, ir::Value* greater, int gap);

  // Null if an operand is.
  ir::Value* both(ir::Opcode code, ir::Value* a, ir::Value* b);
  // The other operand if one is null.
  ir::Value* either(ir::Opcode code, ir::Value* a, ir::Value* b);

  Version& version_;
  std::vector<Fact> facts_;
  std::unordered_map<const ir::Value*, Bounds> narrowed_;  // all that the facts say of each value
  std::unordered_map<const ir::Value*, Bounds> known_;     // under these facts
  std::unordered_map<const ir::Value*, int> zeros_;
  int depth_ = 0;
  int effort_ = 0;
};

}  // namespace tornado::passes
