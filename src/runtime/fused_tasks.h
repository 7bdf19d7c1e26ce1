// Adjacent element-wise tasks that run as one kernel. Their arrays are bound as if they ran one by one, so transfers
// and errors are the same; and an execution in which fusion cannot be proven right does run them one by one.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "passes/fusion/fuse.h"
#include "runtime/compiled_task.h"

namespace tornado::runtime {

class FusedTasks {
 public:
  using Compile = std::function<std::unique_ptr<CompiledTask>(std::shared_ptr<TaskCode>)>;

  // As passes::Intermediate.
  struct Intermediate {
    Array* array = nullptr;
    std::vector<Array*> sources;
  };

  // As many of the tasks, from the first on, as their present scalars allow. Null if that is fewer than two. The
  // tasks must be on one device, and outlive any call of applies() and run().
  static std::unique_ptr<FusedTasks> fuseLeading(std::span<CompiledTask* const> tasks, const Compile& compile);
  ~FusedTasks();

  size_t size() const { return parts_.size(); }
  const std::vector<Intermediate>& intermediates() const { return intermediates_; }
  // Chooses those that run() need not store. Precondition: !owesStores().
  void chooseUnstored(const std::function<bool(const Intermediate&)>& isUnobserved);
  // False once tuning has found a faster schedule for one of its kernels.
  bool isCurrent() const {
    return std::ranges::all_of(kernels_,
                               [](const auto& kernel) { return !kernel.second || kernel.second->isCurrent(); });
  }
  // What run() runs if it may omit them.
  CompiledTask& usualKernel();

  // Reads the tasks' scalars, and says whether they may be fused in this execution.
  bool applies();
  // After applies(), and after binding each task. Until payStores() or forgetStores(), the caller must then leave the
  // buffers of unstored intermediates unread, and those of their sources unchanged.
  void run(bool mayOmitStores);

  // Whether `test(const Array&)` holds for every source of the unstored intermediates.
  template <typename Test>
  bool allSources(const Test& test) const {
    return std::ranges::all_of(sources_, [&](const Array* source) { return test(*source); });
  }

  bool owesStores() const { return owesStores_; }
  bool owesStoresTo(const Array& array) const;
  // After applies(): whether run() would overwrite every element that is owed.
  bool wouldOverwriteWhatItOwes() const { return independence_->layout() == lastLayout_; }
  // Queues the stores that the last run omitted.
  void payStores();
  void forgetStores() { owesStores_ = false; }
  // Whether the execution in progress began with stores owed, counting on run() to replace them.
  bool hasDeferredDebt = false;
  std::vector<const Array*> unstoredArrays() const;
  // If the launch of payStores() failed.
  void oweStoresAgain() { owesStores_ = true; }

 private:
  class Member;
  class Code;

  explicit FusedTasks(Compile compile);
  bool add(CompiledTask& task);
  size_t numberOf(const Binding& binding);
  bool proveAgain();
  CompiledTask& kernelWithout(const std::set<size_t>& unstored, std::string_view optimization);
  void launch(CompiledTask& kernel);

  Compile compile_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<passes::FusionPart> parts_;  // for each member
  std::vector<Binding> arrays_;            // by the parts' numbers
  std::optional<passes::Independence> independence_;
  passes::FusedLayout compiledFor_;
  bool isProven_ = true;  // for the scalars that the members last read

  std::vector<Intermediate> intermediates_;
  std::set<size_t> unstored_;
  std::set<const Array*> sources_;
  CompileTimes unreported_;  // the members' too, as their own kernels may never be compiled
  std::map<std::set<size_t>, std::unique_ptr<CompiledTask>> kernels_;  // by the arrays that they do not store

  // Of the last run.
  std::vector<ir::Bits> lastScalars_;
  std::vector<Buffer*> lastBuffers_;  // for arrays_
  passes::FusedLayout lastLayout_;
  bool owesStores_ = false;
};

}  // namespace tornado::runtime
