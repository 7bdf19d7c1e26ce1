#include "runtime/plan.h"

#include <algorithm>

#include "runtime/grid.h"
#include "runtime/overlap.h"
#include "support/log.h"

namespace tornado::runtime {

Plan::Plan(const Backends& backends, Settings settings, std::vector<Graph> graphs)
    : backends_(backends), settings_(std::move(settings)), options_(Options::from(settings_)), graphs_(graphs.size()) {
  for (size_t i = 0; i < graphs.size(); ++i) {
    GraphState& graph = graphs_[i];
    graph.name = std::move(graphs[i].name);
    graph.transfers = std::move(graphs[i].transfers);
    for (Task& task : graphs[i].tasks) {
      std::string name = graph.name + "." + task.name;
      graph.tasks.push_back({.task = std::move(task), .name = std::move(name)});
    }
    // How one graph treats an array depends on what the others declare.
    graph.arrays.link(arrays_, graph.transfers(), {});
  }
}

void Plan::setCompilerFlags(const std::string& backend, Words flags) {
  Words& current = compilerFlags_[backend];
  if (current == flags) return;
  current = std::move(flags);
  for (GraphState& graph : graphs_) {
    for (TaskState& task : graph.tasks) task.compiled.reset();
  }
}

void Plan::setDevice(size_t graph, size_t task, DeviceId device) {
  backends_.device(device);
  TaskState& state = graphs_.at(graph).tasks.at(task);
  state.device = device;
  if (state.compiled && state.compiled->queue().id() == device) return;
  state.compiled.reset();
  state.fallsBack = false;
}

void Plan::setGrid(size_t graph, size_t task, const std::optional<Grid>& grid) {
  TaskState& state = graphs_.at(graph).tasks.at(task);
  if (grid) checkGrid(*grid, state.name);
  state.grid = grid;
  if (grid) state.fallsBack = false;
  if (state.compiled) state.compiled->setGrid(grid);
}

DeviceId Plan::deviceOf(size_t graph) const {
  const GraphState& state = graphs_.at(graph);
  if (state.tasks.empty()) return chooseDevice(settings_, options_, state.name, "");
  return deviceOf(state, state.tasks.front());
}

DeviceId Plan::deviceOf(const GraphState& graph, const TaskState& task) const {
  return task.device ? *task.device : chooseDevice(settings_, options_, graph.name, task.task.name);
}

DeviceQueue& Plan::queueOn(DeviceId id) {
  const auto found = std::ranges::find(queues_, id, &DeviceQueue::id);
  return found != queues_.end() ? *found : queues_.emplace_back(id, backends_.device(id), options_, &profiler_);
}

void Plan::prepare(size_t graph) {
  GraphState& state = graphs_.at(graph);
  const auto isOutdated = [](const TaskState& task) { return task.compiled && !task.compiled->code().isCurrent(); };
  if (std::ranges::any_of(state.tasks, isOutdated)) discardOutdatedTasks();
  for (TaskState& task : state.tasks) {
    if (!task.compiled && !task.fallsBack) compile(state, task);
  }
  if (state.isLinked) return;
  link(state);
  state.home = state.arrays.suppliesOthers() && !backends_.all().empty() ? &queueOn(deviceOf(graph)) : nullptr;
  state.isLinked = true;
}

// Those of all graphs, so that no array that has been replaced seems to overlap its replacement.
void Plan::discardOutdatedTasks() {
  for (GraphState& graph : graphs_) {
    for (TaskState& task : graph.tasks) {
      if (!task.compiled || task.compiled->code().isCurrent()) continue;
      if (options_.debug) note("The task {} is translated again, as an object that it uses has changed.", task.name);
      task.compiled.reset();
    }
  }
}

void Plan::compile(GraphState& graph, TaskState& task) {
  graph.isLinked = false;
  try {
    const DeviceId id = deviceOf(graph, task);
    DeviceQueue& queue = queueOn(id);
    const int64_t start = nowInNanos();
    std::shared_ptr<TaskCode> code = task.task.translate();
    code->translationNanos = nowInNanos() - start;
    auto compiled = std::make_unique<CompiledTask>(task.name, std::move(code), queue, options_,
                                                   compilerFlags_[backends_.all()[id.backend].name]);
    std::vector<const CompiledTask*> all{compiled.get()};
    for (const GraphState& otherGraph : graphs_) {
      for (const TaskState& other : otherGraph.tasks) {
        if (other.compiled) all.push_back(other.compiled.get());
      }
    }
    refuseOverlaps(all);
    compiled->setGrid(task.grid);
    task.compiled = std::move(compiled);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::InvalidArgument || error.kind() == ErrorKind::OutOfMemory) throw;
    // Code that could not be read may be written for the threads of its grid.
    if (!options_.recoverBailout || task.grid || !task.task.fallback || !task.task.fallback->isFaithful()) {
      fail(ErrorKind::Unsupported, "The task {} cannot run on a device: {}", task.name, error.what());
    }
    warn("The task {} cannot run on a device, so it runs on {}, on one thread: {}", task.name,
         task.task.fallback->place(), error.what());
    task.fallsBack = true;
  }
}

void Plan::link(GraphState& graph) {
  std::vector<CompiledTask*> tasks;
  tasks.reserve(graph.tasks.size());
  for (const TaskState& task : graph.tasks) tasks.push_back(task.compiled.get());
  graph.arrays.link(arrays_, graph.transfers(), tasks);
}

void Plan::execute(size_t graph) {
  GraphState& state = graphs_.at(graph);
  Profiler::Execution profiled(profiler_, graph, state.name);
  prepare(graph);
  try {
    state.arrays.begin(state.home);
    runTasks(graph);
    state.arrays.end();
    finishQueues();
  } catch (...) {
    for (DeviceQueue& queue : queues_) queue.abandon();
    state.arrays.abandon();
    throw;
  }
  if (profiler_.isOn()) profiled.report(deviceBytes());
}

void Plan::runTasks(size_t index) {
  GraphState& graph = graphs_[index];
  DeviceQueue* previous = nullptr;
  bool hostHasChanged = false;
  for (size_t i = 0; i < graph.tasks.size(); ++i) {
    if (std::exchange(hostHasChanged, false)) prepare(index);
    if (graph.tasks[i].fallsBack) {
      runFallback(graph.tasks[i]);
      hostHasChanged = true;
      continue;
    }
    CompiledTask& task = *graph.tasks[i].compiled;
    // Across devices too, the fault that is reported is the first.
    if (previous != nullptr && previous != &task.queue()) previous->finish();
    previous = &task.queue();
    task.readScalars();
    graph.arrays.bind(i, task);
    task.run();
    if (graph.arrays.writeBackVariables(i)) {
      finishQueues();
      hostHasChanged = true;
    }
  }
}

// Nothing says which arrays the task uses, so it gets all of them.
void Plan::runFallback(TaskState& task) {
  finishQueues();
  arrays_.forEach([](Residence& array) { array.updateHost(); });
  finishQueues();
  arrays_.forEach([](Residence& array) { array.takeFromHost(); });
  task.task.fallback->run();
}

void Plan::finishQueues() {
  for (DeviceQueue& queue : queues_) queue.finish();
}

void Plan::fetch(const Array& array, size_t offset, size_t bytes) {
  if (offset > array.bytes() || bytes > array.bytes() - offset) {
    fail(ErrorKind::InvalidArgument, "{} bytes from byte {} on are not within an array of {} bytes", bytes, offset,
         array.bytes());
  }
  const std::shared_ptr<PlanArray> entry = arrays_.find(array);
  try {
    if (entry) entry->fetch(offset, bytes);
  } catch (...) {
    for (DeviceQueue& queue : queues_) queue.abandon();
    throw;
  }
}

size_t Plan::deviceBytes() const {
  size_t total = 0;
  arrays_.forEach([&](const Residence& array) { total += array.deviceBytes(); });
  for (const GraphState& graph : graphs_) {
    for (const TaskState& task : graph.tasks) total += task.compiled ? task.compiled->temporaryBytes() : 0;
  }
  return total;
}

void Plan::freeDeviceMemory() {
  arrays_.forEach([](Residence& array) { array.release(); });
  for (GraphState& graph : graphs_) {
    for (TaskState& task : graph.tasks) {
      if (task.compiled) task.compiled->releaseTemporaries();
    }
  }
  for (DeviceQueue& queue : queues_) queue.releaseIdleMemory();
}

}  // namespace tornado::runtime
