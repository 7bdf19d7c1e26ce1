// A graph as the caller describes it. A plan turns it into the runtime's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/kernel.h"

namespace tornado::api {

struct Task {
  Task(std::string name, std::shared_ptr<const Kernel> kernel, std::vector<Argument> arguments);

  // `given` may be null.
  void setGrid(const tornado_grid* given);

  std::string name;
  std::shared_ptr<const Kernel> kernel;
  std::vector<Argument> arguments;
  std::optional<runtime::Grid> grid;
  size_t sharedBytes = 0;
};

struct Transfer {
  tornado_transfer mode;
  Argument array;
};

}  // namespace tornado::api

struct tornado_graph {
  std::string name;
  std::vector<tornado::api::Task> tasks;
  std::vector<tornado::api::Transfer> transfers;
};
