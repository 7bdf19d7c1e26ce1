#include "runtime/execute.h"

#include <utility>

#include "runtime/graph_fusion.h"
#include "runtime/plan_errors.h"
#include "runtime/prepare.h"
#include "runtime/tool_ranges.h"

namespace tornado::runtime {
namespace {

class Execution {
 public:
  explicit Execution(PlanState& plan) : plan_(plan), concurrentTasks_(plan.options.concurrentTasks) {}
  ~Execution() { plan_.options.concurrentTasks = concurrentTasks_; }
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  void run(std::span<GraphState> graphs) {
    try {
      for (GraphState& graph : graphs) {
        if (!inFlight_.empty() && !mayOverlap(graph)) settle();
        if (hostHasChanged_) prepareGraphs(plan_, {&graph, 1});
        start(graph);
      }
      settle();
    } catch (...) {
      plan_.abandonQueues();
      for (GraphState& graph : inFlight_) {
        graph.arrays.abandon();
        forgetOmittedStores(graph);
      }
      throw;
    }
  }

 private:
  bool mayOverlap(const GraphState& graph) const {
    return plan_.options.concurrentDevices && !hostHasChanged_ && !plan_.hasMappedArrays && !graph.batches &&
           !graph.arrays.dependsOnGraphsInFlight();
  }

  // Queues all the graph's work but its downloads, which could make the host wait for one device while others idle.
  void start(GraphState& graph) {
    const ToolRange range(graph.name);
    if (plan_.budget.isOverLimit()) concerning("The graph", graph.name, [&] { plan_.budget.checkLimit(0); });
    reserve(graph);
    inFlight_ = {inFlight_.empty() ? &graph : inFlight_.data(), inFlight_.size() + 1};
    plan_.options.concurrentTasks = concurrentTasks_ || graph.concurrent;
    beginFusedExecution(plan_, graph);
    graph.arrays.begin(graph.home);
    if (graph.batches) {
      runBatches(graph);
    } else {
      runTasks(graph);
    }
    plan_.flushQueues();
  }

  // What was got before a failure would only stand in the way of a smaller graph.
  void reserve(GraphState& graph) {
    try {
      graph.arrays.reserve();
      if (graph.batches) graph.batches->reserve();
    } catch (const Error&) {
      settle();
      plan_.arrays.forEach([](Residence& array) { array.releaseOutdatedBuffers(); });
      graph.releaseOwnBuffers();
      throw;
    }
  }

  void runTasks(GraphState& graph) {
    DeviceQueue* previous = nullptr;
    bool mayBeOutdated = false;
    for (size_t i = 0; i < graph.tasks.size(); ++i) {
      if (std::exchange(mayBeOutdated, false)) prepareGraphs(plan_, {&graph, 1});
      if (graph.tasks[i].fallsBack) {
        runFallback(graph.tasks[i]);
        mayBeOutdated = hostHasChanged_ = true;
        continue;
      }
      CompiledTask& task = *graph.tasks[i].compiled;
      if (previous != nullptr && previous != &task.queue()) leave(*previous);
      previous = &task.queue();
      if (const size_t fused = runFusedTasks(plan_, graph, i); fused != 0) {
        i += fused - 1;
        continue;
      }
      task.readScalars();
      graph.arrays.bind(i, task);
      concerning("The task", task.name(), [&] { task.run(); });
      if (graph.arrays.writeBackVariables(i)) {
        plan_.finishQueues();
        mayBeOutdated = hostHasChanged_ = true;
      }
    }
  }

  // One device at a time makes the fault that is reported the first.
  void leave(DeviceQueue& queue) const {
    if (plan_.options.concurrentDevices) {
      queue.flush();
    } else {
      queue.finish();
    }
  }

  void runBatches(GraphState& graph) {
    plan_.finishQueues();
    graph.batches->run(plan_.arrays, graph.arrays, graph.compiledTasks());
  }

  // Nothing says which arrays the task uses, so it gets all of them.
  void runFallback(TaskState& task) {
    plan_.finishQueues();
    plan_.arrays.forEach([](Residence& array) { array.updateHost(); });
    plan_.finishQueues();
    plan_.arrays.forEach([](Residence& array) { array.takeFromHost(); });
    task.task.fallback->run();
  }

  void settle() {
    for (GraphState& graph : inFlight_) graph.arrays.end();
    plan_.finishQueues();
    for (GraphState& graph : std::exchange(inFlight_, {})) {
      if (plan_.options.reuseDeviceBuffers) continue;
      graph.arrays.releaseReplaceable();
      graph.releaseOwnBuffers();
    }
  }

  PlanState& plan_;
  bool concurrentTasks_;  // of the plan, as opposed to one graph
  std::span<GraphState> inFlight_;
  bool hostHasChanged_ = false;  // so that a translation may be out of date
};

}  // namespace

void executeGraphs(PlanState& plan, std::span<GraphState> graphs) {
  if (!plan.profiler.isOn()) {
    prepareGraphs(plan, graphs);
    Execution(plan).run(graphs);
    return;
  }
  // A profile is of one graph, its compilation included.
  for (GraphState& graph : graphs) {
    Profiler::Execution profiled(plan.profiler, &graph - plan.graphs.data(), graph.name);
    prepareGraphs(plan, {&graph, 1});
    Execution(plan).run({&graph, 1});
    profiled.report(plan.budget.used());
  }
}

}  // namespace tornado::runtime
