#include "backends/cpu/program.h"

#include <map>
#include <mutex>
#include <unordered_set>

#include "backends/cpu/c_compiler.h"
#include "backends/cpu/math_library.h"
#include "backends/cpu/worker.h"
#include "passes/pipeline/legalize.h"
#include "passes/vectorize/vectorize.h"
#include "runtime/kernel_cache.h"
#include "support/error.h"

namespace tornado::cpu {
namespace {

using codegen::c::Target;

// An upper bound: the private arrays, room to spill every value several times, and room for callees and signals.
size_t stackBytes(const ir::Function& kernel) {
  constexpr size_t kBytesPerOp = 256;
  constexpr size_t kMargin = 64 << 10;
  constexpr size_t kLargestFrame = 1 << 30;
  size_t bytes = kMargin;
  std::unordered_set<const ir::Memory*> arrays;
  ir::walk(kernel.body, [&](const ir::Op& op) {
    bytes += kBytesPerOp * (1 + op.operands.size());
    if (op.memory && op.memory->space == ir::Space::Private && arrays.insert(op.memory).second) {
      bytes += static_cast<size_t>(op.memory->length) * op.memory->element.bytes();
    }
  });
  if (bytes > kLargestFrame) {
    fail(
        ErrorKind::Unsupported,
        "The arrays that {} creates take {} MiB for each thread, and the CPU device allows {}. Pass them as arguments.",
        kernel.name, bytes >> 20, kLargestFrame >> 20);
  }
  return bytes;
}

void bindImports(const SharedLibrary& library, Target target) {
  const auto bind = [&](const char* name, auto* function) {
    if (auto* pointer = library.find<decltype(function)>(name)) *pointer = function;
  };
  bind(codegen::c::kFaultImport, Worker::fault);
  bind(codegen::c::kBarrierImport, Worker::barrier);
  bind(codegen::c::kExchangeImport, Worker::exchange);
  bind(codegen::c::kShiftImport, Worker::shift);
  bindMathImports(library, target);
}

// Tasks with the same code, such as the layers of a network, share one copy of it, which then stays in the caches.
std::shared_ptr<const SharedLibrary> load(const CCompiler& compiler, const std::string& source) {
  using Key = std::pair<const CCompiler*, std::string>;
  static std::mutex mutex;
  static auto* const loaded = new std::map<Key, std::weak_ptr<const SharedLibrary>>;
  const Key key{&compiler, runtime::KernelCache::key({source})};
  {
    const std::lock_guard lock(mutex);
    std::erase_if(*loaded, [](const auto& entry) { return entry.second.expired(); });
    const auto found = loaded->find(key);
    if (auto library = found != loaded->end() ? found->second.lock() : nullptr) return library;
  }
  auto library = std::make_shared<const SharedLibrary>(compiler.build(source));
  bindImports(*library, compiler.target());
  const std::lock_guard lock(mutex);
  (*loaded)[key] = library;
  return library;
}

}  // namespace

Program::Program(ir::Module& module, const runtime::CompileOptions& options, int registers) {
  if (module.kernels.empty()) return;
  const CCompiler& compiler = CCompiler::find(options.compilerFlags);
  const Target instructions = compiler.target();
  const ir::Target target{.vectorBytes = instructions == Target::Avx512 ? 64
                                         : instructions == Target::Avx2 ? 32
                                                                        : 16,
                          .hasFma = instructions != Target::Portable};
  passes::legalize(module, target, {options.fuseMultiplyAdd, registers, options.observer});
  for (const ir::Function& function : module.kernels) {
    Kernel& kernel = kernels_.emplace_back();
    kernel.mapping = function.mapping;
    kernel.dimensions = function.dimensions;
    kernel.groupSize = function.groupSize;
    kernel.lanes = function.lanes;
    kernel.runsInStrips = function.gathersAcrossRows && function.dimensions > 1;
    kernel.synchronizes = passes::synchronizes(function);
    kernel.sharedBytes = codegen::c::sharedBytes(function);
    kernel.stackBytes = stackBytes(function);
  }
  codegen::Source source = codegen::c::generate(module, compiler.target());
  source_ = std::move(source.text);
  if (options.onSource) options.onSource(source_, "c");
  library_ = load(compiler, source_);
  for (size_t i = 0; i < kernels_.size(); ++i) {
    kernels_[i].function = library_->require<codegen::c::KernelFunction>(source.symbols[i].c_str());
  }
}

}  // namespace tornado::cpu
