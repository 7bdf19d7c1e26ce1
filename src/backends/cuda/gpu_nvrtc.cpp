#include "backends/cuda/gpu_nvrtc.h"

#include "backends/cuda/nvrtc_search.h"
#include "support/error.h"

namespace tornado::cuda {

GpuNvrtc::Found GpuNvrtc::find() {
  const std::scoped_lock lock(mutex_);
  if (!found_.nvrtc) {
    found_.nvrtc = findNvrtc(place_, [&](const Nvrtc& nvrtc) {
      found_.target = chooseTarget(machine_, nvrtc.version(), nvrtc.architectures(), architecture_);
    });
  }
  return found_;
}

GpuNvrtc::Found GpuNvrtc::findFor(std::string_view code) {
  try {
    return find();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
    fail(ErrorKind::Unavailable, "{} is hand-written CUDA C, which needs NVRTC, unlike Java kernels and PTX. {}", code,
         error.what());
  }
}

}  // namespace tornado::cuda
