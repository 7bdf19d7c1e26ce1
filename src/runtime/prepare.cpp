#include "runtime/prepare.h"

#include <algorithm>

#include "runtime/compile_jobs.h"
#include "runtime/device_lost.h"
#include "runtime/fault_flags.h"
#include "runtime/graph_fusion.h"
#include "runtime/overlap.h"
#include "runtime/plan_errors.h"
#include "runtime/tensor_cores_missing.h"
#include "support/log.h"

namespace tornado::runtime {
namespace {

bool isOutdated(const TaskState& task) {
  return task.compiled && (!task.compiled->isCurrent() || (task.fused && !task.fused->isCurrent()));
}
bool needsCompiling(const TaskState& task) { return !task.compiled && !task.fallsBack; }

// Those of all graphs, so that no array that has been replaced seems to overlap its replacement.
void discardOutdatedTasks(PlanState& plan) {
  for (GraphState& graph : plan.graphs) {
    if (graph.arrays.namesObjects()) graph.isLinked = false;
    for (TaskState& task : graph.tasks) {
      if (!isOutdated(task)) continue;
      if (plan.options.debug) {
        note("The task {} is translated again, as an object that it uses has changed, or it has been tuned.",
             task.name);
      }
      task.compiled.reset();
    }
  }
}

bool isRecoverable(const Error& error) {
  return error.kind() != ErrorKind::InvalidArgument && error.kind() != ErrorKind::OutOfMemory &&
         dynamic_cast<const DeviceLost*>(&error) == nullptr;
}

// Code that could not be read may be written for the threads of its grid.
bool mayFallBack(const PlanState& plan, const TaskState& task) {
  return plan.options.recoverBailout && !task.grid && task.task.fallback && task.task.fallback->isFaithful();
}

// Runs a step of the task's compilation. If that fails, the task runs through its Fallback from then on, or this
// throws.
template <typename Step>
void orBailOut(const PlanState& plan, TaskState& task, const Step& step) {
  try {
    step();
  } catch (const TensorCoresMissing&) {
    throw;
  } catch (const Error& error) {
    const bool lacksItsLibrary = task.task.translateFor && error.kind() == ErrorKind::Unavailable;
    if (!isRecoverable(error) || lacksItsLibrary) concerning("The task", task.name, [] { throw; });
    if (!mayFallBack(plan, task)) {
      const bool isMistake = dynamic_cast<const UnusableArgument*>(&error) != nullptr;
      fail(isMistake ? ErrorKind::InvalidArgument : ErrorKind::Unsupported, "The task {} cannot run on a device: {}",
           task.name, error.what());
    }
    warn("The task {} cannot run on a device, so it runs on {}, on one thread: {}", task.name,
         task.task.fallback->place(), error.what());
    task.fallsBack = true;
  }
}

TaskSite siteOn(PlanState& plan, DeviceId id) {
  Device& device = plan.backends.device(id);
  return {device, plan.options, plan.shared.try_emplace(&device, &device).first->second, id};
}

std::shared_ptr<TaskCode> translate(PlanState& plan, const GraphState& graph, const TaskState& task) {
  const int64_t start = nowInNanos();
  std::shared_ptr<TaskCode> code =
      task.task.translateFor ? task.task.translateFor(siteOn(plan, plan.deviceOf(graph, task))) : task.task.translate();
  code->translationNanos = nowInNanos() - start;
  return code;
}

void compileTask(PlanState& plan, DeviceQueue& queue, TaskState& task, std::shared_ptr<TaskCode> code) {
  const Words& flags = plan.compilerFlags[plan.backends.find(queue.id().backend)->name];
  auto compiled = std::make_unique<CompiledTask>(task.name, std::move(code), task.grid, queue, plan.budget,
                                                 plan.options, flags, &plan.warnings);
  OverlapCheck overlaps(*compiled);
  for (const GraphState& graph : plan.graphs) {
    for (const TaskState& other : graph.tasks) {
      if (other.compiled) overlaps.against(*other.compiled);
    }
  }
  task.compiled = std::move(compiled);
}

void compileTasks(PlanState& plan, GraphState& graph) {
  for (TaskState& task : graph.tasks) {
    if (!needsCompiling(task)) continue;
    graph.isLinked = false;
    orBailOut(plan, task, [&] {
      DeviceQueue& queue = plan.queueOn(plan.deviceOf(graph, task));
      compileTask(plan, queue, task, translate(plan, graph, task));
    });
  }
}

// Runs the device's compiler on each task's kernels, and returns the failures.
std::vector<std::exception_ptr> build(const PlanState& plan, std::span<CompiledTask* const> tasks) {
  const int threads = plan.options.printKernel ? 1 : plan.options.compileThreads;  // to print in order
  return runCompileJobs(tasks.size(), [&](size_t i) { tasks[i]->kernels().compileLikelyKernels(); }, threads);
}

// The tasks are split together, so they are compiled together, or not at all.
void compileBatches(PlanState& plan, GraphState& graph) {
  std::vector<Batches::NamedCode> codes;
  codes.reserve(graph.tasks.size());
  for (const TaskState& task : graph.tasks) codes.push_back({task.name, translate(plan, graph, task)});
  if (!Batches::areNeeded(codes, graph.batchBytes)) return;

  const DeviceId device = plan.deviceOf(graph);
  for (const TaskState& task : graph.tasks) {
    if (task.task.translateFor)
      fail(ErrorKind::Unsupported, "{} is a library task, which needs whole arrays", task.name);
    if (plan.deviceOf(graph, task) != device)
      fail(ErrorKind::Unsupported, "the task {} is on another device", task.name);
  }
  DeviceQueue& queue = plan.queueOn(device);
  graph.batches = std::make_unique<Batches>(codes, graph.batchBytes, queue, plan.budget);
  for (size_t i = 0; i < codes.size(); ++i) compileTask(plan, queue, graph.tasks[i], std::move(codes[i].code));
  for (const std::exception_ptr& failure : build(plan, graph.compiledTasks())) {
    if (failure) std::rethrow_exception(failure);
  }
}

void compileBatchesOrBailOut(PlanState& plan, GraphState& graph) {
  graph.isLinked = false;
  graph.forgetCompilations();
  try {
    compileBatches(plan, graph);
  } catch (const Error& error) {
    graph.forgetCompilations();
    if (!isRecoverable(error)) concerning("The graph", graph.name, [] { throw; });
    if (!std::ranges::all_of(graph.tasks, [&](const TaskState& task) { return mayFallBack(plan, task); })) {
      fail(ErrorKind::Unsupported, "The graph {} cannot run in batches of {} bytes: {}", graph.name, graph.batchBytes,
           error.what());
    }
    warn("The graph {} cannot run in batches of {} bytes, so it runs on {}, on one thread: {}", graph.name,
         graph.batchBytes, graph.tasks.front().task.fallback->place(), error.what());
    for (TaskState& task : graph.tasks) task.fallsBack = true;
  } catch (...) {
    graph.forgetCompilations();
    throw;
  }
}

void link(PlanState& plan, GraphState& graph) {
  std::vector<GraphArrays::Runner> runners;
  runners.reserve(graph.tasks.size());
  for (const TaskState& task : graph.tasks) {
    runners.push_back({&task.name, task.compiled.get()});
    if (task.fallsBack) runners.back().reachedOnHost = task.task.fallback->arrays();
  }
  const std::vector<Transfer> transfers = graph.transfers();
  followSplitMatrices(plan);
  graph.arrays.link(plan.arrays, graph.name, transfers, runners);
  const bool needsHome = graph.arrays.suppliesOthers() && plan.backends.find(0) != nullptr;
  graph.home = needsHome ? &plan.queueOn(plan.deviceOf(graph)) : nullptr;
}

// Builds what the graphs that are not yet ready will launch. Returns false if any of it failed, so that something else
// has to run instead: the separate tasks for a fused kernel, or else a Fallback.
bool buildKernels(PlanState& plan, std::span<GraphState> graphs) {
  std::vector<TaskState*> owners;
  std::vector<CompiledTask*> wanted;
  for (GraphState& graph : graphs) {
    for (size_t i = 0; !graph.isLinked && i < graph.tasks.size();) {
      TaskState& task = graph.tasks[i];
      CompiledTask* compiled = task.fused ? &task.fused->usualKernel() : task.compiled.get();
      i += task.fused ? task.fused->size() : 1;
      if (compiled == nullptr || compiled->awaitsGrid() || compiled->kernels().hasLikelyKernels()) continue;
      owners.push_back(&task);
      wanted.push_back(compiled);
    }
  }

  const std::vector<std::exception_ptr> failures = build(plan, wanted);
  for (size_t i = 0; i < failures.size(); ++i) {
    if (!failures[i]) continue;
    if (owners[i]->fused) {
      if (plan.options.debug) note("The task {} is not fused with the next, as that did not compile.", owners[i]->name);
      owners[i]->fused.reset();
    } else {
      owners[i]->compiled.reset();
    }
  }
  for (size_t i = 0; i < failures.size(); ++i) {
    if (failures[i] && !owners[i]->compiled) orBailOut(plan, *owners[i], [&] { std::rethrow_exception(failures[i]); });
  }
  return std::ranges::count(failures, nullptr) == std::ssize(failures);
}

bool isReady(const GraphState& graph) { return graph.isLinked && std::ranges::none_of(graph.tasks, needsCompiling); }

}  // namespace

void followSplitMatrices(PlanState& plan) {
  for (const std::shared_ptr<PlanArray>& matrix : plan.arrays.newlySplit()) {
    payOmittedStores(plan);
    plan.finishQueues();
    plan.arrays.handDown(*matrix);
    for (GraphState& graph : plan.graphs) graph.arrays.split(*matrix);
  }
}

void prepareGraphs(PlanState& plan, std::span<GraphState> graphs) {
  const auto hasOutdatedTask = [](const GraphState& graph) { return std::ranges::any_of(graph.tasks, isOutdated); };
  if (std::ranges::any_of(graphs, hasOutdatedTask)) discardOutdatedTasks(plan);
  if (std::ranges::all_of(graphs, isReady)) return;

  payOmittedStores(plan);
  for (GraphState& graph : graphs) {
    if (graph.batchBytes != 0 && std::ranges::any_of(graph.tasks, needsCompiling)) compileBatchesOrBailOut(plan, graph);
  }
  for (GraphState& graph : graphs) compileTasks(plan, graph);
  for (GraphState& graph : graphs) {
    if (!graph.isLinked) fuseTasks(plan, graph);
  }
  do {
    for (GraphState& graph : graphs) {
      if (!graph.isLinked) link(plan, graph);
    }
    chooseUnstoredArrays(plan);
    for (GraphState& graph : graphs) {
      if (!graph.isLinked) addFaultFlags(graph);
    }
  } while (!buildKernels(plan, graphs));
  plan.arrays.retireUnused();
  for (GraphState& graph : graphs) graph.isLinked = true;
}

}  // namespace tornado::runtime
