// What the front end asks of the running Java program. The JNI layer implements it; the front end knows no JNI.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/ir.h"

namespace tornado::bytecode {

// Handles, valid as long as the Host. One object or class always gets the same handle.
enum class ObjectId : uint32_t { Null };
enum class ClassId : uint32_t { None };

// Names are in the JVM's own form: modified UTF-8, with slashes.
struct FieldId {
  ClassId owner = ClassId::None;  // the class that declares it
  std::string name;
  std::string descriptor;
  auto operator<=>(const FieldId&) const = default;
};

// A field's value. Booleans, bytes, chars and shorts are widened to int.
struct HostValue {
  ir::Bits bits = 0;
  ObjectId object = ObjectId::Null;
  bool operator==(const HostValue&) const = default;
};

// A class as the JVM runs it now. The bytes are valid as long as the Host.
struct ClassBytes {
  enum class Source : uint8_t {
    File,         // what the class was loaded from
    Jvm,          // written back by the JVM, which keeps no @Parallel
    Description,  // put together from its members, so with no annotations, exception handlers or bootstrap methods
  };
  std::span<const uint8_t> bytes;
  Source source = Source::File;
  // Unless that is a file: the files that it may once have been, or have come from, the latest first.
  std::vector<std::span<const uint8_t>> versions;
};

struct Initialization {
  bool hasJustRun = false;
  bool isUnderway = false;            // the task is compiled from within the class's own initialiser
  ObjectId failure = ObjectId::Null;  // what a use of the class throws
};

// A matrix is an array of primitives with several dimensions. Its rows are the innermost arrays, and its planes those
// in between.
struct MatrixShape {
  // The length at each depth. Empty unless all the arrays at a depth are distinct, equally long and not empty.
  std::vector<int32_t> lengths;
  size_t bytes = 0;  // of its distinct rows
  bool repeatsRows = false;
  bool hasSeveralEmptyRows = false;
};

// Methods throw Error(Unsupported) for what the JVM refuses, such as a class that is missing.
class Host {
 public:
  virtual ~Host() = default;

  // The class or array type `name` ("a/B", "[F") as `from`'s loader sees it; for None, as the API's own loader does.
  virtual ClassId findClass(ClassId from, std::string_view name) = 0;
  virtual std::string className(ClassId type) = 0;
  virtual ClassBytes classBytes(ClassId type) = 0;
  virtual bool isAssignable(ClassId from, ClassId to) = 0;
  virtual bool haveSameLoader(ClassId a, ClassId b) = 0;
  virtual bool isInitialized(ClassId type) = 0;
  // Runs the class's initialiser and its parents', unless that has been done.
  virtual Initialization initialize(ClassId type) = 0;
  // Whether a fault can be thrown as the objects that the kernel made for it.
  virtual bool canMakeObjects() = 0;

  virtual ClassId classOf(ObjectId object) = 0;
  // A static field if `object` is Null; its class is initialised first.
  virtual HostValue readField(ObjectId object, const FieldId& field) = 0;
  // Of a Java array or a TornadoNativeArray. Native arrays over the same bytes with one class share a handle.
  virtual int32_t arrayLength(ObjectId array) = 0;
  virtual ObjectId arrayElement(ObjectId array, int32_t index) = 0;
  // The translation holds only while the matrix keeps the rows that it has now.
  virtual MatrixShape shapeOf(ObjectId matrix) = 0;
  // Whether the array is one of its rows or planes, or another matrix with one of its rows. The shapes of both matrices
  // have been asked for.
  virtual bool sharesRows(ObjectId matrix, ObjectId array) = 0;
  // The class that a java.lang.Class object stands for.
  virtual ClassId classValue(ObjectId type) = 0;
  // Whether valueOf gives this very box for its number.
  virtual bool isSharedBox(ObjectId box) = 0;
  virtual std::string stringValue(ObjectId string) = 0;  // modified UTF-8
};

}  // namespace tornado::bytecode
