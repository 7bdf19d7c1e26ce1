#include "passes/simplify/restructure.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;

// Running this many ops needlessly costs less than a branch.
constexpr size_t kMaxSpeculated = 6;
// A block with more ways out, such as a large switch, keeps them as jumps. Each would otherwise add a level of nesting,
// and every pass would pay for that level on all the code inside it.
constexpr int kMaxExitsToNest = 32;

bool isCheap(const Op* op) {
  return op->isPure() && op->code != Opcode::Div && op->code != Opcode::Rem && !ir::isMathFunction(op->code);
}

bool breaksTo(const Op& jump, const Op& target) { return jump.code == Opcode::Break && jump.target == &target; }

bool containsBreakTo(const Op& op, const Op& target) {
  return ir::contains(op, [&](const Op& nested) { return breaksTo(nested, target); });
}

bool areSameJump(const Op& a, const Op& b) {
  return a.code == b.code && a.target == b.target && a.operands == b.operands;
}

bool onlyComputes(const Region& arm, const Op& branch) {
  return breaksTo(*arm.terminator(), branch) && arm.ops.size() <= kMaxSpeculated + 1 &&
         std::all_of(arm.ops.begin(), arm.ops.end() - 1, isCheap);
}

bool onlyFaults(const Region& arm) {
  if (arm.ops.size() < 2 || arm.terminator()->code != Opcode::Unreachable) return false;
  const Op& last = **(arm.ops.end() - 2);
  return last.code == Opcode::Check && last.operands[0]->is(0) &&
         std::all_of(arm.ops.begin(), arm.ops.end() - 2, isCheap);
}

// What kept their arithmetic from overflowing may have been the condition that they now go without.
void speculate(Region& region, std::span<Op* const> ops) {
  for (Op* op : ops) region.ops.emplace_back(op)->forgetGuardedFacts();
}

void takeResults(Op& to, Op& from) {
  to.results = std::move(from.results);
  for (Value* result : to.results) result->op = &to;
}

// Two tests of one variable, which fold into one.
bool boundSameValue(const Value* a, const Value* b) {
  return a->op != nullptr && a->op->code >= Opcode::Lt && a->op->code <= Opcode::Ge &&
         b->producer(a->op->code) != nullptr && a->op->operands[0] == b->op->operands[0];
}

}  // namespace

void Restructurer::removeConstantArguments(Op& loop) {
  const std::vector<Op*> continues = jumpsTo(loop, Opcode::Continue);
  std::vector<Value*>& arguments = loop.body().arguments;
  for (size_t i = arguments.size(); i-- > 0;) {
    if (std::ranges::any_of(continues, [&](const Op* jump) {
          return jump->operands[i] != arguments[i] && jump->operands[i] != loop.operands[i];
        }))
      continue;
    replaced_[arguments[i]] = loop.operands[i];
    arguments.erase(arguments.begin() + i);
    loop.operands.erase(loop.operands.begin() + i);
    for (Op* jump : continues) jump->operands.erase(jump->operands.begin() + i);
    changed = true;
  }
  if (continues.empty()) {
    loop.become(Opcode::Block);
  }
}

void Restructurer::removeCommonResults(Op& op, const std::vector<Op*>& breaks) {
  std::optional<ValueSet> inside;
  for (size_t i = op.results.size(); i-- > 0;) {
    Value* common = breaks[0]->operands[i];
    if (std::ranges::any_of(breaks, [&](const Op* jump) { return jump->operands[i] != common; })) continue;
    if (!inside) inside = definedIn({{&op}});
    if (inside->contains(common)) continue;
    replaced_[op.results[i]] = common;
    op.results.erase(op.results.begin() + i);
    for (Op* jump : breaks) jump->operands.erase(jump->operands.begin() + i);
    changed = true;
  }
}

void Restructurer::append(Region& region, Op& op) {
  if (op.code == Opcode::Parallel || op.code == Opcode::For) {
    region.ops.push_back(&op);
    return;
  }
  const std::vector<Op*> breaks = jumpsTo(op, Opcode::Break);
  if (!breaks.empty()) removeCommonResults(op, breaks);
  if (op.code == Opcode::Block) {
    appendBlock(region, op);
  } else if (op.code == Opcode::If) {
    appendIf(region, op);
  } else {
    region.ops.push_back(&op);
  }
  if (breaks.empty() && !region.ops.back()->isTerminator())
    ir::Builder(module_, region, op.location).append(Opcode::Unreachable);
}

// Nothing but the body's terminator jumps to the op.
void Restructurer::splice(Region& region, Op& op, Region& body) {
  const Op& end = *body.terminator();
  const bool fallsThrough = breaksTo(end, op);
  region.ops.insert(region.ops.end(), body.ops.begin(), body.ops.end() - (fallsThrough ? 1 : 0));
  for (size_t i = 0; fallsThrough && i < op.results.size(); i++) replaced_[op.results[i]] = end.operands[i];
  changed = true;
}

// `block { first; terminator }` is `first` itself, if leaving that leads straight out of the block.
void Restructurer::mergeIntoFirst(Op& block) {
  Op& first = *block.body().ops[0];
  const Op& end = *block.body().terminator();
  for (Op* jump : jumpsTo(first, Opcode::Break)) {
    ValueMap passed;
    for (size_t i = 0; i < first.results.size(); i++) passed[first.results[i]] = jump->operands[i];
    *jump = {.code = end.code, .operands = end.operands, .target = end.target, .location = jump->location};
    substitute({{jump}}, passed);
  }
  for (Op* jump : jumpsTo(block, Opcode::Break)) jump->target = &first;
  takeResults(first, block);
}

// If only one arm of the block's first `if` goes on to the rest of the block, the rest belongs in that arm.
bool Restructurer::nestRestInFirst(Op& block) {
  std::vector<Op*>& ops = block.body().ops;
  Op& first = *ops[0];
  const std::vector<Op*> breaks = jumpsTo(first, Opcode::Break);
  const auto arm = std::ranges::find_if(
      first.regions, [&](const Region& region) { return breaks.size() == 1 && region.terminator() == breaks[0]; });
  if (first.code != Opcode::If || arm == first.regions.end()) return false;
  if (std::ranges::count_if(ops, [&](const Op* op) { return containsBreakTo(*op, block); }) > kMaxExitsToNest)
    return false;

  Op& rest = *module_.newOp(Opcode::Block, {}, block.location);
  rest.body().ops.assign(ops.begin() + 1, ops.end());
  ValueMap passed;
  for (size_t i = 0; i < first.results.size(); i++) passed[first.results[i]] = breaks[0]->operands[i];
  substitute(rest.body().ops, passed);
  ir::walk(rest.body(), [&](Op& op) {
    if (breaksTo(op, block)) op.target = &rest;
  });
  for (const Value* result : block.results) module_.addResult(rest, result->type, result->name);
  const std::vector<Value*> results = rest.results;
  arm->ops.pop_back();
  append(*arm, rest);
  if (arm->ops.empty() || !arm->terminator()->isTerminator()) {
    ir::Builder(module_, *arm, block.location).breakTo(&block, results);
    for (Value*& result : arm->terminator()->operands) {
      while (replaced_.contains(result)) result = replaced_.at(result);
    }
  }
  ops = {&first, module_.newOp(Opcode::Unreachable, {}, block.location)};
  return true;
}

void Restructurer::appendBlock(Region& region, Op& block) {
  std::vector<Op*>& ops = block.body().ops;
  const auto firstExit =
      std::find_if(ops.begin(), ops.end() - 1, [&](const Op* op) { return containsBreakTo(*op, block); });
  if (firstExit == ops.end() - 1) {
    splice(region, block, block.body());
    return;
  }
  region.ops.insert(region.ops.end(), ops.begin(), firstExit);
  ops.erase(ops.begin(), firstExit);
  const bool endsAfterFirst = ops.size() == 2 && (ops[1]->code == Opcode::Unreachable || breaksTo(*ops[1], block));
  if (!endsAfterFirst && !nestRestInFirst(block)) {
    region.ops.push_back(&block);
    return;
  }
  mergeIntoFirst(block);
  changed = true;
  append(region, *ops[0]);
}

void Restructurer::appendIf(Region& region, Op& branch) {
  ir::Builder builder(module_, region, branch.location);
  Value*& condition = branch.operands[0];
  std::vector<Region>& arms = branch.regions;
  if (onlyComputes(arms[0], branch) && onlyComputes(arms[1], branch)) {
    for (const Region& arm : arms) speculate(region, std::span(arm.ops).first(arm.ops.size() - 1));
    for (size_t i = 0; i < branch.results.size(); i++) {
      replaced_[branch.results[i]] =
          builder.select(condition, arms[0].terminator()->operands[i], arms[1].terminator()->operands[i]);
    }
    changed = true;
    return;
  }
  if (!onlyFaults(arms[0]) &&
      (onlyFaults(arms[1]) || (ir::isEmptyArm(arms[0], branch) && !ir::isEmptyArm(arms[1], branch)))) {
    std::swap(arms[0], arms[1]);
    condition = builder.negate(condition);
    changed = true;
  }
  if (!onlyFaults(arms[0])) {
    region.ops.push_back(&branch);
    return;
  }
  Op& check = **(arms[0].ops.end() - 2);
  check.operands[0] = builder.negate(condition);
  speculate(region, std::span(arms[0].ops).first(arms[0].ops.size() - 1));
  branch.become(Opcode::Block);
  branch.operands.clear();
  arms.erase(arms.begin());
  changed = true;
  appendBlock(region, branch);
}

void Restructurer::joinGuards(Region& region, const Op* owner) {
  const std::vector<Op*> ops = std::exchange(region.ops, {});
  std::vector<Op*>& out = region.ops;
  for (size_t i = 0; i < ops.size(); i++) {
    Op& guard = *ops[i];
    ir::Builder builder(module_, region, guard.location);
    const auto tooFar = out.rbegin() + std::min(out.size(), kMaxSpeculated + 1);
    const auto previous = std::find_if_not(out.rbegin(), tooFar, isCheap);
    const Op* earlierJump =
        previous != tooFar && ir::guardedJump(guard) != nullptr ? ir::guardedJump(**previous) : nullptr;
    if (earlierJump != nullptr) {
      const Op& earlier = **previous;
      const size_t firstBetween = previous.base() - out.begin();  // appending to `out` invalidates `previous`
      // A loop's own test stays alone, or the loop could not be counted.
      const bool isLoopTest = owner != nullptr && owner->code == Opcode::Loop &&
                              std::all_of(previous + 1, out.rend(), [](const Op* op) { return op->regions.empty(); });
      const bool isInverted = !isLoopTest && i + 2 == ops.size() && areSameJump(*earlierJump, *ops.back()) &&
                              !areSameJump(*earlierJump, *ir::guardedJump(guard));
      if (isInverted) {
        std::swap(*guard.body().ops[0], *ops.back());
        guard.operands[0] = builder.negate(guard.operands[0]);
      }
      if (areSameJump(*earlierJump, *ir::guardedJump(guard)) &&
          (!isLoopTest || boundSameValue(earlier.operands[0], guard.operands[0]))) {
        for (Op* between : std::span(out).subspan(firstBetween)) between->forgetGuardedFacts();
        out.erase(out.begin() + firstBetween - 1);
        guard.operands[0] = builder.apply(Opcode::Or, {earlier.operands[0], guard.operands[0]});
        changed = true;
      }
    }
    out.push_back(&guard);
  }
}

}  // namespace tornado::passes
