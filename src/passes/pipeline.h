// From the front end's one function to a host program and its kernels. The result suits every device.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

struct PipelineOptions {
  bool checks = true;           // of indices and divisors
  bool verifyEachPass = false;  // the result is always verified
  std::function<void(std::string_view pass, const ir::Module&)> afterPass;
};

// Returns the warnings, each a whole message: one for every @Parallel loop that has to run in order.
// Throws Error(Unsupported) for what no device can run.
std::vector<std::string> lower(ir::Module& module, const PipelineOptions& options = {});

}  // namespace tornado::passes
