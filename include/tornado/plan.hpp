// Graphs of tasks, and plans that run them. They behave as Java's TaskGraph and TornadoExecutionPlan do.
#pragma once

#include <chrono>
#include <tornado/kernel.hpp>

namespace tornado::inline v1 {

enum class ToDevice : tornado_transfer {
  FirstExecution = TORNADO_TO_DEVICE_FIRST_EXECUTION,
  EveryExecution = TORNADO_TO_DEVICE_EVERY_EXECUTION,
  OnDemand = TORNADO_TO_DEVICE_ON_DEMAND,  ///< only if no device has it
};

enum class ToHost : tornado_transfer {
  EveryExecution = TORNADO_TO_HOST_EVERY_EXECUTION,
  OnDemand = TORNADO_TO_HOST_ON_DEMAND,  ///< by ExecutionPlan::transferToHost
};

/// Tasks in order, and when their host arrays move. A host array that no transfer names is sent once and stays there.
class TaskGraph {
 public:
  explicit TaskGraph(const std::string& name)
      : handle_(detail::create<tornado_graph, tornado_graph_release>(tornado_graph_create, name.c_str())) {}

  /// With a Grid before the arguments, if it needs one.
  template <typename... Given>
  TaskGraph& task(const std::string& name, const Kernel& kernel, Given&&... given) {
    const detail::Call call(std::in_place, std::forward<Given>(given)...);
    detail::check(
        tornado_graph_add_task(handle(), name.c_str(), kernel.handle(), call.arguments(), call.count(), call.grid()));
    return *this;
  }

  template <typename... Arrays>
  TaskGraph& transferToDevice(ToDevice mode, Arrays&&... arrays) {
    return transfer(static_cast<tornado_transfer>(mode), {Argument(std::forward<Arrays>(arrays))...});
  }

  template <typename... Arrays>
  TaskGraph& transferToHost(ToHost mode, Arrays&&... arrays) {
    return transfer(static_cast<tornado_transfer>(mode), {Argument(std::forward<Arrays>(arrays))...});
  }

  /// Takes the arrays as an earlier graph of the plan left them.
  template <typename... Arrays>
  TaskGraph& consumeFromDevice(Arrays&&... arrays) {
    return transfer(TORNADO_CONSUME_FROM_DEVICE, {Argument(std::forward<Arrays>(arrays))...});
  }

  tornado_graph* handle() const { return handle_.get(); }

 private:
  TaskGraph& transfer(tornado_transfer mode, std::initializer_list<Argument> arrays) {
    for (const Argument& array : arrays) detail::check(tornado_graph_add_transfer(handle(), mode, &array.raw()));
    return *this;
  }

  detail::Owner<tornado_graph, tornado_graph_release> handle_;
};

/// Of a graph's latest execution.
struct Profile {
  std::chrono::nanoseconds total, compile, kernels, toDevice, toHost;
  int64_t bytesToDevice, bytesToHost;
  std::string json;
};

/// Copies of graphs, with their compiled tasks and device buffers. Threads that share it take turns.
class ExecutionPlan {
 public:
  static constexpr int kAllGraphs = TORNADO_DEFAULT;

  template <std::same_as<TaskGraph>... More>
  explicit ExecutionPlan(const TaskGraph& first, const More&... more) {
    create({first.handle(), more.handle()...});
  }

  explicit ExecutionPlan(std::span<const TaskGraph> graphs) {
    std::vector<const tornado_graph*> handles;
    for (const TaskGraph& graph : graphs) handles.push_back(graph.handle());
    create(handles);
  }

  /// Runs the graphs in order, or one of them, and waits. The plan can still be used after an exception.
  ExecutionPlan& execute(int graph = kAllGraphs) { return call(tornado_plan_execute, graph); }
  /// Compiles ahead of the first execution.
  ExecutionPlan& prepare(int graph = kAllGraphs) { return call(tornado_plan_prepare, graph); }
  /// Brings back one of the plan's host arrays, or a subspan of one.
  ExecutionPlan& transferToHost(const Argument& array) { return call(tornado_plan_fetch, &array.raw()); }

  ExecutionPlan& withDevice(const Device& device) { return call(tornado_plan_set_device, nullptr, device.index()); }
  /// `tasks` is "graph.task" or "graph".
  ExecutionPlan& withDevice(const std::string& tasks, const Device& device) {
    return call(tornado_plan_set_device, tasks.c_str(), device.index());
  }
  ExecutionPlan& withGrid(const std::string& tasks, const Grid& grid) {
    const tornado_grid raw = grid.raw();
    return call(tornado_plan_set_grid, tasks.c_str(), &raw);
  }
  /// Runs on the caller's CUDA stream, which outlives the plan. Null is the legacy default stream.
  ExecutionPlan& withStream(void* stream, const Device& device = {}) {
    return call(tornado_plan_set_stream, device.index(), stream);
  }
  /// Works on at most that many bytes of each array at a time. 0 is no batches.
  ExecutionPlan& withBatch(size_t bytes, int graph = kAllGraphs) { return call(tornado_plan_set_batch, graph, bytes); }
  /// Of the plan's own buffers. 0 is no limit.
  ExecutionPlan& withMemoryLimit(size_t bytes) { return call(tornado_plan_set_memory_limit, bytes); }

  ExecutionPlan& withOption(const std::string& name, const std::string& value) {
    return call(tornado_plan_set_option, name.c_str(), value.c_str());
  }
  /// Lets all tasks fuse multiplications with additions and reorder sums, which changes their rounding.
  ExecutionPlan& withFastMath(bool on = true) { return turn("tornado.fast.math", on); }
  /// Times other schedules for each task before it first runs, and keeps the fastest in the kernel cache.
  ExecutionPlan& withAutoTune(bool on = true) { return turn("tornado.autotune", on); }
  ExecutionPlan& withCudaGraph(bool on = true) { return turn("tornado.cuda.graph", on); }
  ExecutionPlan& withConcurrentTasks(bool on = true) { return turn("tornado.concurrent.tasks", on); }
  ExecutionPlan& withConcurrentDevices(bool on = true) { return turn("tornado.concurrent.devices", on); }
  /// It prints nothing: ask profile().
  ExecutionPlan& withProfiler(bool on = true) { return turn("tornado.profiler", on).turn("tornado.log.profiler", on); }

  /// Gives `to` the device's contents of `from`, from element `offset` on, without passing through the host.
  ExecutionPlan& mapOnDevice(const Argument& to, int toGraph, const Argument& from, int fromGraph, size_t offset = 0) {
    return call(tornado_plan_map, &to.raw(), toGraph, &from.raw(), fromGraph, offset);
  }
  ExecutionPlan& freeDeviceMemory() { return call(tornado_plan_free_device_memory); }

  size_t deviceBytes() const {
    size_t bytes = 0;
    detail::check(tornado_plan_device_bytes(handle(), &bytes));
    return bytes;
  }

  Profile profile(int graph = 0) {
    using Nanos = std::chrono::nanoseconds;
    auto raw = detail::sized<tornado_profile>();
    call(tornado_plan_profile, graph, &raw);
    return {Nanos(raw.total_nanos),   Nanos(raw.compile_nanos), Nanos(raw.kernel_nanos), Nanos(raw.to_device_nanos),
            Nanos(raw.to_host_nanos), raw.to_device_bytes,      raw.to_host_bytes,       raw.json};
  }

  tornado_plan* handle() const { return handle_.get(); }

 private:
  void create(const std::vector<const tornado_graph*>& graphs) {
    handle_ = detail::create<tornado_plan, tornado_plan_release>(tornado_plan_create, graphs.data(), graphs.size());
  }

  template <typename Function, typename... Inputs>
  ExecutionPlan& call(Function function, Inputs... inputs) {
    detail::check(function(handle(), inputs...));
    return *this;
  }

  ExecutionPlan& turn(const char* option, bool on) { return withOption(option, on ? "true" : "false"); }

  detail::Owner<tornado_plan, tornado_plan_release> handle_;
};

}  // namespace tornado::inline v1
