// A static Java method as a kernel, with no JVM.
#include <dlfcn.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>

#include "api/boundary.h"
#include "api/classes/class_path_host.h"
#include "api/classes/class_writer.h"
#include "api/kernel.h"
#include "bytecode/class_file.h"
#include "bytecode/names.h"
#include "bytecode/translate.h"
#include "passes/rewriting/rewrite.h"
#include "support/large_stack.h"

namespace tornado::api {
namespace {

using bytecode::ObjectId;

constexpr std::string_view kContext = "Luk/ac/manchester/tornado/api/KernelContext;";
constexpr std::string_view kLambda = "tornado/Task$$Lambda";

// Java's own arrays by their descriptors, and the API's by their simple names.
constexpr auto kArrays = std::to_array<std::pair<std::string_view, tornado_type>>({
    {"[Z", TORNADO_BOOL},
    {"[B", TORNADO_I8},
    {"[S", TORNADO_I16},
    {"[C", TORNADO_U16},
    {"[I", TORNADO_I32},
    {"[J", TORNADO_I64},
    {"[F", TORNADO_F32},
    {"[D", TORNADO_F64},
    {"ByteArray", TORNADO_I8},
    {"Int8Array", TORNADO_I8},
    {"ShortArray", TORNADO_I16},
    {"CharArray", TORNADO_U16},
    {"IntArray", TORNADO_I32},
    {"LongArray", TORNADO_I64},
    {"FloatArray", TORNADO_F32},
    {"DoubleArray", TORNADO_F64},
    {"HalfFloatArray", TORNADO_F16},
});

// After the caller's own come the SDK's jar and the JDK's classes, where those exist.
ClassPath classPathOf(const std::string& given) {
  ClassPath path;
  for (const std::string& entry : splitWords(given, ":")) path.add(entry);
  std::vector<std::filesystem::path> standard;
  if (Dl_info library{}; dladdr(&kArrays, &library) != 0) {
    standard.push_back(std::filesystem::path(library.dli_fname).parent_path() /
                       "../share/java/tornado/tornado-cuda.jar");
  }
  if (const char* jdk = std::getenv("JAVA_HOME"))
    standard.push_back(std::filesystem::path(jdk) / "jmods/java.base.jmod");
  for (const std::filesystem::path& archive : standard) {
    if (std::error_code ignored; std::filesystem::exists(archive, ignored)) path.add(archive);
  }
  return path;
}

class ClassCode final : public GeneratedCode {
 public:
  bool isCurrent() override {
    return std::ranges::all_of(fixed, [](const auto& value) { return value.first() == value.second; });
  }

  // The values that size an array, and so are constants in the IR.
  std::vector<std::pair<std::function<ir::Bits()>, ir::Bits>> fixed;
};

class ClassKernel final : public Kernel {
 public:
  // `method` is "a.b.C#name", perhaps with a descriptor after it.
  ClassKernel(const std::string& classPath, std::string method)
      : path_(classPathOf(classPath)), name_(std::move(method)) {
    const size_t mark = name_.find('#');
    if (mark == std::string::npos) fail(ErrorKind::InvalidArgument, "'{}' is not of the form a.b.Class#method", name_);
    owner_ = name_.substr(0, mark);
    std::ranges::replace(owner_, '.', '/');
    const std::optional<std::string> bytes = path_.find(owner_);
    if (!bytes) fail(ErrorKind::InvalidArgument, "The class {} is not in {}", name_.substr(0, mark), classPath);
    chooseMethod(bytecode::ClassFile({reinterpret_cast<const uint8_t*>(bytes->data()), bytes->size()}),
                 name_.substr(mark + 1));
    for (const std::string_view descriptor : bytecode::parameterDescriptors(descriptor_)) {
      takesContext_ |= descriptor == kContext;
      if (descriptor != kContext) parameters_.push_back(parameterOf(descriptor));
    }
  }

  const std::string& name() const override { return name_; }
  bool needsGrid() const override { return takesContext_; }
  void check(std::span<const Argument> arguments) const override { checkArguments(name_, parameters_, arguments); }

  std::shared_ptr<runtime::TaskCode> bind(std::span<const Argument> arguments, ArrayTable& arrays,
                                          size_t /*sharedBytes*/) const override {
    ClassPathHost host(path_);
    host.load(std::string(kLambda), lambdaClass(kLambda, owner_, method_, descriptor_));
    bytecode::Task task{host.newObject(kLambda)};
    std::map<ObjectId, std::function<ir::Bits()>> scalars;
    std::map<ObjectId, std::shared_ptr<runtime::Array>> buffers;
    std::vector<ObjectId> objects;  // for `arguments`
    for (const std::string_view descriptor : bytecode::parameterDescriptors(descriptor_)) {
      if (descriptor == kContext) {
        task.arguments.push_back(host.newObject(descriptor));
        continue;
      }
      const Argument& argument = arguments[objects.size()];
      ObjectId id{};
      if (argument.isArray()) {
        const std::shared_ptr<runtime::Array> array = arrays.arrayOf(argument);
        const auto same = std::ranges::find(buffers, array, &decltype(buffers)::value_type::second);
        id = host.newObject(descriptor, static_cast<ir::Bits>(argument.length()));
        if (same != buffers.end()) id = sameArray(host, same->first, id);
        buffers[id] = array;
        scalars[id] = [length = static_cast<ir::Bits>(argument.length())] { return length; };
      } else {
        const auto read = [argument, type = parameters_[objects.size()].type] { return argument.valueAs(type); };
        id = host.newObject(bytecode::boxClass(descriptor[0]), read());
        scalars[id] = read;
      }
      objects.push_back(task.arguments.emplace_back(id));
    }

    bytecode::Translation translation = translate(host, task);
    auto code = std::make_shared<ClassCode>();
    code->module = std::move(translation.module);
    code->bindings.resize(code->module.memories.size());
    passes::MemorySet written;
    runOnLargeStack([&] { written = passes::writtenIn(code->module.entry.body); });
    std::vector<Parameter> parameters = parameters_;
    for (const auto& [id, source] : translation.memories) {
      code->bindings[id].array = given(buffers, source.object, source.field);
      for (size_t i = 0; i < objects.size(); ++i) {
        parameters[i].written |= objects[i] == source.object && written.contains(&code->module.memories[id]);
      }
    }
    checkArguments(name_, parameters, arguments);
    for (const bytecode::ScalarSource& source : translation.scalars) {
      code->scalars.push_back(given(scalars, source.object, source.field));
    }
    for (const auto& [id, bits] : host.valuesRead()) code->fixed.emplace_back(scalars.at(id), bits);
    return code;
  }

 private:
  void chooseMethod(const bytecode::ClassFile& file, const std::string& wanted) {
    Words matches;
    for (const bytecode::Member& member : file.methods) {
      const std::string full = fmt::format("{}{}", member.name, member.descriptor);
      if (!member.isStatic() || !member.descriptor.ends_with(")V") || (member.name != wanted && full != wanted))
        continue;
      matches.push_back(full);
      method_ = member.name;
      descriptor_ = member.descriptor;
    }
    if (matches.empty()) fail(ErrorKind::InvalidArgument, "There is no static void method {}", name_);
    if (matches.size() > 1) {
      fail(ErrorKind::InvalidArgument, "{} is overloaded. Name one of: {}", name_, fmt::join(matches, " "));
    }
  }

  Parameter parameterOf(std::string_view descriptor) const {
    if (descriptor == "Z") return {.type = ir::kBool};
    if (!bytecode::isReference(descriptor)) return {.type = bytecode::storageType(descriptor[0])};
    for (const auto& [name, type] : kArrays) {
      if (descriptor == name || descriptor == fmt::format("L{}types/arrays/{};", bytecode::kApiPackage, name)) {
        return {.isArray = true, .wanted = type};
      }
    }
    fail(ErrorKind::Unsupported,
         "{} takes a {}. Without a JVM, a kernel takes numbers, their arrays and a KernelContext", name_,
         bytecode::javaName(descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2) : descriptor));
  }

  ObjectId sameArray(ClassPathHost& host, ObjectId earlier, ObjectId later) const {
    if (host.classOf(earlier) == host.classOf(later)) return earlier;
    fail(ErrorKind::InvalidArgument, "{} cannot be given one array for parameters of two classes", name_);
  }

  template <typename T>
  const T& given(const std::map<ObjectId, T>& known, ObjectId object, const bytecode::FieldId& field) const {
    if (const auto found = known.find(object); found != known.end()) return found->second;
    fail(ErrorKind::Unsupported, "{} uses the field {}, which has no value without a JVM. Make it an argument", name_,
         bytecode::toUtf8(field.name));
  }

  static bytecode::Translation translate(ClassPathHost& host, const bytecode::Task& task) {
    bytecode::Translation translation;
    try {
      runOnLargeStack([&] { translation = bytecode::translate(host, task); });
    } catch (const Error& error) {
      if (!host.hasUsedStandIns()) throw;
      fail(error.kind(), "{}\nOnly the JDK's plain arithmetic is built in. For the rest, set JAVA_HOME to a JDK.",
           error.what());
    }
    return translation;
  }

  ClassPath path_;
  std::string name_;
  std::string owner_;
  std::string method_;
  std::string descriptor_;
  std::vector<Parameter> parameters_;  // but for a KernelContext
  bool takesContext_ = false;
};

}  // namespace
}  // namespace tornado::api

using namespace tornado::api;

tornado_status tornado_kernel_from_class(const char* class_path, const char* method, tornado_kernel** kernel) {
  return guarded([&] {
    tornado_kernel*& result = required(kernel, "place for the kernel");
    result = new tornado_kernel{
        std::make_shared<ClassKernel>(requiredText(class_path, "class path"), requiredText(method, "method"))};
  });
}
