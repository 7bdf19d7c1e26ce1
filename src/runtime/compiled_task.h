// A task that is ready to run on one device: its host program, its kernels and its own buffers.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/compile.h"
#include "runtime/device_queue.h"
#include "runtime/graph.h"
#include "runtime/memory_budget.h"
#include "runtime/once_warnings.h"
#include "runtime/task_grid.h"

namespace tornado::runtime {

class CompiledTask final : private HostProgram::Effects {
 public:
  // An Argument memory that the task touches.
  struct Argument {
    const ir::Memory* memory = nullptr;
    const Binding* binding = nullptr;
    bool written = false;
    std::vector<HostRange> ranges;
  };

  // `name` is "graph.task". The budget, the options and the plan's warnings outlive the task.
  CompiledTask(std::string name, std::shared_ptr<TaskCode> code, const std::optional<Grid>& grid, DeviceQueue& queue,
               MemoryBudget& budget, const Options& options, const Words& compilerFlags,
               OnceWarnings* warnings = nullptr, const Decider& decider = {});

  const std::string& name() const { return name_; }
  TaskCode& code() const { return *code_; }
  DeviceQueue& queue() const { return queue_; }
  MemoryBudget& budget() const { return budget_; }
  const Options& options() const { return options_; }
  const std::optional<Grid>& grid() const { return grid_.wish(); }
  // May be null.
  const TaskRecords* records() const { return compilation_.records ? &*compilation_.records : nullptr; }
  const std::vector<Argument>& arguments() const { return arguments_; }
  // Compiling them is left to the caller, or else to the first launch.
  KernelSet& kernels() const { return *compilation_.kernels; }
  const std::shared_ptr<const passes::ElementwiseTask>& elementwise() const { return compilation_.elementwise; }
  void setGrid(const std::optional<Grid>& grid);
  // False once the task has to be translated and compiled again, for its objects, its grid or a faster schedule.
  bool isCurrent() const { return !hasFasterSchedule_ && grid_.suitsCompilation() && code_->isCurrent(); }
  // Its kernels are then not worth compiling ahead of their launch.
  bool awaitsGrid() const { return grid_.isAwaited(); }

  // One execution is readScalars(), then bind() for each argument, then run().
  void readScalars();
  std::span<const ir::Bits> scalars() const { return compilation_.host->parameters(); }
  // False if this execution overwrites the whole array without reading it.
  bool needsContents(const Argument& argument) const;
  // False if this execution is sure not to throw.
  bool mayFault();
  void bind(const Argument& argument, Buffer& buffer) { buffers_[argument.memory->id] = &buffer; }
  Buffer* boundTo(const ir::Memory& memory) const { return buffers_[memory.id]; }
  // Work may still be queued on return. The first time, it tunes the task if the options say so.
  void run();

  void releaseTemporaries();

  // May end a run, by throwing.
  std::function<void(const ir::Function& kernel)> beforeLaunch;

 private:
  struct Temporary {
    MemoryBudget::Charge charge;
    PooledBuffer buffer;
  };

  void launch(int kernel, std::span<const ir::Bits, 3> extent, std::span<const ir::Bits> scalars) override;
  void clear(const ir::Memory& memory) override;
  ir::Bits load(const ir::Memory& memory, int32_t index) override;
  void print(int site, std::span<const ir::Bits> values) override;
  void fault(int site, int32_t first, int32_t second) override;

  Buffer& bufferOf(const ir::Memory& memory);
  void printKernelOutput();
  void printThreadInfo(const ir::Function& kernel, const Launch& launch, const LaunchShape& shape) const;

  std::string name_;
  std::shared_ptr<TaskCode> code_;
  DeviceQueue& queue_;
  MemoryBudget& budget_;
  const Options& options_;
  OnceWarnings ownWarnings_;
  OnceWarnings& warnings_;
  TaskGrid grid_;
  Compilation compilation_;
  std::vector<Argument> arguments_;
  std::vector<Buffer*> buffers_;  // by Memory::id
  std::vector<Temporary> temporaries_;
  std::vector<Buffer*> launchBuffers_;
  std::vector<const ir::Memory*> measured_;  // whose lengths the host program asks for
  std::vector<bool> canFault_;               // by place in Module::kernels
  bool hasTriedTuning_ = false;
  bool hasFasterSchedule_ = false;
};

}  // namespace tornado::runtime
