// The transfer policy: which of a graph's arrays move, and when. docs/plans.md has the rules.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/compiled_task.h"
#include "runtime/host_bytes.h"
#include "runtime/residence.h"

namespace tornado::runtime {

// An array as all the graphs of a plan share it.
struct PlanArray : Residence {
  using Residence::Residence;
  bool declared = false;  // in a transfer of some graph
  bool consumed = false;  // by some graph
  std::string role;       // in some graph, for messages
  // By graphs that have begun and not ended.
  bool isBeingUsed = false;
  bool isBeingWritten = false;
};

// An entry lasts as long as a graph has a use for it.
class PlanArrays {
 public:
  explicit PlanArrays(MemoryBudget& budget) : budget_(budget) {}

  std::shared_ptr<PlanArray> get(const std::shared_ptr<Array>& array);
  std::shared_ptr<PlanArray> find(const Array& array) const;
  void forgetUnused();

  template <typename Visit>
  void forEach(const Visit& visit) const {
    for (const auto& entry : arrays_) {
      if (const auto array = entry.second.lock()) visit(*array);
    }
  }

 private:
  MemoryBudget& budget_;
  std::unordered_map<const Array*, std::weak_ptr<PlanArray>> arrays_;
};

class GraphArrays {
 public:
  // Call again whenever a task changes, while the queues are idle. A task that is not compiled is null.
  void link(PlanArrays& arrays, const std::string& graph, const std::vector<Transfer>& transfers,
            std::span<CompiledTask* const> tasks);

  // Whether the graph uploads arrays that only later graphs use.
  bool suppliesOthers() const;
  bool has(const Array& array) const;
  // Whether it writes what a graph that has begun and not ended uses, or uses what such a graph writes.
  bool dependsOnGraphsInFlight() const;

  // Gets all the buffers before anything runs, so that nothing is lost if they do not fit.
  void reserve();
  // One execution. `home` is where to put the arrays for later graphs, or null to leave that to them.
  void begin(DeviceQueue* home);
  void bind(size_t index, CompiledTask& task);
  // Returns whether it queued downloads, which must finish before the next task starts.
  bool writeBackVariables(size_t index);
  void end();
  // After a failure, once the queues are idle.
  void abandon();
  // Frees the buffers that the host can fill again. The queues must be idle.
  void releaseReplaceable();

 private:
  // Of a reduction, read at the first execution.
  struct StartValue {
    alignas(int64_t) std::array<std::byte, sizeof(int64_t)> storage{};
    HostBytes data{storage};
  };

  struct Use {
    std::shared_ptr<PlanArray> array;
    Transfer transfer;
    std::string role;  // "argument 'x' of the task g.t"
    Binding::Kind kind = Binding::Kind::Argument;
    bool used = false;
    bool written = false;
    bool mayAlias = false;
    bool sliced = false;
    DeviceQueue* reducesOn = nullptr;
    size_t elementBytes = 0;
    std::shared_ptr<StartValue> start;
    bool hasRun = false;

    // Of the execution in progress.
    bool wasOnlyOnDevice = false;
    bool hostIsCurrent = false;
    bool touched = false;
    Buffer* alias = nullptr;
    DeviceQueue* profiledAliasOn = nullptr;
  };

  struct TaskUses {
    DeviceQueue* queue = nullptr;
    std::vector<size_t> places;  // in uses_, for the task's arguments
  };

  static void declare(Use& use, const Transfer& transfer);
  static void restartReduction(Use& use);
  static bool isSupply(const Use& use);
  static bool changesEitherSide(const Use& use);
  static void begin(Use& use);
  static void bind(Use& use, CompiledTask& task, const CompiledTask::Argument& argument);
  void refuseSharedBuffers(const CompiledTask& task, const TaskUses& taskUses, size_t mapped) const;

  std::vector<Use> uses_;
  std::vector<TaskUses> usesOfTasks_;
};

}  // namespace tornado::runtime
