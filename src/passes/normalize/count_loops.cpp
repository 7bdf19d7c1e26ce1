#include "passes/normalize/count_loops.h"

#include <algorithm>
#include <array>

#include "passes/analysis/bounds.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Early `continue`s become `break`s of a block.
void keepOneContinue(ir::Module& module, Op& loop) {
  const std::vector<Op*> continues = jumpsTo(loop, Continue);
  if (continues == std::vector{loop.body().terminator()}) return;
  const std::vector<Op*> work = std::exchange(loop.body().ops, {});
  Builder b(module, loop.body(), loop.location);
  Op* block = b.append(Block);
  block->body().ops = work;
  for (const Value* value : ir::carriedBy(loop)) module.addResult(*block, value->type, value->name);
  for (Op* jump : continues) {
    jump->become(Break);
    jump->target = block;
  }
  b.continueTo(&loop, block->results);
}

// It stops the thread in every iteration, so nothing follows it.
bool neverContinues(Op& loop) { return jumpsTo(loop, Continue).empty(); }

class Counter {
 public:
  explicit Counter(LoopNest& nest) : module_(nest.module), version_(nest.version) {}

  void visit(ir::Region& region) {
    const std::vector<Op*> ops = std::exchange(region.ops, {});
    for (size_t i = 0; i < ops.size(); i++) {
      Op& op = *ops[i];
      const size_t first = region.ops.size();
      ValueMap results;
      if (op.code == Parallel) fromParallel(op);
      if (op.code != Loop || !fromLoop(region, op, results)) region.ops.push_back(&op);
      substitute(std::span(ops).subspan(i + 1), results);
      for (size_t made = first; made < region.ops.size(); made++) {
        for (ir::Region& nested : region.ops[made]->regions) visit(nested);
      }
      if (region.terminator()->isTerminator()) break;
    }
  }

 private:
  struct Range {
    Value* begin = nullptr;
    Value* end = nullptr;
  };

  void fromParallel(Op& op) {
    const int axis = op.get<attr::Parallel>().axis;
    op.become(For);
    op.attributes = attr::For{.isIndependent = true, .binding = ir::Binding::Grid, .axis = axis};
    op.operands.insert(op.operands.begin(), version_.i32(0));
    keepOneContinue(module_, op);
    Value* number = ir::counterOf(op);
    // A loop that starts at 1 has its name on the sum.
    if (number->name == "iteration") {
      number->name.clear();
      ir::walk(op.body(), [&](const Op& use) {
        if (number->name.empty() && use.isPure() && std::ranges::count(use.operands, number) != 0)
          number->name = use.result()->name;
      });
    }
    if (version_.onHost(ir::endOf(op)) == nullptr) restoreBounds(op);
  }

  // In a triangular nest, `for (j = i; j < n; j++)` has become max(n, i) - i iterations with j = i + number. That hides
  // that all rows read the same columns.
  void restoreBounds(Op& loop) {
    const Op* difference = ir::endOf(loop)->producer(Sub);
    const Op* larger = (difference != nullptr ? difference->operands[0] : ir::endOf(loop))->producer(Max);
    Value* first = difference != nullptr ? difference->operands[1] : version_.i32(0);
    if (larger == nullptr || larger->operands[1] != first) return;
    Value* end = larger->operands[0];
    if (!first->is(0) &&
        !(assumeRoom(first, version_.i32(INT32_MAX / 2)) && assumeRoom(end, version_.i32(INT32_MAX / 2))))
      return;
    loop.operands = {first, end};
    if (first->is(0)) return;
    Value* number = ir::counterOf(loop);
    Value* counter = loop.body().arguments[0] = module_.newValue(ir::kI32, Value::Kind::Argument, &loop, number->name);
    ir::Region start;
    ValueMap replaced{{number, Builder(module_, start, loop.location).sub(counter, first)}};
    ir::walk(loop.body(), [&](const Op& use) {
      if (use.code == Add && std::ranges::is_permutation(use.operands, std::array{number, first}))
        replaced[use.result()] = counter;
    });
    substitute(loop.body().ops, replaced);
    loop.body().ops.insert(loop.body().ops.begin(), start.ops.begin(), start.ops.end());
  }

  // Whether the value stays at least `room` away from the ends of the ints.
  bool assumeRoom(Value* value, Value* room) {
    const Bounds bounds = BoundsAnalysis(version_).of(value);
    if (bounds.low == nullptr || bounds.high == nullptr) return false;
    Value* reach = version_.host(Max, {bounds.high, version_.host(Neg, {bounds.low})});
    Value* furthest = version_.host(Add, {reach, version_.convert(room, ir::kI64)});
    return version_.assume(version_.host(Lt, {furthest, version_.i64(INT32_MAX)}));
  }

  // The step as a value on the host that is above zero, for the way in which the loop's test looks.
  Value* assumeStep(const ir::CountedLoop& counted, bool rises) {
    Value* step = version_.onHost(ir::LoopInfo::step(*counted.increment, counted.variable));
    if (step == nullptr) return nullptr;
    if ((counted.increment->code == Add) != rises) step = version_.host(Neg, {step});
    return version_.assume(version_.host(Gt, {step, version_.i32(0)})) ? step : nullptr;
  }

  Value* countOf(Builder& b, Value* from, Value* to, Value* step, bool includesEnd) {
    Value* first = version_.onHost(from);
    Value* last = version_.onHost(to);
    const bool isOnHost = first != nullptr && last != nullptr;
    const auto apply = [&](ir::Opcode code, Value* x, Value* y) {
      return isOnHost ? version_.host(code, {x, y}) : b.apply(code, {x, y});
    };
    const auto widen = [&](Value* x) { return isOnHost ? version_.convert(x, ir::kI64) : b.convert(x, ir::kI64); };
    Value* size = widen(isOnHost ? step : version_.inKernel(step, "step"));
    Value* distance = apply(Sub, widen(isOnHost ? last : to), widen(isOnHost ? first : from));
    Value* padded = apply(Add, distance, apply(Sub, size, b.i64(includesEnd ? 0 : 1)));
    Value* count = apply(Max, apply(Div, padded, size), b.i64(0));
    return isOnHost ? version_.inKernel(version_.convert(count, ir::kI32), "count") : b.convert(count, ir::kI32);
  }

  Value* safely(Builder& b, ir::Opcode code, std::vector<Value*> operands) {
    const uint32_t firstNew = module_.valueCount();
    Value* result = b.apply(code, std::move(operands));
    if (result->id < firstNew || result->op == nullptr) return result;
    Value* fits = BoundsAnalysis(version_).guaranteeNoOverflow(*result->op);
    if (fits != nullptr && version_.assume(fits)) result->op->markSafe();
    return result;
  }

  bool fromLoop(ir::Region& region, Op& loop, ValueMap& results) {
    const ir::LoopInfo info(loop);
    const std::optional<ir::CountedLoop> counted = ir::matchCountedLoop(loop, info);
    if (!counted || counted->variable->type != ir::kI32 || info.exits().size() != 1 || counted->comparison == Eq ||
        counted->comparison == Ne || neverContinues(loop)) {
      return false;
    }
    const bool rises = counted->comparison == Lt || counted->comparison == Le;
    const bool includesEnd = counted->comparison == Le || counted->comparison == Ge;
    Op& exit = *ir::guardedJump(*counted->exitTest);
    const ValueSet inside = definedIn({{&loop}});
    const auto canLeaveWith = [&](Value* value) {
      ir::Region ignored;
      Builder trial(module_, ignored);
      ValueMap same;
      for (Value* argument : loop.body().arguments) same[argument] = argument;
      return recompute(trial, value, inside, same) != nullptr;
    };
    Value* step = std::ranges::all_of(exit.operands, canLeaveWith) ? assumeStep(*counted, rises) : nullptr;
    if (step == nullptr) return false;
    const bool isPlain = step->is(1) && rises && !includesEnd;
    if (!isPlain && !(assumeRoom(counted->bound, step) && assumeRoom(counted->start, step))) return false;
    // Otherwise the count might not fit an int.
    if (!step->is(1) && !step->isConstant() && !assumeRoom(counted->bound, version_.i32(INT32_MAX / 2))) return false;
    if (!step->is(1) && !step->isConstant() && !assumeRoom(counted->start, version_.i32(INT32_MAX / 2))) return false;

    Builder b(module_, region, loop.location);
    Range range{b.i32(0), nullptr};
    if (!step->is(1)) {
      range.end = rises ? countOf(b, counted->start, counted->bound, step, includesEnd)
                        : countOf(b, counted->bound, counted->start, step, includesEnd);
    } else {
      const auto facing = [&](Value* value) { return rises ? value : safely(b, Neg, {value}); };
      range = {facing(counted->start), plus(b, facing(counted->bound), includesEnd ? 1 : 0)};
    }
    const auto variableAt = [&](Builder& at, Value* counter) {
      if (step->is(1)) return rises ? counter : safely(at, Neg, {counter});
      return safely(at, rises ? Add : Sub,
                    {counted->start, safely(at, Mul, {counter, version_.inKernel(step, "step")})});
    };
    rebuild(b, loop, info, *counted, range, variableAt, results);
    return true;
  }

  void rebuild(Builder& b, Op& loop, const ir::LoopInfo& info, const ir::CountedLoop& counted, Range range,
               const std::function<Value*(Builder&, Value*)>& variableAt, ValueMap& results) {
    const std::vector<Value*> arguments = loop.body().arguments;
    const ValueSet inside = definedIn({{&loop}});
    std::vector<const Op*> increments;
    std::vector<Value*> initial;
    for (size_t i = 0; i < arguments.size(); i++) {
      increments.push_back(arguments[i]->type == ir::kI32 ? info.increment(i) : nullptr);
      if (increments[i] == nullptr) initial.push_back(loop.operands[i]);
    }
    const auto argumentsAt = [&](Builder& at, Value* counter, const std::vector<Value*>& carried) {
      ValueMap values;
      for (size_t i = 0, next = 0; i < arguments.size(); i++) {
        if (increments[i] == nullptr) {
          values[arguments[i]] = carried[next++];
          values[arguments[i]]->name = arguments[i]->name;
        } else if (i == counted.argument) {
          values[arguments[i]] = variableAt(at, counter);
        } else {
          Value* distance = at.mul(at.sub(counter, range.begin), ir::LoopInfo::step(*increments[i], arguments[i]));
          values[arguments[i]] = at.apply(increments[i]->code, {loop.operands[i], distance});
        }
      }
      return values;
    };

    ForLoop made(b, counted.variable->name, range.begin, range.end, initial, {.unroll = loop.get<attr::Loop>().unroll});
    const ValueMap current = argumentsAt(made.body, made.counter, made.carried);
    Op& exit = *ir::guardedJump(*counted.exitTest);
    ValueMap finals = argumentsAt(b, b.apply(Max, {range.begin, range.end}), made.op->results);
    for (Value*& operand : exit.operands) operand = recompute(b, operand, inside, finals);
    if (exit.target != &loop) b.region->ops.push_back(&exit);
    for (size_t i = 0; exit.target == &loop && i < loop.results.size(); i++)
      results[loop.results[i]] = exit.operands[i];

    std::erase(loop.body().ops, counted.exitTest);
    substitute(loop.body().ops, current);
    for (Op* jump : info.continues()) {
      jump->target = made.op;
      for (size_t i = arguments.size(); i-- > 0;) {
        if (increments[i] != nullptr) jump->operands.erase(jump->operands.begin() + i);
      }
    }
    std::ranges::copy(loop.body().ops, std::back_inserter(made.op->body().ops));
    keepOneContinue(module_, *made.op);
  }

  ir::Module& module_;
  Version& version_;
};

}  // namespace

void countLoops(LoopNest& nest) { Counter(nest).visit(nest.body()); }

}  // namespace tornado::passes
