// Graphs that run together, with their compiled tasks and device buffers. A plan serves one thread at a time.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/backends.h"
#include "runtime/compiled_task.h"
#include "runtime/graph.h"
#include "runtime/graph_arrays.h"
#include "support/options.h"

namespace tornado::runtime {

class Plan {
 public:
  // The backends outlive the plan.
  Plan(const Backends& backends, Settings settings, std::vector<Graph> graphs);

  // Changes affect whatever is compiled or launched afterwards.
  Options& options() { return options_; }
  Profiler& profiler() { return profiler_; }
  void setCompilerFlags(const std::string& backend, Words flags);
  void setDevice(size_t graph, size_t task, DeviceId device);
  void setGrid(size_t graph, size_t task, const std::optional<Grid>& grid);
  // Of the graph's first task.
  DeviceId deviceOf(size_t graph) const;

  // Compiles those of the graph's tasks that need it. One that fails runs through its Fallback from then on, with a
  // warning, if it has a faithful one, has no grid, and tornado.recover.bailout allows.
  void prepare(size_t graph);
  // Runs the graph and waits for it. Throws KernelFault or Error, after which the plan can still be used.
  void execute(size_t graph);
  // Brings back what tasks wrote and no graph downloaded.
  void fetch(const Array& array, size_t offset, size_t bytes);

  size_t deviceBytes() const;
  void freeDeviceMemory();

 private:
  struct TaskState {
    Task task;
    std::string name;  // "graph.task"
    std::optional<DeviceId> device;
    std::optional<Grid> grid;
    std::unique_ptr<CompiledTask> compiled;
    bool fallsBack = false;
  };

  struct GraphState {
    std::string name;
    std::function<std::vector<Transfer>()> transfers;
    std::vector<TaskState> tasks;
    GraphArrays arrays;
    bool isLinked = false;
    DeviceQueue* home = nullptr;  // for GraphArrays::begin
  };

  DeviceId deviceOf(const GraphState& graph, const TaskState& task) const;
  DeviceQueue& queueOn(DeviceId id);
  void discardOutdatedTasks();
  void compile(GraphState& graph, TaskState& task);
  void link(GraphState& graph);
  void runTasks(size_t index);
  void runFallback(TaskState& task);
  void finishQueues();

  const Backends& backends_;
  Settings settings_;
  Options options_;
  Profiler profiler_{backends_, options_};
  std::map<std::string, Words> compilerFlags_;  // by backend
  std::deque<DeviceQueue> queues_;              // idle between calls
  PlanArrays arrays_;
  std::vector<GraphState> graphs_;
};

}  // namespace tornado::runtime
