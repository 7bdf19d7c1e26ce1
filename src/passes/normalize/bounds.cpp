#include "passes/normalize/bounds.h"

#include <algorithm>
#include <ranges>

#include "ir/fold.h"
#include "passes/analysis/nest_ranges.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Conditions = std::vector<Value*>;
using enum ir::Opcode;

// A short loop, as over a filter's taps, is better unrolled with its guards than given bounds that differ.
constexpr int64_t kLeastRaggedCount = 32;

// Null unless all its variables can be computed outside the values of `inside`.
Value* build(Builder& b, const Polynomial& polynomial, const Subscripts& subscripts, const ValueSet& inside) {
  ValueMap copies;
  Value* sum = b.i32(0);
  for (const auto& [variables, coefficient] : polynomial.terms() | std::views::reverse) {
    Value* term = b.i32(static_cast<int32_t>(coefficient));
    for (const Polynomial::Variable variable : variables) {
      Value* factor = recompute(b, subscripts.valueOf(variable), inside, copies);
      if (factor == nullptr || factor->type != ir::kI32) return nullptr;
      term = b.mul(factor, term);
    }
    sum = b.add(sum, term);
  }
  return sum;
}

void putBefore(const LoopNest& nest, Op& loop, ir::Region& ops) {
  ops.ops.push_back(&loop);
  nest.replace(loop, ops.ops);
}

// The `if` that is all of the loop's work, and otherwise passes on what the loop carries.
Op* soleGuardOf(const Op& loop) {
  const std::span<Op* const> work = workOf(loop);
  if (work.empty() || work.back()->code != If) return nullptr;
  Op* guard = work.back();
  const Op& skip = *guard->regions[1].ops.front();
  const bool isSole =
      std::all_of(work.begin(), work.end() - 1, [](const Op* op) { return op->isPure() || op->code == Load; }) &&
      skip.code == Break && skip.target == guard && nextValuesOf(loop) == guard->results &&
      std::ranges::equal(skip.operands, ir::carriedBy(loop));
  return isSole ? guard : nullptr;
}

class Tightener {
 public:
  explicit Tightener(LoopNest& nest) : nest_(nest), version_(nest.version) {}

  // Gives what is left to test of a condition that must be `wanted` for the loop to do anything.
  Value* absorb(Builder& b, Op& loop, Value* condition, bool wanted) {
    const Op* test = condition->kind == Value::Kind::Result ? condition->op : nullptr;
    if (test != nullptr && test->code == Not) return absorb(b, loop, test->operands[0], !wanted);
    if (test != nullptr && test->code == (wanted ? And : Or)) {
      Value* first = absorb(b, loop, test->operands[0], wanted);
      return b.apply(And, {first, absorb(b, loop, test->operands[1], wanted)});
    }
    if (test != nullptr && test->code >= Lt && test->code <= Ge && test->operands[0]->type == ir::kI32) {
      // The test may concern any loop whose only work this one is.
      const std::vector<Op*> around = nest_.around(loop);
      Op* subject = &loop;
      for (size_t outer = around.size();; subject = around[outer]) {
        if (tighten(*subject, wanted ? test->code : ir::inverted(test->code), test->operands)) return b.boolean(true);
        if (outer == 0) break;
        outer--;
        if (around[outer]->code != For || soleLoopIn(around[outer]->body()) != subject) break;
        if (!around[outer]->results.empty()) break;
      }
    }
    return wanted ? condition : b.negate(condition);
  }

  bool changed = false;

 private:
  bool tighten(Op& loop, ir::Opcode comparison, const std::vector<Value*>& sides) {
    NestRanges ranges(version_);
    const bool isBelow = comparison == Lt || comparison == Le;
    const Polynomial less = ranges.subscripts.of(sides[isBelow ? 0 : 1]);
    const Polynomial greater = ranges.subscripts.of(sides[isBelow ? 1 : 0]);
    // The test holds where this is not negative.
    const Polynomial slack = greater - less - Polynomial::constant(comparison == Lt || comparison == Gt ? 1 : 0);
    const auto [rest, slope] = slack.splitAt(ir::counterOf(loop)->id);
    const bool isUpper = slope == Polynomial::constant(-1);
    if (!isUpper && slope != Polynomial::constant(1)) return false;
    const Polynomial limit = isUpper ? rest + Polynomial::constant(1) : Polynomial() - rest;

    ir::Region before;
    Builder b(nest_.module, before, loop.location);
    Value* bound = build(b, limit, ranges.subscripts, definedIn({{&loop}}));
    if (bound == nullptr || (version_.onHost(bound) == nullptr && nest_.expectedCount(loop) < kLeastRaggedCount))
      return false;
    Conditions conditions;
    if (!std::ranges::all_of(std::array{less, greater, limit},
                             [&](const Polynomial& side) { return ranges.fitsInt(side, conditions); }) ||
        !ranges.assumeAll(conditions)) {
      return false;
    }
    // If the new bound is the tighter throughout, the old one need not be kept beside it.
    Value*& old = loop.operands[isUpper ? 1 : 0];
    const Polynomial gain = isUpper ? ranges.subscripts.of(old) - limit : limit - ranges.subscripts.of(old);
    conditions.clear();
    const bool isTighter = ranges.fitsInt(ranges.subscripts.of(old), conditions) &&
                           ranges.isAtLeast(gain, 0, conditions) && ranges.assumeAll(conditions);
    old = isTighter ? bound : b.apply(isUpper ? Min : Max, {old, bound});
    putBefore(nest_, loop, before);
    return changed = true;
  }

  LoopNest& nest_;
  Version& version_;
};

bool absorbGuard(LoopNest& nest, Op& loop) {
  Op* guard = soleGuardOf(loop);
  if (guard == nullptr) return false;
  ir::Region made;
  Builder b(nest.module, made, guard->location);
  Tightener tightener(nest);
  Value* rest = tightener.absorb(b, loop, guard->operands[0], true);
  if (!tightener.changed) return false;
  guard->operands[0] = rest;
  putBefore(nest, *guard, made);
  return true;
}

void renumber(LoopNest& nest, Op& loop, const std::function<Value*(Builder&, Value*)>& oldCounter) {
  ir::Region start;
  Builder b(nest.module, start, loop.location);
  Value* old = ir::counterOf(loop);
  Value* counter = loop.body().arguments[0] = nest.module.newValue(ir::kI32, Value::Kind::Argument, &loop, old->name);
  substitute(loop.body().ops, {{old, oldCounter(b, counter)}});
  loop.body().ops.insert(loop.body().ops.begin(), start.ops.begin(), start.ops.end());
}

bool startAtZero(LoopNest& nest, Op& loop) {
  Version& version = nest.version;
  Value* begin = ir::beginOf(loop);
  if (version.onHost(begin) != nullptr) return false;
  NestRanges ranges(version);
  const Polynomial first = ranges.subscripts.of(begin);
  const Polynomial end = ranges.subscripts.of(ir::endOf(loop));
  Conditions conditions;
  Value* count = ranges.onHost(end - first, conditions);
  if (count == nullptr || !ranges.fitsInt(first, conditions) || !ranges.fitsInt(end, conditions) ||
      !ranges.fitsInt(end - first, conditions) || !ranges.assumeAll(conditions)) {
    return false;
  }
  ir::Region before;
  Builder b(nest.module, before, loop.location);
  // Where that is no simpler, the count is a new parameter.
  Value* simple = build(b, end - first, ranges.subscripts, {});
  loop.operands[0] = version.i32(0);
  loop.operands[1] = simple != nullptr ? simple : version.inKernel(version.convert(count, ir::kI32), "count");
  putBefore(nest, loop, before);
  renumber(nest, loop, [&](Builder& inside, Value* counter) { return plus(inside, begin, counter); });
  return true;
}

bool turnRound(LoopNest& nest, Op& loop) {
  if (!isParallel(loop)) return false;
  NestRanges ranges(nest.version);
  int forwards = 0;
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.memory == nullptr || op.operands.empty()) return;
    const Polynomial stride = ranges.subscripts.of(op.operands[0]).splitAt(ir::counterOf(loop)->id).second;
    if (stride.isConstant() && !stride.isZero()) forwards += stride.offset() > 0 ? 1 : -1;
  });
  if (forwards >= 0) return false;
  const Polynomial one = Polynomial::constant(1);
  Conditions conditions;
  for (Value* bound : {ir::beginOf(loop), ir::endOf(loop)}) {
    const Polynomial& old = ranges.subscripts.of(bound);
    if (!ranges.fitsInt(old, conditions) || !ranges.fitsInt(one - old, conditions)) return false;
  }
  if (!ranges.assumeAll(conditions)) return false;
  ir::Region before;
  Builder b(nest.module, before, loop.location);
  Value* begin = build(b, one - ranges.subscripts.of(ir::endOf(loop)), ranges.subscripts, {});
  Value* end = build(b, one - ranges.subscripts.of(ir::beginOf(loop)), ranges.subscripts, {});
  if (begin == nullptr || end == nullptr) return false;
  loop.operands = {begin, end};
  putBefore(nest, loop, before);
  renumber(nest, loop, [](Builder& inside, Value* counter) {
    Value* old = inside.apply(Neg, {counter});
    old->op->markSafe();
    return old;
  });
  return true;
}

}  // namespace

bool normalizeBounds(LoopNest& nest) {
  bool changed = false;
  for (Op* loop : nest.loops()) {
    changed |= absorbGuard(nest, *loop);
    changed |= startAtZero(nest, *loop);
    changed |= turnRound(nest, *loop);
  }
  return changed;
}

}  // namespace tornado::passes
