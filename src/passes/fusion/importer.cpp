#include "passes/fusion/importer.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;

void Importer::addParameters(const ir::Function& from, ir::Function& into) {
  for (const Value* parameter : from.parameters) {
    into.parameters.push_back(module_.newValue(parameter->type, Value::Kind::Parameter, nullptr, parameter->name));
    map(parameter, into.parameters.back());
  }
}

Op* Importer::copy(const Op& op) {
  Op* result = module_.newOp(op.code, {}, nullptr);
  *result = op;
  map(&op, result);
  for (Value*& operand : result->operands) operand = copyOf(operand);
  result->location = copyOf(op.location);
  if (op.memory != nullptr) result->memory = memories_.at(op.memory->id);
  if (op.target != nullptr) result->target = copyOf(op.target);

  const auto renew = [&](Value*& value) {
    Value* fresh = module_.newValue(value->type, value->kind, result, value->name);
    map(value, fresh);
    value = fresh;
  };
  for (size_t i = 0; i < op.regions.size(); ++i) {
    for (Value*& argument : result->regions[i].arguments) renew(argument);
    result->regions[i].ops.clear();
    copy(op.regions[i], result->regions[i]);
  }
  for (Value*& value : result->results) renew(value);
  return result;
}

void Importer::copy(const ir::Region& from, ir::Region& into) {
  for (const Op* op : from.ops) into.ops.push_back(copy(*op));
}

Value* Importer::copyOf(const Value* value) {
  return value->isConstant() ? module_.constant(value->type, value->bits) : values_.at(value);
}

const ir::Location* Importer::copyOf(const ir::Location* location) {
  if (location == nullptr) return nullptr;
  if (const auto found = locations_.find(location); found != locations_.end()) return found->second;
  ir::Location result = *location;
  result.caller = copyOf(location->caller);
  return locations_[location] = module_.newLocation(std::move(result));
}

}  // namespace tornado::passes
