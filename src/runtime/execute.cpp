#include "runtime/execute.h"

#include <algorithm>
#include <exception>
#include <optional>
#include <utility>

#include "runtime/cell_locks.h"
#include "runtime/graph_fusion.h"
#include "runtime/kernel_fault.h"
#include "runtime/plan_errors.h"
#include "runtime/prepare.h"
#include "runtime/tool_ranges.h"

namespace tornado::runtime {
namespace {

bool isOfTheDriver(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error.kind() != ErrorKind::InvalidArgument && error.kind() != ErrorKind::Unsupported;
  } catch (...) {
    return false;
  }
}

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
      std::rethrow_exception(recover(std::current_exception()));
    }
  }

 private:
  bool mayOverlap(const GraphState& graph) const {
    return plan_.options.concurrentDevices && !hostHasChanged_ && !plan_.hasMappedArrays && !graph.batches &&
           !plan_.mayHaveFault() && !graph.arrays.dependsOnGraphsInFlight();
  }

  // Queues all the graph's work but its downloads, which could make the host wait for one device while others idle.
  void start(GraphState& graph) {
    const ToolRange range(graph.name);
    plan_.arrays.journal().beginStep();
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
      plan_.arrays.journal().beginStep();  // a failure from here on is not the previous task's
      if (std::exchange(mayBeOutdated, false)) prepareGraphs(plan_, {&graph, 1});
      if (graph.tasks[i].fallsBack) {
        plan_.finishQueues();
        graph.arrays.runOnHost(i, *graph.tasks[i].task.fallback);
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
      const CellLocks locks(graph.arrays.cellsOf(i));
      task.readScalars();
      graph.arrays.bind(i, task);
      concerning("The task", task.name(), [&] { task.run(); });
      if (graph.arrays.writeBackVariables(i)) {
        plan_.finishQueues();
        mayBeOutdated = hostHasChanged_ = true;
      }
    }
  }

  // Another device's kernels cannot see this one's fault.
  void leave(DeviceQueue& queue) const {
    if (plan_.options.concurrentDevices && !queue.mayHaveFault()) {
      queue.flush();
    } else {
      queue.finish();
    }
  }

  void runBatches(GraphState& graph) {
    plan_.finishQueues();
    graph.batches->run(plan_.arrays, graph.arrays, graph.compiledTasks());
  }

  void settle() {
    // A download from one device would not wait for another's fault.
    if (plan_.mayHaveFault()) plan_.finishQueues();
    for (GraphState& graph : inFlight_) graph.arrays.end();
    plan_.finishQueues();
    for (GraphState& graph : inFlight_) graph.arrays.conclude(false);
    for (GraphState& graph : std::exchange(inFlight_, {})) {
      if (plan_.options.reuseDeviceBuffers) continue;
      graph.arrays.releaseReplaceable();
      graph.releaseOwnBuffers();
    }
  }

  // Leaves the arrays as the JVM would: the tasks before the one that failed have run, and no later one has. If the
  // driver has failed, nobody knows what has run, so all that can be is taken back. Gives the failure to report.
  std::exception_ptr recover(std::exception_ptr failure) {
    std::optional<uint64_t> failedStep;
    if (!isOfTheDriver(failure)) failedStep = findFailedStep(failure);
    if (failedStep) plan_.arrays.journal().undoAfter(*failedStep);
    plan_.abandonQueues();
    for (GraphState& graph : inFlight_) recoverOmittedStores(plan_, graph, failedStep.value_or(0));
    for (GraphState& graph : inFlight_) {
      if (failedStep) {
        asFarAsPossible([&] {
          // A graph that the failed one overlapped has run in full.
          graph.arrays.end(&graph == &inFlight_.back() ? failedStep : std::nullopt);
          plan_.finishQueues();
        });
      }
      asFarAsPossible([&] { graph.arrays.conclude(true); });
    }
    // The user may correct one row of a matrix, and the others have to keep what the device has of them.
    asFarAsPossible([&] {
      plan_.arrays.forEach([](PlanArray& array) {
        if (array.atFailure) array.array().split();
      });
      followSplitMatrices(plan_);
    });
    return failure;
  }

  // A fault that was still in flight came before `failure`, and replaces it.
  std::optional<uint64_t> findFailedStep(std::exception_ptr& failure) {
    uint64_t step = plan_.arrays.journal().step();
    bool isKnown = true;
    for (DeviceQueue& queue : plan_.queues) {
      try {
        queue.finish();
      } catch (const KernelFault&) {
        failure = std::current_exception();
      } catch (...) {
        isKnown = false;
      }
      step = std::min(step, queue.takeFaultedStep().value_or(step));
      isKnown &= !queue.takeLostWork();
    }
    return isKnown ? std::optional(step) : std::nullopt;
  }

  // The failure that led here is the one to report.
  template <typename Work>
  void asFarAsPossible(const Work& work) {
    try {
      work();
    } catch (...) {
      plan_.abandonQueues();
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
