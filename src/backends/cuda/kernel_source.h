// A lowered module as CUDA C or as PTX.
#pragma once

#include <optional>

#include "backends/cuda/version.h"
#include "codegen/source.h"
#include "runtime/device.h"

namespace tornado::cuda {

// The code is for `architecture`, which may be older than the device's. PTX suits `driver`, if that is given.
codegen::Source sourceOf(ir::Module& module, const runtime::DeviceInfo& device, int architecture,
                         const runtime::CompileOptions& options, std::optional<Version> driver = std::nullopt);

}  // namespace tornado::cuda
