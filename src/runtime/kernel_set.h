// A module's kernels on one device. Those that are likely to run are compiled together, and any other when it is first
// launched.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.h"

namespace tornado::runtime {

class KernelSet {
 public:
  struct Entry {
    std::shared_ptr<Program> program;
    size_t index = 0;  // among the program's kernels
  };

  // The module and the device outlive the set.
  KernelSet(ir::Module& module, Device& device, CompileOptions options)
      : module_(module), device_(device), options_(std::move(options)), entries_(module.kernels.size()) {}

  // `wanted` is by place in Module::kernels. Needs a large stack.
  void compile(const std::vector<bool>& wanted, const CompileOptions& options);
  const Entry& at(size_t kernel);

 private:
  ir::Module& module_;
  Device& device_;
  CompileOptions options_;
  std::vector<Entry> entries_;
};

}  // namespace tornado::runtime
