// What tests, loops and jumps tell BoundsAnalysis on the way through a kernel.
#include <algorithm>
#include <utility>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/analysis/bounds.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kMostChoices = 16;

// Such as the stride of a tree reduction.
bool onlyHalves(const Value* variable, size_t argument, const ir::LoopInfo& info) {
  return std::ranges::all_of(info.continues(), [&](const Op* jump) {
    const Op* next = jump->operands[argument]->kind == Value::Kind::Result ? jump->operands[argument]->op : nullptr;
    if (next == nullptr || next->operands.size() != 2 || next->operands[0] != variable) return false;
    return next->code == Shr || (next->code == Div && next->operands[1]->isConstant() && next->operands[1]->bits > 0);
  });
}

// For `max(end, begin) - begin` and `begin - min(end, begin)`: what is subtracted from what, if it is above zero.
std::optional<std::pair<Value*, Value*>> endsOf(const Value* count) {
  const Op* difference = count->producer(Sub);
  for (size_t side = 0; difference != nullptr && side < 2; side++) {
    const Op* clamp = difference->operands[side]->producer(side == 0 ? Max : Min);
    Value* begin = difference->operands[1 - side];
    if (clamp == nullptr || std::ranges::count(clamp->operands, begin) == 0) continue;
    Value* end = clamp->operands[clamp->operands[0] == begin ? 1 : 0];
    return side == 0 ? std::pair(end, begin) : std::pair(begin, end);
  }
  return std::nullopt;
}

}  // namespace

void BoundsAnalysis::walk(ir::Region& region, const Op* owner, const Visit& visit) {
  const Mark outside = mark();
  const Opcode kind = owner != nullptr ? owner->code : Block;
  if (kind == If) learn(owner->operands[0], &region == &owner->body());
  if (kind == Parallel) enterParallel(*owner);
  if (kind == For) {
    learnOrder(ir::beginOf(*owner), ir::counterOf(*owner), 0);
    learnOrder(ir::counterOf(*owner), ir::endOf(*owner), 1);
  }
  const Op* exitTest = kind == Loop ? ir::LoopInfo(*owner).exitTest() : nullptr;
  std::vector<Op*> kept;
  for (Op* op : region.ops) {
    if (!visit(*op)) continue;
    kept.push_back(op);
    const Mark before = mark();
    if (op == exitTest && !ir::guardedJump(*op)->operands.empty()) enterLoop(*owner, true);
    for (ir::Region& nested : op->regions) walk(nested, op, visit);
    forgetSince(before);
    pass(*op);
    if (op == exitTest) enterLoop(*owner, false);
  }
  region.ops = std::move(kept);
  forgetSince(outside);
}

void BoundsAnalysis::pass(Op& op) {
  if (op.code == Check) learn(op.operands[0], true);
  if ((op.code == Min || op.code == Max) && op.result()->type == ir::kI32) {
    for (Value* operand : op.operands)
      op.code == Min ? relate(op.result(), operand, 0) : relate(operand, op.result(), 0);
  }
  for (size_t i = 0; op.code == Break && i < op.operands.size(); i++) {
    const Bounds own = of(op.operands[i]);
    const auto [outcome, isFirst] = outcomes_.try_emplace(op.target->results[i], own);
    if (!isFirst) outcome->second = unite(outcome->second, own);
  }
  for (const Value* result : op.results) {
    if (const auto found = outcomes_.find(result); found != outcomes_.end()) narrow(result, found->second);
  }
  // What follows an `if` knows that it did not take a region that never leads there.
  for (size_t arm = 0; op.code == If && arm < 2; arm++) {
    bool goesOn = false;
    ir::walk(op.regions[arm], [&](const Op& inner) { goesOn |= inner.target == &op; });
    if (!goesOn) learn(op.operands[0], arm != 0);
  }
}

void BoundsAnalysis::narrow(const Value* value, Bounds bounds) {
  if (value->isConstant() || (bounds.low == nullptr && bounds.high == nullptr)) return;
  Bounds& all = narrowed_[value];
  facts_.push_back({value, std::exchange(all, intersect(all, bounds))});
  known_.clear();
}

void BoundsAnalysis::forgetSince(Mark mark) {
  if (mark.facts == facts_.size() && mark.relations == relations_.size()) return;
  for (; facts_.size() > mark.facts; facts_.pop_back()) narrowed_[facts_.back().value] = facts_.back().before;
  relations_.forgetSince(mark.relations);
  known_.clear();
}

void BoundsAnalysis::relate(Value* less, Value* greater, int gap, Value* condition) {
  LinearSum sum = relations_.sumOf(greater).add(relations_.sumOf(less), -1);
  sum.constant -= gap;
  if (condition != nullptr && !condition->is(1)) sum.conditions.push_back(condition);
  if (relations_.learn(std::move(sum))) known_.clear();
}

void BoundsAnalysis::learnOrder(Value* less, Value* greater, int gap) {
  Value* high = both(Sub, of(greater).high, at_.i64(gap));
  Value* low = both(Add, of(less).low, at_.i64(gap));
  narrow(less, {.high = high});
  narrow(greater, {.low = low});
  relate(less, greater, gap);
}

void BoundsAnalysis::learn(Value* condition, bool holds) {
  if (condition->kind != Value::Kind::Result) return;
  const Op& test = *condition->op;
  if (test.code == Not) learn(test.operands[0], !holds);
  if (test.code == (holds ? And : Or)) {
    for (Value* part : test.operands) learn(part, holds);
  }
  if (test.code < Eq || test.code > ULt || test.operands[0]->type != ir::kI32) return;
  Value* a = test.operands[0];
  Value* b = test.operands[1];
  if (test.code == ULt) {
    const Bounds limit = of(b);
    Value* isLength = both(Ge, limit.low, at_.i64(0));
    if (holds) narrow(a, onlyIf(isLength, {at_.i64(0), both(Sub, limit.high, at_.i64(1))}));
    return;
  }
  const Opcode code = holds ? test.code : ir::inverted(test.code);
  if (code == Ne) {
    // As in `if (x == 0) ... else a[x - 1]`.
    const Bounds own = of(a);
    const Bounds other = of(b);
    if (other.low == nullptr || other.low != other.high) return;
    const auto trimmed = [&](Value* end, int step) {
      if (end == nullptr) return end;
      return at_.apply(Select, {both(Eq, end, other.low), both(Add, end, at_.i64(step)), end});
    };
    narrow(a, {trimmed(own.low, 1), trimmed(own.high, -1)});
    return;
  }
  const int gap = code == Lt || code == Gt ? 1 : 0;
  if (code != Gt && code != Ge) learnOrder(a, b, gap);
  if (code != Lt && code != Le) learnOrder(b, a, gap);
}

void BoundsAnalysis::enterParallel(const Op& parallel) {
  Value* number = parallel.body().arguments[0];
  Value* count = parallel.operands[0];
  narrow(number, {at_.i64(0), both(Sub, of(count).high, at_.i64(1))});
  const auto ends = endsOf(count);
  LinearSum left =
      ends ? relations_.sumOf(ends->first).add(relations_.sumOf(ends->second), -1) : relations_.sumOf(count);
  left.add({.terms = {{number, 1}}, .constant = 1}, -1);
  relations_.learn(std::move(left));
}

// Bounds the loop's arguments: behind its first test, or with `mayBeOver` at that test.
void BoundsAnalysis::enterLoop(const Op& loop, bool mayBeOver) {
  const ir::LoopInfo info(loop);
  const std::vector<Value*>& arguments = loop.body().arguments;
  Value* zero = at_.i64(0);
  const auto stepOf = [&](size_t argument) -> Bounds {
    const Op* increment = info.increment(argument);
    const Bounds step = increment != nullptr ? of(ir::LoopInfo::step(*increment, arguments[argument])) : Bounds{};
    if (increment == nullptr || increment->code == Add) return step;
    return {both(Sub, zero, step.high), both(Sub, zero, step.low)};
  };

  const auto counted = ir::matchCountedLoop(loop, info);
  const bool counts = counted && counted->variable->type == ir::kI32 && counted->comparison >= Lt;
  Bounds counter;
  Bounds stepsTaken;
  if (counts) {
    const Bounds start = of(counted->start);
    const Bounds bound = of(counted->bound);
    const Bounds step = stepOf(counted->argument);
    const bool rises = counted->comparison <= Le;
    Value* gap = at_.i64(counted->comparison == Lt || counted->comparison == Gt ? 1 : 0);
    Value* last = rises ? both(Sub, bound.high, gap) : both(Add, bound.low, gap);
    // A counter that cannot step past the end of the ints never comes back behind its start.
    Value* isSteady =
        rises ? both(And, both(Ge, step.low, zero), both(Le, both(Add, last, step.high), at_.i64(INT32_MAX)))
              : both(And, both(Le, step.high, zero), both(Ge, both(Add, last, step.low), at_.i64(INT32_MIN)));
    if (rises && start.low != nullptr && start.low == start.high && step.low != nullptr && step.low == step.high)
      last = both(Sub, last, both(Rem, both(Sub, last, start.low), both(Max, step.low, at_.i64(1))));
    counter = onlyIf(isSteady, rises ? Bounds{start.low, last} : Bounds{last, start.high});
    if (Value* least = rises ? step.low : both(Sub, zero, step.high);
        least != nullptr && arguments.size() > (mayBeOver ? 0 : 1)) {
      Value* span = both(Max, both(Sub, counter.high, counter.low), zero);
      Value* most = both(Add, both(Div, span, both(Max, least, at_.i64(1))), at_.i64(mayBeOver ? 1 : 0));
      Value* isBounded = both(And, isSteady, both(And, both(Gt, least, zero), fits({zero, most})));
      if (isBounded != nullptr && !at_.doubts(isBounded))
        stepsTaken = {zero, at_.apply(Select, {isBounded, most, at_.i64(UINT32_MAX)})};
    }
    if (isSteady != nullptr && !at_.doubts(isSteady))
      rises ? relate(counted->start, counted->variable, 0, isSteady)
            : relate(counted->variable, counted->start, 0, isSteady);
  }

  for (size_t i = 0; i < arguments.size(); i++) {
    if (arguments[i]->type != ir::kI32) continue;
    const Bounds start = of(loop.operands[i]);
    if (counts && counted->argument == i && !mayBeOver) {
      narrow(arguments[i], counter);
    } else if (onlyHalves(arguments[i], i, info)) {
      narrow(arguments[i], unite(start, {zero, zero}));
    } else if (info.increment(i) != nullptr) {
      // Such as a cursor that moves along with the counter.
      const Bounds way = corners(Mul, stepOf(i), stepsTaken);
      const Bounds reached{both(Add, start.low, way.low), both(Add, start.high, way.high)};
      narrow(arguments[i], onlyIf(fits(reached), reached));
    } else {
      narrow(arguments[i], ofChoices(loop, i, counts ? counted->variable : nullptr, counter));
    }
  }
}

// Of an argument that keeps its value or takes the counter's or a fixed one, as the place of a minimum does.
Bounds BoundsAnalysis::ofChoices(const Op& loop, size_t argument, const Value* counter, Bounds ofCounter) {
  const ir::LoopInfo info(loop);
  std::vector<Value*> choices{loop.operands[argument]};
  for (const Op* jump : info.continues()) choices.push_back(jump->operands[argument]);
  Bounds all = of(choices[0]);
  for (size_t i = 1; i < choices.size(); i++) {
    Value* choice = choices[i];
    if (choices.size() > kMostChoices) return {};
    if (choice == loop.body().arguments[argument]) continue;
    if (choice == counter || info.isInvariant(choice)) {
      all = unite(all, choice == counter ? ofCounter : of(choice));
    } else if (const Op* select = choice->producer(Select)) {
      choices.insert(choices.end(), select->operands.begin() + 1, select->operands.end());
    } else if (choice->producer(If) != nullptr || choice->producer(Block) != nullptr) {
      const size_t place = std::ranges::find(choice->op->results, choice) - choice->op->results.begin();
      for (const Op* jump : jumpsTo(*choice->op, Break)) choices.push_back(jump->operands[place]);
    } else {
      return {};
    }
  }
  return all;
}

}  // namespace tornado::passes
