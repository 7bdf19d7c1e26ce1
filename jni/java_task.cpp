#include "jni/java_task.h"

#include <algorithm>

#include "jni/java_atomic.h"
#include "jni/java_cuda.h"
#include "jni/java_fault.h"
#include "jni/java_host.h"
#include "jni/java_library.h"
#include "jni/java_log.h"
#include "jni/java_prebuilt.h"
#include "runtime/plan_errors.h"
#include "support/error.h"

namespace tornado::jni {
namespace {

using bytecode::MemorySource;
using bytecode::ObjectId;
using bytecode::ScalarSource;
using runtime::Binding;

// A bytecode::Assumption that needs no Host.
class Expectation {
 public:
  Expectation(const JavaHost& host, const bytecode::Assumption& assumption)
      : index_(assumption.index), bits_(assumption.expected.bits) {
    if (assumption.field.owner == bytecode::ClassId::None) {
      array_ = host.object(assumption.object);
    } else {
      field_ = host.field(assumption.object, assumption.field);
    }
    if (assumption.expected.object != ObjectId::Null) object_.emplace(host.object(assumption.expected.object));
  }

  bool holds() const {
    if (field_ && !field_->isReference()) return field_->readPrimitive() == bits_;
    const LocalFrame frame;
    jobject value =
        field_ ? field_->readReference() : checked(env()->GetObjectArrayElement(array_.get<jobjectArray>(), index_));
    return object_ ? object_->matches(value) : value == nullptr;
  }

 private:
  std::optional<Field> field_;
  Ref array_;
  int32_t index_;
  ir::Bits bits_;
  std::optional<Identity> object_;
};

class JavaCode final : public runtime::TaskCode, public JavaExceptions {
 public:
  JavaCode(const JavaHost& host, bytecode::Translation translation, ArrayTable& arrays) : classes_(host.classesRead()) {
    module = std::move(translation.module);
    bindings.resize(module.memories.size());
    for (const ScalarSource& source : translation.scalars) addScalar(host, source);
    for (const auto& [id, source] : translation.memories) {
      bindings.at(id) = bind(host, source, module.memories[id], arrays);
    }
    for (const bytecode::Assumption& assumption : translation.assumptions) {
      const LocalFrame frame;
      expectations_.emplace_back(host, assumption);
    }
    for (const auto& [id, matrix] : host.matrices()) matrices_.push_back(matrix);
    for (bytecode::Thrown& described : translation.thrown) thrown.emplace_back(host, std::move(described));
  }

  bool isCurrent() override {
    return std::ranges::all_of(classes_, &ClassVersion::isCurrent) &&
           std::ranges::all_of(expectations_, &Expectation::holds) &&
           std::ranges::all_of(matrices_, &Matrix::isCurrent);
  }

  void readScalars(std::span<ir::Bits> scalars) override {
    flushLog();  // what the compiler had to say comes before the task's own output
    for (size_t i = 0; i < scalars.size(); ++i) {
      Scalar& scalar = scalars_.at(i);
      if (scalar.field) scalar.value = scalar.field->readPrimitive();
      scalars[i] = scalar.value;
    }
    logged.clear();
  }

  std::vector<ir::Bits> parameters() const override {
    std::vector<ir::Bits> values(scalars_.size());
    std::ranges::transform(scalars_, values.begin(), &Scalar::value);
    return values;
  }

  void print(const ir::PrintSite& site, std::span<const ir::Bits> values) override {
    static const Upcall<void(jboolean, jobject, jobject)> upcall("print", "(Z[[B[J)V");
    if (const auto place = bytecode::placeOfThrown(site.message); place && site.message.format.empty()) {
      logged.try_emplace(*place, values.begin(), values.end());
      return;
    }
    const LocalFrame frame;
    upcall(site.toStandardError ? JNI_TRUE : JNI_FALSE, partsOf(site.message), toLongs(values));
  }

 private:
  struct Scalar {
    ir::Bits value = 0;
    std::optional<Field> field;  // if it varies
  };

  void addScalar(const JavaHost& host, const ScalarSource& source) {
    const LocalFrame frame;
    if (source.kind == ScalarSource::Kind::ArrayLength) {
      scalars_.push_back({.value = host.lengthOf(source.object)});
    } else if (source.kind == ScalarSource::Kind::RowLength) {
      scalars_.push_back({.value = host.matrix(source.object)->shape().lengths.at(source.depth)});
    } else if (source.varies) {
      scalars_.push_back({.field = host.field(source.object, source.field)});
    } else {
      scalars_.push_back({.value = host.field(source.object, source.field).readPrimitive()});
    }
  }

  Binding bind(const JavaHost& host, const MemorySource& source, const ir::Memory& memory, ArrayTable& arrays) {
    const LocalFrame frame;
    if (source.kind == MemorySource::Kind::Field) {
      const bool mayBeAtomic = source.object != ObjectId::Null && source.field.name == "value";
      auto cell = mayBeAtomic ? arrayOfAtomic(host.object(source.object), module, memory) : nullptr;
      if (!cell) cell = arrayOfField(host.field(source.object, source.field), memory.element.bytes());
      return {std::move(cell), Binding::Kind::Variable};
    }
    jobject object = host.object(source.object).get();
    const auto kind = source.isAmbient ? Binding::Kind::Ambient : Binding::Kind::Argument;
    if (source.kind == MemorySource::Kind::Array) return {arrays.arrayOf(object), kind};

    const std::shared_ptr<Matrix>& matrix = host.matrix(source.object);
    if (source.kind == MemorySource::Kind::RowTable) return {arrayOfInts(matrix->table())};
    return {matrix, kind};
  }

  std::vector<ClassVersion> classes_;
  std::vector<Scalar> scalars_;
  std::vector<Expectation> expectations_;
  std::vector<std::shared_ptr<Matrix>> matrices_;
};

class JavaTask final : public runtime::Fallback {
 public:
  JavaTask(jobject task, std::string name, ArrayTable& arrays, Anchor anchor)
      : task_(Ref::weak(task)), name_(std::move(name)), arrays_(arrays), anchor_(std::move(anchor)) {}

  std::shared_ptr<runtime::TaskCode> translate() {
    const LocalFrame frame;
    arrays_.forgetUnused();
    jobject lambda = Field(task_.get(), "code", "Ljava/lang/Object;").readReference();
    if (isPrebuilt(lambda)) return translatePrebuilt(lambda, arrays_);
    if (isCudaLaunch(lambda)) return translateCudaLaunch(lambda, arrays_);
    host_ = std::make_unique<JavaHost>(arrays_);
    jobject arguments = Field(task_.get(), "arguments", "[Ljava/lang/Object;").readReference();
    auto code = std::make_shared<JavaCode>(*host_, translate(lambda, arguments), arrays_);
    if (const auto index = findArgument(arguments, [](jobject argument) { return argument == nullptr; })) {
      code->nullRemark = fmt::format("argument {} of the task {} is null", *index, name_);
    }
    env()->SetObjectArrayElement(anchor_.array.get<jobjectArray>(), anchor_.index, host_->objectsMet());
    releaseHost();
    return code;
  }

  std::string_view place() const override { return "the JVM"; }

  // On the JVM a KernelContext is a single thread's.
  bool isFaithful() override {
    static const Upcall<bool(jobject)> holdsContext("holdsKernelContext", "(Ljava/lang/Object;)Z");
    releaseHost();
    return !metContext_ && !holdsContext(task_.get());
  }

  std::vector<Reach> arrays() override {
    static const Upcall<jobject(jobject)> arraysIn("arraysIn", "(Ljava/lang/Object;)[Ljava/lang/Object;");
    const LocalFrame frame;
    std::vector<Reach> reached;
    const auto addAllIn = [&](jobject root, Binding::Kind kind) {
      if (root == nullptr) return;
      forEachElement(arraysIn(root), [&](jobject array) {
        const auto isIt = [&](const Ref& reduced) { return env()->IsSameObject(reduced.get(), array) == JNI_TRUE; };
        reached.push_back({{arrays_.arrayOf(array), kind}});
        if (std::ranges::any_of(reduced_, isIt)) reached.back().reducedElementBytes = elementBytesOf(array);
      });
    };
    forEachElement(Field(task_.get(), "arguments", "[Ljava/lang/Object;").readReference(),
                   [&](jobject argument) { addAllIn(argument, Binding::Kind::Argument); });
    addAllIn(Field(task_.get(), "code", "Ljava/lang/Object;").readReference(), Binding::Kind::Ambient);
    return reached;
  }

  void run() override {
    static const Upcall<void(jobject)> upcall("run", "(Luk/ac/manchester/tornado/internal/JavaTask;)V");
    upcall(task_.get());
  }

 private:
  template <typename Test>
  static std::optional<int> findArgument(jobject arguments, const Test& test) {
    std::optional<int> found;
    int index = 0;
    forEachElement(arguments, [&](jobject argument) {
      if (!found && test(argument)) found = index;
      ++index;
    });
    return found;
  }

  bytecode::Translation translate(jobject lambda, jobject arguments) {
    try {
      return host_->translate(lambda, arguments);
    } catch (const Error&) {
      jclass segments = checked(env()->FindClass("java/lang/foreign/MemorySegment"));
      const auto index = findArgument(arguments, [&](jobject argument) {
        return argument != nullptr && env()->IsInstanceOf(argument, segments) == JNI_TRUE;
      });
      if (!index) throw;
      throw runtime::UnusableArgument(fmt::format(
          "argument {} is a MemorySegment. Copy it to an array, as with FloatArray.fromSegment, or share it with "
          "fromSegmentShallow if it begins with room for a header.",
          *index));
    }
  }

  size_t elementBytesOf(jobject array) {
    const auto data = nativeDataOf(array);
    const jsize length = data ? data->length : env()->GetArrayLength(static_cast<jarray>(array));
    return length == 0 ? 0 : arrays_.arrayOf(array)->bytes() / length;
  }

  void releaseHost() {
    if (!host_) return;
    const LocalFrame frame;
    reduced_.clear();
    for (const ObjectId array : host_->reducedArrays()) reduced_.push_back(host_->object(array));
    metContext_ = host_->hasMetInstanceOf(checked(env()->FindClass("uk/ac/manchester/tornado/api/KernelContext")));
    host_.reset();
  }

  Ref task_;
  std::string name_;  // "graph.task"
  ArrayTable& arrays_;
  Anchor anchor_;
  std::unique_ptr<JavaHost> host_;  // of a translation that is under way, or has failed
  std::vector<Ref> reduced_;        // weak
  bool metContext_ = false;
};

}  // namespace

runtime::Task makeTask(jobject task, const std::string& graph, ArrayTable& arrays, Anchor anchor) {
  std::string id = fromBytes(Field(task, "id", "[B").readReference());
  jobject code = Field(task, "code", "Ljava/lang/Object;").readReference();
  if (isLibraryLaunch(code)) {
    return {.name = std::move(id), .translateFor = [launch = Ref::weak(code), &arrays](const runtime::TaskSite& site) {
              const LocalFrame frame;
              return translateLibraryLaunch(launch.get(), arrays, site);
            }};
  }
  auto source = std::make_shared<JavaTask>(task, graph + "." + id, arrays, std::move(anchor));
  return {.name = std::move(id),
          .translate = [source] { return source->translate(); },
          .fallback = isPrebuilt(code) || isCudaLaunch(code) ? nullptr : source};
}

}  // namespace tornado::jni
