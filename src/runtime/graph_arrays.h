// The transfer policy: which transitions of its arrays' Residences a graph asks for, and when. docs/plans.md has the
// rules.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/compiled_task.h"
#include "runtime/plan_arrays.h"

namespace tornado::runtime {

class GraphArrays {
 public:
  // What runs a task: a device, or the host, or for now nothing.
  struct Runner {
    const std::string* name = nullptr;
    CompiledTask* compiled = nullptr;
    std::optional<std::vector<Fallback::Reach>> reachedOnHost;
  };

  // Call again whenever a task changes, while the queues are idle.
  void link(PlanArrays& arrays, const std::string& graph, const std::vector<Transfer>& transfers,
            std::span<const Runner> tasks);

  // Call once the rows of a matrix have taken over from it.
  void split(const PlanArray& matrix);

  // Whether the graph uploads arrays that only later graphs use.
  bool suppliesOthers() const;
  // Whether its transfers name objects, which may be given other arrays.
  bool namesObjects() const { return namesObjects_; }
  bool has(const Array& array) const;
  // Whether it writes what a graph that has begun and not ended uses, or uses what such a graph writes.
  bool dependsOnGraphsInFlight() const;
  // The task's atomic variables, for CellLocks.
  std::span<const uint64_t> cellsOf(size_t index) const { return tasks_[index].cells; }
  // The Journal's step in which the task last ran in this execution, or 0.
  uint64_t stepOf(size_t index) const { return tasks_[index].step; }

  // Gets all the buffers before anything runs, so that nothing is lost if they do not fit.
  void reserve();
  // One execution. `home` is where to put the arrays for later graphs, or null to leave that to them.
  void begin(DeviceQueue* home);
  void bind(size_t index, CompiledTask& task);
  // The queues must be idle.
  void runOnHost(size_t index, Fallback& task);
  // Returns whether it queued downloads, which must finish before the next task starts.
  bool writeBackVariables(size_t index);
  // Queues the downloads. After a failure, only those of what has been written up to that step.
  void end(std::optional<uint64_t> failedStep = std::nullopt);
  // Once the queues are idle.
  void conclude(bool hasFailed);

  // Frees the buffers that the host can fill again. The queues must be idle.
  void releaseReplaceable();
  // Makes the next execution a first one.
  void forgetExecutions();

 private:
  // When the host's side replaces the device's.
  enum class Intake : uint8_t { Never, First, IfEdited, Always };

  // A part of an array that a transfer names, by way of another array over the same memory.
  struct Window {
    size_t offset = 0;
    size_t bytes = 0;
    bool uploads = false;
    bool downloads = false;
  };

  // Of the execution in progress.
  struct Progress {
    bool hasBegun = false;
    bool wasOnlyOnDevice = false;
    bool hostIsCurrent = false;
    bool isTouched = false;
    bool isOverwritten = false;  // in full, by a task so far
    bool neededContents = false;
    bool isDownloaded = false;
    uint64_t firstWrite = 0;  // a step
    Buffer* alias = nullptr;
    DeviceQueue* profiledAliasOn = nullptr;
  };

  struct Use {
    std::shared_ptr<PlanArray> array;
    Transfer transfer;
    std::vector<Window> windows;
    std::vector<size_t> rows;  // in uses_, for Array::parts(). A split matrix has no contents but theirs.
    std::string role;          // "argument 'x' of the task g.t"
    bool isVariable = false;
    bool used = false;
    bool written = false;
    bool reduced = false;
    bool sliced = false;
    bool isWorthWatching = true;
    bool hasRun = false;
    Progress now;
  };

  struct Operand {
    size_t place = 0;  // in uses_
    ReductionStart* reduction = nullptr;
    size_t elementBytes = 0;
  };

  struct TaskUses {
    DeviceQueue* queue = nullptr;
    std::vector<Operand> operands;  // for a compiled task's arguments
    std::vector<uint64_t> cells;
    uint64_t step = 0;
  };

  class Linker;

  static Intake intakeOf(const Use& use);
  static bool downloads(const Use& use);
  static bool isSupply(const Use& use);
  static bool changesEitherSide(const Use& use);
  static void begin(Use& use);
  static void watch(const Use& use);
  bool mayAlias(const Use& use) const;
  void bindArray(const Operand& operand, CompiledTask& task, const CompiledTask::Argument& argument, bool isFirstBatch);
  Buffer& gatherRows(const Use& matrix, DeviceQueue& queue, bool isWritten);
  void noteWrite(Use& use) const;
  void refuseSharedBuffers(const CompiledTask& task, const TaskUses& taskUses, size_t mapped) const;

  PlanArrays* arrays_ = nullptr;
  std::vector<Use> uses_;
  std::vector<TaskUses> tasks_;
  bool hasOneQueue_ = false;
  bool namesObjects_ = false;
  bool isRunning_ = false;
};

}  // namespace tornado::runtime
