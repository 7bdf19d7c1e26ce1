// From the front end's one function to a host program and its kernels.
#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"
#include "ir/target.h"
#include "passes/pipeline/observer.h"
#include "passes/schedule/schedule_launches.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

struct PipelineOptions {
  bool checks = true;  // of indices and divisors
  Observer observer;
  bool specialize = true;
  bool tiling = true;
  bool fastMath = false;      // as if every method were annotated
  bool fuseAnywhere = false;  // these two each give half of that
  bool reassociate = false;
  ir::Target target;
  Expectation expectation;
  ScheduleOptions schedules;
};

// The result runs on every device, and its element-wise kernels are still plain loop nests.
// Returns the warnings, each a whole message: one for every @Parallel loop that has to run in order.
// Throws Error(Unsupported) for what no device can run.
std::vector<std::string> lower(ir::Module& module, const PipelineOptions& options = {});

// Then fits the launches to the kind of device. legalize.h has the last stage.
void tune(ir::Module& module, const PipelineOptions& options);

}  // namespace tornado::passes
