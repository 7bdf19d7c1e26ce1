#include "passes/vectorize/inner_loops.h"

#include <algorithm>
#include <climits>
#include <unordered_set>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/clone.h"
#include "passes/vectorize/neighbours.h"
#include "passes/vectorize/whole_loop.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

constexpr int kMostPeeledOps = 100;

// Appends a copy of the loop, which runs until the original has to take over. `mustStop` is given the copy's counter.
template <typename MustStop>
Op& peel(Cloner& cloner, Region& code, Op& original, const CountedLoop& loop, const MustStop& mustStop) {
  Op& copy = *code.ops.emplace_back(cloner.copy(original));
  Op& test = *cloner.targets.at(loop.exitTest);
  Region head;
  Builder b(cloner.module, head, original.location);
  test.operands[0] = mustStop(b, cloner.values.at(loop.variable));
  copy.body().ops.insert(copy.body().ops.begin(), head.ops.begin(), head.ops.end());
  Op& exit = *guardedJump(test);
  exit.become(Opcode::Break);
  exit.target = &copy;
  exit.operands = copy.body().arguments;
  copy.results.clear();
  for (const Value* argument : exit.operands) cloner.module.addResult(copy, argument->type, argument->name);
  original.operands = copy.results;
  return copy;
}

// A short loop that ends only when its counter reaches its bound.
std::optional<CountedLoop> matchPeelable(const Op& op) {
  if (op.code != Opcode::Loop || opCount(op.body()) > kMostPeeledOps) return std::nullopt;
  const LoopInfo info(op);
  const std::optional<CountedLoop> loop = matchCountedLoop(op, info);
  return loop && loop->comparison == Opcode::Lt && info.exits().size() == 1 ? loop : std::nullopt;
}

// The counters of the first and the last lane as i64 values, of which the last has not wrapped.
std::pair<Value*, Value*> outerLanes(Builder& b, Value* counter, int32_t stride) {
  Value* first = b.convert(b.sub(counter, b.mul(b.threadIndex(Opcode::LaneId, 0), b.i32(stride))), kI64);
  Value* span = b.mul(b.sub(b.threadIndex(Opcode::LaneCount, 0), b.i32(1)), b.i32(stride));
  return {first, b.add(first, b.convert(span, kI64))};
}

// Appends the copy that needs no mask. Gives what takes the original's place: a block, which skips it if no lane is
// left.
Op& peelWhole(Module& module, Region& code, Op& op, const CountedLoop& loop, int32_t stride) {
  Cloner whole{module};
  const Op& copy = peel(whole, code, op, loop, [&](Builder& b, Value* counter) {
    Value* last = outerLanes(b, counter, stride).second;
    return b.apply(Opcode::Ge, {last, b.convert(loop.bound, kI64)});
  });

  // Whether it leaves or not makes no difference to the result.
  whole.targets.at(loop.exitTest)->get<attr::If>().choosesVersion = true;

  Op& block = *module.newOp(Opcode::Block, {}, op.location);
  Builder b(module, block.body(), op.location);
  Cloner head{module, {}, {{&op, &block}}};
  for (size_t i = 0; i < copy.results.size(); ++i) head.values[op.body().arguments[i]] = copy.results[i];
  head.append(block.body(), {op.body().ops.begin(), std::ranges::find(op.body().ops, loop.exitTest) + 1});
  Op* skip = block.body().ops.back();
  block.body().ops.pop_back();
  const auto [first, last] = outerLanes(b, copy.results[loop.argument], stride);
  Value* isPast = b.apply(Opcode::Ge, {first, b.convert(loop.bound, kI64)});
  skip->operands[0] = b.apply(Opcode::And, {isPast, b.apply(Opcode::Le, {last, b.i64(INT32_MAX)})});
  block.body().ops.insert(block.body().ops.end(), {skip, &op});
  block.results = std::exchange(op.results, {});
  for (Value* result : block.results) {
    result->op = &block;
    module.addResult(op, result->type, result->name);
  }
  b.breakTo(&block, op.results);
  return block;
}

void peelUnchecked(Module& module, Region& code, Op& op, const CountedLoop& loop) {
  if (loop.increment->code != Opcode::Add || !LoopInfo::step(*loop.increment, loop.variable)->is(1)) return;
  const LoopInfo info(op);
  Builder before(module, code, op.location);
  Value* end = loop.bound;
  std::vector<const Value*> proven;
  for (auto check = std::ranges::find(op.body().ops, loop.exitTest); check != op.body().ops.end(); ++check) {
    const Op* test = (*check)->code == Opcode::Require ? (*check)->operands[0]->producer(Opcode::ULt) : nullptr;
    if (!test || test->operands[0] != loop.variable || !info.isInvariant(test->operands[1])) continue;
    end = before.apply(Opcode::Min, {end, test->operands[1]});
    proven.push_back(test->result());
  }
  if (proven.empty() || loop.variable->type != kI32) return;
  end = before.select(before.apply(Opcode::Ge, {loop.start, before.i32(0)}), end, loop.start);
  Cloner cloner{module};
  Op& copy = peel(cloner, code, op, loop, [&](Builder& b, Value* k) { return b.apply(Opcode::Ge, {k, end}); });
  std::erase_if(copy.body().ops, [&](const Op* check) {
    return check->code == Opcode::Require &&
           std::ranges::any_of(proven, [&](const Value* test) { return cloner.values.at(test) == check->operands[0]; });
  });
  remark("checks before the loop");
}

// Takes only loads that the first iteration is sure to make.
void hoistFrom(Module& module, Region& code, Op& op, Region& body, const Op* exitTest, Value* runs) {
  const MemorySet written = writtenIn(op.body());
  ValueSet inside = definedIn({{&op}});
  ValueMap before;
  const auto stops = [](const Op& part) { return part.effect() == Effect::Fault || part.code == Opcode::Unreachable; };
  bool isReached = true;
  for (Op* load : std::exchange(body.ops, {})) {
    isReached = isReached && (load == exitTest || (!contains(*load, stops) && escapesFrom(*load).empty()));
    Builder b(module, code, load->location);
    const bool suits =
        isReached && load->code == Opcode::Load && load->results.size() == 1 && !written.contains(load->memory);
    Value* index = suits ? recompute(b, load->operands[0], inside, before) : nullptr;
    if (!index) {
      body.ops.push_back(load);
      continue;
    }
    Op* guard = b.append(Opcode::If, {runs});
    Builder yes = b.inside(guard);
    yes.breakTo(guard, {yes.load(load->memory, index)});
    b.inside(guard, 1).breakTo(guard, {b.zero(load->result()->type)});
    guard->results = load->results;
    guard->result()->op = guard;
    inside.erase(guard->result());
    remark("invariant loads");
  }
}

}  // namespace

void hoistInvariantLoads(Module& module, Region& code) {
  for (Op* op : std::exchange(code.ops, {})) {
    for (Region& nested : op->regions) hoistInvariantLoads(module, nested);
    const auto waits = [](const Op& part) { return part.effect() == Effect::Sync; };
    const bool suits = op->code == Opcode::Loop && !contains(*op, waits);
    if (const std::optional<CountedLoop> loop = suits ? matchCountedLoop(*op, LoopInfo(*op)) : std::nullopt) {
      Value* runs = Builder(module, code, op->location).apply(loop->comparison, {loop->start, loop->bound});
      hoistFrom(module, code, *op, op->body(), loop->exitTest, runs);
    }
    code.ops.push_back(op);
  }
}

void hoistCommonLoads(Builder& before, Op& parallel, Value* runs) {
  // The work of an iteration along x stands in a block.
  Region& body = parallel.body();
  const auto work = std::ranges::find_if_not(body.ops, &Op::isPure);
  const bool isBlock = work != body.ops.end() && (*work)->code == Opcode::Block;
  hoistFrom(before.module, *before.region, parallel, isBlock ? (*work)->body() : body, nullptr, runs);
}

void hoistDivisions(Builder& before, Op& parallel) {
  const ValueSet inside = definedIn({{&parallel}});
  ValueMap computed;
  ValueMap hoisted;
  walk(parallel.body(), [&](const Op& op) {
    if ((op.code != Opcode::Div && op.code != Opcode::Rem) || !op.result()->type.isInteger() ||
        op.operands[1]->isConstant())
      return;
    if (Value* value = recompute(before, op.result(), inside, computed)) hoisted[op.result()] = value;
  });
  substitute(parallel.body().ops, hoisted);
}

bool peelWholeIterations(Module& module, Region& code, const Divergence& divergence) {
  bool found = false;
  for (Op* op : std::exchange(code.ops, {})) {
    const std::optional<CountedLoop> loop = matchPeelable(*op);
    const int32_t stride = loop ? divergence.shape(loop->variable).stride.value_or(0) : 0;
    if (stride > 0 && stride <= kLargestStride && divergence.shape(loop->bound).isUniform()) {
      op = &peelWhole(module, code, *op, *loop, stride);
      remark("whole iterations");
      found = true;
    } else {
      for (Region& nested : op->regions) found |= peelWholeIterations(module, nested, divergence);
    }
    code.ops.push_back(op);
  }
  return found;
}

void peelUncheckedIterations(Module& module, Region& code) {
  for (Op* op : std::exchange(code.ops, {})) {
    for (Region& nested : op->regions) peelUncheckedIterations(module, nested);
    if (const std::optional<CountedLoop> loop = matchPeelable(*op)) peelUnchecked(module, code, *op, *loop);
    code.ops.push_back(op);
  }
}

int opCount(const Region& region) {
  int count = 0;
  walk(region, [&](const Op&) { ++count; });
  return count;
}

void shortenLifetimes(const Region& code) {
  constexpr size_t kMostCarriedAtEase = 4;
  walk(code, [&](Op& loop) {
    if (loop.code != Opcode::Loop || loop.operands.size() <= kMostCarriedAtEase) return;
    const std::optional<WholeLoop> whole = matchWholeLoop(loop);
    std::vector<Op*>& ops = loop.body().ops;
    const auto mayWait = [](const Op* op) { return op->isPure() || op->code == Opcode::Load; };
    const auto work = whole ? std::ranges::find(ops, whole->exitTest) + 1 : ops.end();
    if (!whole || !std::all_of(work, ops.end() - 1, mayWait)) return;
    std::unordered_set<const Op*> waiting(work, ops.end() - 1);
    Op* next = ops.back();
    ops.erase(work, ops.end());
    const auto place = [&](const auto& self, Op* op) -> void {
      for (const Value* input : op->operands) {
        if (waiting.erase(input->op) > 0) self(self, input->op);
      }
      ops.push_back(op);
    };
    place(place, next);
  });
}

void unrollShortInnerLoops(const Region& code) {
  constexpr int kMostIterations = 16;
  constexpr int kMostOps = 320;
  walk(code, [&](Op& op) {
    const std::optional<WholeLoop> loop = matchWholeLoop(op);
    const int64_t count = loop ? loop->constantCount().value_or(0) : 0;
    if (count == 0) return;
    const bool isInnermost =
        std::ranges::none_of(op.body().ops, [](const Op* nested) { return containsOp(*nested, Opcode::Loop); });
    if (isInnermost && count > 1 && count <= kMostIterations && count * opCount(op.body()) <= kMostOps) {
      op.get<attr::Loop>().unroll = static_cast<int32_t>(count);
    }
  });
}

}  // namespace tornado::passes
