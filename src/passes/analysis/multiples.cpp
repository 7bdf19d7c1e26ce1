#include "passes/analysis/multiples.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Values looked at for one question, which keeps the time linear in the kernel's size.
constexpr int kMaxEffort = 1000;
constexpr int kMostZeros = 30;

// What an argument of a loop, or a result of a control op, may be.
std::vector<Value*> sourcesOf(const Value* value) {
  Op& op = *value->op;
  const bool isArgument = value->kind == Value::Kind::Argument;
  const std::vector<Value*>& receivers = isArgument ? op.body().arguments : op.results;
  const size_t place = std::ranges::find(receivers, value) - receivers.begin();
  std::vector<Value*> sources;
  if (isArgument) sources.push_back(op.operands[place]);
  for (const Op* jump : jumpsTo(op, isArgument ? Continue : Break)) sources.push_back(jump->operands[place]);
  return sources;
}

}  // namespace

bool Multiples::prove(Value* value, int powerOfTwo) {
  for (const bool mayAssume : {false, true}) {
    mayAssume_ = mayAssume;
    effort_ = 0;
    if (!holds({value, std::countr_zero(static_cast<unsigned>(powerOfTwo))})) continue;
    return std::ranges::all_of(std::exchange(conditions_, {}), [&](Value* test) { return version_.assume(test); });
  }
  return false;
}

bool Multiples::holds(Claim claim) {
  if (claim.zeros <= 0) return true;
  if (claim.value->isConstant()) return std::countr_zero(static_cast<uint32_t>(claim.value->bits)) >= claim.zeros;
  if (claim.value->type != ir::kI32 || claim.zeros > kMostZeros || ++effort_ > kMaxEffort) return false;
  if (const auto earlier = std::ranges::find(open_, claim.value, &Claim::value); earlier != open_.end())
    return earlier->zeros >= claim.zeros;
  if (mayAssume_ && version_.onHost(claim.value) != nullptr) return holdsOnHost(claim);
  if (claim.value->op == nullptr) return false;

  const size_t conditions = conditions_.size();
  open_.push_back(claim);
  const bool result = followsFromOperands(claim);
  open_.pop_back();
  if (!result) conditions_.resize(conditions);
  return result;
}

bool Multiples::holdsOnHost(Claim claim) {
  Value* rest = version_.host(And, {version_.onHost(claim.value), version_.i32((1 << claim.zeros) - 1)});
  Value* isMultiple = version_.host(Eq, {rest, version_.i32(0)});
  if (!version_.expected(rest) || version_.doubts(isMultiple))
    return knownZeros(claim.value, claim.zeros) == claim.zeros;
  conditions_.push_back(isMultiple);
  return true;
}

bool Multiples::followsFromOperands(Claim claim) {
  const Op& op = *claim.value->op;
  const auto isMultiple = [&](Value* value) { return holds({value, claim.zeros}); };
  const auto shifted = [&](int by) { return holds({op.operands[0], claim.zeros + by}); };
  const Value* last = op.operands.empty() ? nullptr : op.operands.back();
  switch (op.code) {
    case Add:
    case Sub:
    case Neg:
    case Rem:
    case Min:
    case Max:
    case Or:
    case Xor: return std::ranges::all_of(op.operands, isMultiple);
    case And: return isMultiple(op.operands[1]) || isMultiple(op.operands[0]);
    case Select: return isMultiple(op.operands[1]) && isMultiple(op.operands[2]);
    case Mul: return holdsForProduct(op, claim.zeros);
    case Shl: return shifted(last->isConstant() ? -static_cast<int>(last->bits & 31) : 0);
    case Shr:
    case UShr: return last->isConstant() && shifted(static_cast<int>(last->bits & 31));
    case Div:
      return last->isConstant() && std::has_single_bit(static_cast<uint64_t>(last->bits)) &&
             shifted(std::countr_zero(static_cast<uint64_t>(last->bits)));
    case Block:
    case If:
    case Loop: return std::ranges::all_of(sourcesOf(claim.value), isMultiple);
    default: return false;
  }
}

// One factor makes up for what the other is not known to have.
bool Multiples::holdsForProduct(const Op& product, int zeros) {
  Value* first = product.operands[0];
  Value* second = product.operands[1];
  return holds({first, zeros - knownZeros(second, zeros)}) || holds({second, zeros - knownZeros(first, zeros)});
}

int Multiples::knownZeros(Value* value, int most) {
  const bool mayAssume = std::exchange(mayAssume_, false);
  int zeros = 0;
  while (zeros < most && holds({value, zeros + 1})) zeros++;
  mayAssume_ = mayAssume;
  return zeros;
}

}  // namespace tornado::passes
