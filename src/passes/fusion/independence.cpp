#include "passes/fusion/independence.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "ir/evaluate.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;

// Reads a value as a function of the loops' counters, given the kernel's arguments.
class Evaluator {
 public:
  explicit Evaluator(const FusionPart& part) : part_(part) {}

  // If it is the same in every iteration.
  std::optional<ir::Bits> uniform(const Value* value) {
    if (value->isConstant()) return value->bits;
    if (value->kind == Value::Kind::Parameter) {
      const std::vector<Value*>& parameters = part_.kernel->function->parameters;
      return part_.scalars[std::ranges::find(parameters, value) - parameters.begin()];
    }
    const Op& op = *value->op;
    if (!ir::canEvaluate(op.code) || --budget_ < 0) return std::nullopt;
    std::array<ir::Bits, 3> operands{};
    for (size_t i = 0; i < op.operands.size(); ++i) {
      const std::optional<ir::Bits> operand = uniform(op.operands[i]);
      if (!operand) return std::nullopt;
      operands.at(i) = *operand;
    }
    return ir::evaluate(op.code, value->type, op.operands[0]->type, std::span(operands).first(op.operands.size()));
  }

  std::optional<Subscript> affine(const Value* value) {
    if (const std::optional<ir::Bits> bits = uniform(value)) return Subscript{static_cast<int32_t>(*bits)};
    const Op& op = *value->op;
    if (op.code == Opcode::Parallel) {
      const std::vector<const Op*>& nest = part_.kernel->nest;
      Subscript counter;
      counter.strides.at(std::ranges::find(nest, &op) - nest.begin()) = 1;
      return counter;
    }
    if (--budget_ < 0) return std::nullopt;
    switch (op.code) {
      case Opcode::Add: return combine(affine(op.operands[0]), affine(op.operands[1]), 1);
      case Opcode::Sub: return combine(affine(op.operands[0]), affine(op.operands[1]), -1);
      case Opcode::Neg: return combine(Subscript{}, affine(op.operands[0]), -1);
      case Opcode::Shl:
        if (const auto bits = uniform(op.operands[1])) return scale(op.operands[0], ir::Bits{1} << (*bits & 31));
        return std::nullopt;
      case Opcode::Mul:
        if (const auto factor = uniform(op.operands[1])) return scale(op.operands[0], *factor);
        if (const auto factor = uniform(op.operands[0])) return scale(op.operands[1], *factor);
        return std::nullopt;
      default: return std::nullopt;
    }
  }

 private:
  // a + factor * b
  static std::optional<Subscript> combine(std::optional<Subscript> a, const std::optional<Subscript>& b,
                                          int64_t factor) {
    if (!a || !b) return std::nullopt;
    const auto add = [factor](int32_t& sum, int32_t term) { sum = static_cast<int32_t>(sum + factor * term); };
    add(a->offset, b->offset);
    for (size_t depth = 0; depth < a->strides.size(); ++depth) add(a->strides[depth], b->strides[depth]);
    return a;
  }

  std::optional<Subscript> scale(const Value* value, int64_t factor) {
    return combine(Subscript{}, affine(value), factor);
  }

  const FusionPart& part_;
  int budget_ = 500;  // a value that is used twice is visited twice, so without one the time is exponential
};

// Whether different iterations reach different elements, if each reaches `width` neighbouring ones. They do if each
// stride steps over all that the smaller ones cover, and nothing wraps around.
bool isOneToOne(const Subscript& subscript, const std::array<int32_t, 3>& counts, int64_t width) {
  std::array<std::pair<int64_t, int32_t>, 3> loops;
  for (size_t depth = 0; depth < loops.size(); ++depth) {
    loops[depth] = {std::abs(int64_t{subscript.strides[depth]}), counts[depth]};
  }
  std::ranges::sort(loops);
  int64_t covered = width;
  for (const auto& [stride, count] : loops) {
    if (count == 1) continue;
    if (stride < covered) return false;
    covered += stride * (count - 1);
  }
  return covered <= int64_t{1} << 32;
}

}  // namespace

Independence::Independence(std::span<const FusionPart> parts) : parts_(parts) {
  std::map<size_t, std::vector<Access>> byArray;
  for (const FusionPart& part : parts) {
    isPossible_ &= std::ranges::equal(part.kernel->nest, parts[0].kernel->nest, {}, &Op::attribute, &Op::attribute);
    for (const Op* op : part.kernel->accesses) byArray[part.arrays[op->memory->id]].push_back({&part, op});
  }
  for (auto& [array, accesses] : byArray) {
    bool isWritten = false;
    bool isReadEarly = false;
    for (const auto& [part, op] : accesses) {
      const auto outer = std::span(part->kernel->accesses).first(part->kernel->outerAccesses);
      isReadEarly |= std::ranges::find(outer, op) != outer.end();
      isWritten |= op->code == Opcode::Store;
      isPossible_ &= op->memory->element == accesses[0].op->memory->element;
    }
    if (!isWritten || accesses.front().part == accesses.back().part) continue;
    isPossible_ &= !isReadEarly;
    layout_.shared.push_back({.array = array, .lanes = std::vector<int32_t>(accesses.size())});
    accesses_.push_back(std::move(accesses));
  }
}

bool Independence::prove() {
  if (!isPossible_ || !proveCounts()) return false;
  for (size_t i = 0; i < accesses_.size(); ++i) {
    if (!prove(layout_.shared[i], accesses_[i])) return false;
  }
  return true;
}

bool Independence::proveCounts() {
  layout_.counts.fill(1);
  for (const FusionPart& part : parts_) {
    for (size_t depth = 0; depth < part.kernel->nest.size(); ++depth) {
      const ir::Bits count = Evaluator(part).uniform(part.kernel->nest[depth]->operands[0]).value_or(0);
      if (&part == parts_.data()) layout_.counts.at(depth) = static_cast<int32_t>(count);
      if (count <= 0 || count != layout_.counts.at(depth)) return false;
    }
  }
  return true;
}

bool Independence::prove(SharedArray& array, std::span<const Access> accesses) const {
  for (size_t i = 0; i < accesses.size(); ++i) {
    const std::optional<Subscript> subscript = Evaluator(*accesses[i].part).affine(accesses[i].op->operands[0]);
    if (!subscript) return false;
    if (i == 0) array.first = *subscript;
    if (subscript->strides != array.first.strides) return false;
    array.lanes[i] = static_cast<int32_t>(int64_t{subscript->offset} - array.first.offset);
  }
  const auto [lowest, highest] = std::ranges::minmax(array.lanes);
  return isOneToOne(array.first, layout_.counts, int64_t{highest} - lowest + 1);
}

}  // namespace tornado::passes
