// A module's kernels loaded into the driver: as CUDA C that NVRTC has compiled, or as PTX.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "backends/cuda/gpu.h"
#include "backends/cuda/jit_options.h"
#include "backends/cuda/kernel_notes.h"
#include "codegen/parameters.h"
#include "runtime/device.h"

namespace tornado::cuda {

// Keeps NVRTC from fusing multiplications with additions, unless the user's flags have settled that.
void forbidContraction(std::vector<std::string>& flags);

class CudaProgram final : public runtime::Program {
 public:
  struct Kernel {
    KernelTraits traits;
    std::string symbol;
    bool canFault = false;
    CUfunction function = nullptr;
    int mostThreads = 0;         // in a block of `function`, given the registers that it uses
    std::vector<int> signature;  // as ir::Function has it
    unsigned sharedBytes = 0;    // dynamic
    bool ignoresGrid = false;    // every iteration gets a thread, whatever the user wishes
    KernelNotes notes;
    codegen::ParameterLayout layout;  // of a generated kernel
  };

  CudaProgram(Gpu gpu, const runtime::DeviceInfo& device, ir::Module& module, const runtime::CompileOptions& options);
  // One kernel of a user's own module, never launched with more than its mostThreads.
  CudaProgram(Gpu gpu, std::shared_ptr<OwnedModule> module, Kernel kernel)
      : gpu_(std::move(gpu)), kernels_{std::move(kernel)}, module_(std::move(module)) {}

  const std::string& source() const override { return source_; }
  std::string_view sourceExtension() const override { return nvrtc_ ? "cu" : "ptx"; }

  const Kernel& kernel(size_t index) const { return kernels_.at(index); }
  // The kernel's code for blocks of `threads`. If the usual code has too many registers for that, this is a second
  // compilation with fewer. The context must be current.
  CUfunction functionFor(const Kernel& kernel, int64_t threads) const;
  // Says, once for the program, that the user's local size is not followed.
  void warnOfIgnoredBlock(const Kernel& kernel, const std::string& objection) const;

 private:
  static constexpr int kNoCap = 0;

  void chooseFlags(const ir::Module& module, const runtime::CompileOptions& options);
  std::unique_ptr<OwnedModule> load(int registerCap) const;
  CUfunction find(const OwnedModule& module, const Kernel& kernel) const;
  int attribute(CUfunction function, CUfunction_attribute which) const;

  Gpu gpu_;
  std::string source_;
  std::shared_ptr<const Nvrtc> nvrtc_;  // null if the source is PTX
  Target target_;
  JitOptions jitOptions_;
  std::vector<std::string> flags_;  // NVRTC's
  Nvrtc::Language language_ = Nvrtc::Language::Minimal;
  std::vector<Kernel> kernels_;
  std::shared_ptr<OwnedModule> module_;

  mutable std::mutex mutex_;
  mutable std::map<int, std::unique_ptr<OwnedModule>> cappedModules_;
  mutable std::map<std::pair<const Kernel*, int>, CUfunction> cappedFunctions_;
  mutable std::atomic<bool> warned_ = false;
};

}  // namespace tornado::cuda
