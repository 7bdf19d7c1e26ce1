#include "passes/specialize/hoist_checks.h"

#include <algorithm>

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
      if ((op.memory != nullptr && !op.operands.empty()) || op.code == Parallel) addIndexing(op.operands[0]);
      if (op.code != Loop) return;
      const auto counted = ir::matchCountedLoop(op, ir::LoopInfo(op));
      if (!counted) return;
      for (const Value* part : {counted->increment->result(), counted->start, counted->bound}) addIndexing(part);
    });
    ir::walk(version.kernel.body, [&](const Op& op) {
      if (op.code >= Eq && op.code <= ULt)
        std::ranges::for_each(op.operands, [&](Value* side) { addIfSumOfIndices(side); });
    });
    bounds_.walk(version.kernel.body, nullptr, [&](Op& op) { return visit(op); });
  }

  bool changed = false;

 private:
  void addIndexing(const Value* value) {
    if (value->kind != Value::Kind::Result || !value->op->isPure() || !indexing_.insert(value).second) return;
    for (const Value* operand : value->op->operands) addIndexing(operand);
  }

  // As in `if (x + dx < width)`, which guards the index `y * width + x + dx`.
  void addIfSumOfIndices(const Value* value) {
    const auto isIndex = [&](const Value* operand) {
      return operand->isConstant() || operand->kind == Value::Kind::Argument || indexing_.contains(operand);
    };
    const bool isSum = value->producer(Add) != nullptr || value->producer(Sub) != nullptr;
    if (isSum && std::ranges::all_of(value->op->operands, isIndex)) indexing_.insert(value);
  }

  bool assume(Value* guarantee) {
    if (guarantee == nullptr || !version_.assume(guarantee)) return false;
    return changed = true;
  }

  // Returns whether the op is still needed.
  bool visit(Op& op) {
    if (op.code == Check && (assume(bounds_.guarantee(op.operands[0])) || assume(bounds_.guaranteeUnreached()))) {
      remark("checks on the host");
      return false;
    }
    if (op.hasGuardedFacts() || !op.isPure()) return true;
    if (isArithmetic(op) && indexing_.contains(op.result()) && assume(bounds_.guaranteeNoOverflow(op))) op.markSafe();
    if ((op.code == Div || op.code == Rem) && op.result()->type == ir::kI32) {
      Value* divisor = version_.onHost(op.operands[1]);
      if (divisor != nullptr && assume(version_.host(Gt, {divisor, version_.i32(0)}))) op.markSafe();
    }
    return true;
  }

  Version& version_;
  BoundsAnalysis bounds_;
  ValueSet indexing_;
};

}  // namespace

bool hoistChecks(Version& version) { return Hoister(version).changed; }

}  // namespace tornado::passes
