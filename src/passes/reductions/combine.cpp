#include "passes/reductions/combine.h"

#include <algorithm>
#include <limits>

namespace tornado::passes {

using ir::Builder;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

Value* identityOf(Builder& b, Opcode combine, ir::Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  // Converting saturates, and -0.0 is the float that adds nothing even to -0.0.
  double value = -0.0;
  if (combine == Mul || combine == And) value = combine == Mul ? 1 : -1;
  if (combine == Min || combine == Lt || combine == Le) value = kInfinity;
  if (combine == Max || combine == Gt || combine == Ge) value = -kInfinity;
  return b.convert(b.module.constant(ir::kF64, ir::bitsOf(value)), type);
}

Value* combined(Builder& b, Opcode combine, Value* earlier, Value* later) {
  if (earlier->type != later->type)
    return b.convert(combined(b, combine, b.convert(earlier, later->type), later), earlier->type);
  if (isComparison(combine)) return b.select(b.apply(combine, {later, earlier}), later, earlier);
  const uint32_t firstNew = b.module.valueCount();
  Value* result = b.apply(combine, {earlier, later});
  // The term alone says whether it may be fused with the addition.
  if (combine == Add && result->type.isFloat() && result->id >= firstNew && result->producer(Add) != nullptr)
    result->op->get<attr::Arithmetic>().isFast = true;
  return result;
}

Value* haveSameBits(Builder& b, Value* x, Value* y) {
  if (!x->type.isFloat()) return b.apply(Eq, {x, y});
  const ir::Type bits = x->type.isWide() ? ir::kI64 : ir::kI32;
  return b.apply(Eq, {b.apply(Bitcast, bits, {x}), b.apply(Bitcast, bits, {y})});
}

Value* isNotIdentity(Builder& b, Opcode combine, Value* value) {
  return b.negate(haveSameBits(b, value, identityOf(b, combine, value->type)));
}

void appendReduce(Builder& b, Opcode combine, ir::Memory* memory, Value* index, Value* term) {
  b.access(Reduce, memory, {index, term})->get<attr::Combine>().with = combine;
}

Regrouping regroupingOf(const ir::Function& kernel) {
  Regrouping worst = Regrouping::Free;
  ir::walk(kernel.body, [&](const ir::Op& op) {
    if (op.code != Reduce && op.code != Scan) return;
    const Opcode combine = combineOf(op);
    if (op.memory->element.isFloat() && (combine == Add || combine == Mul)) worst = std::max(worst, Regrouping::Rounds);
    if (op.code == Scan || isComparison(combine)) worst = Regrouping::Forbidden;
  });
  return worst;
}

bool reducesOrScans(const ir::Function& kernel) {
  bool found = false;
  ir::walk(kernel.body, [&](const ir::Op& op) { found |= op.code == Reduce || op.code == Scan; });
  return found;
}

}  // namespace tornado::passes
