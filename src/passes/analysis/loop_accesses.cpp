#include "passes/analysis/loop_accesses.h"

#include <algorithm>
#include <utility>

namespace tornado::passes {

using ir::Op;
using enum ir::Opcode;

namespace {

Progression progressionOf(const Polynomial& polynomial) {
  auto [start, stride] = polynomial.splitAt(LoopAccesses::kIteration);
  return {std::move(start), std::move(stride)};
}

Dimension constant(int64_t index) { return {{Polynomial::constant(index)}}; }

const Op* safeProduct(const ir::Value* value) {
  const Op* product = value->producer(Mul);
  return product != nullptr && product->is(&attr::Arithmetic::neverOverflows) ? product : nullptr;
}

}  // namespace

LoopAccesses::LoopAccesses(const Op& loop, Paths& paths) : loop(loop), paths(paths), uniformity(loop.body()) {
  const Polynomial iteration = Polynomial::variable(kIteration);
  const std::vector<ir::Value*>& arguments = loop.body().arguments;
  if (loop.code == Parallel) counters_[arguments[0]->id] = iteration;
  for (size_t i = 0; loop.code == Loop && i < arguments.size(); i++) {
    const Op& increment = *paths.shapeOf(loop).info.increment(i);
    const Polynomial travelled = iteration * subscripts.of(ir::LoopInfo::step(increment, arguments[i]));
    const Polynomial start = subscripts.of(loop.operands[i]);
    counters_[arguments[i]->id] = increment.code == Sub ? start - travelled : start + travelled;
  }
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.memory == nullptr || op.operands.empty()) return;
    Group& group = groups_[op.memory->id];
    group.memory = op.memory;
    group.accesses.push_back({&op, paths.to(op)});
  });
}

const std::vector<LoopAccess>& LoopAccesses::to(const ir::Memory& memory) {
  Group& group = groups_[memory.id];
  group.memory = &memory;
  if (!std::exchange(group.hasSubscripts, true)) findDimensions(group.accesses);
  return group.accesses;
}

std::vector<const ir::Memory*> LoopAccesses::memories() const {
  std::vector<const ir::Memory*> all;
  all.reserve(groups_.size());
  for (const auto& [id, group] : groups_) all.push_back(group.memory);
  return all;
}

// Cuts the outermost dimension in two for as long as that can be done alike for all the accesses.
void LoopAccesses::findDimensions(std::vector<LoopAccess>& accesses) {
  for (LoopAccess& access : accesses) access.dimensions = {dimensionOf(access.op->operands[0])};
  while (!accesses.empty()) {
    const ir::Value* length = nullptr;
    for (size_t i = 0; length == nullptr && i < accesses.size(); i++) length = rowLengthIn(accesses[i]);
    std::vector<Cut> cuts;
    for (const LoopAccess& access : accesses) {
      const std::optional<Cut> cut = length != nullptr ? cutAtLength(access, length) : cutAtTable(access);
      if (!cut) return;
      cuts.push_back(*cut);
    }
    for (size_t i = 0; i < accesses.size(); i++) {
      std::vector<Dimension>& dimensions = accesses[i].dimensions;
      const auto& [row, column] = cuts[i];
      accesses[i].row = dimensions.size() == 1 && column.origin != nullptr ? column.origin->op : nullptr;
      dimensions.front() = column;
      dimensions.insert(dimensions.begin(), row);
    }
  }
}

Dimension LoopAccesses::dimensionOf(ir::Value* value) { return {progressionOf(polynomialOf(value)), value}; }

// The n of `row * n + column`.
const ir::Value* LoopAccesses::rowLengthIn(const LoopAccess& access) const {
  ir::Value* index = access.dimensions.front().value;
  if (index == nullptr) return nullptr;
  const Op* sum = index->producer(Add);
  const Op* product = safeProduct(sum != nullptr ? sum->operands[0] : index);
  if (product == nullptr) return nullptr;
  for (const ir::Value* length : {product->operands[1], product->operands[0]}) {
    const ir::Value* column = sum != nullptr ? sum->operands[1] : nullptr;
    if (length->op == nullptr && (!length->isConstant() || length->bits > 0) && isWithin(access, column, length))
      return length;
  }
  return nullptr;
}

// Null stands for the column 0.
bool LoopAccesses::isWithin(const LoopAccess& access, const ir::Value* column, const ir::Value* length) const {
  if (length->isConstant() && (column == nullptr || column->isConstant()))
    return (column == nullptr ? 0 : static_cast<uint32_t>(column->bits)) < length->bits;
  return paths.hasChecked(*access.op, column, length);
}

// `row * length + column`, where the product cannot overflow and the column is checked, or what folding leaves of that.
std::optional<LoopAccesses::Cut> LoopAccesses::cutAtLength(const LoopAccess& access, const ir::Value* length) {
  const Dimension& whole = access.dimensions.front();
  if (whole.value == nullptr || whole.value->isConstant()) {
    const int32_t index = whole.start.offset();
    if (length->isConstant()) return Cut{constant(index / length->bits), constant(index % length->bits)};
  }
  const auto rowOf = [&](const ir::Value* offset) -> std::optional<Dimension> {
    if (offset == length) return constant(1);
    if (offset->isConstant() && length->isConstant() && offset->bits % length->bits == 0)
      return constant(offset->bits / length->bits);
    const Op* product = safeProduct(offset);
    if (product == nullptr || std::ranges::count(product->operands, length) == 0) return std::nullopt;
    return dimensionOf(product->operands[product->operands[1] == length ? 0 : 1]);
  };
  if (whole.value == nullptr) return std::nullopt;
  if (const Op* sum = whole.value->producer(Add)) {
    for (const size_t side : {0, 1}) {
      const std::optional<Dimension> row = rowOf(sum->operands[side]);
      if (row && isWithin(access, sum->operands[1 - side], length))
        return Cut{*row, dimensionOf(sum->operands[1 - side])};
    }
  }
  if (const auto row = rowOf(whole.value); row && isWithin(access, nullptr, length)) return Cut{*row, constant(0)};
  if (isWithin(access, whole.value, length)) return Cut{constant(0), whole};
  return std::nullopt;
}

// `table[2 * row] + column`. The table's odd entries are lengths.
std::optional<LoopAccesses::Cut> LoopAccesses::cutAtTable(const LoopAccess& access) {
  const Dimension& whole = access.dimensions.front();
  for (const auto& [factors, coefficient] : whole.start.terms()) {
    if (coefficient != 1 || factors.size() != 1) continue;
    const Op* load = subscripts.valueOf(factors[0])->producer(Load);
    if (load == nullptr || load->memory->rowTable != ir::RowTable::Distinct) continue;
    const ir::Value* entry = load->operands[0];
    const Op* doubling = entry->producer(Mul);
    if (entry->isConstant() ? entry->bits % 2 != 0 : doubling == nullptr || !doubling->operands[1]->is(2)) continue;
    Dimension column = whole;
    column.start = whole.start - Polynomial::variable(factors[0]);
    column.origin = load->result();
    return Cut{entry->isConstant() ? constant(entry->bits / 2) : dimensionOf(doubling->operands[0]), column};
  }
  return std::nullopt;
}

Polynomial LoopAccesses::polynomialOf(ir::Value* value) { return subscripts.of(value).substitute(counters_); }

bool LoopAccesses::isFixed(Polynomial::Variable variable) const {
  return variable != kIteration && uniformity.isFixed(subscripts.valueOf(variable));
}

bool LoopAccesses::isFixed(const Polynomial& polynomial) const {
  return std::ranges::all_of(polynomial.terms(), [&](const auto& term) {
    return std::ranges::all_of(term.first, [&](Polynomial::Variable variable) { return isFixed(variable); });
  });
}

}  // namespace tornado::passes
