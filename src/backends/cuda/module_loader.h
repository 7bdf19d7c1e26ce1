// Gives code to the driver.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "backends/cuda/context.h"
#include "backends/cuda/jit_options.h"

namespace tornado::cuda {

// `image` is a cubin or PTX, and `what` names it in an error, which has the driver's log.
std::unique_ptr<OwnedModule> loadModule(const std::shared_ptr<Context>& context, const std::string& image,
                                        const JitOptions& options, std::string_view what);

// The same, but the machine code that the driver makes for this architecture is kept in the kernel cache.
std::unique_ptr<OwnedModule> loadPtx(const std::shared_ptr<Context>& context, int architecture, const std::string& ptx,
                                     const JitOptions& options, std::string_view what);

}  // namespace tornado::cuda
