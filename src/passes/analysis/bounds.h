// Interval analysis whose ends are expressions: at a place in a kernel, the least and the greatest that an int can be
// in any thread, given what a vantage knows. For the host that is the launch's arguments.
#pragma once

#include <functional>
#include <vector>

#include "passes/analysis/relations.h"
#include "passes/analysis/subscripts.h"
#include "passes/analysis/vantage.h"

namespace tornado::passes {

// i64 values at the vantage, within the ints. Null where nothing is known.
struct Bounds {
  ir::Value* low = nullptr;
  ir::Value* high = nullptr;
};

class BoundsAnalysis {
 public:
  // Gets each op before those nested in it, and returns whether the op stays.
  using Visit = std::function<bool(ir::Op&)>;

  // The vantage is the host unless another is given.
  explicit BoundsAnalysis(Version& version, Vantage* vantage = nullptr)
      : version_(version), host_(version), at_(vantage != nullptr ? *vantage : host_), relations_(at_) {}

  // Goes through a region of `owner`, or with null a kernel's body. The questions below are for `visit` to ask.
  void walk(ir::Region& region, const ir::Op* owner, const Visit& visit);

  // The counter of a `for` needs no walk.
  Bounds of(ir::Value* value);
  // A condition at the vantage under which `condition` holds here in every thread, or null.
  ir::Value* guarantee(ir::Value* condition) { return guarantee(condition, true); }
  // The same for an add, sub, mul or neg not overflowing.
  ir::Value* guaranteeNoOverflow(const ir::Op& op) { return fits(beforeWrapping(op)); }
  // The same for no thread getting here, as in a loop over a remainder that is empty. Null unless that is expected.
  ir::Value* guaranteeUnreached();

 private:
  struct Fact {
    const ir::Value* value;
    Bounds before;  // what narrowed_ had
  };
  struct Mark {
    size_t facts;
    size_t relations;
  };

  // What is known on the way: bounds_flow.cpp.
  void pass(ir::Op& op);
  void learn(ir::Value* condition, bool holds);
  void learnOrder(ir::Value* less, ir::Value* greater, int gap);
  void relate(ir::Value* less, ir::Value* greater, int gap, ir::Value* condition = nullptr);
  void enterParallel(const ir::Op& parallel);
  void enterLoop(const ir::Op& loop, bool mayBeOver);
  Bounds ofChoices(const ir::Op& loop, size_t argument, const ir::Value* counter, Bounds ofCounter);
  void narrow(const ir::Value* value, Bounds bounds);
  Mark mark() const { return {facts_.size(), relations_.size()}; }
  void forgetSince(Mark mark);

  // What follows for each op: bounds.cpp.
  Bounds ofOp(const ir::Op& op);
  Bounds ofArm(ir::Value* condition, bool holds, ir::Value* arm);
  Bounds ofRemainder(ir::Value* dividend, ir::Value* divisor);
  Bounds ofRelatedSum(ir::Value* value);
  Bounds ofCollectedTerms(ir::Value* value);
  Bounds ofReal(ir::Value* value, int depth);
  ir::Value* highestOf(const LinearSum& sum);
  ir::Value* roundedDown(ir::Value* high, ir::Value* value);
  Bounds beforeWrapping(const ir::Op& op);
  Bounds corners(ir::Opcode code, Bounds a, Bounds b);
  ir::Value* fits(Bounds bounds);
  ir::Value* guarantee(ir::Value* condition, bool holds);
  Bounds onlyIf(ir::Value* condition, Bounds bounds);
  Bounds intersect(Bounds a, Bounds b) {
    return {either(ir::Opcode::Max, a.low, b.low), either(ir::Opcode::Min, a.high, b.high)};
  }
  Bounds unite(Bounds a, Bounds b) {
    return {both(ir::Opcode::Min, a.low, b.low), both(ir::Opcode::Max, a.high, b.high)};
  }
  ir::Value* both(ir::Opcode code, ir::Value* a, ir::Value* b) { return at_.both(code, a, b); }
  ir::Value* either(ir::Opcode code, ir::Value* a, ir::Value* b) { return at_.either(code, a, b); }

  Version& version_;
  HostVantage host_;
  Vantage& at_;
  Relations relations_;
  Subscripts subscripts_;
  std::vector<Fact> facts_;
  std::unordered_map<const ir::Value*, Bounds> narrowed_;  // all that the facts say of each value
  std::unordered_map<const ir::Value*, Bounds> known_;     // under these facts
  std::unordered_map<const ir::Value*, Bounds> outcomes_;  // of control ops' results, from the breaks so far
  std::unordered_map<const ir::Value*, int> zeros_;
  int depth_ = 0;
  int effort_ = 0;
};

}  // namespace tornado::passes
