#include "passes/analysis/subscripts.h"

#include <algorithm>
#include <bit>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Multiplying out could take exponential time.
constexpr size_t kMaxSize = 80;
constexpr int kSearchDepth = 4;

}  // namespace

std::optional<Polynomial> Subscripts::expand(const Op& op) {
  switch (op.code) {
    case Add: return of(op.operands[0]) + of(op.operands[1]);
    case Sub: return of(op.operands[0]) - of(op.operands[1]);
    case Mul: return of(op.operands[0]) * of(op.operands[1]);
    case Neg: return Polynomial() - of(op.operands[0]);
    case Shl:
      if (!op.operands[1]->isConstant()) return std::nullopt;
      return of(op.operands[0]) *
             Polynomial::constant(int64_t{1} << (op.operands[1]->bits & ((8 * op.result()->type.bytes()) - 1)));
    case Convert: return op.operands[0]->type.isInteger() ? std::optional(of(op.operands[0])) : std::nullopt;
    default: return std::nullopt;
  }
}

const Polynomial& Subscripts::of(Value* index) {
  if (const auto found = known_.find(index); found != known_.end()) return found->second;
  std::optional<Polynomial> sum = index->kind == Value::Kind::Result ? expand(*index->op) : std::nullopt;
  if (index->isConstant()) sum = Polynomial::constant(index->bits);
  if (!sum || sum->size() > kMaxSize) {
    variables_[index->id] = index;
    sum = Polynomial::variable(index->id);
  }
  return known_[index] = *sum;
}

std::optional<Polynomial> Subscripts::stride(Value* index, const Value* root, Variance::Mask mask,
                                             const Variance& variance) {
  auto [rest, factor] = of(index).splitAt(root->id);
  for (const Polynomial* part : {&rest, &factor}) {
    for (const auto& [variables, coefficient] : part->terms()) {
      for (const Polynomial::Variable variable : variables) {
        if ((variance.of(valueOf(variable)) & mask) != 0) return std::nullopt;
      }
    }
  }
  return factor;
}

bool Subscripts::hasUnitStride(Value* index, const Value* root, Variance::Mask mask, const Variance& variance) {
  return stride(index, root, mask, variance) == Polynomial::constant(1);
}

bool Subscripts::isMultiple(const Polynomial& polynomial, int powerOfTwo) {
  return knownZeros(polynomial, kSearchDepth) >= std::countr_zero(static_cast<unsigned>(powerOfTwo));
}

int Subscripts::zerosOfVariable(const Value* value, int depth) {
  if (depth == 0 || value->kind != Value::Kind::Result) return 0;
  const Op& op = *value->op;
  const auto zerosOf = [&](size_t operand) { return knownZeros(of(op.operands[operand]), depth - 1); };
  if (op.code == And) return std::max(zerosOf(0), zerosOf(1));
  return op.code == Min || op.code == Max ? std::min(zerosOf(0), zerosOf(1)) : 0;
}

int Subscripts::knownZeros(const Polynomial& polynomial, int depth) {
  int least = 32;
  for (const auto& [variables, coefficient] : polynomial.terms()) {
    int zeros = std::countr_zero(coefficient);
    for (const Polynomial::Variable variable : variables) zeros += zerosOfVariable(valueOf(variable), depth);
    least = std::min(least, zeros);
  }
  return least;
}

}  // namespace tornado::passes
