// Plans in the C API: a thin layer over the runtime's.
#include "runtime/plan.h"

#include <mutex>

#include "api/boundary.h"
#include "api/graph.h"
#include "api/library.h"
#include "api/process.h"
#include "runtime/profiler.h"

namespace tornado::api {
namespace {

runtime::Transfer transferOf(tornado_transfer mode, std::shared_ptr<runtime::Array> array) {
  runtime::Transfer transfer{.array = std::move(array),
                             .download = mode == TORNADO_TO_HOST_EVERY_EXECUTION,
                             .consumed = mode == TORNADO_CONSUME_FROM_DEVICE};
  if (mode == TORNADO_TO_DEVICE_FIRST_EXECUTION) transfer.upload = runtime::Upload::FirstExecution;
  if (mode == TORNADO_TO_DEVICE_EVERY_EXECUTION) transfer.upload = runtime::Upload::EveryExecution;
  if (mode == TORNADO_TO_DEVICE_ON_DEMAND) transfer.upload = runtime::Upload::Never;
  return transfer;
}

class Plan {
 public:
  explicit Plan(std::vector<tornado_graph> graphs)
      : graphs_(std::move(graphs)), plan_(backends(), processSettings(), runtimeGraphs()) {
    forEachTask(nullptr, [&](size_t graph, size_t index, const Task& task) { plan_.setGrid(graph, index, task.grid); });
  }

  runtime::Plan& inner() { return plan_; }
  std::mutex& mutex() { return mutex_; }

  runtime::GraphRange rangeOf(int32_t graph) const {
    if (graph == TORNADO_DEFAULT) return {0, graphs_.size()};
    return {indexOf(graph), indexOf(graph) + 1};
  }

  size_t indexOf(int32_t graph) const {
    if (graph < 0 || graph >= std::ssize(graphs_)) {
      fail(ErrorKind::InvalidArgument, "There is no graph {}: the plan has {}", graph, graphs_.size());
    }
    return graph;
  }

  void setOption(const std::string& name, const std::string& value) {
    checkOption(name, value);
    for (const char* backend : {"cuda", "ptx", "opencl"}) {
      if (toLowerCase(name) == fmt::format("tornado.{}.compiler.flags", backend)) {
        plan_.setCompilerFlags(backend, splitWords(value));
      }
    }
    plan_.setOption(name, value);
  }

  void setDevice(const char* tasks, runtime::DeviceId device) {
    forEachTask(tasks, [&](size_t graph, size_t index, const Task&) { plan_.setDevice(graph, index, device); });
  }

  void setGrid(const char* tasks, const tornado_grid* grid) {
    forEachTask(tasks, [&](size_t graph, size_t index, Task& task) {
      Task changed = task;
      changed.setGrid(grid);
      plan_.setGrid(graph, index, changed.grid);
      if (changed.sharedBytes != task.sharedBytes) plan_.retranslate(graph, index);
      task = std::move(changed);
    });
  }

  void setStream(runtime::DeviceId device, void* stream) {
    arrays_.setStream(backends().device(device), stream);
    plan_.setStream(device, stream);
  }

  void execute(int32_t graph) {
    arrays_.waitForStreams();
    plan_.execute(rangeOf(graph));
  }

  void fetch(const Argument& part) {
    if (part.deviceArray() || (part.isArray() && part.length() == 0)) return;
    for (const auto [array, offset] : holdersOf(part)) plan_.fetch(*array, offset, part.bytes().size());
  }

  void map(const Argument& to, int32_t toGraph, const Argument& from, int32_t fromGraph, size_t offset) {
    if (to.deviceArray() || from.deviceArray() || !to.isArray() || !from.isArray() || to.isReadOnly()) {
      fail(ErrorKind::InvalidArgument, "Only host arrays can be mapped, and not onto a read-only one");
    }
    if (offset > from.length()) {
      fail(ErrorKind::InvalidArgument, "There is no element {} in an array of {}", offset, from.length());
    }
    plan_.mapRegion(*arrays_.arrayOf(to), *arrays_.arrayOf(from), offset * from.elementBytes(), indexOf(fromGraph),
                    indexOf(toGraph));
  }

  tornado_profile profile(int32_t graph) {
    const runtime::GraphProfile* known = plan_.profiler().profileOf(indexOf(graph));
    if (known == nullptr) {
      fail(ErrorKind::InvalidArgument, "The graph {} has not run with the profiler on", graphs_[graph].name);
    }
    const runtime::CompileTimes times = known->compilation();
    json_ = plan_.profiler().json(*known);
    return {.total_nanos = known->totalNanos,
            .compile_nanos = times.translation + times.passes + times.generation + times.driver,
            .kernel_nanos = known->kernelNanos(),
            .to_device_nanos = known->in.nanos,
            .to_device_bytes = known->in.bytes,
            .to_host_nanos = known->out.nanos + known->onDemand.nanos,
            .to_host_bytes = known->out.bytes + known->onDemand.bytes,
            .json = json_.c_str()};
  }

 private:
  std::vector<runtime::Graph> runtimeGraphs() {
    std::vector<runtime::Graph> graphs;
    for (const tornado_graph& given : graphs_) {
      runtime::Graph& graph = graphs.emplace_back(given.name);
      for (const Task& task : given.tasks) graph.tasks.push_back(runtimeTask(task));
      graph.transfers = [transfers = transfersOf(given)] { return transfers; };
    }
    return graphs;
  }

  runtime::Task runtimeTask(const Task& task) {
    const auto* library = dynamic_cast<const LibraryKernel*>(task.kernel.get());
    if (library == nullptr) {
      return {task.name, [this, &task] { return task.kernel->bind(task.arguments, arrays_, task.sharedBytes); }};
    }
    return {.name = task.name, .translateFor = [this, library, &task](const runtime::TaskSite& site) {
              return library->bindFor(site, task.arguments, arrays_);
            }};
  }

  // A device array is what the host would be: each execution starts from its contents, and leaves the results in it.
  std::vector<runtime::Transfer> transfersOf(const tornado_graph& graph) {
    std::vector<runtime::Transfer> transfers;
    for (const auto& [mode, array] : graph.transfers) {
      if (!array.deviceArray()) transfers.push_back(transferOf(mode, arrays_.arrayOf(array)));
    }
    for (const Task& task : graph.tasks) {
      for (const Argument& argument : task.arguments) {
        if (!argument.isArray()) continue;
        std::shared_ptr<runtime::Array> array = arrays_.arrayOf(argument);
        if (argument.deviceArray()) transfers.push_back({std::move(array), runtime::Upload::EveryExecution, true});
      }
    }
    return transfers;
  }

  std::vector<ArrayTable::Part> holdersOf(const Argument& part) const {
    std::vector<ArrayTable::Part> holders = arrays_.holdersOf(part.bytes());
    if (!part.isArray() || holders.empty()) fail(ErrorKind::InvalidArgument, "That is none of the plan's arrays");
    if (part.isReadOnly()) fail(ErrorKind::InvalidArgument, "A read-only array cannot be transferred to the host");
    return holders;
  }

  template <typename Visit>
  void forEachTask(const char* selector, const Visit& visit) {
    bool found = selector == nullptr;
    for (size_t graph = 0; graph < graphs_.size(); ++graph) {
      const std::string& name = graphs_[graph].name;
      for (size_t index = 0; index < graphs_[graph].tasks.size(); ++index) {
        Task& task = graphs_[graph].tasks[index];
        if (selector != nullptr && selector != name && selector != name + '.' + task.name) continue;
        found = true;
        visit(graph, index, task);
      }
    }
    if (!found) fail(ErrorKind::InvalidArgument, "The plan has no task '{}'. Write 'graph.task' or 'graph'", selector);
  }

  std::vector<tornado_graph> graphs_;
  ArrayTable arrays_;
  runtime::Plan plan_;
  std::string json_;
  std::mutex mutex_;
};

void runOnce(Task task) {
  tornado_graph graph{"call"};
  std::shared_ptr<DeviceArray> first;
  for (const Argument& argument : task.arguments) {
    if (!first) first = argument.deviceArray();
    if (argument.isArray()) graph.transfers.push_back({TORNADO_TO_DEVICE_EVERY_EXECUTION, argument});
    if (argument.isArray()) graph.transfers.push_back({TORNADO_TO_HOST_EVERY_EXECUTION, argument});
  }
  graph.tasks.push_back(std::move(task));
  Plan plan({std::move(graph)});
  if (first) plan.setDevice(nullptr, first->id());
  if (const auto stream = first ? first->stream() : std::nullopt) plan.setStream(first->id(), *stream);
  plan.execute(0);
}

}  // namespace
}  // namespace tornado::api

using namespace tornado;
using namespace tornado::api;

namespace {

// The handle is the Plan itself. Threads take turns at it.
template <typename Work>
tornado_status withPlan(const tornado_plan* plan, const Work& work) {
  return guarded([&] {
    Plan& known = required(reinterpret_cast<Plan*>(const_cast<tornado_plan*>(plan)), "plan");
    const std::scoped_lock lock(known.mutex());
    work(known);
  });
}

}  // namespace

tornado_status tornado_kernel_run(const tornado_kernel* kernel, const tornado_argument* arguments, size_t count,
                                  const tornado_grid* grid) {
  return guarded([&] {
    const std::shared_ptr<const Kernel>& code = required(kernel, "kernel").kernel;
    Task task(code->name(), code, Argument::listOf(arguments, count));
    task.setGrid(grid);
    runOnce(std::move(task));
  });
}

tornado_status tornado_plan_create(const tornado_graph* const* graphs, size_t count, tornado_plan** plan) {
  return guarded([&] {
    tornado_plan*& result = required(plan, "place for the plan");
    if (count == 0) fail(ErrorKind::InvalidArgument, "A plan needs a graph");
    std::vector<tornado_graph> copies;
    for (const tornado_graph* graph : std::span(&required(graphs, "list of graphs"), count)) {
      copies.push_back(required(graph, "graph"));
    }
    result = reinterpret_cast<tornado_plan*>(new Plan(std::move(copies)));
  });
}

void tornado_plan_release(tornado_plan* plan) { delete reinterpret_cast<Plan*>(plan); }

tornado_status tornado_plan_set_option(tornado_plan* plan, const char* name, const char* value) {
  return withPlan(plan, [&](Plan& known) {
    known.setOption(requiredText(name, "option's name"), requiredText(value, "option's value"));
  });
}

tornado_status tornado_plan_set_device(tornado_plan* plan, const char* tasks, int32_t device) {
  return withPlan(plan, [&](Plan& known) { known.setDevice(tasks, deviceAt(device)); });
}

tornado_status tornado_plan_set_grid(tornado_plan* plan, const char* tasks, const tornado_grid* grid) {
  return withPlan(plan, [&](Plan& known) { known.setGrid(tasks, grid); });
}

tornado_status tornado_plan_set_stream(tornado_plan* plan, int32_t device, void* stream) {
  return withPlan(plan, [&](Plan& known) { known.setStream(deviceAt(device), stream); });
}

tornado_status tornado_plan_set_batch(tornado_plan* plan, int32_t graph, size_t bytes) {
  return withPlan(plan, [&](Plan& known) {
    const runtime::GraphRange range = known.rangeOf(graph);
    for (size_t index = range.first; index < range.end; ++index) known.inner().setBatch(index, bytes);
  });
}

tornado_status tornado_plan_set_memory_limit(tornado_plan* plan, size_t bytes) {
  return withPlan(plan,
                  [&](Plan& known) { known.inner().setMemoryLimit(bytes != 0 ? std::optional(bytes) : std::nullopt); });
}

tornado_status tornado_plan_prepare(tornado_plan* plan, int32_t graph) {
  return withPlan(plan, [&](Plan& known) { known.inner().prepare(known.rangeOf(graph)); });
}

tornado_status tornado_plan_execute(tornado_plan* plan, int32_t graph) {
  return withPlan(plan, [&](Plan& known) { known.execute(graph); });
}

tornado_status tornado_plan_fetch(tornado_plan* plan, const tornado_argument* array) {
  return withPlan(plan, [&](Plan& known) { known.fetch(Argument(input(array, "array"))); });
}

tornado_status tornado_plan_map(tornado_plan* plan, const tornado_argument* to, int32_t to_graph,
                                const tornado_argument* from, int32_t from_graph, size_t offset) {
  return withPlan(plan, [&](Plan& known) {
    known.map(Argument(input(to, "array")), to_graph, Argument(input(from, "array")), from_graph, offset);
  });
}

tornado_status tornado_plan_device_bytes(const tornado_plan* plan, size_t* bytes) {
  return withPlan(plan, [&](Plan& known) { required(bytes, "place for the bytes") = known.inner().deviceBytes(); });
}

tornado_status tornado_plan_free_device_memory(tornado_plan* plan) {
  return withPlan(plan, [&](Plan& known) { known.inner().freeDeviceMemory(); });
}

tornado_status tornado_plan_profile(tornado_plan* plan, int32_t graph, tornado_profile* profile) {
  return withPlan(plan, [&](Plan& known) { output(profile, known.profile(graph), "profile"); });
}
