#include "api/graph.h"

#include "api/boundary.h"
#include "runtime/grid.h"

namespace tornado::api {
namespace {

std::string nameOf(const char* given, std::string_view what) {
  std::string name = requiredText(given, what);
  if (name.empty() || name.find('.') != std::string::npos) {
    fail(ErrorKind::InvalidArgument, "The {} cannot be '{}': it must have letters, and no dot", what, name);
  }
  return name;
}

int64_t longestArrayIn(std::span<const Argument> arguments) {
  std::optional<size_t> longest;
  for (const Argument& argument : arguments) {
    if (argument.isArray()) longest = std::max(longest.value_or(0), argument.length());
  }
  return static_cast<int64_t>(longest.value_or(1));
}

}  // namespace

Task::Task(std::string name, std::shared_ptr<const Kernel> kernel, std::vector<Argument> arguments)
    : name(std::move(name)), kernel(std::move(kernel)), arguments(std::move(arguments)) {
  this->kernel->check(this->arguments);
}

void Task::setGrid(const tornado_grid* given) {
  constexpr tornado_grid kAutomatic{sizeof(tornado_grid), {TORNADO_DEFAULT, 1, 1}, {TORNADO_DEFAULT, 1, 1}, 0};
  if (given == nullptr && !kernel->needsGrid()) {
    grid.reset();
    return;
  }
  const tornado_grid& wish = given != nullptr ? input(given, "grid") : kAutomatic;
  if (wish.shared_bytes != 0 && !kernel->takesSharedBytes()) {
    fail(ErrorKind::InvalidArgument, "Dynamic shared memory is for hand-written kernels, and {} is none",
         kernel->name());
  }
  runtime::Grid chosen{.global = std::to_array(wish.global)};
  if (wish.global[0] == TORNADO_DEFAULT) chosen.global = {longestArrayIn(arguments), 1, 1};
  if (wish.local[0] != TORNADO_DEFAULT) chosen.local = std::to_array(wish.local);
  runtime::checkGrid(chosen, name);
  grid = chosen;
  sharedBytes = wish.shared_bytes;
}

}  // namespace tornado::api

using namespace tornado;
using namespace tornado::api;

tornado_status tornado_graph_create(const char* name, tornado_graph** graph) {
  return guarded([&] {
    tornado_graph*& result = required(graph, "place for the graph");
    result = new tornado_graph{nameOf(name, "graph's name")};
  });
}

void tornado_graph_release(tornado_graph* graph) { delete graph; }

tornado_status tornado_graph_add_task(tornado_graph* graph, const char* name, const tornado_kernel* kernel,
                                      const tornado_argument* arguments, size_t count, const tornado_grid* grid) {
  return guarded([&] {
    std::vector<Task>& tasks = required(graph, "graph").tasks;
    Task task(nameOf(name, "task's name"), required(kernel, "kernel").kernel, Argument::listOf(arguments, count));
    if (std::ranges::count(tasks, task.name, &Task::name) != 0) {
      fail(ErrorKind::InvalidArgument, "The graph {} has a task {} already", graph->name, task.name);
    }
    task.setGrid(grid);
    tasks.push_back(std::move(task));
  });
}

tornado_status tornado_graph_add_transfer(tornado_graph* graph, tornado_transfer transfer,
                                          const tornado_argument* array) {
  return guarded([&] {
    Argument argument(input(array, "array"));
    if (transfer < TORNADO_TO_DEVICE_FIRST_EXECUTION || transfer > TORNADO_CONSUME_FROM_DEVICE) {
      fail(ErrorKind::InvalidArgument, "There is no kind of transfer {}", transfer);
    }
    if (!argument.isArray())
      fail(ErrorKind::InvalidArgument, "Only arrays are transferred, not {}", argument.description());
    if (argument.isReadOnly() &&
        (transfer == TORNADO_TO_HOST_EVERY_EXECUTION || transfer == TORNADO_TO_HOST_ON_DEMAND)) {
      fail(ErrorKind::InvalidArgument, "A read-only array cannot be transferred to the host");
    }
    required(graph, "graph").transfers.push_back({transfer, std::move(argument)});
  });
}
