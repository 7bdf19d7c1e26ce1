// Finds an NVRTC that suits the GPU and its driver.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "backends/cuda/nvrtc.h"

namespace tornado::cuda {

// Whether this value of tornado.cuda.nvrtc says to do without.
bool refusesNvrtc(const std::string& chosen);

// The first NVRTC that loads and for which `accept` does not throw Error(Unavailable). If `chosen`, a file or folder,
// is not empty, only that is tried. Throws Error(Unavailable) saying where it looked, and what was wrong with each
// library that it found.
std::shared_ptr<const Nvrtc> findNvrtc(const std::string& chosen, const std::function<void(const Nvrtc&)>& accept);

}  // namespace tornado::cuda
