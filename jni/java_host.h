// The running JVM, as the front end sees it during one translation.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "bytecode/host.h"
#include "bytecode/translate.h"
#include "jni/caller_thread.h"
#include "jni/field.h"
#include "jni/identity.h"
#include "jni/java_arrays.h"
#include "jni/loaded_class.h"

namespace tornado::jni {

class JavaHost final : private bytecode::Host {
 public:
  using ObjectId = bytecode::ObjectId;
  using ClassId = bytecode::ClassId;

  explicit JavaHost(ArrayTable& arrays) : arrays_(arrays) {}

  bytecode::Translation translate(jobject code, jobject arguments);

  // An array of all the objects that it came across. The references to them below are weak, and last while it does.
  jobject objectsMet() const;
  // What the handles in a Translation stand for.
  const Ref& object(ObjectId id) const { return objects_.at(static_cast<size_t>(id)); }
  const Ref& type(ClassId id) const { return classes_.at(static_cast<size_t>(id)).type; }
  Field field(ObjectId holder, const bytecode::FieldId& id) const;
  int32_t lengthOf(ObjectId array) const;
  // As it was when the front end asked for its shape.
  const std::shared_ptr<Matrix>& matrix(ObjectId id) const { return matrices_.at(id); }
  const auto& matrices() const { return matrices_; }
  // The @Reduce arrays that the front end came across, even if it then failed.
  const std::vector<ObjectId>& reducedArrays() const { return reducedArrays_; }
  // Whether the front end came across an object of that class, even if it then failed.
  bool hasMetInstanceOf(jclass type) const;
  // Of the classes whose code it read.
  std::vector<ClassVersion> classesRead() const;

 private:
  struct Class {
    Ref type;
    std::string name;
    std::optional<LoadedClass> code;  // once it is asked for
    Ref failure;                      // of its initialiser
  };

  // These run on the compiler's stack.
  ClassId findClass(ClassId from, std::string_view name) override;
  std::string className(ClassId id) override;
  bytecode::ClassBytes classBytes(ClassId id) override;
  bool isAssignable(ClassId from, ClassId to) override;
  bool haveSameLoader(ClassId a, ClassId b) override;
  bool isInitialized(ClassId id) override;
  bytecode::Initialization initialize(ClassId id) override;
  bool canMakeObjects() override { return true; }
  ClassId classOf(ObjectId id) override;
  bytecode::HostValue readField(ObjectId holder, const bytecode::FieldId& id) override;
  int32_t arrayLength(ObjectId array) override;
  ObjectId arrayElement(ObjectId array, int32_t index) override;
  bytecode::MatrixShape shapeOf(ObjectId id) override;
  bool sharesRows(ObjectId id, ObjectId array) override;
  ClassId classValue(ObjectId id) override;
  bool isSharedBox(ObjectId box) override;
  std::string stringValue(ObjectId string) override;

  template <typename Question>
  auto askJvm(const Question& question);

  ObjectId idOfObject(jobject object);
  ClassId idOfClass(jclass type);
  jobject instance(ObjectId id, const char* className) const;

  ArrayTable& arrays_;
  std::map<ObjectId, std::shared_ptr<Matrix>> matrices_;
  CallerThread caller_;
  std::vector<ObjectId> reducedArrays_;
  std::deque<Ref> objects_{Ref()};
  std::deque<Class> classes_{Class()};
  std::unordered_map<Identity, ObjectId, Identity::Hash> objectIds_;
  std::unordered_map<Identity, ClassId, Identity::Hash> classIds_;
  // Answers that cannot change, which save a call of the JVM.
  std::map<std::pair<ClassId, std::string>, ClassId> foundClasses_;
  std::map<ObjectId, ClassId> classesOfObjects_;
  std::map<std::pair<ClassId, ClassId>, bool> sameLoaders_;
};

}  // namespace tornado::jni
