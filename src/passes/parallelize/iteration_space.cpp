#include "passes/parallelize/iteration_space.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/fold.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

Value* stepOf(ir::Builder& b, const Op& increment, const Value* counter) {
  Value* step = ir::LoopInfo::step(increment, counter);
  return increment.code == Sub ? b.apply(Neg, {step}) : step;
}

}  // namespace

std::string placeOf(const Op& op) {
  const ir::Location* location = ir::userLocation(op.location);
  if (location == nullptr) return "an unknown place";
  if (location->file.empty() || location->line == 0) return location->className + '.' + location->method;
  return fmt::format("{}:{}", location->file, location->line);
}

IterationSpace::IterationSpace(Op& loop) : loop(loop), info(loop) { obstacle_ = findObstacle(); }

bool IterationSpace::isLinear(const Value* value) const {
  if (value->op == &loop) return true;
  if (value->kind != Value::Kind::Result || info.isInvariant(value) || !value->type.isInteger()) return false;
  const Op& op = *value->op;
  if (op.code == Neg) return isLinear(op.operands[0]);
  if (op.code != Add && op.code != Sub && op.code != Mul && op.code != Shl) return false;
  if (info.isInvariant(op.operands[1])) return isLinear(op.operands[0]);
  return op.code != Shl && isLinear(op.operands[1]) &&
         (info.isInvariant(op.operands[0]) || (op.code != Mul && isLinear(op.operands[0])));
}

std::string IterationSpace::findObstacle() {
  const Op* test = info.exitTest();
  for (const Op* exit : info.exits()) {
    if (test == nullptr || exit == ir::guardedJump(*test)) continue;
    return fmt::format(
        "the break or return at {} can end it early, so each iteration depends on those before it. "
        "If that is only meant to skip one iteration, write continue",
        placeOf(*exit));
  }
  const std::vector<Value*>& arguments = loop.body().arguments;
  const Op* leave = test != nullptr && test->operands[0]->kind == Value::Kind::Result ? test->operands[0]->op : nullptr;
  for (size_t i = 0; i < arguments.size(); i++) {
    if (info.increment(i) != nullptr) continue;
    const std::string name = arguments[i]->name.empty() ? "a variable" : arguments[i]->name;
    if (leave != nullptr && std::ranges::count(leave->operands, arguments[i]) != 0)
      return name + " does not change by the same step in every iteration";
    return name +
           " carries a value from one iteration to the next. For a sum, product, minimum or maximum, use @Reduce";
  }
  for (size_t side = 0; leave != nullptr && leave->code >= Eq && leave->code <= Ge && side < 2; side++) {
    tested_ = leave->operands[side];
    bound_ = leave->operands[1 - side];
    comparison_ = ir::inverted(side == 0 ? leave->code : ir::mirrored(leave->code));
    const Op* widening = tested_->type == ir::kI64 ? tested_->producer(Convert) : nullptr;
    if (widening != nullptr && widening->operands[0]->type == ir::kI32) tested_ = widening->operands[0];
    if (comparison_ != Eq && info.isInvariant(bound_) && isLinear(tested_)) return "";
  }
  return "its condition does not compare an int or long counter with a bound that is fixed before the loop";
}

ValueMap IterationSpace::argumentsAt(ir::Builder& builder, Value* number) const {
  ValueMap values;
  for (size_t i = 0; i < loop.operands.size(); i++) {
    const Value* counter = loop.body().arguments[i];
    Value* steps = builder.convert(number, counter->type);
    Value* value = builder.add(builder.mul(steps, stepOf(builder, *info.increment(i), counter)), loop.operands[i]);
    if (value->name.empty() && value->op != nullptr && value != loop.operands[i]) value->name = counter->name;
    values[counter] = value;
  }
  return values;
}

std::optional<int64_t> IterationSpace::constantCount(ir::Module& module) const {
  ir::Region discarded;
  ir::Builder builder(module, discarded);
  const Value* iterations = count(builder);
  return iterations->isConstant() ? std::optional(iterations->bits) : std::nullopt;
}

Value* IterationSpace::count(ir::Builder& b) const {
  const ValueSet inside = definedIn({{&loop}});
  const auto testedAt = [&](int32_t number) {
    ValueMap arguments = argumentsAt(b, b.i32(number));
    return recompute(b, tested_, inside, arguments);
  };
  Value* first = testedAt(0);
  const bool isCounter = tested_->op == &loop;
  const size_t argument = std::ranges::find(loop.body().arguments, tested_) - loop.body().arguments.begin();
  Value* stride = isCounter ? stepOf(b, *info.increment(argument), tested_) : b.sub(testedAt(1), first);
  if (bound_->type == ir::kI32 && comparison_ == Lt && stride->is(1) && first->isConstant() && first->bits >= 0) {
    return first->is(0) ? bound_ : b.sub(b.apply(Max, {bound_, first}), first);
  }
  const auto checkEnds = [&](Value* ends) {
    const ir::Message message{
        "The counter of this @Parallel loop overflows, or takes over 2147483647 steps, before it passes the bound"};
    b.check(ends, {ir::FaultSite::Kind::Throw, "java.lang.ArithmeticException", message});
  };
  // Single steps need no division, and stay within what the index analysis follows.
  const bool rises = comparison_ == Lt || comparison_ == Le;
  if (bound_->type == ir::kI32 && comparison_ != Ne && stride->is(rises ? 1 : -1)) {
    const bool includesBound = comparison_ == Le || comparison_ == Ge;
    Value* beyond = includesBound ? b.add(bound_, stride) : bound_;
    Value* count = rises ? b.sub(b.apply(Max, {beyond, first}), first) : b.sub(first, b.apply(Min, {beyond, first}));
    Value* ends = b.apply(Ge, {count, b.i32(0)});
    if (includesBound) ends = b.apply(And, {ends, b.apply(Ne, {bound_, b.i32(rises ? INT32_MAX : INT32_MIN)})});
    if (!ends->is(1)) checkEnds(ends);
    return count;
  }

  // From here on the counter rises: a falling one is mirrored.
  const auto both = [&](Value* x, Value* y) { return b.apply(And, {x, y}); };
  Value* start = b.convert(first, ir::kI64);
  Value* bound = b.convert(bound_, ir::kI64);
  Value* signedStep = b.convert(stride, ir::kI64);
  Value* falls = comparison_ == Ne ? b.apply(Lt, {signedStep, b.i64(0)}) : b.boolean(comparison_ >= Gt);
  Value* step = b.select(falls, b.apply(Neg, {signedStep}), signedStep);
  Value* distance = b.select(falls, b.sub(start, bound), b.sub(bound, start));
  Value* reach = comparison_ == Le || comparison_ == Ge ? distance : b.sub(distance, b.i64(1));
  Value* lastNumber = b.apply(Div, {reach, step});
  Value* count = b.add(lastNumber, b.i64(1));
  Value* end = b.add(start, b.mul(count, signedStep));
  Value* ends = both(both(b.apply(Gt, {step, b.i64(0)}), b.apply(Ge, {reach, b.i64(0)})),
                     b.apply(Lt, {lastNumber, b.i64(INT32_MAX)}));
  ends = both(ends, b.negate(b.apply(comparison_, {b.convert(b.convert(end, tested_->type), ir::kI64), bound})));
  Value* enters = b.apply(comparison_, {start, bound});
  checkEnds(b.apply(Or, {b.negate(enters), ends}));
  return b.select(both(enters, ends), b.convert(count, ir::kI32), b.i32(0));
}

}  // namespace tornado::passes
