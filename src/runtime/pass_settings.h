// What the passes are told of a device, and of what the user wants to see.
#pragma once

#include "ir/target.h"
#include "passes/pipeline/observer.h"
#include "runtime/device.h"
#include "support/options.h"

namespace tornado::runtime {

ir::Target targetOf(const DeviceInfo& device);
// `task` outlives it.
passes::Observer observerFor(std::string_view task, const Options& options);

}  // namespace tornado::runtime
