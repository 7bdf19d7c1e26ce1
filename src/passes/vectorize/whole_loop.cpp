#include "passes/vectorize/whole_loop.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "ir/evaluate.h"
#include "ir/loops.h"
#include "passes/rewriting/clone.h"

namespace tornado::passes {
namespace {

using namespace ir;

class Strides {
 public:
  Strides(const Value* variable, const ValueSet& inside) : inside_(inside), known_{{variable, 1}} {}

  std::optional<uint32_t> of(const Value* value) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    if (!inside_.contains(value)) return 0;
    if (value->kind != Value::Kind::Result || !canEvaluate(value->op->code)) return std::nullopt;
    return known_[value] = ofResult(*value->op);
  }

 private:
  std::optional<uint32_t> ofResult(const Op& op) {
    std::vector<uint32_t> strides;
    for (const Value* operand : op.operands) {
      if (!of(operand)) return std::nullopt;
      strides.push_back(*of(operand));
    }
    if (std::ranges::all_of(strides, [](uint32_t stride) { return stride == 0; })) return 0;
    if (op.code == Opcode::Add) return strides[0] + strides[1];
    if (op.code == Opcode::Sub) return strides[0] - strides[1];
    if (op.code == Opcode::Mul && op.operands[1]->isConstant()) return strides[0] * op.operands[1]->bits;
    return std::nullopt;
  }

  const ValueSet& inside_;
  std::unordered_map<const Value*, std::optional<uint32_t>> known_;
};

}  // namespace

std::optional<WholeLoop> matchWholeLoop(Op& op) {
  if (op.code != Opcode::Loop) return std::nullopt;
  const LoopInfo info(op);
  const std::optional<CountedLoop> counted = matchCountedLoop(op, info);
  if (!counted || counted->variable->type != kI32 || counted->comparison != Opcode::Lt ||
      counted->increment->code != Opcode::Add || !LoopInfo::step(*counted->increment, counted->variable)->is(1)) {
    return std::nullopt;
  }
  const Op& exit = *guardedJump(*counted->exitTest);
  const bool mayStop = contains(op, [](const Op& nested) {
    return nested.effect() == Effect::Fault || nested.effect() == Effect::Sync || nested.code == Opcode::Unreachable;
  });
  if (mayStop || info.exits().size() != 1 || exit.code != Opcode::Break || exit.target != &op ||
      info.continues() != std::vector{op.body().terminator()}) {
    return std::nullopt;
  }
  const bool leavesAsItIs = std::ranges::all_of(
      exit.operands, [&](const Value* value) { return value->op == &op || info.isInvariant(value); });
  if (!leavesAsItIs) return std::nullopt;
  Op* const self[] = {&op};
  return WholeLoop{
      &op, counted->argument, counted->variable, counted->start, counted->bound, counted->exitTest, definedIn(self)};
}

std::optional<int32_t> strideIn(const Value* value, const Value* variable, const ValueSet& inside) {
  return Strides(variable, inside).of(value);
}

Strips::Strips(Builder& outside, const WholeLoop& loop, int length, bool onlyWhole)
    : builder(outside), loop_(loop), outer_(outside.append(Opcode::Loop, loop.op->operands)) {
  Module& module = builder.module;
  builder.region = &outer_->body();
  ValueMap outerArguments;
  for (const Value* argument : loop.op->body().arguments) {
    outerArguments[argument] = module.addArgument(*outer_, argument->type, argument->name);
  }
  first_ = outerArguments.at(loop.counter);
  std::vector<Value*> leaving = onlyWhole ? loop.op->body().arguments : guardedJump(*loop.exitTest)->operands;
  for (Value*& value : leaving) value = lookUp(outerArguments, value);
  outer_->operands.push_back(builder.i32(0));
  offset = module.addArgument(*outer_, kI32, "offset");

  Op* last = outer_;
  Value* isDone = builder.apply(Opcode::Ge, {first_, loop.end});
  Value* left = builder.sub(loop.end, first_);
  if (onlyWhole) {
    isDone = builder.apply(Opcode::Or, {isDone, builder.apply(Opcode::Lt, {left, builder.i32(length)})});
    for (const Value* value : leaving) module.addResult(*outer_, value->type, value->name);
    last = outside.region->ops.emplace_back(Cloner{module}.copy(*loop.op));
    last->operands = outer_->results;
  }
  builder.inside(builder.guard(isDone)).breakTo(outer_, leaving);
  last->results = std::exchange(loop.op->results, {});
  for (Value* result : last->results) result->op = last;
  count = onlyWhole ? builder.i32(length) : builder.apply(Opcode::Min, {left, builder.i32(length)});
}

Value* Strips::appendLoop() {
  Op& inner = *loop_.op;
  Module& module = builder.module;
  inner.operands = outer_->body().arguments;
  inner.operands.pop_back();
  guardedJump(*loop_.exitTest)->operands = inner.body().arguments;
  for (const Value* argument : inner.body().arguments) module.addResult(inner, argument->type);

  Region start;
  Builder head(module, start, inner.location);
  Value* place = module.addArgument(inner, kI32, "place");
  inner.operands.push_back(head.i32(0));
  loop_.exitTest->operands[0] = head.apply(Opcode::Ge, {place, count});
  inner.body().terminator()->operands.push_back(head.add(place, head.i32(1)));
  inner.body().ops.insert(inner.body().ops.begin(), start.ops.begin(), start.ops.end());
  if (count->isConstant()) inner.get<attr::Loop>().unroll = static_cast<int32_t>(count->bits);
  builder.region->ops.push_back(&inner);
  return place;
}

void Strips::finish() {
  std::vector<Value*> next = loop_.op->results;
  next[loop_.argument] = builder.add(first_, count);
  next.push_back(builder.add(offset, count));
  builder.continueTo(outer_, std::move(next));
}

}  // namespace tornado::passes
