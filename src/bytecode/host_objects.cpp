#include "bytecode/host_objects.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "bytecode/arrays.h"
#include "bytecode/context.h"
#include "bytecode/fields.h"
#include "bytecode/names.h"
#include "bytecode/strings.h"

namespace tornado::bytecode {
namespace {

using ir::Value;
using Kind = Object::Kind;

// Each is a branch in the kernel.
constexpr int kMaxObjectsToChooseFrom = 256;

ObjectId idOf(const Object* holder) { return holder != nullptr ? holder->host : ObjectId::Null; }

// An initialiser that is still running may yet assign its class's final fields.
bool isSettled(const Context& context, const Field& field) {
  if (!field.member->isFinal() || !field.member->isStatic()) return field.member->isFinal();
  const auto known = context.decisions.initializations.find(field.owner);
  return known == context.decisions.initializations.end() || !known->second.isUnderway;
}

std::string nameOf(const Object* holder, const Field& field) {
  if (field.owner->isLambda()) return "";
  std::string name = toUtf8(field.member->name);
  if (holder == nullptr || holder->name.empty() || holder->name == "this") return name;
  return field.owner->isInLibrary() && isReference(field.member->descriptor) ? holder->name : holder->name + '_' + name;
}

}  // namespace

Slot HostObjects::root(ObjectId object, bool isLambda) {
  const Object task{.isAmbient = isLambda};
  const Slot slot = wrap(object, &task, false, "");
  if (slot.object->kind != Kind::Host || boxedPrimitive(slot.object->type->name) == 0) return slot;
  // Equal arguments may be one cached box, yet the kernel must serve unequal ones too.
  const Field field = slot.object->type->instanceFields()[0];
  scalars_.erase({object, field.id()});
  Object* copy = box(context_, field.member->descriptor[0], scalar(object, field, ""));
  copy->host = object;
  return copy;
}

Slot HostObjects::wrap(ObjectId id, const Object* holder, bool isFinal, std::string name) {
  if (id == ObjectId::Null) return context_.null;
  Class& type = context_.classes.of(context_.classes.host.classOf(id));
  if (type.name == "java/lang/String") return literal(context_, context_.classes.host.stringValue(id));
  if (type.name == "java/lang/Class")
    return classObject(context_, context_.classes.of(context_.classes.host.classValue(id)));
  const bool isAmbient = holder == nullptr || holder->isAmbient;
  Object*& object = objects_[id];
  if (object == nullptr) {
    if (objects_.size() > kMaxHostObjects) {
      context_.refuse(fmt::format("The kernel can reach over {} objects of the JVM", kMaxHostObjects),
                      "Keep their fields in arrays of primitives, and refer to one by its index");
    }
    object = context_.flow.objects.add(
        {Kind::Host, &type, name, id, isFinal && (holder == nullptr || holder->isConstant), isAmbient});
    if (const char element = primitiveElement(type)) {
      object->kind = Kind::Array;
      object->memory = addMemory(std::move(name), storageType(element), {MemorySource::Kind::Array, id, {}, isAmbient});
      object->length = length(*object);
    }
  }
  if (object->memory != nullptr && isAmbient) context_.translation.memories.at(object->memory->id).isAmbient = true;
  return object;
}

Value* HostObjects::addParameter(ir::Type type, ScalarSource source, std::string name) {
  ir::Module& module = context_.translation.module;
  context_.translation.scalars.push_back(std::move(source));
  return module.entry.parameters.emplace_back(module.newValue(type, Value::Kind::Parameter, nullptr, std::move(name)));
}

ir::Memory* HostObjects::addMemory(std::string name, ir::Type element, MemorySource source) {
  ir::Memory* memory = context_.translation.module.newMemory(std::move(name), element, ir::Space::Argument);
  context_.translation.memories.emplace(memory->id, std::move(source));
  return memory;
}

Value* HostObjects::scalar(ObjectId object, const Field& field, const std::string& name) {
  const Key key{object, field.id()};
  const ir::Type type = storageType(field.member->descriptor[0]).widened();
  Value*& value = scalars_[key];
  if (value != nullptr) return value;
  if (!context_.decisions.fixedScalars.contains(key)) {
    return value =
               addParameter(type, {ScalarSource::Kind::Field, object, key.second, !isSettled(context_, field)}, name);
  }
  const HostValue current = context_.classes.host.readField(object, key.second);
  if (!isSettled(context_, field)) context_.translation.assumptions.push_back({object, key.second, 0, current});
  return value = context_.translation.module.constant(type, current.bits);
}

Value* HostObjects::length(const Object& array) {
  const Key key{array.host, {}};
  Value*& value = scalars_[key];
  if (value != nullptr) return value;
  if (!array.isConstant && !context_.decisions.fixedScalars.contains(key))
    return value = addParameter(ir::kI32, {ScalarSource::Kind::ArrayLength, array.host}, "");
  return value = context_.builder.i32(context_.classes.host.arrayLength(array.host));
}

Value* HostObjects::rowLength(ObjectId matrix, size_t depth, int32_t current) {
  if (objects_.at(matrix)->isConstant || context_.decisions.fixedScalars.contains({matrix, {}}))
    return context_.builder.i32(current);
  Value*& value = rowLengths_[{matrix, depth}];
  if (value != nullptr) return value;
  return value = addParameter(ir::kI32, {.kind = ScalarSource::Kind::RowLength, .object = matrix, .depth = depth},
                              objects_.at(matrix)->name + "_row_length");
}

Slot HostObjects::read(const Object* holder, const Field& field) {
  const Key key{idOf(holder), field.id()};
  const bool isFinal = isSettled(context_, field);
  if (isReference(field.member->descriptor)) {
    const HostValue current = context_.classes.host.readField(key.first, key.second);
    if (!isFinal && assumed_.emplace(key, 0).second)
      context_.translation.assumptions.push_back({key.first, key.second, 0, current});
    return wrap(current.object, holder, isFinal, nameOf(holder, field));
  }
  if (context_.decisions.writtenFields.contains(key))
    return context_.builder.load(memoryOf(holder, field), context_.builder.i32(0));
  if (!isFinal || (holder != nullptr && !holder->isConstant)) return scalar(key.first, field, nameOf(holder, field));
  return context_.translation.module.constant(storageType(field.member->descriptor[0]).widened(),
                                              context_.classes.host.readField(key.first, key.second).bits);
}

void HostObjects::write(const Object* holder, const Field& field, Slot value) {
  if (!value.isPrimitive()) {
    // For a switch on an enum, ecj fills a table at the first use. Not keeping it only means filling it again.
    if (holder == nullptr && field.member->name.starts_with("$SWITCH_TABLE$")) return;
    context_.refuse(fmt::format("A kernel cannot store a reference in {}.{}, which belongs to the JVM",
                                javaName(field.owner->name), toUtf8(field.member->name)),
                    "Keep the object in a local variable, or copy its numbers into fields or an array");
  }
  context_.builder.store(memoryOf(holder, field), context_.builder.i32(0), value.value);
}

ir::Memory* HostObjects::memoryOf(const Object* holder, const Field& field) {
  const Key key{idOf(holder), field.id()};
  if (context_.decisions.writtenFields.insert(key).second && scalars_.contains(key)) context_.mustRetry = true;
  ir::Memory*& memory = fieldMemories_[key];
  if (memory == nullptr) {
    memory = addMemory(nameOf(holder, field), storageType(field.member->descriptor[0]),
                       {MemorySource::Kind::Field, key.first, key.second, holder == nullptr || holder->isAmbient});
  }
  return memory;
}

Slot HostObjects::element(const Object& array, Value* index) {
  if (const std::optional<Slot> part = context_.matrices.element(array, index)) return *part;
  Host& host = context_.classes.host;
  const int32_t count = host.arrayLength(array.host);
  const auto at = [&](int32_t position) {
    // A bad index has faulted by now.
    if (position < 0 || position >= count) context_.flow.deadEnd();
    const ObjectId object = host.arrayElement(array.host, position);
    if (assumed_.emplace(Key{array.host, {}}, position).second)
      context_.translation.assumptions.push_back({array.host, {}, position, {0, object}});
    return wrap(object, &array, false, array.name);
  };
  if (index->isConstant()) return at(static_cast<int32_t>(index->bits));
  if (count > kMaxObjectsToChooseFrom) {
    context_.refuse(fmt::format("A kernel can index an array of at most {} objects, and this {} has {}",
                                kMaxObjectsToChooseFrom, javaName(array.type->name), count),
                    "Keep each field in an array of primitives");
  }
  Slot chosen = at(0);
  for (int32_t position = 1; position < count; position++) {
    chosen = context_.flow.select(context_.builder.apply(ir::Opcode::Eq, {index, context_.builder.i32(position)}),
                                  at(position), chosen);
  }
  return chosen;
}

bool HostObjects::fixScalarsBehind(const Value* value) {
  const std::vector<Value*>& parameters = context_.translation.module.entry.parameters;
  bool found = false;
  std::unordered_set<const ir::Op*> seen;
  for (std::vector<const Value*> pending{value}; !pending.empty();) {
    const Value* next = pending.back();
    pending.pop_back();
    if (next->kind == Value::Kind::Parameter) {
      const ScalarSource& source =
          context_.translation.scalars[std::ranges::find(parameters, next) - parameters.begin()];
      found |= context_.decisions.fixedScalars.emplace(source.object, source.field).second;
    } else if (next->kind == Value::Kind::Result && next->op->memory == nullptr && seen.insert(next->op).second) {
      const auto addOperands = [&](const ir::Op& op) {
        pending.insert(pending.end(), op.operands.begin(), op.operands.end());
      };
      addOperands(*next->op);
      for (const ir::Region& region : next->op->regions) ir::walk(region, addOperands);
    }
  }
  return found;
}

// A size that cannot change, and is the length of some matrix's rows, becomes one parameter with that length. Under
// `j < n`, a[i][j] is then the very a[i * n + j] that a flat array would have.
void HostObjects::joinEqualSizes() {
  if (rowLengths_.empty()) return;
  Host& host = context_.classes.host;
  std::vector<ScalarSource>& sources = context_.translation.scalars;
  ir::Function& entry = context_.translation.module.entry;
  const auto valueOf = [&](const ScalarSource& source) -> ir::Bits {
    if (source.kind == ScalarSource::Kind::RowLength) return host.shapeOf(source.object).lengths[source.depth];
    if (source.kind == ScalarSource::Kind::ArrayLength) return host.arrayLength(source.object);
    return source.varies || source.field.descriptor != "I" ? 0 : host.readField(source.object, source.field).bits;
  };
  std::vector<ir::Bits> values;
  std::map<ir::Bits, Value*> chosen;
  for (const ScalarSource& source : sources) {
    values.push_back(valueOf(source));
    if (source.kind == ScalarSource::Kind::RowLength) chosen[values.back()] = nullptr;
  }
  std::unordered_map<const Value*, Value*> joined;
  size_t kept = 0;
  for (size_t i = 0; i < values.size(); i++) {
    const auto size = chosen.find(values[i]);
    if (size != chosen.end() && size->second != nullptr) {
      joined[entry.parameters[i]] = size->second;
      continue;
    }
    if (size != chosen.end()) size->second = entry.parameters[i];
    entry.parameters[kept] = entry.parameters[i];
    sources[kept++] = sources[i];
  }
  entry.parameters.resize(kept);
  sources.resize(kept);
  ir::walk(entry.body, [&](ir::Op& op) {
    for (Value*& operand : op.operands) {
      if (const auto found = joined.find(operand); found != joined.end()) operand = found->second;
    }
  });
}

void HostObjects::finish() {
  std::vector<const Object*> arrays;
  for (const auto& [id, object] : objects_) {
    const auto length = scalars_.find({id, {}});
    const std::string& name = object->memory != nullptr ? object->memory->name : object->name;
    if (length != scalars_.end() && !length->second->isConstant()) length->second->name = name + "_length";
    if (object->type->isArray()) arrays.push_back(object);
  }
  context_.matrices.refuseSharedRows(arrays);
  joinEqualSizes();
}

}  // namespace tornado::bytecode
