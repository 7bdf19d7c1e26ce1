#include "runtime/graph_fusion.h"

#include <algorithm>

#include "runtime/plan_errors.h"

namespace tornado::runtime {
namespace {

// A grid asks for a launch of that shape. A library task stays a task of its own, whatever runs it.
bool isCandidate(const TaskState& task) {
  // Another task may have one of these rows as an array of its own, which the proof does not know.
  const auto isSplit = [](const CompiledTask::Argument& argument) { return !argument.binding->array->parts().empty(); };
  return task.compiled && task.compiled->elementwise() && !task.grid && !task.task.translateFor &&
         std::ranges::none_of(task.compiled->arguments(), isSplit);
}

bool allowsFusion(const PlanState& plan, const GraphState& graph) {
  // Mapped arrays overlap, which the proof does not know.
  return plan.options.fusion && graph.batchBytes == 0 && !plan.hasMappedArrays;
}

bool applies(const PlanState& plan, const GraphState& graph, size_t first) {
  FusedTasks& fused = *graph.tasks[first].fused;
  return allowsFusion(plan, graph) &&
         std::ranges::all_of(std::span(graph.tasks).subspan(first, fused.size()), isCandidate) && fused.applies();
}

// The candidates from the first task on that are on its device.
std::vector<CompiledTask*> leadingCandidates(std::span<const TaskState> tasks) {
  std::vector<CompiledTask*> candidates;
  for (const TaskState& task : tasks) {
    if (!isCandidate(task) || &task.compiled->queue() != &tasks[0].compiled->queue()) break;
    candidates.push_back(task.compiled.get());
  }
  return candidates;
}

template <typename Test>
bool anyArgument(std::span<const TaskState> tasks, const Test& test) {
  return std::ranges::any_of(
      tasks, [&](const TaskState& task) { return std::ranges::any_of(task.compiled->arguments(), test); });
}

// Whether anything could read the intermediate, or change its sources, without first asking for the omitted stores.
class Observers {
 public:
  Observers(const PlanState& plan, const GraphState& graph, size_t first)
      : plan_(plan),
        graph_(graph),
        before_(std::span(graph.tasks).first(first)),
        after_(std::span(graph.tasks).subspan(first + graph.tasks[first].fused->size())),
        transfers_(graph.transfers()),
        device_(graph.tasks[first].compiled->queue().device()) {}

  bool mayNotice(const FusedTasks::Intermediate& intermediate) const {
    return mayRead(intermediate.array) ||
           std::ranges::any_of(intermediate.sources, [&](Array* source) { return mayChange(source); });
  }

 private:
  using Argument = CompiledTask::Argument;

  bool mayRead(Array* array) const {
    const auto uses = [&](const Argument& argument) { return argument.binding->array.get() == array; };
    const auto isWanted = [&](const Transfer& transfer) {
      return transfer.array.get() == array && (!transfer.upload || transfer.download || transfer.consumed);
    };
    return isShared(array) || anyArgument(before_, uses) || anyArgument(after_, uses) ||
           plan_.arrays.find(*array)->isInStep() || std::ranges::any_of(transfers_, isWanted);
  }

  bool mayChange(Array* array) const {
    const auto writes = [&](const Argument& argument) {
      return argument.binding->array.get() == array && argument.written;
    };
    // Then the device may work on the user's own memory.
    const auto alwaysMoves = [&](const Transfer& transfer) {
      return transfer.array.get() == array && (transfer.upload == Upload::EveryExecution || transfer.download);
    };
    return isShared(array) || anyArgument(after_, writes) ||
           (device_.info().isHost() && std::ranges::any_of(transfers_, alwaysMoves) &&
            array->stableAddress() != nullptr);
  }

  // With another graph or array, or with the user, who owns its memory on the device.
  bool isShared(Array* array) const {
    return !array->parts().empty() || !plan_.arrays.overlapping(*array, 0, array->bytes()).empty() ||
           array->homeOn(device_) != nullptr || std::ranges::any_of(plan_.graphs, [&](const GraphState& other) {
             return &other != &graph_ && other.arrays.has(*array);
           });
  }

  const PlanState& plan_;
  const GraphState& graph_;
  std::span<const TaskState> before_;
  std::span<const TaskState> after_;
  std::vector<Transfer> transfers_;
  const Device& device_;
};

bool isVariable(const CompiledTask::Argument& argument) { return argument.binding->kind == Binding::Kind::Variable; }

// Of a task that is not compiled, nothing says which arrays it uses.
bool allTasksAreKnown(const PlanState& plan) {
  return std::ranges::all_of(plan.graphs, [](const GraphState& graph) {
    return std::ranges::all_of(graph.tasks, [](const TaskState& task) { return task.compiled != nullptr; });
  });
}

}  // namespace

void fuseTasks(PlanState& plan, GraphState& graph) {
  for (TaskState& task : graph.tasks) task.fused.reset();
  if (!allowsFusion(plan, graph)) return;
  for (size_t first = 0; first < graph.tasks.size();) {
    TaskState& task = graph.tasks[first];
    if (isCandidate(task)) {
      DeviceQueue& queue = task.compiled->queue();
      const Words& flags = plan.compilerFlags[plan.backends.find(queue.id().backend)->name];
      const auto compile = [&plan, &queue, flags, name = task.name](std::shared_ptr<TaskCode> code) {
        return std::make_unique<CompiledTask>(name, std::move(code), std::nullopt, queue, plan.budget, plan.options,
                                              flags);
      };
      task.fused = FusedTasks::fuseLeading(leadingCandidates(std::span(graph.tasks).subspan(first)), compile);
    }
    first += task.fused ? task.fused->size() : 1;
  }
}

void chooseUnstoredArrays(PlanState& plan) {
  const bool knowsAll = allTasksAreKnown(plan);
  for (GraphState& graph : plan.graphs) {
    for (size_t first = 0; first < graph.tasks.size(); ++first) {
      FusedTasks* fused = graph.tasks[first].fused.get();
      if (fused == nullptr || fused->intermediates().empty()) continue;
      // A task that writes a field could change the scalars after beginFusedExecution() has read them.
      std::optional<Observers> observers;
      if (knowsAll && !anyArgument(graph.tasks, isVariable)) observers.emplace(plan, graph, first);
      fused->chooseUnstored([&](const auto& intermediate) { return observers && !observers->mayNotice(intermediate); });
    }
  }
}

void beginFusedExecution(const PlanState& plan, GraphState& graph) {
  for (size_t first = 0; first < graph.tasks.size(); ++first) {
    FusedTasks* fused = graph.tasks[first].fused.get();
    if (fused == nullptr) continue;
    fused->hasDeferredDebt = fused->owesStores();
    if (!fused->owesStores() || (applies(plan, graph, first) && fused->wouldOverwriteWhatItOwes())) continue;
    fused->payStores();
  }
}

size_t runFusedTasks(const PlanState& plan, GraphState& graph, size_t first) {
  const TaskState& task = graph.tasks[first];
  if (!task.fused) return 0;
  // If anything is still owed, beginFusedExecution() has found that the tasks are about to overwrite it.
  task.fused->forgetStores();
  if (!applies(plan, graph, first)) return 0;
  for (size_t i = first; i < first + task.fused->size(); ++i) graph.arrays.bind(i, *graph.tasks[i].compiled);
  // A source must be in a buffer that lasts, and not in the user's own memory.
  const bool sourcesLast = plan.options.reuseDeviceBuffers && task.fused->allSources([&](const Array& source) {
    return plan.arrays.find(source)->isOnSomeDevice();
  });
  concerning("The task", task.name, [&] { task.fused->run(sourcesLast); });
  return task.fused->size();
}

void payOmittedStores(PlanState& plan, const Array* array) {
  for (GraphState& graph : plan.graphs) {
    for (const TaskState& task : graph.tasks) {
      if (!task.fused || !(array == nullptr ? task.fused->owesStores() : task.fused->owesStoresTo(*array))) continue;
      try {
        concerning("The task", task.name, [&] { task.fused->payStores(); });
        plan.finishQueues();
      } catch (...) {
        plan.abandonQueues();
        task.fused->oweStoresAgain();
        throw;
      }
    }
  }
}

void recoverOmittedStores(PlanState& plan, GraphState& graph, uint64_t failedStep) {
  for (size_t first = 0; first < graph.tasks.size(); ++first) {
    FusedTasks* fused = graph.tasks[first].fused.get();
    if (fused == nullptr) continue;
    const uint64_t step = graph.arrays.stepOf(first + fused->size() - 1);
    if (step != 0 && step < failedStep) continue;
    fused->forgetStores();
    if (!fused->hasDeferredDebt) continue;
    // The uploads of this execution have replaced what the stores would be computed from.
    for (const Array* unstored : fused->unstoredArrays()) {
      const std::shared_ptr<PlanArray> array = plan.arrays.find(*unstored);
      if (!array->hostIsStale()) continue;
      array->lose("when an execution failed");
      array->restartsIfLost = true;
    }
  }
}

void forgetOmittedStores(GraphState& graph) {
  for (const TaskState& task : graph.tasks) {
    if (task.fused) task.fused->forgetStores();
  }
}

}  // namespace tornado::runtime
