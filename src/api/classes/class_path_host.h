// Answers the front end from class files alone. Its only objects are those that a task is given.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/classes/class_path.h"
#include "bytecode/host.h"

namespace tornado::api {

class ClassPathHost final : public bytecode::Host {
 public:
  using ClassId = bytecode::ClassId;
  using ObjectId = bytecode::ObjectId;

  explicit ClassPathHost(const ClassPath& path) : path_(path) {}

  // Loads its parents too.
  ClassId load(std::string name, std::string bytes);
  // `contents` is a box's value, or an array's length.
  ObjectId newObject(std::string_view type, ir::Bits contents = 0);
  // The boxes whose values the translation depends on.
  const std::map<ObjectId, ir::Bits>& valuesRead() const { return valuesRead_; }
  bool hasUsedStandIns() const { return hasUsedStandIns_; }

  ClassId findClass(ClassId from, std::string_view name) override;
  std::string className(ClassId type) override { return at(type).name; }
  bytecode::ClassBytes classBytes(ClassId type) override;
  bool isAssignable(ClassId from, ClassId to) override;
  bool haveSameLoader(ClassId /*a*/, ClassId /*b*/) override { return true; }
  bool isInitialized(ClassId /*type*/) override { return true; }
  bytecode::Initialization initialize(ClassId /*type*/) override { return {}; }
  bool canMakeObjects() override { return false; }
  ClassId classOf(ObjectId object) override { return at(object).type; }
  bytecode::HostValue readField(ObjectId object, const bytecode::FieldId& field) override;
  int32_t arrayLength(ObjectId array) override { return static_cast<int32_t>(at(array).contents); }
  ObjectId arrayElement(ObjectId array, int32_t index) override;
  bytecode::MatrixShape shapeOf(ObjectId matrix) override;
  bool sharesRows(ObjectId /*matrix*/, ObjectId /*array*/) override { return false; }
  ClassId classValue(ObjectId type) override;
  bool isSharedBox(ObjectId /*box*/) override { return true; }
  std::string stringValue(ObjectId string) override;

 private:
  struct Class {
    std::string name;
    std::string bytes;  // empty for an array
    std::vector<ClassId> parents;
  };
  struct Object {
    ClassId type;
    ir::Bits contents;
  };

  ClassId define(Class type);
  const Class& at(ClassId type) const { return classes_.at(static_cast<size_t>(type) - 1); }
  const Object& at(ObjectId object) const { return objects_.at(static_cast<size_t>(object) - 1); }

  const ClassPath& path_;
  std::deque<Class> classes_;
  std::map<std::string, ClassId, std::less<>> ids_;
  std::set<std::string, std::less<>> loading_;
  std::vector<Object> objects_;
  std::map<ObjectId, ir::Bits> valuesRead_;
  bool hasUsedStandIns_ = false;
};

}  // namespace tornado::api
