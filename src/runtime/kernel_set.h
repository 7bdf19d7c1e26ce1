// A module's kernels on one device. Those that are likely to run are compiled together, and any other when it is first
// launched. Shows the source and the times, if the options ask for them.
#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "passes/schedule/nest_report.h"
#include "runtime/device.h"
#include "runtime/profiler.h"
#include "support/options.h"

namespace tornado::runtime {

class KernelSet {
 public:
  struct Entry {
    std::shared_ptr<Program> program;
    size_t index = 0;  // among the program's kernels
  };

  // `likely` is by place in Module::kernels. The module, the device and the options outlive the set.
  KernelSet(std::string task, ir::Module& module, std::vector<bool> likely, Device& device, const Options& options,
            Words compilerFlags);

  const Words& compilerFlags() const { return compilerFlags_; }
  bool isLikely(size_t kernel) const { return likely_[kernel]; }
  bool hasLikelyKernels() const;
  bool hasAnyKernel() const {
    return std::ranges::any_of(entries_, [](const Entry& entry) { return entry.program != nullptr; });
  }
  // Needs a large stack. Different sets may do this at once.
  void compileLikelyKernels() { compile(likely_); }
  // Takes all the kernels from a program that exists already.
  void provide(const std::shared_ptr<Program>& program) {
    for (size_t i = 0; i < entries_.size(); ++i) entries_[i] = {program, i};
  }
  const Entry& at(size_t kernel);

  // What has not been reported yet, of all the stages.
  CompileTimes times;
  std::set<std::string> optimizations;
  // Of the likely kernels.
  std::vector<passes::NestReport> nests;

 private:
  void compile(const std::vector<bool>& wanted);
  void show(std::string_view source, std::string_view extension) const;
  void report(bool isLikely, std::set<std::string> applied);

  std::string task_;
  ir::Module& module_;
  std::vector<bool> likely_;
  Device& device_;
  const Options& options_;
  Words compilerFlags_;
  std::vector<Entry> entries_;
};

}  // namespace tornado::runtime
