// The task that launches one kernel of a CudaModule.
#include <fmt/ranges.h>

#include <algorithm>

#include "ir/builder.h"
#include "runtime/cuda_module.h"
#include "runtime/grid.h"

namespace tornado::runtime {
namespace {

using ArrayArgument = CudaCall::ArrayArgument;
using ValueArgument = CudaCall::ValueArgument;

constexpr int64_t kAutomaticBlock = 256;

size_t wordsFor(size_t bytes) { return (bytes + sizeof(ir::Bits) - 1) / sizeof(ir::Bits); }

std::string describe(CudaKind kind, size_t bytes) {
  switch (kind) {
    case CudaKind::Pointer: return "a pointer";
    case CudaKind::Float: return fmt::format("a floating-point number of {} bytes", bytes);
    case CudaKind::IntegerOrPointer:
      if (bytes == sizeof(void*)) return "a pointer or an integer of 8 bytes";
      [[fallthrough]];
    case CudaKind::Integer: return fmt::format("an integer of {} bytes", bytes);
    case CudaKind::Unknown: break;
  }
  return fmt::format("a value of {} bytes", bytes);
}

bool accepts(const CudaParameter& parameter, CudaKind kind, size_t bytes) {
  if (parameter.bytes != bytes) return false;
  if (parameter.kind == CudaKind::Unknown || kind == CudaKind::Unknown) return true;
  return parameter.kind == CudaKind::IntegerOrPointer ? kind != CudaKind::Float : parameter.kind == kind;
}

// The entry function's parameters are the values' bytes, each from the start of a word.
class CudaTask final : public TaskCode {
 public:
  explicit CudaTask(CudaCall call) : call_(std::move(call)) {
    module.cudaSource = "// " + call_.kernel->signature;
    module.entry.name = call_.kernel->name;
    ir::Function& kernel = module.kernels.emplace_back();
    kernel.name = call_.kernel->name;
    kernel.mapping = ir::Mapping::UserGrid;
    kernel.signature.resize(call_.arguments.size());

    ir::Builder body(module, kernel.body);
    for (size_t i = 0; i < call_.arguments.size(); ++i) {
      if (const auto* array = std::get_if<ArrayArgument>(&call_.arguments[i])) addArray(i, *array, kernel);
    }
    body.append(ir::Opcode::Return);

    ir::Builder host(module, module.entry.body);
    std::vector<ir::Value*> operands(3, host.i32(1));
    for (size_t i = 0; i < call_.arguments.size(); ++i) {
      const auto* value = std::get_if<ValueArgument>(&call_.arguments[i]);
      if (value == nullptr) continue;
      kernel.signature[i] = static_cast<int>(kernel.buffers.size() + kernel.parameters.size());
      for (size_t word = 0; word < wordsFor(value->bytes); ++word) {
        kernel.parameters.push_back(module.newValue(ir::kI64, ir::Value::Kind::Parameter));
        module.entry.parameters.push_back(operands.emplace_back(module.newValue(ir::kI64, ir::Value::Kind::Parameter)));
      }
    }
    host.append(ir::Opcode::Launch, std::move(operands));
    host.append(ir::Opcode::Return);
  }

  std::shared_ptr<Program> programOn(Device& device) override {
    CudaCode::Entry entry =
        call_.module->codeOn(device).entry(call_.kernel->symbol, module.kernels.front().signature, call_.sharedBytes);
    mostThreads_ = entry.mostThreads;
    largestBlock_ = device.info().maxGroupSize;
    return std::move(entry.program);
  }

  std::optional<Grid> chooseGrid(const std::optional<Grid>& wish) override {
    Grid grid = wish.value_or(call_.grid.value_or(Grid{.global = {longestArray_.value_or(1), 1, 1}}));
    const int64_t width = std::clamp<int64_t>(grid.global[0], 1, std::min(kAutomaticBlock, mostThreads_));
    const Extent block = grid.local.value_or(Extent{width, 1, 1});
    if (!std::ranges::equal(block, largestBlock_, std::less_equal()) || block[0] * block[1] * block[2] > mostThreads_) {
      fail(ErrorKind::InvalidArgument, "{} cannot run in blocks of {} threads: it allows {}, within {}",
           call_.kernel->name, fmt::join(block, " x "), mostThreads_, fmt::join(largestBlock_, " x "));
    }
    for (size_t axis = 0; axis < block.size(); ++axis) {
      grid.global[axis] = (grid.global[axis] + block[axis] - 1) / block[axis] * block[axis];
    }
    grid.local = block;
    return grid;
  }

  void readScalars(std::span<ir::Bits> scalars) override {
    for (const auto& argument : call_.arguments) {
      const auto* value = std::get_if<ValueArgument>(&argument);
      if (value == nullptr) continue;
      value->read(std::as_writable_bytes(scalars).first(value->bytes));
      scalars = scalars.subspan(wordsFor(value->bytes));
    }
  }

  void print(const ir::PrintSite& /*site*/, std::span<const ir::Bits> /*values*/) override {
    fail(ErrorKind::Internal, "A hand-written kernel has no print sites");
  }

 private:
  void addArray(size_t index, const ArrayArgument& argument, ir::Function& kernel) {
    const auto place = std::ranges::find(bindings, argument.array, &Binding::array) - bindings.begin();
    if (place == std::ssize(bindings)) {
      bindings.push_back({argument.array});
      kernel.buffers.push_back(module.newMemory(fmt::format("parameter {}", index + 1), ir::kI8, ir::Space::Argument));
    }
    kernel.signature[index] = static_cast<int>(place);
    longestArray_ = std::max(longestArray_.value_or(0), static_cast<int64_t>(argument.length));

    ir::Builder body(module, kernel.body);
    body.load(kernel.buffers[place], body.i32(0));
    if (argument.written && !call_.kernel->parameters[index].pointsToConst()) {
      body.store(kernel.buffers[place], body.i32(0), body.i32(0));
    }
  }

  CudaCall call_;
  std::optional<int64_t> longestArray_;
  int64_t mostThreads_ = 1;
  Extent largestBlock_{1, 1, 1};
};

}  // namespace

void checkArguments(const CudaCall& call) {
  const CudaKernel& kernel = *call.kernel;
  if (call.arguments.size() != kernel.parameters.size()) {
    fail(ErrorKind::InvalidArgument, "{} takes {} arguments, and is given {}", kernel.signature,
         kernel.parameters.size(), call.arguments.size());
  }
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const CudaParameter& parameter = kernel.parameters[i];
    const auto* array = std::get_if<ArrayArgument>(&call.arguments[i]);
    if (array != nullptr && !mayPointTo(pointeeOf(parameter.type), array->element)) {
      fail(ErrorKind::InvalidArgument,
           "Parameter {} of {} is {}, and is given an array of {}. A void* or char* parameter takes any array", i + 1,
           kernel.signature, parameter.type, pluralOf(array->element));
    }
    const auto* value = std::get_if<ValueArgument>(&call.arguments[i]);
    if (value != nullptr ? accepts(parameter, value->kind, value->bytes)
                         : accepts(parameter, CudaKind::Pointer, sizeof(void*))) {
      continue;
    }
    fail(ErrorKind::InvalidArgument, "Parameter {} of {} is {}, and is given {}", i + 1, kernel.signature,
         describe(parameter.kind, parameter.bytes),
         value != nullptr ? describe(value->kind, value->bytes) : "an array");
  }
}

std::shared_ptr<TaskCode> cudaTask(CudaCall call) {
  checkArguments(call);
  if (call.grid) checkGrid(*call.grid, call.kernel->name);
  return std::make_shared<CudaTask>(std::move(call));
}

}  // namespace tornado::runtime
