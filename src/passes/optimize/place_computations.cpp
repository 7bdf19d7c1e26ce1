#include "passes/optimize/place_computations.h"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/for_loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Equal for ops that compute the same.
using Key = std::array<uint32_t, 5>;

struct KeyHash {
  size_t operator()(const Key& key) const {
    size_t hash = 0;
    for (const uint32_t part : key) hash = (hash * 1'000'003) ^ part;
    return hash;
  }
};

Key keyOf(const Op& op) {
  const ir::Type type = op.result()->type;
  Key key{(static_cast<uint32_t>(op.code) << 8) | static_cast<uint32_t>(type.scalar)};
  if (const auto* own = op.find<attr::Axis>()) key[1] = own->axis;
  if (op.memory != nullptr) key[1] = op.memory->id;
  for (size_t i = 0; i < op.operands.size(); i++) key[2 + i] = op.operands[i]->id;
  const bool commutes = !type.isFloat() && (op.code == Add || op.code == Mul || op.code == And || op.code == Or);
  if (commutes && key[2] > key[3]) std::swap(key[2], key[3]);
  return key;
}

bool isMovable(const Op& op) { return op.isPure() && op.results.size() == 1 && op.operands.size() <= 3; }
bool isCostly(Op* op) { return weightOf({&op, 1}) > 1; }

struct Scope {
  ir::Region* region;
  Scope* parent;
  const Op* owner;
  int depth;
  bool isOpen = true;

  bool isBranch() const { return owner->code == If; }
  bool isRare() const { return owner->is(&attr::If::isRare) && region == &owner->body(); }
};

class Placer {
 public:
  explicit Placer(const ir::Module& module) : facts_(module.valueCount()) {}

  void run(ir::Function& function) {
    visit(scopes_.emplace_back(&function.body, nullptr, nullptr, 0));
    for (Scope& scope : scopes_) settle(scope);
  }

 private:
  struct Facts {
    Scope* home = nullptr;  // null for constants and parameters
    Value* replacement = nullptr;
    int stretch = 0;
  };

  void visit(Scope& scope) {
    for (const Value* argument : scope.region->arguments) facts_[argument->id].home = &scope;
    for (Op* op : std::exchange(scope.region->ops, {})) {
      for (Value*& operand : op->operands) {
        if (Value* replacement = facts_[operand->id].replacement) operand = replacement;
      }
      if (isMovable(*op)) {
        place(*op, scope);
        continue;
      }
      if (ir::repeats(*op) || op->effect() == ir::Effect::Sync) stretch_++;
      for (ir::Region& nested : op->regions) visit(scopes_.emplace_back(&nested, &scope, op, scope.depth + 1));
      if (ir::repeats(*op)) stretch_++;
      put(*op, scope);
    }
    scope.isOpen = false;
  }

  // In an outer scope, that is before the op which is being visited.
  void put(Op& op, Scope& scope) {
    scope.region->ops.push_back(&op);
    for (const Value* result : op.results) facts_[result->id] = {.home = &scope, .stretch = stretch_};
  }

  Scope& outsideLoops(Op& op, Scope& here) const {
    int least = 0;
    for (const Value* operand : op.operands) {
      if (const Scope* home = facts_[operand->id].home) least = std::max(least, home->depth);
    }
    Scope* best = &here;
    for (const Scope* scope = &here; scope->depth > least; scope = scope->parent) {
      if (scope->isRare() || (scope->isBranch() && isCostly(&op))) break;
      if (ir::repeats(*scope->owner)) best = scope->parent;
    }
    return *best;
  }

  void place(Op& op, Scope& here) {
    Scope& wanted = outsideLoops(op, here);
    Op*& earlier = computed_[keyOf(op)];
    if (earlier == nullptr || !(facts_[earlier->result()->id].home->isOpen || lift(*earlier, wanted))) {
      earlier = &op;
      put(op, wanted);
      return;
    }
    facts_[op.result()->id].replacement = earlier->result();
    if (auto* own = earlier->find<attr::Arithmetic>()) {
      own->neverOverflows &= op.is(&attr::Arithmetic::neverOverflows);
      own->isFast &= op.is(&attr::Arithmetic::isFast);
    }
  }

  // Moves an op from a branch that has ended to just before it. With a loop or a barrier in between, the register that
  // its result would take is worth more than the instruction.
  bool lift(Op& op, const Scope& user) {
    Facts& facts = facts_[op.result()->id];
    const Scope& branch = *facts.home;
    if (facts.stretch != stretch_ || !branch.parent->isOpen || branch.parent->depth + 1 < user.depth ||
        branch.parent->depth > user.depth || branch.isRare() || isCostly(&op)) {
      return false;
    }
    facts.home = branch.parent;
    lifted_[branch.owner].push_back(&op);
    return true;
  }

  void settle(const Scope& scope) {
    std::vector<Op*>& ops = scope.region->ops;
    const auto keep = [&](Op* op) {
      if (!isMovable(*op) || facts_[op->result()->id].home == &scope) ops.push_back(op);
    };
    for (Op* op : std::exchange(ops, {})) {
      if (const auto found = op->regions.empty() ? lifted_.end() : lifted_.find(op); found != lifted_.end()) {
        for (Op* before : found->second) keep(before);
      }
      keep(op);
    }
  }

  std::vector<Facts> facts_;  // by a value's id
  std::deque<Scope> scopes_;
  std::unordered_map<Key, Op*, KeyHash> computed_;
  std::unordered_map<const Op*, std::vector<Op*>> lifted_;  // by the op that they now stand before
  int stretch_ = 0;                                         // counts the ends of loops, and barriers
};

// Whether the op could be computed anywhere from parameters and thread ids, with no loaded value kept for it.
bool isRecomputable(const Op& op, const ValueSet& recomputable) {
  return isMovable(op) && std::ranges::all_of(op.operands, [&](const Value* operand) {
           return operand->op == nullptr || recomputable.contains(operand);
         });
}

// What is first needed after a loop would hold a register all through it.
void sinkPastLoops(ir::Function& function) {
  std::vector<Op*>& ops = function.body.ops;
  ValueSet recomputable;
  std::vector<size_t> afterLoop(ops.size() + 1);  // by place: the one behind the last loop before it
  for (size_t i = 0; i < ops.size(); i++) {
    if (isRecomputable(*ops[i], recomputable)) recomputable.insert(ops[i]->result());
    afterLoop[i + 1] = containsOp(*ops[i], Loop) ? i + 1 : afterLoop[i];
  }
  std::unordered_map<const Value*, size_t> firstUses;
  std::unordered_map<const Op*, size_t> places;
  for (size_t i = ops.size(); i-- > 0;) {
    size_t place = i;
    if (isMovable(*ops[i]) && recomputable.contains(ops[i]->result()))
      place = std::max(i, afterLoop[firstUses[ops[i]->result()]]);
    places[ops[i]] = place;
    walkFrom(*ops[i], [&](const Op& user) {
      for (const Value* operand : user.operands) {
        size_t& first = firstUses.try_emplace(operand, place).first->second;
        first = std::min(first, place);
      }
    });
  }
  std::ranges::stable_sort(ops, {}, [&](const Op* op) { return places.at(op); });
}

}  // namespace

void placeComputations(ir::Module& module, ir::Function& function) {
  Placer(module).run(function);
  sinkPastLoops(function);
}

}  // namespace tornado::passes
