// A module's kernels as OpenCL C, built for one device.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "backends/opencl/spilled_arguments.h"
#include "backends/opencl/target.h"
#include "runtime/launch_shape.h"
#include "support/error.h"

namespace tornado::opencl {

class Program final : public runtime::Program {
 public:
  struct Parameter {
    enum class Kind : uint8_t { Buffer, Scalar, Null, Local };
    Kind kind = Kind::Buffer;
    size_t index = 0;  // among the launch's buffers, or its scalars
    size_t bytes = sizeof(cl_mem);
  };

  struct Kernel {
    Owned<cl_kernel> handle;
    runtime::KernelTraits traits;
    runtime::Limits limits;
    std::vector<Parameter> parameters;
    SpilledArguments spilled;
    bool canFault = false;
    mutable std::mutex mutex;  // arguments belong to the handle until it is enqueued
    // The sizes of group that it has run with, and whether in a small grid. The mutex guards them too.
    mutable std::set<std::pair<std::array<size_t, 3>, bool>> shapesRun;
    mutable std::atomic<bool> hasWarned = false;
  };

  Program(std::shared_ptr<Target> target, ir::Module& module, const runtime::CompileOptions& options);

  const std::string& source() const override { return source_; }
  std::string_view sourceExtension() const override { return "cl"; }
  const Kernel& kernel(size_t index) const { return *kernels_.at(index); }

 private:
  void buildSource(const std::string& flags, ErrorKind blame);
  bool buildBinary(const std::string& binary, const std::string& flags);
  void buildThroughCache(const std::string& flags);
  void addKernel(const ir::Function& function, const std::string& symbol, bool isHandWritten);

  std::shared_ptr<Target> target_;
  const Api& api_ = target_->api;
  std::string source_;
  SharedProgram program_;
  std::vector<std::unique_ptr<Kernel>> kernels_;
};

}  // namespace tornado::opencl
