// A module's kernels as machine code in this process.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>

#include "backends/cpu/machine_code.h"
#include "backends/cpu/processor.h"
#include "codegen/llvm/work.h"
#include "ir/target.h"
#include "runtime/device.h"

namespace tornado::cpu {

struct Kernel {
  codegen::llvm::KernelFunction* function = nullptr;
  ir::Mapping mapping = ir::Mapping::Loops;
  int dimensions = 0;
  int groupSize = 0;
  int lanes = 1;
  bool synchronizes = false;
  bool runsInStrips = false;  // of a few columns each
  size_t sharedBytes = 0;
  size_t stackBytes = 0;
  // From its recent launches; 0 before the first.
  mutable std::atomic<double> nanosecondsPerThread = 0;
  mutable std::atomic<unsigned> tinyLaunches = 0;
};

class Program final : public runtime::Program {
 public:
  // For `registers`, see passes::VectorOptions.
  Program(ir::Module& module, const runtime::CompileOptions& options, const ir::Target& target,
          const Processor& processor, int registers = 0);

  const std::string& source() const override { return source_; }
  std::string_view sourceExtension() const override { return "ll"; }
  const Kernel& kernel(size_t index) const { return kernels_.at(index); }

 private:
  std::string source_;
  std::shared_ptr<const MachineCode> code_;
  std::deque<Kernel> kernels_;
};

}  // namespace tornado::cpu
