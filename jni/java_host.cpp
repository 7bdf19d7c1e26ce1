#include "jni/java_host.h"

#include <algorithm>

#include "bytecode/names.h"
#include "support/error.h"

namespace tornado::jni {
namespace {

bool hasBeenInitialized(jclass type) {
  jint status = 0;
  check(jvmti()->GetClassStatus(type, &status), "GetClassStatus");
  return (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0;
}

}  // namespace

using bytecode::ClassId;
using bytecode::ObjectId;

// What the JVM throws is a reason why the kernel cannot be compiled, unless the JVM itself is in trouble.
template <typename Question>
auto JavaHost::askJvm(const Question& question) {
  return caller_.ask([&] {
    const LocalFrame frame;
    try {
      return question();
    } catch (const JavaException& exception) {
      static const Upcall<jobject(jobject)> describe("describeOrThrow", "(Ljava/lang/Throwable;)[B");
      throw Error(ErrorKind::Unsupported, fromBytes(describe(exception.throwable.get())));
    }
  });
}

bytecode::Translation JavaHost::translate(jobject code, jobject arguments) {
  bytecode::Task task{idOfObject(code), {}};
  forEachElement(arguments, [&](jobject argument) { task.arguments.push_back(idOfObject(argument)); });
  bytecode::Translation translation;
  caller_.serve([&] { translation = bytecode::translate(*this, task, &reducedArrays_); });
  return translation;
}

jobject JavaHost::objectsMet() const {
  jclass element = checked(env()->FindClass("java/lang/Object"));
  jobjectArray all = checked(env()->NewObjectArray(static_cast<jsize>(objects_.size()), element, nullptr));
  for (size_t i = 0; i < objects_.size(); ++i)
    env()->SetObjectArrayElement(all, static_cast<jsize>(i), objects_[i].get());
  return all;
}

Field JavaHost::field(ObjectId holder, const bytecode::FieldId& id) const {
  return {type(id.owner), object(holder), id.name, id.descriptor};
}

int32_t JavaHost::lengthOf(ObjectId array) const {
  jobject value = instance(array, "java/lang/Object");
  if (const auto data = nativeDataOf(value)) return data->length;
  const std::string name = nameOf(env()->GetObjectClass(value));
  if (!name.starts_with('[')) fail(ErrorKind::Internal, "The length of a {} was asked for", name);
  return env()->GetArrayLength(static_cast<jarray>(value));
}

bool JavaHost::hasMetInstanceOf(jclass type) const {
  return std::ranges::any_of(objects_, [&](const Ref& met) {
    return met.get() != nullptr && env()->IsInstanceOf(met.get(), type) == JNI_TRUE;
  });
}

std::vector<ClassVersion> JavaHost::classesRead() const {
  std::vector<ClassVersion> read;
  for (const Class& entry : classes_) {
    if (entry.code && entry.code->followsRedefinition()) read.push_back(entry.code->version());
  }
  return read;
}

ClassId JavaHost::findClass(ClassId from, std::string_view name) {
  // No loader finds a hidden class, but its own code names it.
  if (className(from) == name) return from;
  ClassId& found = foundClasses_[{from, std::string(name)}];
  if (found != ClassId::None) return found;
  return found = askJvm([&] {
           static const Upcall<jclass(jobject, jstring)> find("findClass",
                                                              "(Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Class;");
           return idOfClass(find(type(from).get(), checked(env()->NewStringUTF(std::string(name).c_str()))));
         });
}

std::string JavaHost::className(ClassId id) { return classes_.at(static_cast<size_t>(id)).name; }

bytecode::ClassBytes JavaHost::classBytes(ClassId id) {
  Class& entry = classes_.at(static_cast<size_t>(id));
  if (!entry.code) entry.code = askJvm([&] { return LoadedClass(entry.type.get<jclass>()); });
  return entry.code->bytes();
}

bool JavaHost::haveSameLoader(ClassId a, ClassId b) {
  const auto [entry, isNew] = sameLoaders_.try_emplace({a, b});
  if (!isNew) return entry->second;
  return entry->second = askJvm([&] {
           return env()->IsSameObject(loaderOf(type(a).get<jclass>()), loaderOf(type(b).get<jclass>())) == JNI_TRUE;
         });
}

bool JavaHost::isInitialized(ClassId id) {
  return askJvm([&] { return hasBeenInitialized(type(id).get<jclass>()); });
}

bytecode::Initialization JavaHost::initialize(ClassId id) {
  return askJvm([&]() -> bytecode::Initialization {
    auto* target = type(id).get<jclass>();
    if (hasBeenInitialized(target)) return {};
    try {
      // JNI initialises a class before it looks for a method.
      checked(env()->GetMethodID(target, "hashCode", "()I"));
      return {.hasJustRun = true, .isUnderway = !hasBeenInitialized(target)};
    } catch (const JavaException& exception) {
      classes_.at(static_cast<size_t>(id)).failure = exception.throwable;
      return {.hasJustRun = true, .failure = idOfObject(exception.throwable.get())};
    }
  });
}

bool JavaHost::isAssignable(ClassId from, ClassId to) {
  if (from == ClassId::None || to == ClassId::None) return false;
  if (from == to) return true;
  return askJvm([&] { return env()->IsAssignableFrom(type(from).get<jclass>(), type(to).get<jclass>()) == JNI_TRUE; });
}

ClassId JavaHost::classOf(ObjectId id) {
  ClassId& known = classesOfObjects_[id];
  if (known != ClassId::None) return known;
  return known = askJvm([&] { return idOfClass(env()->GetObjectClass(instance(id, "java/lang/Object"))); });
}

bytecode::HostValue JavaHost::readField(ObjectId holder, const bytecode::FieldId& id) {
  return askJvm([&] {
    const Field source = field(holder, id);
    return source.isReference() ? bytecode::HostValue{.object = idOfObject(source.readReference())}
                                : bytecode::HostValue{.bits = source.readPrimitive()};
  });
}

int32_t JavaHost::arrayLength(ObjectId array) {
  return askJvm([&] { return lengthOf(array); });
}

ObjectId JavaHost::arrayElement(ObjectId array, int32_t index) {
  return askJvm([&] {
    auto* elements = static_cast<jobjectArray>(instance(array, "[Ljava/lang/Object;"));
    return idOfObject(checked(env()->GetObjectArrayElement(elements, index)));
  });
}

bytecode::MatrixShape JavaHost::shapeOf(ObjectId id) {
  return askJvm([&] {
    if (!matrices_.contains(id)) matrices_.emplace(id, arrays_.matrixOf(instance(id, "[Ljava/lang/Object;")));
    return matrix(id)->shape();
  });
}

bool JavaHost::sharesRows(ObjectId id, ObjectId array) {
  return askJvm([&] {
    return matrix(id)->holds(object(array).get()) ||
           (matrices_.contains(array) && matrix(id)->sharesRowsWith(*matrix(array)));
  });
}

ClassId JavaHost::classValue(ObjectId id) {
  return askJvm([&] { return idOfClass(static_cast<jclass>(instance(id, "java/lang/Class"))); });
}

bool JavaHost::isSharedBox(ObjectId box) {
  const std::string name = className(classOf(box));
  const char primitive = bytecode::boxedPrimitive(name);
  return askJvm([&] {
    jobject value = instance(box, name.c_str());
    jclass owner = env()->GetObjectClass(value);
    jmethodID valueOf =
        checked(env()->GetStaticMethodID(owner, "valueOf", fmt::format("({})L{};", primitive, name).c_str()));
    const jvalue number{.j = Field(value, "value", {primitive}).readPrimitive()};
    return env()->IsSameObject(checked(env()->CallStaticObjectMethodA(owner, valueOf, &number)), value) == JNI_TRUE;
  });
}

std::string JavaHost::stringValue(ObjectId string) {
  return askJvm([&] { return modifiedUtf8(instance(string, "java/lang/String")); });
}

ObjectId JavaHost::idOfObject(jobject object) {
  if (object == nullptr) return ObjectId::Null;
  const auto [entry, isNew] = objectIds_.try_emplace(Identity(object), static_cast<ObjectId>(objects_.size()));
  if (isNew) objects_.push_back(Ref::weak(object));
  return entry->second;
}

ClassId JavaHost::idOfClass(jclass type) {
  const Identity identity(type);
  if (const auto found = classIds_.find(identity); found != classIds_.end()) return found->second;
  classes_.push_back({identity.object(), nameOf(type)});
  return classIds_[identity] = static_cast<ClassId>(classes_.size() - 1);
}

// JNI checks nothing, so a wrong handle from the front end would crash the JVM.
jobject JavaHost::instance(ObjectId id, const char* className) const {
  jobject value = object(id).get();
  if (value == nullptr || env()->IsInstanceOf(value, checked(env()->FindClass(className))) == JNI_FALSE) {
    fail(ErrorKind::Internal, "The front end took something else for a {}", className);
  }
  return value;
}

}  // namespace tornado::jni
