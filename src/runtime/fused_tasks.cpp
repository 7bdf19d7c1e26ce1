#include "runtime/fused_tasks.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "support/error.h"
#include "support/large_stack.h"

namespace tornado::runtime {
namespace {

// Each adds its scalars and buffers to the kernel's parameters, which a driver limits to 4 KB.
constexpr size_t kMostParameters = 256;
constexpr std::string_view kFusion = "task fusion";

bool isVariable(const CompiledTask::Argument& argument) { return argument.binding->kind == Binding::Kind::Variable; }

}  // namespace

// Finds out what a task would do by running its host program, with no effects.
class FusedTasks::Member final : private HostProgram::Effects {
 public:
  explicit Member(CompiledTask& task) : task(task), code_(task.elementwise()), host_(code_->module) {}

  // Returns whether they differ from the last ones.
  bool readScalars() {
    task.readScalars();
    if (std::ranges::equal(task.scalars(), host_.parameters())) return false;
    std::ranges::copy(task.scalars(), host_.parameters().begin());
    return true;
  }

  // Fills in the part's kernels and scalars. It has no kernel unless the task only launches an element-wise one, once.
  void rehearse(passes::FusionPart& part) {
    effects_ = 0;
    part.kernel = nullptr;
    part.start = nullptr;
    part_ = &part;
    host_.run(*this);
    if (effects_ != 1) part.kernel = nullptr;
  }

  CompiledTask& task;

 private:
  void launch(int kernel, std::span<const ir::Bits, 3> /*extent*/, std::span<const ir::Bits> scalars) override {
    if (effects_ == 0 && part_->start == nullptr && passes::setsStartValues(code_->module.kernels[kernel])) {
      part_->start = &code_->module.kernels[kernel];
      return;
    }
    ++effects_;
    if (!code_->kernels[kernel]) return;
    part_->kernel = &*code_->kernels[kernel];
    part_->scalars.assign(scalars.begin(), scalars.end());
  }
  void fault(int /*site*/, int32_t /*first*/, int32_t /*second*/) override { ++effects_; }
  void clear(const ir::Memory& /*memory*/) override { ++effects_; }
  void print(int /*site*/, std::span<const ir::Bits> /*values*/) override { ++effects_; }
  ir::Bits load(const ir::Memory& /*memory*/, int32_t /*index*/) override { return ++effects_; }

  std::shared_ptr<const passes::ElementwiseTask> code_;
  HostProgram host_;
  int effects_ = 0;
  passes::FusionPart* part_ = nullptr;
};

class FusedTasks::Code final : public TaskCode {
 public:
  explicit Code(const std::vector<ir::Bits>& scalars) : scalars_(scalars) {}

  void readScalars(std::span<ir::Bits> scalars) override { std::ranges::copy(scalars_, scalars.begin()); }
  void print(const ir::PrintSite& /*site*/, std::span<const ir::Bits> /*values*/) override {
    fail(ErrorKind::Internal, "A fused kernel printed");
  }

 private:
  const std::vector<ir::Bits>& scalars_;
};

FusedTasks::FusedTasks(Compile compile) : compile_(std::move(compile)) {}
FusedTasks::~FusedTasks() = default;

std::unique_ptr<FusedTasks> FusedTasks::fuseLeading(std::span<CompiledTask* const> tasks, const Compile& compile) {
  if (tasks.size() < 2) return nullptr;
  std::unique_ptr<FusedTasks> fused(new FusedTasks(compile));
  for (size_t count = 0; count < tasks.size(); ++count) {
    if (!fused->add(*tasks[count])) return fuseLeading(tasks.first(count), compile);
  }

  const int64_t start = nowInNanos();
  fused->compiledFor_ = fused->lastLayout_ = fused->independence_->layout();
  fused->lastBuffers_.resize(fused->arrays_.size());
  runOnLargeStack([&] {
    for (const passes::Intermediate& found : passes::findIntermediates(fused->parts_, fused->compiledFor_)) {
      Intermediate& intermediate = fused->intermediates_.emplace_back(fused->arrays_[found.array].array.get());
      for (const size_t source : found.sources) intermediate.sources.push_back(fused->arrays_[source].array.get());
    }
  });
  fused->unreported_.passes = nowInNanos() - start;
  for (CompiledTask* task : tasks) {
    const CompileTimes times = std::exchange(task->kernels().times, {});
    fused->unreported_.translation += times.translation;
    fused->unreported_.passes += times.passes;
  }
  return fused;
}

bool FusedTasks::add(CompiledTask& task) {
  if (!task.elementwise() || std::ranges::any_of(task.arguments(), isVariable)) return false;
  Member& member = *members_.emplace_back(std::make_unique<Member>(task));
  passes::FusionPart& part = parts_.emplace_back();
  member.readScalars();
  member.rehearse(part);
  if (part.kernel == nullptr) return false;

  part.arrays.resize(part.kernel->module->memories.size());
  for (const ir::Op* access : part.kernel->accesses) {
    part.arrays[access->memory->id] = numberOf(task.code().bindings[access->memory->id]);
  }
  lastScalars_.insert(lastScalars_.end(), part.scalars.begin(), part.scalars.end());
  return lastScalars_.size() + arrays_.size() <= kMostParameters && independence_.emplace(parts_).prove();
}

size_t FusedTasks::numberOf(const Binding& binding) {
  const size_t number = std::ranges::find(arrays_, binding.array, &Binding::array) - arrays_.begin();
  if (number == arrays_.size()) arrays_.push_back(binding);
  return number;
}

void FusedTasks::chooseUnstored(const std::function<bool(const Intermediate&)>& isUnobserved) {
  unstored_.clear();
  sources_.clear();
  for (size_t number = 0; number < arrays_.size(); ++number) {
    const auto found = std::ranges::find(intermediates_, arrays_[number].array.get(), &Intermediate::array);
    if (found == intermediates_.end() || !isUnobserved(*found)) continue;
    unstored_.insert(number);
    sources_.insert(found->sources.begin(), found->sources.end());
  }
}

CompiledTask& FusedTasks::usualKernel() {
  return kernelWithout(unstored_, unstored_.empty() ? kFusion : "unstored intermediates");
}

CompiledTask& FusedTasks::kernelWithout(const std::set<size_t>& unstored, std::string_view optimization) {
  std::unique_ptr<CompiledTask>& kernel = kernels_[unstored];
  if (kernel) return *kernel;
  const int64_t start = nowInNanos();
  auto code = std::make_shared<Code>(lastScalars_);
  runOnLargeStack([&] { code->module = passes::fuse(parts_, compiledFor_, unstored); });
  code->bindings = arrays_;
  unreported_.passes += nowInNanos() - start;

  kernel = compile_(std::move(code));
  KernelSet& kernels = kernel->kernels();
  kernels.optimizations.insert({std::string(kFusion), std::string(optimization)});
  kernels.times.translation += std::exchange(unreported_.translation, 0);
  kernels.times.passes += std::exchange(unreported_.passes, 0);
  return *kernel;
}

bool FusedTasks::applies() {
  bool changed = false;
  for (const auto& member : members_) changed |= member->readScalars();
  if (changed) isProven_ = proveAgain();
  return isProven_;
}

bool FusedTasks::proveAgain() {
  for (size_t i = 0; i < members_.size(); ++i) {
    passes::FusionPart& part = parts_[i];
    const auto compiled = std::pair(part.kernel, part.start);
    members_[i]->rehearse(part);
    const bool isSame = compiled == std::pair(part.kernel, part.start);
    std::tie(part.kernel, part.start) = compiled;
    if (!isSame) return false;
  }
  return independence_->prove() && std::ranges::equal(independence_->layout().shared, compiledFor_.shared, {},
                                                      &passes::SharedArray::lanes, &passes::SharedArray::lanes);
}

void FusedTasks::run(bool mayOmitStores) {
  auto next = lastScalars_.begin();
  for (size_t i = 0; i < parts_.size(); ++i) {
    next = std::ranges::copy(parts_[i].scalars, next).out;
    for (const ir::Op* access : parts_[i].kernel->accesses) {
      lastBuffers_[parts_[i].arrays[access->memory->id]] = members_[i]->task.boundTo(*access->memory);
    }
  }
  lastLayout_ = independence_->layout();
  launch(mayOmitStores ? usualKernel() : kernelWithout({}, kFusion));
  // So that a profile lists every task.
  for (const auto& member : std::span(members_).subspan(1)) {
    const DeviceQueue::TaskScope scope(member->task.queue(), member->task.name(), member->task.code());
  }
  owesStores_ = mayOmitStores && !unstored_.empty();
}

bool FusedTasks::owesStoresTo(const Array& array) const {
  return owesStores_ && std::ranges::any_of(unstored_, [&](size_t i) { return arrays_[i].array.get() == &array; });
}

std::vector<const Array*> FusedTasks::unstoredArrays() const {
  std::vector<const Array*> arrays;
  arrays.reserve(unstored_.size());
  for (const size_t number : unstored_) arrays.push_back(arrays_[number].array.get());
  return arrays;
}

void FusedTasks::payStores() {
  if (!owesStores_) return;
  std::set<size_t> others;
  for (size_t number = 0; number < arrays_.size(); ++number) {
    if (!unstored_.contains(number)) others.insert(number);
  }
  launch(kernelWithout(others, "intermediates stored on demand"));
  owesStores_ = false;
}

void FusedTasks::launch(CompiledTask& kernel) {
  kernel.readScalars();
  for (const CompiledTask::Argument& argument : kernel.arguments()) {
    kernel.bind(argument, *lastBuffers_[argument.memory->id]);
  }
  kernel.run();
}

}  // namespace tornado::runtime
