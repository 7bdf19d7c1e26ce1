#include "passes/gpu/row_loops.h"

#include <algorithm>

#include "passes/rewriting/jam.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kMaxCarried = 8;
constexpr Variance::Mask kCarried = ~(Jam::kAlongX | Jam::kAlongY);

bool touchesMemory(const Op& op) { return op.memory != nullptr; }

// Whatever the loop writes, each iteration reaches at one element of its own.
bool hasIndependentElements(const RowLoop& row) {
  Subscripts subscripts;
  const MemorySet written = writtenIn(row.loop.op->body());
  std::unordered_map<const ir::Memory*, Value*> indices;
  bool independent = true;
  ir::walk(row.loop.op->body(), [&](const Op& op) {
    if (!written.contains(op.memory)) return;
    Value* first = indices.emplace(op.memory, op.operands[0]).first->second;
    independent &= subscripts.of(first) == subscripts.of(op.operands[0]) &&
                   subscripts.hasUnitStride(first, row.loop.counter, Jam::kAlongX, row.variance);
  });
  return independent;
}

bool isAssociative(const RowLoop& row, bool mayReassociate) {
  return row.chain.size() == row.loop.carried.size() &&
         std::ranges::all_of(row.loop.carried, [&](const SimpleLoop::Carried& value) {
           if (std::ranges::count(row.chain, value.next->op) == 0 || value.next->type.isBool()) return false;
           const Op& op = *value.next->op;
           const bool commutes = op.code == Min || op.code == Max || op.code == And || op.code == Or ||
                                 op.code == Xor ||
                                 ((op.code == Add || op.code == Mul) &&
                                  (mayReassociate || op.is(&attr::Arithmetic::isFast) || !value.next->type.isFloat()));
           if (!commutes || std::ranges::count(op.operands, value.argument) != 1) return false;
           return (row.variance.of(op.operands[op.operands[0] == value.argument ? 1 : 0]) & kCarried) == 0;
         });
}

void findReloadable(RowLoop& row, const MemorySet& written) {
  ValueSet fixed = definedIn(row.loop.body);
  for (Op* op : row.map) {
    if ((!op->isPure() && (op->code != Load || written.contains(op->memory))) ||
        std::ranges::any_of(op->operands, [&](const Value* value) { return fixed.contains(value); })) {
      continue;
    }
    fixed.erase(op->result());
    if (op->code == Load && row.variance.of(op->result()) != 0) row.reloadable.push_back(op);
  }
}

std::optional<RowLoop> split(Version& version, Op& op, bool mayReassociate) {
  const std::optional<SimpleLoop> loop = matchSimpleLoop(version, op);
  if (!loop || loop->step != 1 || loop->carried.size() > kMaxCarried) return std::nullopt;
  std::vector<Value*> roots{loop->counter, nullptr};
  for (const SimpleLoop::Carried& value : loop->carried) roots.push_back(value.argument);
  RowLoop row{*loop, Variance(loop->body, roots), loop->assumeItRuns(version)};
  if (row.count == nullptr || !hasIndependentElements(row)) return std::nullopt;

  for (Op* part : loop->body) {
    const bool isChain = (row.variance.of(*part) & kCarried) != 0;
    if (containsOp(*part, Loop) || (isChain && ir::contains(*part, touchesMemory))) return std::nullopt;
    if (containsOp(*part, Store) && !part->results.empty()) return std::nullopt;
    (isChain ? row.chain : row.map).push_back(part);
  }
  std::vector<Value*> used = freeValues(row.chain);
  for (const SimpleLoop::Carried& value : loop->carried) used.push_back(value.next);
  const ValueSet mapped = definedIn(row.map);
  for (Value* value : used) {
    if ((value == loop->counter || mapped.contains(value)) && std::ranges::count(row.inputs, value) == 0)
      row.inputs.push_back(value);
  }
  if (std::ranges::any_of(row.inputs, [](const Value* value) { return value->type.isBool(); })) return std::nullopt;
  row.isAssociative = isAssociative(row, mayReassociate);
  row.needsFastMath = !row.isAssociative && isAssociative(row, true);
  return row;
}

}  // namespace

std::optional<std::vector<RowLoop>> splitRowLoops(Version& version, const Nest& nest, bool mayReassociate) {
  if (nest.depth() != 1 || !isPlain(nest.body())) return std::nullopt;
  const MemorySet written = writtenIn(nest.loops[0]->body());
  std::vector<RowLoop> loops;
  for (Op* op : nest.body()) {
    if (op->code == Loop) {
      std::optional<RowLoop> loop = split(version, *op, mayReassociate);
      if (!loop) return std::nullopt;
      findReloadable(*loop, written);
      loops.push_back(std::move(*loop));
    } else if (!op->regions.empty() && (containsOp(*op, Loop) || containsOp(*op, Store) || !escapesFrom(*op).empty())) {
      return std::nullopt;
    }
  }
  return loops;
}

}  // namespace tornado::passes
