// Java arrays and off-heap arrays. One that the kernel makes starts as separate values if it is small, and moves into
// private memory once it is indexed by a variable.
#pragma once

#include <span>

#include "bytecode/context.h"

namespace tornado::bytecode {

// The descriptor letter of the elements of a primitive or off-heap array class; 0 for any other class.
char primitiveElement(Class& type);

Object* newArray(Context& context, Class& type, ir::Value* length);
Object* newNestedArray(Context& context, Class& type, std::span<const Slot> lengths);
// In a group's shared memory. Objects that consist of shorts are stored by value.
Object* newSharedArray(Context& context, Class& type, ir::Value* length);

ir::Value* lengthOf(Context& context, const Object& array);
// These check the index.
Slot loadElement(Context& context, Object& array, ir::Value* index);
void storeElement(Context& context, Object& array, ir::Value* index, Slot value);
void addToElementAtomically(Context& context, Object& array, ir::Value* index, ir::Value* value);

struct ArrayRange {
  Object* array;
  ir::Value* start;
};

// As System.arraycopy.
void copyElements(Context& context, ArrayRange from, ArrayRange to, ir::Value* count);

}  // namespace tornado::bytecode
