#include "backends/cpu/program.h"

#include <unordered_set>

#include "backends/cpu/jit.h"
#include "codegen/llvm/source.h"
#include "passes/pipeline/legalize.h"
#include "passes/vectorize/vectorize.h"
#include "support/error.h"

namespace tornado::cpu {
namespace {

// An upper bound: the private arrays, and room to spill every value several times.
size_t frameBytes(const ir::Function& function) {
  constexpr size_t kBytesPerOp = 256;
  size_t bytes = 0;
  std::unordered_set<const ir::Memory*> arrays;
  ir::walk(function.body, [&](const ir::Op& op) {
    bytes += kBytesPerOp * (1 + op.operands.size());
    if (op.memory && op.memory->space == ir::Space::Private && arrays.insert(op.memory).second) {
      bytes += static_cast<size_t>(op.memory->length) * op.memory->element.bytes();
    }
  });
  return bytes;
}

size_t stackBytes(const ir::Module& module, const ir::Function& kernel) {
  constexpr size_t kMargin = 64 << 10;  // for the runtime's own functions, and signals
  constexpr size_t kLargestFrame = 1 << 30;
  size_t bytes = kMargin + frameBytes(kernel);
  for (const ir::Function& routine : module.routines) bytes += frameBytes(routine);
  if (bytes > kLargestFrame) {
    fail(
        ErrorKind::Unsupported,
        "The arrays that {} creates take {} MiB for each thread, and the CPU device allows {}. Pass them as arguments.",
        kernel.name, bytes >> 20, kLargestFrame >> 20);
  }
  return bytes;
}

}  // namespace

Program::Program(ir::Module& module, const runtime::CompileOptions& options, const ir::Target& target,
                 const Processor& processor, int registers) {
  if (module.kernels.empty()) return;
  passes::legalize(module, target, {options.fuseMultiplyAdd, registers, options.observer});
  for (const ir::Function& function : module.kernels) {
    Kernel& kernel = kernels_.emplace_back();
    kernel.mapping = function.mapping;
    kernel.dimensions = function.dimensions;
    kernel.groupSize = function.groupSize;
    kernel.lanes = function.lanes;
    kernel.runsInStrips = function.gathersAcrossRows && function.dimensions > 1;
    kernel.synchronizes = passes::synchronizes(function);
    kernel.sharedBytes = codegen::llvm::sharedBytes(function);
    kernel.stackBytes = stackBytes(module, function);
  }
  codegen::llvm::Source source = codegen::llvm::generate(module);
  source_ = std::move(source.text);
  if (options.onSource) options.onSource(source_, sourceExtension());
  code_ = compile(source_, processor);
  for (size_t i = 0; i < kernels_.size(); ++i) {
    kernels_[i].function = code_->find<codegen::llvm::KernelFunction>(source.symbols[i]);
    if (kernels_[i].function == nullptr) fail(ErrorKind::Internal, "the compiled code lacks {}", source.symbols[i]);
  }
}

}  // namespace tornado::cpu
