#include "jni/java_prebuilt.h"

#include "runtime/prebuilt_task.h"

namespace tornado::jni {
namespace {

using runtime::PrebuiltKernel;

ir::Type typeOf(ir::Bits descriptor) {
  switch (descriptor) {
    case 'B': return ir::kI8;
    case 'S': return ir::kI16;
    case 'J': return ir::kI64;
    case 'F': return ir::kF32;
    case 'D': return ir::kF64;
    default: return ir::kI32;
  }
}

void addArgument(PrebuiltKernel& kernel, jobject argument, ArrayTable& arrays) {
  const auto number = [&](const char* name, const char* type) { return Field(argument, name, type).readPrimitive(); };
  const std::string type = nameOf(env()->GetObjectClass(argument));
  if (type.ends_with("$Context")) {
    kernel.arguments.emplace_back(PrebuiltKernel::Context{});
    return;
  }
  if (type.ends_with("$Scalar")) {
    kernel.arguments.emplace_back(runtime::SourceTask::Scalar{typeOf(number("type", "C")), number("bits", "J")});
    return;
  }
  kernel.arguments.emplace_back(PrebuiltKernel::ArrayArgument{
      .array = arrays.arrayOf(Field(argument, "array", "Ljava/lang/Object;").readReference()),
      .written = number("written", "Z") != 0,
      .length = static_cast<int32_t>(number("length", "I")),
      .lengthOffset = static_cast<int32_t>(number("lengthOffset", "I")),
      .headerBytes = static_cast<int32_t>(number("headerBytes", "I"))});
}

}  // namespace

bool isPrebuilt(jobject code) {
  return nameOf(env()->GetObjectClass(code)) == "uk/ac/manchester/tornado/internal/PrebuiltKernel";
}

std::shared_ptr<runtime::TaskCode> translatePrebuilt(jobject code, ArrayTable& arrays) {
  const LocalFrame frame;
  const auto text = [&](const char* name) { return fromBytes(Field(code, name, "[B").readReference()); };
  PrebuiltKernel kernel{.file = text("file"), .source = text("source"), .entry = text("entry")};
  if (jobject atomics = Field(code, "atomics", "[I").readReference()) kernel.atomics = arrays.arrayOf(atomics);
  forEachElement(Field(code, "arguments", "[Ljava/lang/Object;").readReference(),
                 [&](jobject argument) { addArgument(kernel, argument, arrays); });
  return runtime::prebuiltTask(kernel);
}

}  // namespace tornado::jni
