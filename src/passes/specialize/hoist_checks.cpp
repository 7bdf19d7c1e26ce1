#include "passes/specialize/hoist_checks.h"

#include "ir/loops.h"
#include "passes/analysis/bounds.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isArithmetic(const Op& op) {
  return (op.code == Add || op.code == Sub || op.code == Mul || op.code == Neg) && op.result()->type == ir::kI32;
}

class Hoister {
 public:
  explicit Hoister(Version& version) : version_(version), bounds_(version) {
    ir::walk(version.kernel.body, [&](const Op& op) {
      if (op.memory != nullptr && !op.operands.empty()) addIndexing(op.operands[0]);
      if (op.code != Loop) return;
      if (const auto counted = ir::matchCountedLoop(op, ir::LoopInfo(op))) addIndexing(counted->increment->result());
    });
    visit(version.kernel.body, nullptr);
  }

  bool changed = false;

 private:
  void addIndexing(const Value* value) {
    if (value->kind != Value::Kind::Result || !value->op->isPure() || !indexing_.insert(value).second) return;
    for (const Value* operand : value->op->operands) addIndexing(operand);
  }

  bool assume(Value* guarantee) {
    if (guarantee == nullptr || !version_.assume(guarantee)) return false;
    return changed = true;
  }

  void visit(ir::Region& region, const Op* owner) {
    const size_t facts = bounds_.factCount();
    const ir::Opcode kind = owner != nullptr ? owner->code : Block;
    if (kind == If) bounds_.learn(owner->operands[0], &region == &owner->body());
    if (kind == Parallel) bounds_.enterParallel(*owner);
    const Op* exitTest = kind == Loop ? ir::LoopInfo(*owner).exitTest() : nullptr;
    std::vector<Op*> kept;
    for (Op* op : region.ops) {
      if (visit(*op)) kept.push_back(op);
      if (op == exitTest) bounds_.enterLoop(*owner);
    }
    region.ops = std::move(kept);
    bounds_.forgetSince(facts);
  }

  // Returns whether the op is still needed.
  bool visit(Op& op) {
    for (ir::Region& nested : op.regions) visit(nested, &op);
    if (op.code == If) learnFromExits(op);
    if (op.code == Check && (assume(bounds_.guarantee(op.operands[0])) || assume(bounds_.guaranteeUnreached()))) {
      remark("checks on the host");
      return false;
    }
    if (op.code == Check) bounds_.learn(op.operands[0], true);
    if (op.hasGuardedFacts() || !op.isPure()) return true;
    if (isArithmetic(op) && indexing_.contains(op.result()) && assume(bounds_.guaranteeExact(op))) op.markSafe();
    if ((op.code == Div || op.code == Rem) && op.result()->type == ir::kI32) {
      Value* divisor = version_.onHost(op.operands[1]);
      if (divisor != nullptr && assume(version_.host(Gt, {divisor, version_.i32(0)}))) op.markSafe();
    }
    return true;
  }

  // What follows an `if` knows that it did not take a region that never leads there.
  void learnFromExits(const Op& branch) {
    for (const ir::Region& arm : branch.regions) {
      bool goesOn = false;
      ir::walk(arm, [&](const Op& op) { goesOn |= op.target == &branch; });
      if (!goesOn) bounds_.learn(branch.operands[0], &arm != &branch.body());
    }
  }

  Version& version_;
  BoundsAnalysis bounds_;
  ValueSet indexing_;
};

}  // namespace

bool hoistChecks(Version& version) { return Hoister(version).changed; }

}  // namespace tornado::passes
