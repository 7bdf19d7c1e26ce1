// The NVRTC that suits one GPU. It is sought and loaded only when first asked for.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "backends/cuda/nvrtc.h"
#include "backends/cuda/target.h"
#include "support/options.h"

namespace tornado::cuda {

class GpuNvrtc {
 public:
  struct Found {
    std::shared_ptr<const Nvrtc> nvrtc;
    Target target;
  };

  GpuNvrtc(const Machine& machine, const Options& options)
      : machine_(machine), place_(options.cudaNvrtc), architecture_(options.cudaArch) {}

  // Throws Error(Unavailable) saying where it looked, and how to get one.
  Found find();
  // The same, for a user's CUDA C, which the error then says.
  Found findFor(std::string_view code);

 private:
  Machine machine_;
  std::string place_;
  std::string architecture_;
  std::mutex mutex_;
  Found found_;
};

}  // namespace tornado::cuda
