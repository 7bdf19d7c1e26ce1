#include "runtime/kernel_set.h"

#include <deque>

#include "support/large_stack.h"

namespace tornado::runtime {
namespace {

// Shows a device only some of a module's kernels.
class Selection {
 public:
  Selection(ir::Module& module, const std::vector<bool>& wanted) : module_(module) {
    for (size_t i = 0; i < wanted.size(); i++) {
      if (wanted[i]) others_.push_back(module.kernels[i]);
    }
    module.kernels.swap(others_);
  }
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  ~Selection() { module_.kernels.swap(others_); }

 private:
  ir::Module& module_;
  std::deque<ir::Function> others_;
};

}  // namespace

void KernelSet::compile(const std::vector<bool>& wanted, const CompileOptions& options) {
  const Selection selection(module_, wanted);
  if (module_.kernels.empty()) return;
  const std::shared_ptr<Program> program = device_.compile(module_, options);
  for (size_t i = 0, index = 0; i < wanted.size(); i++) {
    if (wanted[i]) entries_[i] = {program, index++};
  }
}

const KernelSet::Entry& KernelSet::at(size_t kernel) {
  if (!entries_[kernel].program) {
    std::vector<bool> wanted(entries_.size());
    wanted[kernel] = true;
    runOnLargeStack([&] { compile(wanted, options_); });
  }
  return entries_[kernel];
}

}  // namespace tornado::runtime
