#include "runtime/source_task.h"

#include <algorithm>
#include <cctype>
#include <limits>
#include <utility>

#include "ir/builder.h"
#include "runtime/cuda_kernels.h"
#include "runtime/user_source.h"
#include "support/error.h"

namespace tornado::runtime {
namespace {

using Argument = SourceTask::Argument;

// The driver would take any arguments at all, so the compiler compares them with the kernel's type.
constexpr std::string_view kSignatureTraits = R"(namespace tornado_check {
enum { kPointer = -3, kFloat, kDouble };  // any other type counts as an integer, and is known by its size
template <class T> struct Kind { static constexpr int value = sizeof(T); };
template <class T> struct Kind<T*> { static constexpr int value = kPointer; };
template <> struct Kind<float> { static constexpr int value = kFloat; };
template <> struct Kind<double> { static constexpr int value = kDouble; };
template <class Kernel> struct Signature;
template <class... Parameter> struct Signature<void(Parameter...)> {
  static constexpr int count = sizeof...(Parameter);
  static constexpr __device__ bool takes(int index, int least, int most) {
    constexpr int kinds[] = {Kind<Parameter>::value..., 0};
    return index >= count || (kinds[index] >= least && kinds[index] <= most);
  }
};
}
)";

struct Requirement {
  std::string kinds;  // the last two arguments of takes()
  std::string words;
};

Requirement requirementFor(const Argument& argument) {
  const auto exactly = [](std::string_view kind) {
    return fmt::format("tornado_check::{0}, tornado_check::{0}", kind);
  };
  if (std::holds_alternative<SourceTask::Pointer>(argument)) return {exactly("kPointer"), "a pointer"};
  const auto* scalar = std::get_if<SourceTask::Scalar>(&argument);
  const ir::Type type = scalar != nullptr ? scalar->type : ir::kI64;
  if (type == ir::kF32) return {exactly("kFloat"), "a float"};
  if (type == ir::kF64) return {exactly("kDouble"), "a double"};
  return {fmt::format("{}, 8", type.bytes()), fmt::format("an integer of {} bits", type.bytes() * 8)};
}

std::string signatureCheck(const std::string& kernel, std::span<const Argument> arguments) {
  const std::string signature = fmt::format("tornado_check::Signature<decltype({})>", kernel);
  std::string text = fmt::format("static_assert({0}::count == {1},\n  \"{2} is given {1} arguments\");\n", signature,
                                 arguments.size(), kernel);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Requirement requirement = requirementFor(arguments[i]);
    text += fmt::format("static_assert({}::takes({}, {}),\n  \"parameter {} of {} is given {}\");\n", signature, i,
                        requirement.kinds, i + 1, kernel, requirement.words);
  }
  return text;
}

bool fits(const Argument& argument, const CudaParameter& parameter) {
  const auto* scalar = std::get_if<SourceTask::Scalar>(&argument);
  const ir::Type type = scalar != nullptr ? scalar->type : ir::kI64;
  const auto bytes = static_cast<size_t>(type.bytes());
  if (type == ir::kF32 || type == ir::kF64)
    return parameter.kind != CudaKind::IntegerOrPointer && parameter.bytes == bytes;
  return parameter.kind != CudaKind::Float && parameter.bytes >= bytes && parameter.bytes <= sizeof(ir::Bits);
}

void checkPtxSignature(std::string_view ptx, const std::string& symbol, std::span<const Argument> arguments) {
  const std::vector<CudaKernel> kernels = kernelsIn(ptx);
  const auto kernel = std::ranges::find(kernels, symbol, &CudaKernel::symbol);
  if (kernel == kernels.end()) fail(ErrorKind::InvalidArgument, "The PTX has no kernel {}", symbol);
  if (kernel->parameters.size() != arguments.size()) {
    fail(ErrorKind::InvalidArgument, "{} has {} parameters, and is given {} arguments", symbol,
         kernel->parameters.size(), arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (fits(arguments[i], kernel->parameters[i])) continue;
    fail(ErrorKind::InvalidArgument, "Parameter {} of {} is given {}, which does not fit it", i + 1, symbol,
         requirementFor(arguments[i]).words);
  }
}

bool isIdentifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
}

ir::Memory* memoryOf(const Argument& argument) {
  const auto* pointer = std::get_if<SourceTask::Pointer>(&argument);
  return pointer != nullptr ? pointer->memory : nullptr;
}

// The entry function's parameters are the global sizes.
ir::Value* valueOf(const Argument& argument, ir::Module& module) {
  if (const auto* size = std::get_if<SourceTask::GlobalSize>(&argument)) return module.entry.parameters.at(size->axis);
  const auto* scalar = std::get_if<SourceTask::Scalar>(&argument);
  return scalar != nullptr ? module.constant(scalar->type, scalar->bits) : module.constant(ir::kI64, 0);
}

void describeAccesses(ir::Builder body, std::span<const Argument> arguments) {
  for (const Argument& argument : arguments) {
    ir::Memory* memory = memoryOf(argument);
    if (memory == nullptr) continue;
    const auto& pointer = std::get<SourceTask::Pointer>(argument);
    if (pointer.read) body.load(memory, body.i32(0));
    if (pointer.written) body.store(memory, body.i32(0), body.zero(memory->element.widened()));
  }
  body.append(ir::Opcode::Return);
}

}  // namespace

SourceTask::SourceTask(std::string_view source, Language language) : language_(language) {
  if (language == Language::Cuda) {
    module.cudaSource = fmt::format("{}{}", kSignatureTraits, source);
  } else if (language == Language::Ptx) {
    module.cudaSource = source;
  } else {
    module.openClSource = fmt::format("\n{}", source);
  }
  module.entry.name = "task";
  for (const char* axis : {"globalX", "globalY", "globalZ"}) {
    module.entry.parameters.push_back(module.newValue(ir::kI64, ir::Value::Kind::Parameter, nullptr, axis));
  }
  ir::Builder(module, module.entry.body).append(ir::Opcode::Return);
}

void SourceTask::include(std::string_view file, std::string_view source) {
  (language_ == Language::Cuda ? module.cudaSource : module.openClSource) +=
      fmt::format("\n{}{}\n", lineDirective(file), cleanSource(file, source));
}

ir::Memory* SourceTask::bind(std::string name, std::shared_ptr<Array> array) {
  const auto known = std::ranges::find(bindings, array, &Binding::array);
  if (known != bindings.end()) return &module.memories[known - bindings.begin()];
  bindings.push_back({std::move(array)});
  return module.newMemory(std::move(name), ir::kI8, ir::Space::Argument);
}

ir::Memory* SourceTask::temporary(std::string name, size_t bytes) {
  const size_t words = (bytes + sizeof(int64_t) - 1) / sizeof(int64_t);
  if (words > std::numeric_limits<int32_t>::max()) {
    fail(ErrorKind::Unsupported, "'{}' needs a temporary buffer of {} bytes, and those are under 16 GB", name, bytes);
  }
  bindings.emplace_back();
  return module.newMemory(std::move(name), ir::kI64, ir::Space::Temporary, static_cast<int32_t>(words));
}

void SourceTask::launch(const std::string& kernel, std::span<const Argument> arguments) {
  addLaunch({.name = kernel, .mapping = ir::Mapping::UserGrid}, 1, arguments);
}

void SourceTask::launch(const std::string& kernel, int32_t groups, int groupSize, std::span<const Argument> arguments) {
  addLaunch({.name = kernel, .mapping = ir::Mapping::FixedGroups, .groupSize = groupSize}, groups, arguments);
}

void SourceTask::addLaunch(ir::Function kernel, int32_t groups, std::span<const Argument> arguments) {
  if (!isIdentifier(kernel.name)) fail(ErrorKind::InvalidArgument, "'{}' is not the name of a kernel", kernel.name);
  if (language_ == Language::Cuda) include("the launch of " + kernel.name, signatureCheck(kernel.name, arguments));
  if (language_ == Language::Ptx) checkPtxSignature(module.cudaSource, kernel.name, arguments);

  for (const Argument& argument : arguments) {
    ir::Memory* memory = memoryOf(argument);
    if (memory != nullptr && std::ranges::count(kernel.buffers, memory) == 0) kernel.buffers.push_back(memory);
  }
  ir::Builder host(module, module.entry.body);
  std::vector<ir::Value*> operands{host.i32(groups), host.i32(1), host.i32(1)};
  for (const Argument& argument : arguments) {
    if (ir::Memory* memory = memoryOf(argument)) {
      kernel.signature.push_back(static_cast<int>(std::ranges::find(kernel.buffers, memory) - kernel.buffers.begin()));
    } else if (language_ == Language::OpenCl && std::holds_alternative<Pointer>(argument)) {
      kernel.signature.push_back(kNull);
    } else {
      kernel.signature.push_back(static_cast<int>(kernel.buffers.size() + kernel.parameters.size()));
      operands.push_back(valueOf(argument, module));
      kernel.parameters.push_back(module.newValue(operands.back()->type, ir::Value::Kind::Parameter));
    }
  }
  describeAccesses({module, kernel.body}, arguments);

  host.append(ir::Opcode::Launch, std::move(operands))->get<attr::Launch>().kernel =
      static_cast<int32_t>(module.kernels.size());
  std::iter_swap(host.region->ops.end() - 1, host.region->ops.end() - 2);  // the return stays last
  module.kernels.push_back(std::move(kernel));
}

void SourceTask::readScalars(std::span<ir::Bits> scalars) { std::ranges::copy(globalSize_, scalars.begin()); }

void SourceTask::print(const ir::PrintSite& /*site*/, std::span<const ir::Bits> /*values*/) {
  fail(ErrorKind::Internal, "A hand-written kernel has no print sites");
}

}  // namespace tornado::runtime
