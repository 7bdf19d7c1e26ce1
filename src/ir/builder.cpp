#include "ir/builder.h"

#include "ir/fold.h"

namespace tornado::ir {
namespace {

Type resultType(Opcode code, const std::vector<Value*>& operands) {
  const Type first = operands.front()->type;
  switch (info(code).signature) {
    case Signature::Compare: return first.with(Scalar::Bool);
    case Signature::Select: return operands[1]->type;
    case Signature::BitCount:
    case Signature::ToHalf: return first.with(Scalar::I32);
    case Signature::FromHalf: return first.with(Scalar::F32);
    case Signature::Bitcast:
      if (first.isFloat()) return first.with(first.isWide() ? Scalar::I64 : Scalar::I32);
      return first.with(first.isWide() ? Scalar::F64 : Scalar::F32);
    default: return first;
  }
}

}  // namespace

Value* Builder::apply(Opcode code, std::vector<Value*> operands) {
  const Type type = resultType(code, operands);
  return apply(code, type, std::move(operands));
}

Value* Builder::apply(Opcode code, Type result, std::vector<Value*> operands) {
  if (Value* folded = fold(*this, code, result, operands)) return folded;
  Op* op = append(code, std::move(operands));
  if ((code == Opcode::Div || code == Opcode::Rem) && result.isInteger()) {
    op->get<attr::Arithmetic>().hasPositiveDivisor = op->operands[1]->isConstant() && op->operands[1]->bits > 0;
  }
  return module.addResult(*op, result);
}

Value* Builder::threadIndex(Opcode code, int dimension) {
  Op* op = append(code);
  if (auto* own = op->find<attr::Axis>()) own->axis = dimension;
  return module.addResult(*op, kI32);
}

Value* Builder::globalId(int dimension) {
  Value* group = threadIndex(Opcode::GroupId, dimension);
  Value* start = mul(group, threadIndex(Opcode::GroupSize, dimension));
  return add(start, threadIndex(Opcode::LocalId, dimension));
}

Value* Builder::load(Memory* memory, Value* index) {
  return module.addResult(*access(Opcode::Load, memory, {index}), memory->element.widened());
}

void Builder::store(Memory* memory, Value* index, Value* value) { access(Opcode::Store, memory, {index, value}); }

Op* Builder::access(Opcode code, Memory* memory, std::vector<Value*> operands) {
  Op* op = append(code, std::move(operands));
  op->memory = memory;
  if (isAtomic(code) || code == Opcode::Scan) module.addResult(*op, memory->element.widened());
  return op;
}

void Builder::check(Value* condition, FaultSite site, Value* first, Value* second) {
  if (condition->is(1)) return;
  if (site.location == nullptr) site.location = location;
  Op* op = append(Opcode::Check, {condition, first != nullptr ? first : i32(0), second != nullptr ? second : i32(0)});
  op->get<attr::Fault>().site = static_cast<int32_t>(module.faultSites.size());
  module.faultSites.push_back(std::move(site));
}

Op* Builder::append(Opcode code, std::vector<Value*> operands) {
  return region->ops.emplace_back(module.newOp(code, std::move(operands), location));
}

void Builder::breakTo(Op* target, std::vector<Value*> values) {
  append(Opcode::Break, std::move(values))->target = target;
}

void Builder::continueTo(Op* target, std::vector<Value*> values) {
  append(Opcode::Continue, std::move(values))->target = target;
}

Op* Builder::guard(Value* condition) {
  Op* op = append(Opcode::If, {condition});
  inside(op, 1).breakTo(op);
  return op;
}

}  // namespace tornado::ir
