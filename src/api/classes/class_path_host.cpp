#include "api/classes/class_path_host.h"

#include <algorithm>

#include "api/classes/class_writer.h"
#include "bytecode/class_file.h"
#include "bytecode/names.h"
#include "support/error.h"

namespace tornado::api {
namespace {

using bytecode::classIn;

std::span<const uint8_t> spanOf(const std::string& bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

}  // namespace

ClassPathHost::ClassId ClassPathHost::define(Class type) {
  const std::string& name = classes_.emplace_back(std::move(type)).name;
  return ids_[name] = static_cast<ClassId>(classes_.size());
}

ClassPathHost::ObjectId ClassPathHost::newObject(std::string_view type, ir::Bits contents) {
  objects_.push_back({findClass(ClassId::None, type.ends_with(';') ? classIn(type) : type), contents});
  return static_cast<ObjectId>(objects_.size());
}

ClassPathHost::ClassId ClassPathHost::findClass(ClassId /*from*/, std::string_view name) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  if (name.starts_with('[')) return define({std::string(name)});
  std::optional<std::string> bytes = path_.find(bytecode::toUtf8(name));
  if (!bytes && !name.starts_with("java/")) {
    fail(ErrorKind::Unsupported, "The class {} is not on the class path", bytecode::javaName(name));
  }
  if (!bytes) {
    hasUsedStandIns_ = true;
    bytes = standInClass(name);
  }
  return load(std::string(name), std::move(*bytes));
}

// As a JVM would, since the front end follows a class's parents until there are none.
ClassPathHost::ClassId ClassPathHost::load(std::string name, std::string bytes) {
  const bytecode::ClassFile file(spanOf(bytes));
  if (file.textOf(file.thisClass) != name) {
    fail(ErrorKind::Unsupported, "The class file of {} holds {}", bytecode::javaName(name),
         bytecode::javaName(file.textOf(file.thisClass)));
  }
  if (!loading_.emplace(name).second) fail(ErrorKind::Unsupported, "{} inherits from itself", bytecode::javaName(name));
  std::vector<ClassId> parents;
  if (file.superClass != 0) parents.push_back(findClass(ClassId::None, file.className(file.superClass)));
  for (const uint16_t constant : file.interfaces) parents.push_back(findClass(ClassId::None, file.className(constant)));
  return define({std::move(name), std::move(bytes), std::move(parents)});
}

bytecode::ClassBytes ClassPathHost::classBytes(ClassId type) { return {spanOf(at(type).bytes)}; }

bool ClassPathHost::isAssignable(ClassId from, ClassId to) {
  if (from == ClassId::None || to == ClassId::None) return false;
  const std::string_view source = at(from).name;
  const std::string_view target = at(to).name;
  if (from == to || target == "java/lang/Object") return true;
  const auto find = [&](std::string_view name) { return findClass(ClassId::None, classIn(name)); };
  if (!source.starts_with('['))
    return std::ranges::any_of(at(from).parents, [&](ClassId parent) { return isAssignable(parent, to); });
  if (!target.starts_with('[')) return target == "java/lang/Cloneable" || target == "java/io/Serializable";
  return source.size() > 2 && target.size() > 2 && isAssignable(find(source.substr(1)), find(target.substr(1)));
}

bytecode::HostValue ClassPathHost::readField(ObjectId object, const bytecode::FieldId& field) {
  if (object != ObjectId::Null && bytecode::boxedPrimitive(at(classOf(object)).name) != 0) {
    return {.bits = valuesRead_[object] = at(object).contents};
  }
  if (field.name == "$assertionsDisabled") return {.bits = 1};
  fail(ErrorKind::Unsupported,
       "Without a JVM no class is initialised, so {}.{} has no value. Make it a constant, or an argument",
       bytecode::javaName(className(field.owner)), bytecode::toUtf8(field.name));
}

ClassPathHost::ObjectId ClassPathHost::arrayElement(ObjectId /*array*/, int32_t /*index*/) {
  fail(ErrorKind::Internal, "Without a JVM there are no arrays of objects");
}

bytecode::MatrixShape ClassPathHost::shapeOf(ObjectId /*matrix*/) {
  fail(ErrorKind::Internal, "Without a JVM there are no arrays of arrays");
}

ClassPathHost::ClassId ClassPathHost::classValue(ObjectId /*type*/) {
  fail(ErrorKind::Internal, "Without a JVM there are no Class objects");
}

std::string ClassPathHost::stringValue(ObjectId /*string*/) {
  fail(ErrorKind::Internal, "Without a JVM there are no string objects");
}

}  // namespace tornado::api
