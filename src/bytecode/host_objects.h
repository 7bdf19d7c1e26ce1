// The objects that exist before the task runs. References are followed now; primitives become constants, parameters
// or device memory.
#pragma once

#include <map>
#include <optional>

#include "bytecode/state.h"
#include "bytecode/translate.h"

namespace tornado::bytecode {

class Context;

class HostObjects {
 public:
  explicit HostObjects(Context& context) : context_(context) {}

  // A task's argument or its lambda.
  Slot root(ObjectId object, bool isLambda = false);
  // With no `holder`, a static field.
  Slot read(const Object* holder, const Field& field);
  void write(const Object* holder, const Field& field, Slot value);
  // The one-element memory in which a primitive field lives while the task runs.
  ir::Memory* memoryOf(const Object* holder, const Field& field);

  ir::Value* length(const Object& array);
  // Of an array of objects. The index is in bounds.
  Slot element(const Object& array, ir::Value* index);
  // The length that all the arrays at that depth of a rectangular matrix have, which is `current`.
  ir::Value* rowLength(ObjectId matrix, size_t depth, int32_t current);
  ir::Memory* addMemory(std::string name, ir::Type element, MemorySource source);

  // Has the scalars that `value` depends on compiled in from the next attempt. Returns whether there were any.
  bool fixScalarsBehind(const ir::Value* value);
  // Names what is still unnamed, and refuses arrays that overlap.
  void finish();

 private:
  using Key = std::pair<ObjectId, FieldId>;

  Slot wrap(ObjectId id, const Object* holder, bool isFinal, std::string name);
  ir::Value* scalar(ObjectId object, const Field& field, const std::string& name);
  ir::Value* addParameter(ir::Type type, ScalarSource source, std::string name);
  void joinEqualSizes();

  Context& context_;
  std::map<ObjectId, Object*> objects_;
  std::map<Key, ir::Value*> scalars_;
  std::map<Key, ir::Memory*> fieldMemories_;
  std::map<std::pair<ObjectId, size_t>, ir::Value*> rowLengths_;
  std::set<std::pair<Key, int32_t>> assumed_;
};

}  // namespace tornado::bytecode
