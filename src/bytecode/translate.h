// The front end: a task's lambda and arguments become one IR function, with every call inlined and no objects left.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bytecode/host.h"
#include "bytecode/thrown.h"
#include "ir/ir.h"

namespace tornado::bytecode {

struct Task {
  ObjectId code;                    // implements TornadoFunctions.Task<n>; its `apply` is what gets compiled
  std::vector<ObjectId> arguments;  // scalars are boxed
};

// Where a parameter of the entry function gets its value.
struct ScalarSource {
  enum class Kind : uint8_t { Field, ArrayLength, RowLength };
  Kind kind = Kind::Field;
  ObjectId object = ObjectId::Null;  // Null for a static field
  FieldId field;
  bool varies = false;  // not final: read it at each execution
  size_t depth = 0;     // of a RowLength: its place in the MatrixShape of `object`
};

// The host data behind an Argument memory.
struct MemorySource {
  enum class Kind : uint8_t {
    Array,  // a Java array of primitives, or a TornadoNativeArray's data without its header
    Field,  // one element: a primitive field that the kernel writes, such as an AtomicInteger's value
    Rows,   // a matrix's distinct rows, end to end
    // For a matrix that is not rectangular, two ints for each of its elements and then of its planes': where that array
    // starts, among these entries or in Rows, and its length, which is -1 for null.
    RowTable,
  };
  Kind kind = Kind::Array;
  ObjectId object = ObjectId::Null;  // Null for a static Field
  FieldId field;
  bool isAmbient = false;  // reached from a static field or from what the lambda captures
};

// Something changeable that the IR was built on. If it no longer holds, translate again.
struct Assumption {
  ObjectId object = ObjectId::Null;  // Null for a static field
  FieldId field;                     // with no owner, element `index` of the array `object`
  int32_t index = 0;
  HostValue expected;
};

struct Translation {
  ir::Module module;
  std::vector<ScalarSource> scalars;          // one for each of module.entry.parameters
  std::map<uint32_t, MemorySource> memories;  // by Memory::id, one for each Argument memory
  std::vector<Assumption> assumptions;
  std::vector<Thrown> thrown;
};

// Throws Error(Unsupported), with the call chain and a way out, for code that cannot run on a device.
// `reducedArrays` gets the @Reduce arrays that were met, even then.
Translation translate(Host& host, const Task& task, std::vector<ObjectId>* reducedArrays = nullptr);

}  // namespace tornado::bytecode
