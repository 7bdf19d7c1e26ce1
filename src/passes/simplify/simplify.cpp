#include "passes/simplify/simplify.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/restructure.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;

// Every round leaves valid IR, so stopping early only leaves it less tidy.
constexpr int kMaxRounds = 32;

// Whether `folded` is (x + a) + b as one addition, where neither overflowed.
bool joinsExactOffsets(const Op& outer, const Value& folded) {
  if (!outer.is(&attr::Arithmetic::neverOverflows) || (outer.code != Opcode::Add && outer.code != Opcode::Sub))
    return false;
  const Op* inner = outer.operands[0]->op;
  const auto isSmall = [](const Value* value) { return value->isConstant() && std::abs(value->bits / 2) < (1 << 28); };
  return folded.producer(Opcode::Add) != nullptr && inner != nullptr && inner->is(&attr::Arithmetic::neverOverflows) &&
         folded.op != inner && folded.op->operands[0] == inner->operands[0] && isSmall(inner->operands.back()) &&
         isSmall(outer.operands[1]);
}

// Tells apart pure ops that have the same operands.
int32_t variantOf(const Op& op) {
  if (const auto* own = op.find<attr::Axis>()) return own->axis;
  if (const auto* own = op.find<attr::Lanes>()) return own->offset;
  return op.is(&attr::Arithmetic::isOpaque) ? 1 : 0;
}

class Round {
 public:
  Round(ir::Module& module, ir::Function& function)
      : module_(module), written_(writtenIn(function.body)), restructurer_(module, replaced_) {
    // Between two of the host's loads a kernel may run.
    sharesLoads_ = module.kernels.empty() || &function != &module.entry;
    visit(function.body, nullptr);
    // Restructuring also replaces values in ops that have been visited.
    ir::walk(function.body, [&](Op& op) {
      for (Value*& operand : op.operands) operand = current(operand);
    });
  }

  bool changed() const { return changed_ || restructurer_.changed; }

 private:
  using Key = std::tuple<Opcode, ir::Scalar, int32_t, const ir::Memory*, std::vector<Value*>>;

  Value* current(Value* value) {
    for (auto found = replaced_.find(value); found != replaced_.end(); found = replaced_.find(value)) {
      if (found->second->name.empty() && found->second->kind == Value::Kind::Result) found->second->name = value->name;
      value = found->second;
    }
    return value;
  }

  void assume(const Value* condition, bool holds) {
    if (condition->isConstant() || !known_.emplace(condition, module_.constant(ir::kBool, holds ? 1 : 0)).second)
      return;
    assumed_.push_back(condition);
    if (const Op* negation = condition->producer(Opcode::Not)) assume(negation->operands[0], !holds);
  }

  // What a region computes or learns holds only inside it.
  void visit(Region& region, const Op* owner) {
    const size_t computed = computed_.size();
    const size_t assumed = assumed_.size();
    if (owner != nullptr && owner->code == Opcode::If) assume(owner->operands[0], &region == &owner->body());
    for (Op* op : std::exchange(region.ops, {})) {
      append(region, *op);
      if (!region.ops.empty() && region.terminator()->isTerminator()) break;
    }
    restructurer_.joinGuards(region, owner);
    for (; computed_.size() > computed; computed_.pop_back()) available_.erase(computed_.back());
    for (; assumed_.size() > assumed; assumed_.pop_back()) known_.erase(assumed_.back());
  }

  void append(Region& region, Op& op) {
    for (Value*& operand : op.operands) operand = lookUp(known_, current(operand));
    // A loop's body also follows itself, and other threads' writes show after a synchronising op.
    if (ir::repeats(op) || op.effect() == ir::Effect::Sync || ir::isAtomic(op.code)) allChanged_ = ++clock_;
    if (op.effect() == ir::Effect::Write) lastWrite_[op.memory] = ++clock_;
    if (op.isPure() || (op.code == Opcode::Load && sharesLoads_ && op.results.size() == 1)) {
      appendComputation(region, op);
    } else if (op.effect() == ir::Effect::Control) {
      appendControl(region, op);
    } else if (op.code != Opcode::Check) {
      region.ops.push_back(&op);
    } else if (!op.operands[0]->is(1)) {
      region.ops.push_back(&op);
      if (op.operands[0]->is(0)) ir::Builder(module_, region, op.location).append(Opcode::Unreachable);
      assume(op.operands[0], true);
    }
  }

  // Equal for two loads only if nothing can have changed the memory between them.
  int32_t versionOf(const ir::Memory* memory) {
    return written_.contains(memory) ? std::max(lastWrite_[memory], allChanged_) : 0;
  }

  void appendComputation(Region& region, Op& op) {
    ir::Builder builder(module_, region, op.location);
    Value* equal = ir::fold(builder, op.code, op.result()->type, op.operands);
    if (equal != nullptr && joinsExactOffsets(op, *equal)) equal->op->markSafe();
    if (equal == nullptr) {
      const auto [entry, isNew] =
          available_.emplace(Key{op.code, op.result()->type.scalar, op.isPure() ? variantOf(op) : versionOf(op.memory),
                                 op.memory, op.operands},
                             op.result());
      if (isNew) {
        computed_.push_back(entry);
        if ((op.code == Opcode::Div || op.code == Opcode::Rem) && op.result()->type.isInteger())
          op.get<attr::Arithmetic>().hasPositiveDivisor |= op.operands[1]->isConstant() && op.operands[1]->bits > 0;
        region.ops.push_back(&op);
        return;
      }
      equal = entry->second;
      if (auto* arithmetic = equal->op->find<attr::Arithmetic>())
        arithmetic->isFast &= op.is(&attr::Arithmetic::isFast);
    }
    replaced_[op.result()] = equal;
    changed_ = true;
  }

  void appendControl(Region& region, Op& op) {
    if (op.code == Opcode::If && op.operands[0]->isConstant()) {
      op.regions.erase(op.regions.begin() + op.operands[0]->bits);
      op.operands.clear();
      op.become(Opcode::Block);
    }
    if (op.code == Opcode::Loop) restructurer_.removeConstantArguments(op);
    for (Region& nested : op.regions) visit(nested, &op);
    restructurer_.append(region, op);
    const bool isGuard = !region.ops.empty() && region.ops.back() == &op && ir::guardedJump(op) != nullptr;
    if (isGuard) assume(op.operands[0], false);
  }

  ir::Module& module_;
  const MemorySet written_;
  bool sharesLoads_ = false;
  int32_t clock_ = 0;
  int32_t allChanged_ = 0;
  std::unordered_map<const ir::Memory*, int32_t> lastWrite_;
  bool changed_ = false;
  ValueMap replaced_;
  Restructurer restructurer_;
  std::map<Key, Value*> available_;
  std::vector<std::map<Key, Value*>::iterator> computed_;
  ValueMap known_;
  std::vector<const Value*> assumed_;
};

}  // namespace

void simplify(ir::Module& module, ir::Function& function) {
  removeDeadCode(module, function);
  for (int round = 0; round < kMaxRounds; round++) {
    const bool rewrote = Round(module, function).changed();
    if (!removeDeadCode(module, function) && !rewrote) break;
  }
}

void simplify(ir::Module& module) {
  forEachFunction(module, [&](ir::Function& function) { simplify(module, function); });
}

}  // namespace tornado::passes
