#include "passes/analysis/extremes.h"

#include "ir/fold.h"
#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

std::vector<Value*> countersOf(std::span<Op* const> loops) {
  std::vector<Value*> counters;
  for (const Op* loop : loops) counters.push_back(ir::counterOf(*loop));
  return counters;
}

}  // namespace

Extremes::Extremes(Version& version, ir::Builder& builder, Op& place, std::span<Op* const> loops)
    : version_(version),
      builder_(builder),
      bounds_(version),
      variance_(version.kernel.body.ops, countersOf(loops)),
      inside_(definedIn({{&place}})) {}

Value* Extremes::both(ir::Opcode code, Value* a, Value* b) {
  return a != nullptr && b != nullptr ? builder_.apply(code, {a, b}) : nullptr;
}

Value* Extremes::either(Value* a, Value* b) {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return builder_.apply(Or, {a, b});
}

Value* Extremes::extreme(Value* value, bool isUpper) {
  if (!varies(value)) return recompute(builder_, value, inside_, recomputed_);
  ValueMap& known = known_[isUpper ? 1 : 0];
  if (const auto found = known.find(value); found != known.end()) return found->second;
  if (value->type != ir::kI32) return nullptr;
  if (value->kind == Value::Kind::Result) return known[value] = ofOp(*value->op, isUpper);
  const Op& loop = *value->op;
  if (loop.code != For || value != ir::counterOf(loop)) return nullptr;
  // If the subtraction wraps, the loop is empty.
  return known[value] = isUpper ? both(Add, greatest(ir::endOf(loop)), builder_.i32(-1)) : least(ir::beginOf(loop));
}

Value* Extremes::ofOp(const Op& op, bool isUpper) {
  if (op.code == Min || op.code == Max)
    return both(op.code, extreme(op.operands[0], isUpper), extreme(op.operands[1], isUpper));
  if (op.code != Add && op.code != Sub && (op.code != Mul || !op.operands[1]->isConstant())) return nullptr;
  Value* first = extreme(op.operands[0], isUpper != (op.code == Mul && op.operands[1]->bits < 0));
  Value* second = extreme(op.operands[1], isUpper != (op.code == Sub));
  Value* isExact = first != nullptr && second != nullptr ? bounds_.guaranteeNoOverflow(op) : nullptr;
  return isExact != nullptr && version_.assume(isExact) ? both(op.code, first, second) : nullptr;
}

Value* Extremes::ofComparison(ir::Opcode code, Value* a, Value* b) {
  switch (code) {
    case Lt:
    case Le: {
      Value* high = greatest(a);
      return both(code, high, least(b));
    }
    case Gt:
    case Ge: return ofComparison(ir::mirrored(code), b, a);
    case Ne: {
      Value* isBelow = ofComparison(Lt, a, b);
      return either(isBelow, ofComparison(Gt, a, b));
    }
    case ULt: {
      Value* isBelow = ofComparison(Lt, a, b);
      return both(And, isBelow, ofComparison(Ge, a, builder_.i32(0)));
    }
    default: return nullptr;
  }
}

Value* Extremes::throughout(Value* condition, bool holds) {
  if (!varies(condition)) {
    Value* same = least(condition);
    return same == nullptr || holds ? same : builder_.negate(same);
  }
  if (condition->kind != Value::Kind::Result) return nullptr;
  const Op& test = *condition->op;
  if (test.code == Not) return throughout(test.operands[0], !holds);
  if (test.code == And || test.code == Or) {
    Value* first = throughout(test.operands[0], holds);
    Value* second = throughout(test.operands[1], holds);
    return (test.code == And) == holds ? both(And, first, second) : either(first, second);
  }
  if (test.code < Eq || test.code > ULt || test.operands[0]->type != ir::kI32 || (test.code == ULt && !holds))
    return nullptr;
  return ofComparison(holds ? test.code : ir::inverted(test.code), test.operands[0], test.operands[1]);
}

}  // namespace tornado::passes
