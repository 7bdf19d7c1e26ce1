// `tornado compile`: takes a task the way of a plan, but keeps the code and runs nothing. It needs no GPU.
#pragma once

#include <optional>
#include <string>

#include "runtime/graph.h"
#include "support/options.h"

namespace tornado::tools {

// In the order of the Java enum of the same name.
enum class Emit : uint8_t { Ir, Cuda, Ptx, Cubin, Llvm, Assembly, OpenCl };

struct InspectionRequest {
  Emit emit = Emit::Cuda;
  std::string architecture = "sm_90";  // or "cpu", or "opencl"
  int multiprocessors = 0;             // 0 for those of a typical GPU of that architecture
  std::optional<runtime::Grid> grid;
};

struct Inspection {
  std::string code;
  std::string report;
};

// Lowers the task's module in place. The passes expect the task's present arguments.
Inspection inspect(runtime::TaskCode& task, const InspectionRequest& request, const Options& options);

}  // namespace tornado::tools
