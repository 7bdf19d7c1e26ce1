#include "passes/analysis/divergence.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

namespace tornado::passes {
namespace {

using namespace ir;

// Best to run first is an arm without a barrier, that all lanes leave, and that is short.
auto armRank(const Op& branch, int arm) {
  bool waits = false;
  bool rejoins = false;
  int size = 0;
  walk(branch.regions[arm], [&](const Op& op) {
    waits |= op.code == Opcode::Barrier;
    rejoins |= op.target == &branch;
    ++size;
  });
  return std::tuple(waits, rejoins, size);
}

Shape strided(int64_t stride) { return {static_cast<int32_t>(stride)}; }

}  // namespace

// Starts from the hope that all is uniform. Facts only ever get worse, so this ends.
Divergence::Divergence(const Region& region, MemorySet varyingMemories, ValueSet alike, ValueSet steady)
    : varyingMemories_(std::move(varyingMemories)), alike_(std::move(alike)), steady_(std::move(steady)) {
  do {
    changed_ = false;
    visit(region);
  } while (changed_);
}

Shape Divergence::shape(const Value* value) const {
  const auto found = shapes_.find(value);
  return found == shapes_.end() ? Shape{} : found->second;
}

bool Divergence::isDivergent(Join join) const {
  const auto found = joins_.find(join);
  return found != joins_.end() && found->second.divergent;
}

bool Divergence::needsBlend(Join join, size_t index) const { return joins_.at(join).blended[index]; }

bool Divergence::keepsLanes(const Op& op) const {
  std::unordered_set<const Op*> inside;
  bool parts = false;
  bool leaves = false;
  contains(op, [&](const Op& nested) {
    if (!nested.regions.empty()) inside.insert(&nested);
    const bool checks = nested.code == Opcode::Require;
    parts |= (checks || nested.code == Opcode::If) && !shape(nested.operands[0]).isUniform();
    leaves |= checks || (nested.isTerminator() && !inside.contains(nested.target));
    return parts && leaves;
  });
  return !(parts && leaves);
}

bool Divergence::lanesWait() const {
  return std::ranges::any_of(scopes_, [&](const Scope& scope) { return lanesWaitAt(scope); });
}

bool Divergence::hasUniformOperands(const Op& op) const {
  return std::ranges::all_of(op.operands, [&](const Value* operand) { return shape(operand).isUniform(); });
}

void Divergence::merge(const Value* value, Shape shape) {
  const auto [entry, isNew] = shapes_.try_emplace(value, shape);
  const bool worse = entry->second != shape && !entry->second.isVarying();
  if (worse) entry->second = kVarying;
  changed_ |= isNew || worse;
  varyingWideValue_ |= value->type.isWide() && entry->second.isVarying();
}

void Divergence::visit(const Region& region) {
  for (const Op* op : region.ops) {
    if (op->code == Opcode::Parallel) continue;  // each lane runs it alone
    if (op->effect() == Effect::Control) {
      visitControl(*op);
    } else if (op->target) {
      visitJump(*op);
    } else {
      if (op->effect() == Effect::Write) visitWrite(*op);
      if (op->code == Opcode::Barrier) divergentBarrier_ |= lanesWait();
      for (const Value* result : op->results) merge(result, resultShape(*op));
    }
  }
}

void Divergence::visitControl(const Op& op) {
  const size_t depth = scopes_.size();
  scopes_.emplace_back(Join{&op, Opcode::Break});
  if (op.code == Opcode::Loop) {
    scopes_.emplace_back(Join{&op, Opcode::Continue});
    for (size_t i = 0; i < op.operands.size(); ++i) merge(op.body().arguments[i], shape(op.operands[i]));
  }
  if (op.code == Opcode::If && !hasUniformOperands(op)) {
    if (!firstArms_.contains(&op)) firstArms_[&op] = armRank(op, 1) < armRank(op, 0) ? 1 : 0;
    scopes_.emplace_back();
    visit(op.regions[firstArm(op)]);
    scopes_.pop_back();
    visit(op.regions[1 - firstArm(op)]);
  } else {
    for (const Region& region : op.regions) visit(region);
  }
  scopes_.resize(depth);
}

void Divergence::visitJump(const Op& jump) {
  const Join join{jump.target, jump.code};
  JoinFacts& facts = joins_[join];
  bool leavesLoop = false;
  for (auto scope = scopes_.rbegin(); *scope != join; ++scope) {
    if (lanesWaitAt(*scope) && !facts.divergent) facts.divergent = changed_ = true;
    leavesLoop |= *scope && (*scope)->second == Opcode::Continue;
  }
  if (!facts.firstJump) facts.firstJump = &jump;
  facts.blended.resize(jump.operands.size());
  const auto& receivers = jump.code == Opcode::Break ? jump.target->results : jump.target->body().arguments;
  for (size_t i = 0; i < jump.operands.size(); ++i) {
    // Lanes that leave a loop in different iterations bring different values, even by the same jump.
    if (leavesLoop || jump.operands[i] != facts.firstJump->operands[i]) facts.blended[i] = true;
    merge(receivers[i], facts.divergent && facts.blended[i] ? kVarying : shape(jump.operands[i]));
  }
}

void Divergence::visitWrite(const Op& op) {
  if (op.memory->isGlobal() || op.memory->space == Space::Shared) {
    // An atomic's result is varying, which covers it; a scatter needs its values as a vector.
    varyingWideValue_ |= op.memory->element.isWide() && !hasUniformOperands(op);
  } else if (isAtomic(op.code) || !hasUniformOperands(op) || lanesWait()) {
    changed_ |= varyingMemories_.insert(op.memory).second;
    varyingWideValue_ |= op.memory->element.isWide();
  }
}

Shape Divergence::resultShape(const Op& op) const {
  if (alike_.contains(op.result())) return {};
  if (op.code == Opcode::LaneId) return strided(1);
  if (op.code == Opcode::LocalId || op.code == Opcode::LoadRun) return kVarying;
  if (isAtomic(op.code) || op.effect() == Effect::Sync) return kVarying;
  if (isVarying(op.memory) && !steady_.contains(op.result())) return kVarying;
  if (hasUniformOperands(op)) return {};
  const bool linear = std::ranges::none_of(op.operands, [&](const Value* value) { return shape(value).isVarying(); });
  return linear && op.result()->type == kI32 ? arithmeticShape(op) : kVarying;
}

// For the shapes that this gives a stride, the op on its operands' first lanes gives the first lane of the result.
Shape Divergence::arithmeticShape(const Op& op) const {
  const auto stride = [&](int index) { return int64_t{*shape(op.operands[index]).stride}; };
  const auto constant = [&](int index) { return op.operands[index]->isConstant(); };
  switch (op.code) {
    case Opcode::Add: return strided(stride(0) + stride(1));
    case Opcode::Sub: return strided(stride(0) - stride(1));
    case Opcode::Neg:
    case Opcode::Not: return strided(-stride(0));
    case Opcode::Mul:
      if (constant(0)) return strided(op.operands[0]->bits * stride(1));
      return constant(1) ? strided(stride(0) * op.operands[1]->bits) : kVarying;
    case Opcode::Shl: return constant(1) ? strided(stride(0) << (op.operands[1]->bits & 31)) : kVarying;
    case Opcode::Select: return stride(1) == stride(2) ? strided(stride(1)) : kVarying;
    default: return kVarying;
  }
}

}  // namespace tornado::passes
