#include "passes/vectorize/idle_threads.h"

#include <algorithm>
#include <optional>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/analysis/known_values.h"
#include "passes/rewriting/rewrite.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// No thread from `count` on passes a guard.
struct Limit {
  Value* count;
  bool allBelowPass;
};

class Guards {
 public:
  Guards(Builder& before, Op& parallel, int width)
      : before_(before), thread_(parallel.body().arguments[0]), width_(width), inside_(definedIn({{&parallel}})) {}

  // Of the threads in which an op with no results does anything.
  std::optional<Limit> limitOf(Op& op) {
    if (op.code == If && isEmptyArm(op.regions[1], op)) return limitOf(op.operands[0], true, {});
    const Op* exitTest = op.code == Loop ? LoopInfo(op).exitTest() : nullptr;
    if (!exitTest || guardedJump(*exitTest)->target != &op) return std::nullopt;
    ValueMap initial;
    for (size_t i = 0; i < op.operands.size(); ++i) initial[op.body().arguments[i]] = op.operands[i];
    const std::optional<Limit> limit = limitOf(exitTest->operands[0], false, initial);
    return limit ? std::optional(Limit{limit->count, false}) : std::nullopt;
  }

 private:
  // Of the threads in which the condition has this outcome, with `same` applied to it.
  std::optional<Limit> limitOf(const Value* condition, bool outcome, const ValueMap& same) {
    if (const std::optional<Limit> limit = tryEachThread(condition, outcome, same)) return limit;
    if (condition->kind != Value::Kind::Result) return std::nullopt;
    const Op& test = *condition->op;
    if (test.code == Not) return limitOf(test.operands[0], !outcome, same);
    if (test.code == (outcome ? And : Or)) {
      const std::optional<Limit> a = limitOf(test.operands[0], outcome, same);
      const std::optional<Limit> b = limitOf(test.operands[1], outcome, same);
      if (a && b) return Limit{before_.apply(Min, {a->count, b->count}), a->allBelowPass && b->allBelowPass};
      return a || b ? std::optional(Limit{a ? a->count : b->count, false}) : std::nullopt;
    }
    if (test.code < Lt || test.code > Ge) return std::nullopt;
    const size_t side = lookUp(same, test.operands[0]) == thread_ ? 0 : 1;
    if (lookUp(same, test.operands[side]) != thread_) return std::nullopt;
    const Opcode written = outcome ? test.code : inverted(test.code);
    const Opcode code = side == 0 ? written : mirrored(written);
    Value* bound = code == Lt || code == Le ? recompute(before_, test.operands[1 - side], inside_, outside_) : nullptr;
    if (!bound) return std::nullopt;
    return Limit{code == Lt ? bound : before_.add(before_.apply(Min, {bound, before_.i32(width_)}), before_.i32(1)),
                 true};
  }

  // For a condition that follows from the thread's id alone, such as `t / 32 == 0`.
  std::optional<Limit> tryEachThread(const Value* condition, bool outcome, const ValueMap& same) {
    int thread = 0;
    const Knowledge id = [&](const Value* value) {
      return value == thread_ ? std::optional<Bits>(thread) : std::nullopt;
    };
    const Knowledge known = [&](const Value* value) {
      return same.contains(value) ? smallValueGiven(*same.at(value), id) : id(value);
    };
    int count = 0;
    int passing = 0;
    for (; thread < width_; ++thread) {
      const std::optional<Bits> holds = smallValueGiven(*condition, known);
      if (!holds) return std::nullopt;
      if ((*holds != 0) != outcome) continue;
      count = thread + 1;
      ++passing;
    }
    return Limit{before_.i32(count), passing == count};
  }

  Builder& before_;
  const Value* thread_;
  int width_;
  ValueSet inside_;
  ValueMap outside_;
};

// What is left of the guards would look like an edge of the loop.
void removeUnusedTests(Region& body) {
  ValueSet used;
  for (size_t i = body.ops.size(); i-- > 0;) {
    if (body.ops[i]->isPure() && !used.contains(body.ops[i]->result())) {
      body.ops.erase(body.ops.begin() + static_cast<ptrdiff_t>(i));
    } else {
      walkFrom(*body.ops[i], [&](const Op& op) { used.insert(op.operands.begin(), op.operands.end()); });
    }
  }
}

}  // namespace

void skipIdleThreads(Builder& before, Op& parallel, int width, int granularity) {
  Guards guards(before, parallel, width);
  std::vector<std::pair<Op*, Limit>> guarded;
  Value* count = nullptr;
  for (Op* op : parallel.body().ops) {
    const auto acts = [](const Op& nested) {
      return nested.effect() == Effect::Write || nested.effect() == Effect::Fault || nested.effect() == Effect::Sync;
    };
    if (!contains(*op, acts)) continue;
    const std::optional<Limit> limit = op->results.empty() ? guards.limitOf(*op) : std::nullopt;
    if (!limit) return;
    guarded.emplace_back(op, *limit);
    count = count ? before.apply(Max, {count, limit->count}) : limit->count;
  }
  if (!count || (granularity > 1 && !count->isConstant())) return;
  if (granularity > 1)
    count = before.i32(static_cast<int32_t>((count->bits + granularity - 1) / granularity * granularity));
  parallel.operands[0] = before.apply(Min, {parallel.operands[0], count});
  for (const auto& [op, limit] : guarded) {
    if (!limit.allBelowPass || limit.count != count) continue;
    op->become(Block);
    op->operands.clear();
    op->regions.pop_back();
  }
  removeUnusedTests(parallel.body());
  if (!count->is(width)) remark("idle threads skipped");
}

}  // namespace tornado::passes
