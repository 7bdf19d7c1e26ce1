#include "passes/vectorize/interior.h"

#include <algorithm>
#include <climits>
#include <map>
#include <optional>
#include <utility>

#include "ir/evaluate.h"
#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// An index is mostly above the constants below this, and below all other bounds.
constexpr int kLeastUpperBound = 8;

// The index, or not, plus multiples of inner loops' counters, plus the rest. All of it wraps as an int does.
struct Affine {
  bool hasIndex = false;
  std::map<size_t, Value*> counters = {};  // their coefficients
  Value* rest = nullptr;

  bool isInvariant() const { return !hasIndex && counters.empty(); }
};

// Both ends are included, and are i64 values.
struct Interval {
  Value* low;
  Value* high;
};

class InteriorFinder {
 public:
  InteriorFinder(Builder& before, const Region& code, const Value* index, Value* end)
      : before_(before), inside_(definedIn(code.ops)), indices_{before.i64(0), wide(end)}, end_(end) {
    known_[index] = Affine{.hasIndex = true, .rest = before.i32(0)};
    copy(code, interior_.code);
    Value* from = before.apply(Min, {indices_.low, wide(end)});
    interior_.begin = before.convert(from, kI32);
    interior_.end = before.convert(before.apply(Max, {indices_.high, from}), kI32);
  }

  Interior take() { return std::move(interior_); }

 private:
  Value* wide(Value* value) { return before_.convert(value, kI64); }

  std::optional<Affine> affine(Value* value) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    if (!inside_.contains(value)) return Affine{.rest = value};
    if (value->kind != Value::Kind::Result) return std::nullopt;
    return known_[value] = affineResult(*value->op);
  }

  std::optional<Affine> affineResult(const Op& op) {
    if (info(op.code).signature == Signature::ThreadIndex) {
      return Affine{.rest = before_.threadIndex(op.code, op.get<attr::Axis>().axis)};
    }
    if (!canEvaluate(op.code) || op.result()->type != kI32) return std::nullopt;
    std::vector<Affine> in;
    std::vector<Value*> rests;
    for (Value* operand : op.operands) {
      const std::optional<Affine> part = affine(operand);
      if (!part) return std::nullopt;
      rests.push_back(in.emplace_back(*part).rest);
    }
    Affine result{.rest = before_.apply(op.code, kI32, rests)};
    if (std::ranges::all_of(in, &Affine::isInvariant)) return result;
    if ((op.code == Add || op.code == Sub) && !(in[1].hasIndex && (in[0].hasIndex || op.code == Sub))) {
      result.hasIndex = in[0].hasIndex || in[1].hasIndex;
      result.counters = in[0].counters;
      for (const auto& [counter, coefficient] : in[1].counters) {
        Value*& sum = result.counters.try_emplace(counter, before_.i32(0)).first->second;
        sum = before_.apply(op.code, {sum, coefficient});
      }
      return result;
    }
    if (op.code != Mul) return std::nullopt;
    if (in[0].isInvariant()) std::swap(in[0], in[1]);
    if (in[0].hasIndex || !in[1].isInvariant()) return std::nullopt;
    for (const auto& [counter, coefficient] : in[0].counters) {
      result.counters[counter] = before_.mul(coefficient, in[1].rest);
    }
    return result;
  }

  // Narrows the indices to those at which the value, without wrapping, is always within `allowed`.
  void require(const Affine& value, Interval allowed) {
    Builder& b = before_;
    Interval offset{wide(value.rest), wide(value.rest)};
    for (const auto& [counter, coefficient] : value.counters) {
      Value* first = b.mul(wide(coefficient), counters_[counter].low);
      Value* last = b.mul(wide(coefficient), counters_[counter].high);
      // The sum must not overflow. A term that is cut off at the far limit still takes it out of the ints.
      constexpr int64_t kNear = int64_t{1} << 32;
      constexpr int64_t kFar = int64_t{1} << 48;
      const auto clamp = [&](Value* term, int64_t low, int64_t high) {
        return b.apply(Max, {b.apply(Min, {term, b.i64(high)}), b.i64(low)});
      };
      offset.low = b.add(offset.low, clamp(b.apply(Min, {first, last}), -kFar, kNear));
      offset.high = b.add(offset.high, clamp(b.apply(Max, {first, last}), -kNear, kFar));
    }
    Value* least = b.sub(allowed.low, offset.low);
    Value* most = b.sub(allowed.high, offset.high);
    if (value.hasIndex) {
      indices_ = {b.apply(Max, {indices_.low, least}), b.apply(Min, {indices_.high, b.add(most, b.i64(1))})};
    } else {
      Value* fits = b.apply(And, {b.apply(Le, {least, b.i64(0)}), b.apply(Ge, {most, b.i64(0)})});
      indices_.high = b.select(fits, indices_.high, b.i64(0));
    }
    remark("interior vectors");
  }

  void requireSide(const Affine& value, bool above, Value* bound, bool strictly) {
    Value* limit = before_.add(wide(bound), before_.i64(strictly ? (above ? 1 : -1) : 0));
    require(value, {above ? limit : before_.i64(INT32_MIN), above ? before_.i64(INT32_MAX) : limit});
    interior_.isGuess = true;
  }

  // Whether an index is now sure to be in bounds.
  bool requireInBounds(const Value* condition) {
    const Op* test = condition->producer(ULt);
    if (!test || test->operands[0]->type != kI32) return false;
    const std::optional<Affine> index = affine(test->operands[0]);
    const std::optional<Affine> length = affine(test->operands[1]);
    if (!index || !length || !length->isInvariant()) return false;
    require(*index, {before_.i64(0), before_.sub(wide(length->rest), before_.i64(1))});
    return true;
  }

  // An index that wraps around at the edges, as in (x + w - 1) % w, is taken to stay in the period of the middle one.
  Value* decideRemainder(const Op& op, Builder& inside) {
    const std::optional<Affine> value = op.result()->type == kI32 ? affine(op.operands[0]) : std::nullopt;
    const std::optional<Affine> divisor = affine(op.operands[1]);
    if (!value || !value->hasIndex || !divisor || !divisor->isInvariant()) return nullptr;
    // These have many periods, and are left to quotients.h.
    constexpr int kShortestPeriod = 128;
    if (value->rest->is(0) && value->counters.empty()) return nullptr;
    if (divisor->rest->isConstant() && divisor->rest->bits < kShortestPeriod) return nullptr;
    Builder& b = before_;
    Value* middle = b.apply(Max, {b.add(value->rest, b.apply(Shr, {end_, b.i32(1)})), b.i32(0)});
    Value* start = b.sub(middle, b.apply(Rem, {middle, b.apply(Max, {divisor->rest, b.i32(1)})}));
    Value* last = b.add(wide(start), b.sub(wide(divisor->rest), b.i64(1)));
    require(*value, {wide(start), b.apply(Min, {last, b.i64(INT32_MAX)})});
    interior_.isGuess = true;
    known_[op.result()] = Affine{true, value->counters, b.sub(value->rest, start)};
    return inside.sub(lookUp(copies_, op.operands[0]), start);
  }

  // The value that a comparison or clamp of the index has in the interior, or null.
  Value* decide(const Op& op) {
    const bool clamps = op.code == Min || op.code == Max;
    if ((!clamps && (op.code < Eq || op.code > Ge)) || op.operands[0]->type != kI32) return nullptr;
    for (const int side : {0, 1}) {
      const std::optional<Affine> value = affine(op.operands[side]);
      const std::optional<Affine> bound = affine(op.operands[1 - side]);
      if (!value || !value->hasIndex || !bound || !bound->isInvariant()) continue;
      if (clamps) {
        requireSide(*value, op.code == Max, bound->rest, false);
        known_[op.result()] = value;
        return lookUp(copies_, op.operands[side]);
      }
      const Opcode code = side == 0 ? op.code : mirrored(op.code);
      const bool above = bound->rest->isConstant() && bound->rest->bits < kLeastUpperBound;
      if ((code == Eq || code == Ne) && !above && value->counters.empty()) {
        interior_.holes.push_back(before_.sub(bound->rest, value->rest));
        remark("interior vectors");
        return before_.boolean(code == Ne);
      }
      const bool holds = code == Ne || (above ? code == Gt || code == Ge : code == Lt || code == Le);
      const bool holdsAtBound = code == Eq || code == Le || code == Ge;
      requireSide(*value, above, bound->rest, holds != holdsAtBound);
      return before_.boolean(holds);
    }
    return nullptr;
  }

  // After its exit test, a counter that rises by a constant lies between its start and its bound.
  void learnCounter(const CountedLoop& loop) {
    const Value* step = LoopInfo::step(*loop.increment, loop.variable);
    if (loop.variable->type != kI32 || loop.increment->code != Add || !step->isConstant() || step->bits < 1) return;
    if (loop.comparison != Lt && loop.comparison != Le) return;
    const std::optional<Affine> start = affine(loop.start);
    const std::optional<Affine> bound = affine(loop.bound);
    if (!start || !start->isInvariant() || !bound || !bound->isInvariant()) return;
    const int64_t gap = loop.comparison == Lt ? 1 : 0;
    if (step->bits > gap) require(*bound, {before_.i64(INT32_MIN), before_.i64(INT32_MAX - step->bits + gap)});
    known_[loop.variable] = Affine{.counters = {{counters_.size(), before_.i32(1)}}, .rest = before_.i32(0)};
    counters_.push_back({wide(start->rest), before_.sub(wide(bound->rest), before_.i64(gap))});
  }

  void copy(const Region& from, Region& into, const std::optional<CountedLoop>& loop = {}) {
    Builder b(before_.module, into);
    for (const Op* op : from.ops) {
      b.location = op->location;
      copy(*op, b);
      if (loop && op == loop->exitTest) learnCounter(*loop);
    }
  }

  void copy(const Op& old, Builder& b) {
    std::vector<Value*> operands = old.operands;
    for (Value*& operand : operands) operand = lookUp(copies_, operand);
    if (old.code == Require && (operands[0]->is(1) || requireInBounds(old.operands[0]))) return;
    if (canEvaluate(old.code)) {
      Value* known = old.code == Rem ? decideRemainder(old, b) : decide(old);
      if (!known) known = fold(b, old.code, old.result()->type, operands);
      if (known) {
        copies_[old.result()] = known;
        return;
      }
    }
    const bool isDecided = old.code == If && operands[0]->isConstant();
    const Region* taken = isDecided ? &old.regions[operands[0]->is(0) ? 1 : 0] : nullptr;
    Op* op = targets_[&old] = isDecided ? b.append(Block) : b.append(old.code, std::move(operands));
    if (!isDecided) op->attributes = old.attributes;
    op->memory = old.memory;
    if (old.target) op->target = targets_.at(old.target);
    for (const Value* result : old.results) copies_[result] = b.module.addResult(*op, result->type, result->name);
    if (taken) return copy(*taken, op->body());
    if (old.code == Loop) {
      for (const Value* argument : old.body().arguments) {
        copies_[argument] = b.module.addArgument(*op, argument->type, argument->name);
      }
      return copy(old.body(), op->body(), matchCountedLoop(old, LoopInfo(old)));
    }
    for (size_t i = 0; i < old.regions.size(); ++i) copy(old.regions[i], op->regions[i]);
  }

  Builder& before_;
  ValueSet inside_;
  Interval indices_;  // but not its high end itself
  Value* end_;
  Interior interior_;
  std::unordered_map<const Value*, std::optional<Affine>> known_;
  std::vector<Interval> counters_;
  ValueMap copies_;
  std::unordered_map<const Op*, Op*> targets_;
};

}  // namespace

Interior findInterior(Builder& before, const Region& code, const Value* index, Value* end) {
  return InteriorFinder(before, code, index, end).take();
}

}  // namespace tornado::passes
