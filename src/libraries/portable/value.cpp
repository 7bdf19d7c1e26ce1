#include "libraries/portable/value.h"

#include <algorithm>
#include <vector>

#include "support/error.h"

namespace tornado::libraries::portable {

using ir::Opcode;

Value Value::apply(Opcode code, std::initializer_list<Value> operands) {
  // From the back, since a select's condition comes first and has a type of its own.
  const auto last = std::find_if(std::rbegin(operands), std::rend(operands),
                                 [](const Value& operand) { return operand.value_ != nullptr; });
  if (last == std::rend(operands)) fail(ErrorKind::Internal, "'{}' is given only literals", ir::info(code).mnemonic);
  const Value& typed = *last;
  ir::Builder& builder = *typed.builder_;
  std::vector<ir::Value*> values;
  values.reserve(operands.size());
  for (const Value& operand : operands) values.push_back(operand.in(builder.module, typed.value_->type));

  const uint32_t firstNew = builder.module.valueCount();
  ir::Value* result = builder.apply(code, std::move(values));
  const bool isArithmetic = (code >= Opcode::Add && code <= Opcode::Rem) || code == Opcode::Neg;
  if (isArithmetic && result->id >= firstNew && result->op != nullptr) {
    result->op->markSafe();
    // Like the vendor's, these functions promise no particular rounding.
    if (auto* own = result->op->find<attr::Arithmetic>()) own->isFast = result->type.isFloat();
  }
  return {builder, result};
}

ir::Value* Value::in(ir::Module& module, ir::Type type) const {
  if (value_ != nullptr) return value_;
  if (type == ir::kF32) return module.constant(type, ir::bitsOf(static_cast<float>(literal_)));
  return module.constant(type, type == ir::kF64 ? ir::bitsOf(literal_) : static_cast<ir::Bits>(literal_));
}

}  // namespace tornado::libraries::portable
