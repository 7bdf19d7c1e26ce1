// A GPU that need not exist: code is generated and compiled for it as for a real one, and nothing runs.
#pragma once

#include <string>
#include <vector>

#include "backends/cuda/target.h"
#include "runtime/device.h"
#include "support/options.h"

namespace tornado::cuda {

class OfflineGpu final : public runtime::Device {
 public:
  struct Resources {
    std::string symbol;
    int registers = 0;
    int sharedBytes = 0;
    int stackBytes = 0;
    int spilledBytes = 0;
  };

  struct Binary {
    std::string ptx;
    std::string cubin;
    std::vector<Resources> kernels;
  };

  // With 0 multiprocessors it has those of a typical GPU of the architecture. Throws Error(InvalidArgument).
  OfflineGpu(const std::string& architecture, int multiprocessors, bool emitsPtx = false);

  bool hasNvrtc(const Options& options) const;
  // Of the CUDA C that was last generated. Throws Error(Unavailable) if there is no NVRTC for the architecture.
  Binary assemble(const Options& options) const;

  const runtime::DeviceInfo& info() const override { return info_; }
  // Only generates the source.
  std::shared_ptr<runtime::Program> compile(ir::Module& module, const runtime::CompileOptions& options) override;
  std::unique_ptr<runtime::Buffer> allocate(size_t bytes) override;
  std::unique_ptr<runtime::Queue> createQueue() override;

 private:
  Target target_;
  runtime::DeviceInfo info_;
  std::string source_;
  std::vector<std::string> symbols_;
};

}  // namespace tornado::cuda
