#include "runtime/plan.h"

#include <algorithm>
#include <utility>

#include "runtime/execute.h"
#include "runtime/graph_fusion.h"
#include "runtime/grid.h"
#include "runtime/legacy.h"
#include "runtime/plan_errors.h"
#include "runtime/plan_state.h"
#include "runtime/prepare.h"

namespace tornado::runtime {
namespace {

std::span<GraphState> graphsIn(PlanState& plan, GraphRange range) {
  if (range.first > range.end || range.end > plan.graphs.size()) {
    fail(ErrorKind::InvalidArgument, "There is no graph {}: the plan has {}", std::max(range.first + 1, range.end) - 1,
         plan.graphs.size());
  }
  return std::span(plan.graphs).subspan(range.first, range.end - range.first);
}

GraphState& graphAt(PlanState& plan, size_t index) { return graphsIn(plan, {index, index + 1}).front(); }

TaskState& taskAt(PlanState& plan, size_t graph, size_t index) {
  GraphState& state = graphAt(plan, graph);
  if (index >= state.tasks.size()) {
    fail(ErrorKind::InvalidArgument, "There is no task {}: the graph {} has {}", index, state.name, state.tasks.size());
  }
  return state.tasks[index];
}

std::shared_ptr<PlanArray> arrayIn(PlanState& plan, GraphState& graph, const Array& array, std::string_view role) {
  if (!graph.arrays.has(array)) prepareGraphs(plan, {&graph, 1});
  if (!graph.arrays.has(array)) {
    fail(ErrorKind::InvalidArgument, "The graph {} does not use the {} of the mapping", graph.name, role);
  }
  return plan.arrays.find(array);
}

// Leaves the queues idle, whatever happens.
template <typename Work>
void complete(PlanState& plan, const Work& work) {
  try {
    work();
    plan.finishQueues();
  } catch (...) {
    plan.abandonQueues();
    throw;
  }
}

}  // namespace

Plan::Plan(const Backends& backends, Settings settings, std::vector<Graph> graphs)
    : state_(std::make_unique<PlanState>(backends, std::move(settings))) {
  state_->graphs.resize(graphs.size());
  for (size_t i = 0; i < graphs.size(); ++i) {
    GraphState& graph = state_->graphs[i];
    graph.name = std::move(graphs[i].name);
    graph.transfers = std::move(graphs[i].transfers);
    graph.concurrent = graphs[i].concurrent;
    for (Task& task : graphs[i].tasks) {
      std::string name = graph.name + "." + task.name;
      graph.tasks.push_back({.task = std::move(task), .name = std::move(name)});
    }
    // How one graph treats an array depends on what the others declare.
    const std::vector<Transfer> transfers = graph.transfers();
    followSplitMatrices(*state_);
    graph.arrays.link(state_->arrays, graph.name, transfers, {});
  }
}

Plan::Plan(Plan&&) noexcept = default;
Plan& Plan::operator=(Plan&&) noexcept = default;
Plan::~Plan() = default;

Profiler& Plan::profiler() { return state_->profiler; }

const Options& Plan::options() const { return state_->options; }

void Plan::setOption(const std::string& name, const std::string& value) {
  Settings settings = state_->settings;
  std::erase_if(settings, [&](const auto& setting) { return toLowerCase(setting.first) == toLowerCase(name); });
  settings[name] = value;
  Options options = Options::from(settings);
  state_->budget.setDeviceCap(options.deviceMemory);
  const Options& old = state_->options;
  if (options.fastMath != old.fastMath || options.schedule != old.schedule ||
      options.scheduleSeed != old.scheduleSeed || (options.autoTune && !old.autoTune)) {
    for (GraphState& graph : state_->graphs) graph.forgetCompilations();
  }
  state_->options = std::move(options);
  state_->settings = std::move(settings);
}

void Plan::setCompilerFlags(const std::string& backend, Words flags) {
  Words& current = state_->compilerFlags[backend];
  if (current == flags) return;
  current = std::move(flags);
  for (GraphState& graph : state_->graphs) graph.forgetCompilations();
}

void Plan::setDevice(size_t graph, size_t task, DeviceId device) {
  TaskState& state = taskAt(*state_, graph, task);
  concerning("The task", state.name, [&] { state_->backends.device(device); });
  state.device = device;
  if (state.compiled && state.compiled->queue().id() == device) return;
  state.compiled.reset();
  state.fallsBack = false;
}

void Plan::setGrid(size_t graph, size_t task, const std::optional<Grid>& grid) {
  TaskState& state = taskAt(*state_, graph, task);
  if (grid) checkGrid(*grid, state.name);
  if (state.compiled) state.compiled->setGrid(grid);
  state.grid = grid;
  if (grid) state.fallsBack = false;
}

void Plan::retranslate(size_t graph, size_t task) { taskAt(*state_, graph, task).compiled.reset(); }

void Plan::setBatch(size_t graph, size_t bytes) {
  GraphState& state = graphAt(*state_, graph);
  if (std::exchange(state.batchBytes, bytes) != bytes) state.forgetCompilations();
}

void Plan::setMemoryLimit(std::optional<size_t> bytes) { state_->budget.setLimit(bytes); }

void Plan::setStream(DeviceId device, void* stream) { state_->queueOn(device).useStream(stream); }

DeviceId Plan::deviceOf(size_t graph) const { return state_->deviceOf(graphAt(*state_, graph)); }

void Plan::prepare(GraphRange graphs) { prepareGraphs(*state_, graphsIn(*state_, graphs)); }

void Plan::execute(GraphRange graphs) { executeGraphs(*state_, graphsIn(*state_, graphs)); }

void Plan::fetch(Array& array, size_t offset, size_t bytes) {
  if (offset > array.bytes() || bytes > array.bytes() - offset) {
    fail(ErrorKind::InvalidArgument, "{} bytes from byte {} on are not within an array of {} bytes", bytes, offset,
         array.bytes());
  }
  followSplitMatrices(*state_);
  payOmittedStores(*state_, &array);
  std::vector<PlanArrays::Overlap> pieces = state_->arrays.overlapping(array, offset, bytes);
  if (const auto entry = state_->arrays.find(array)) pieces.push_back({entry, offset, bytes});
  for (const Array::Part& row : array.parts()) {
    if (const auto entry = state_->arrays.find(*row.array)) pieces.push_back({entry, 0, row.array->bytes()});
  }
  complete(*state_, [&] {
    for (const PlanArrays::Overlap& piece : pieces) {
      PlanArray& entry = *piece.array;
      if (&entry.array() != &array) payOmittedStores(*state_, &entry.array());
      if (entry.state() == Residence::State::OnHost || entry.state() == Residence::State::Copied) continue;
      concerning("The", entry.role, [&] { entry.fetch(piece.offset, piece.bytes); });
      if (entry.atFailure) entry.atFailure->take(entry.array());  // as this is no correction by the user
      state_->arrays.releaseIfRetired(entry);
    }
  });
}

void Plan::mapRegion(const Array& to, const Array& from, size_t offset, size_t fromGraph, size_t toGraph) {
  PlanState& plan = *state_;
  followSplitMatrices(plan);
  GraphState& user = graphAt(plan, toGraph);
  const std::shared_ptr<PlanArray> source = arrayIn(plan, graphAt(plan, fromGraph), from, "source");
  const std::shared_ptr<PlanArray> destination = arrayIn(plan, user, to, "destination");
  if (offset > from.bytes() || to.bytes() > from.bytes() - offset) {
    fail(ErrorKind::InvalidArgument, "The {} has {} bytes, so it cannot be mapped from byte {} on of the {}, of {}",
         destination->role, to.bytes(), offset, source->role, from.bytes());
  }
  const bool shareAlready = &source->owner() == &destination->owner();
  if (shareAlready && offset == 0) return;

  payOmittedStores(plan);
  DeviceQueue& queue = plan.queueOn(plan.deviceOf(user));
  complete(plan, [&] {
    Buffer& contents = concerning("The", source->role, [&]() -> Buffer& { return source->bufferOn(queue, true); });
    if (offset == 0) {
      destination->mapOnto(source, queue);
      plan.hasMappedArrays = source->isConsumed = true;
      return;
    }
    concerning("The", destination->role, [&] {
      if (destination->isMapped()) destination->takeFromHost();
      Buffer& buffer = destination->bufferOn(queue, false);
      destination->markWritten(queue, true);
      queue.copy(buffer, 0, queue, contents, offset, to.bytes());
    });
  });
}

size_t Plan::deviceBytes() const { return state_->budget.used(); }

void Plan::freeDeviceMemory() {
  state_->arrays.forEach([](PlanArray& array) {
    if (array.hostIsStale()) array.restartsIfLost = !array.isKept;
    array.atFailure.reset();
  });
  state_->arrays.forEach([](Residence& array) { array.discard("by freeDeviceMemory()"); });
  state_->hasMappedArrays = false;
  for (GraphState& graph : state_->graphs) {
    graph.releaseOwnBuffers();
    graph.arrays.forgetExecutions();
    forgetOmittedStores(graph);
  }
  for (DeviceQueue& queue : state_->queues) queue.releaseIdleMemory();
}

std::string Plan::legacyOf(const Array& array) const {
  followSplitMatrices(*state_);
  return runtime::legacyOf(*state_, array);
}

void Plan::inherit(const std::shared_ptr<Array>& array, std::string_view legacy) {
  followSplitMatrices(*state_);
  if (array->parts().empty()) runtime::inherit(*state_, array, legacy);
  for (const Array::Part& row : array->parts()) runtime::inherit(*state_, row.array, legacy);
}

}  // namespace tornado::runtime
