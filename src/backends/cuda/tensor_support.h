// Which GPUs and compilers have the Tensor Core ops.
#pragma once

#include <optional>

#include "backends/cuda/target.h"
#include "ir/ir.h"

namespace tornado::cuda {

struct CompilerRelease {
  std::string_view name;  // reads before a version
  Version version;
};

// Throws runtime::TensorCoresMissing, naming what is needed, unless the module's kernels can be compiled for the
// target.
void checkTensorSupport(const ir::Module& module, const Target& target,
                        std::optional<CompilerRelease> compiler = std::nullopt);

}  // namespace tornado::cuda
