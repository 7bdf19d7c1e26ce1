#include "passes/parallelize/keyed_updates.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/subscripts.h"
#include "passes/analysis/uniformity.h"
#include "passes/arithmetic/fast_math.h"
#include "passes/reductions/atomic_update.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/narrow_values.h"
#include "passes/rewriting/replace.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Calls `append(Builder&, const Update&)` in the place of each site, and removes all that used the old values.
void replaceSites(ir::Module& module, Op& loop, const Updates& updates, const auto& append) {
  std::unordered_map<const Op*, const Update*> sites;
  for (const Update& site : updates.sites) sites[site.guard != nullptr ? site.guard : site.store] = &site;
  replaceOps(module, loop.body(), [&](Builder& b, const Op& op) {
    const auto site = sites.find(&op);
    if (site == sites.end()) return !op.results.empty() && updates.running.contains(op.result());
    b.location = site->second->store->location;
    append(b, *site->second);
    return true;
  });
}

// Whether the value is the loaded one, rounded at most `times` more.
bool roundsAtMost(const Updates& updates, const Value* value, int times) {
  const Op& op = *value->op;
  const int own = op.code == Load || op.code == Select ? 0 : 1;
  return own <= times && op.code != Convert && op.code != Fma &&
         std::ranges::all_of(op.operands, [&](const Value* operand) {
           return !updates.running.contains(operand) || roundsAtMost(updates, operand, times - own);
         });
}

// `aFloat += aDouble`, which a `reduce` with a double for its term does to the bit.
bool takesOneDouble(const Update& site) {
  const Op* narrowing = site.store->operands[1]->producer(Convert);
  if (narrowing == nullptr || site.store->memory->element != ir::kF32) return false;
  const Op& step = *narrowing->operands[0]->op;
  return info(step.code).signature == ir::Signature::Binary &&
         std::ranges::any_of(step.operands, [&](const Value* value) {
           return value->producer(Convert) != nullptr && value->op->operands[0] == site.load->result();
         });
}

// Takes a site apart into the values that it combines into the element, in their order.
class TermFinder {
 public:
  using Terms = std::vector<Value*>;

  TermFinder(Builder& builder, const Updates& updates, ir::Type type) : b_(builder), updates_(updates), type_(type) {}

  Terms of(const Update& site) {
    if (site.guard == nullptr) return of(site.store->operands[1]);
    const std::vector<Value*>& compared = site.guard->operands[0]->op->operands;
    return {b_.convert(compared[isRunning(compared[0]) ? 1 : 0], type_)};
  }

 private:
  bool isRunning(const Value* value) const { return updates_.running.contains(value); }

  Terms of(const Value* value) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    return known_[value] = ofOp(*value->op);
  }

  Terms ofOp(const Op& op) {
    if (op.code == Load) return {};
    if (op.code == Select && !isRunning(op.operands[0])) return ofChoice(op);
    if (op.code == Convert || keepsElementBits(op, updates_.sites[0].store->memory->element)) return of(op.operands[0]);
    // The last two operands are the running value and the term, except in a fused multiply-add.
    Value* running = op.operands.back();
    Value* other = op.operands[op.operands.size() - 2];
    if (!isRunning(running)) std::swap(running, other);
    Terms terms = of(running);
    terms.push_back(b_.convert(termOf(op, other), type_));
    return terms;
  }

  Value* termOf(const Op& op, Value* other) {
    if (op.code == Sub) return b_.apply(Neg, {other});
    if (op.code != Fma) return other;
    Op* product = b_.append(Mul, {op.operands[0], op.operands[1]});
    product->get<attr::Arithmetic>().isFast = true;
    return b_.module.addResult(*product, other->type);
  }

  Terms ofChoice(const Op& select) {
    Terms first = of(select.operands[1]);
    Terms second = of(select.operands[2]);
    const size_t count = std::max(first.size(), second.size());
    first.resize(count, identityOf(b_, updates_.combine, type_));
    second.resize(count, identityOf(b_, updates_.combine, type_));
    for (size_t i = 0; i < count; i++) first[i] = b_.select(select.operands[0], first[i], second[i]);
    return first;
  }

  Builder& b_;
  const Updates& updates_;
  ir::Type type_;
  std::unordered_map<const Value*, Terms> known_;
};

void appendReduces(Builder& b, const Updates& updates, const Update& site, ir::Type type) {
  for (Value* term : TermFinder(b, updates, type).of(site))
    appendReduce(b, updates.combine, site.store->memory, site.store->operands[0], term);
}

// Whether an iteration comes to each element at most once. Those of an inner @Parallel loop count as iterations too.
bool updatesOnce(Op& loop, const Updates& updates) {
  Subscripts subscripts;
  std::vector<Polynomial> indices;
  for (const Update& site : updates.sites) {
    const Polynomial index = subscripts.of(site.store->operands[0]);
    const auto mayEqual = [&](const Polynomial& other) { return !(index - other).isConstant() || index == other; };
    if (std::ranges::any_of(indices, mayEqual)) return false;
    indices.push_back(index);
  }
  std::vector<const Op*> repeating;
  ir::walk(loop.body(), [&](const Op& op) {
    const auto isSite = [&](const Op& part) { return part.memory == updates.sites[0].store->memory; };
    if (op.code == Loop && !op.is(&attr::Loop::isMarked) && ir::contains(op, isSite)) repeating.push_back(&op);
  });
  if (repeating.empty()) return true;
  const std::optional<ir::CountedLoop> counted = ir::matchCountedLoop(*repeating[0], ir::LoopInfo(*repeating[0]));
  if (repeating.size() > 1 || indices.size() > 1 || !counted) return false;
  const auto [start, stride] = indices[0].splitAt(counted->variable->id);
  const Uniformity uniformity(repeating[0]->body());
  const auto isFixed = [&](Polynomial::Variable variable) { return uniformity.isFixed(subscripts.valueOf(variable)); };
  return stride.isConstant() && !stride.isZero() &&
         std::ranges::all_of(start.terms(), [&](const auto& term) { return std::ranges::all_of(term.first, isFixed); });
}

bool mayReduce(Op& loop, const ir::Memory& memory, const Updates& updates) {
  const ir::Opcode combine = updates.combine;
  // It takes the casts to tell whether narrow elements have a sign.
  if (memory.element.isNarrow()) return combine != Min && combine != Max;
  if (!memory.element.isFloat() || (combine != Add && combine != Mul) || memory.reduction) return true;
  const auto isOneTerm = [&](const Update& site) {
    return takesOneDouble(site) || roundsAtMost(updates, site.store->operands[1], 1);
  };
  return std::ranges::all_of(updates.sites, isOneTerm) && updatesOnce(loop, updates);
}

// What the site would store if it had loaded `old`.
Value* updated(Builder& b, const Updates& updates, const Update& site, Value* old) {
  ValueMap map{{site.load->result(), old}};
  if (site.guard == nullptr) return reload(b, site.store->operands[1], updates.running, map);
  const std::vector<Value*>& compared = site.guard->operands[0]->op->operands;
  const size_t running = updates.running.contains(compared[0]) ? 0 : 1;
  Value* current = reload(b, compared[running], updates.running, map);
  return b.convert(b.apply(updates.combine, {current, compared[1 - running]}), old->type);
}

// The iteration works on a cell of its own, as it is written, and what that ends with is its one term.
void reduceThroughCell(ir::Module& module, Op& loop, const Updates& updates) {
  ir::Memory* memory = updates.sites[0].store->memory;
  Value* index = updates.sites[0].store->operands[0];
  ir::Memory* cell = module.newMemory(memory->name + "_term", memory->element, ir::Space::Private, 1);
  ir::Region start;
  Builder first(module, start, loop.location);
  first.store(cell, first.i32(0), identityOf(first, updates.combine, cell->element));
  replaceOps(module, loop.body(), [&](Builder& b, Op& op) {
    if (op.target == &loop) appendReduce(b, updates.combine, memory, index, b.load(cell, b.i32(0)));
    if (op.memory == memory && op.operands[0] == index) {
      op.memory = cell;
      op.operands[0] = b.i32(0);
    }
    return false;
  });
  loop.body().ops.insert(loop.body().ops.begin(), start.ops.begin(), start.ops.end());
}

}  // namespace

bool updatesInAnyOrder(const Op& loop, const ir::Memory& memory) {
  const std::optional<Updates> updates = matchUpdates(loop, memory);
  if (!updates || !memory.element.isNarrow()) return updates.has_value();
  const auto comparesElements = [&](bool isSigned) {
    const auto fits = [&](const Value* value) { return fitsInBytes(value, memory.element.bytes(), isSigned); };
    return std::ranges::all_of(updates->running, [&](const Value* value) {
      const Op& op = *value->op;
      return (op.code != Min && op.code != Max && !isComparison(op.code)) || std::ranges::all_of(op.operands, fits);
    });
  };
  return comparesElements(true) || comparesElements(false);
}

void updateAtomically(ir::Module& module, Op& loop, ir::Memory& memory) {
  const Updates updates = *matchUpdates(loop, memory);
  replaceSites(module, loop, updates, [&](Builder& b, const Update& site) {
    const auto from = [&](Builder& at, Value* old) { return updated(at, updates, site, old); };
    const bool onlyAdds =
        updates.combine == Add && (!memory.element.isFloat() || roundsAtMost(updates, site.store->operands[1], 1));
    Value* addend = onlyAdds ? from(b, identityOf(b, Add, memory.element.widened())) : nullptr;
    appendAtomicUpdate(b, {&memory, site.store->operands[0], updates.combine, from, addend});
  });
}

void reduceByKey(ir::Module& module, Op& loop, ir::Memory& memory) {
  const Updates updates = *matchUpdates(loop, memory);
  if (updates.sites.empty() || !mayReduce(loop, memory, updates)) return updateAtomically(module, loop, memory);
  const bool rounds = updates.combine == Add || updates.combine == Mul;
  replaceSites(module, loop, updates, [&](Builder& b, const Update& site) {
    appendReduces(b, updates, site, rounds && takesOneDouble(site) ? ir::kF64 : memory.element.widened());
  });
}

void reduceTotals(ir::Module& module, Op& loop, ir::Memory& memory) {
  allowFusingInto(memory, loop);
  const std::vector<Updates> totals = *matchTotals(loop, memory);
  for (const Updates& updates : totals) {
    if (!updates.areSingleSteps) {
      reduceThroughCell(module, loop, updates);
      continue;
    }
    replaceSites(module, loop, updates,
                 [&](Builder& b, const Update& site) { appendReduces(b, updates, site, memory.element); });
  }
}

}  // namespace tornado::passes
