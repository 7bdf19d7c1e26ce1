#include "passes/legalize/faults.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "ir/fault_flag.h"
#include "passes/legalize/fault_routines.h"
#include "passes/legalize/group_flags.h"
#include "passes/legalize/routine_parts.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/expand.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// What differs between the checks of a kernel.
struct Failure {
  Value* site = nullptr;
  Value* first = nullptr;
  Value* second = nullptr;
  Value* order = nullptr;  // null for that of the thread's global id
  Value* phase = nullptr;  // which of the group's flags to raise, if it has them

  auto parts() {
    using Part = std::pair<const char*, Value**>;
    return std::to_array<Part>(
        {{"site", &site}, {"first", &first}, {"second", &second}, {"order", &order}, {"phase", &phase}});
  }
};

class KernelFaults {
 public:
  KernelFaults(Module& module, Function& kernel, const Target& target)
      : module_(module), kernel_(kernel), target_(target) {
    const auto flag = std::ranges::find_if(kernel.buffers, isFaultFlag);
    if (flag != kernel.buffers.end()) queueFlag_ = *flag;
  }

  void run() {
    Region start;
    Builder b(module_, start);
    if (canFault(kernel_)) launch_ = launchNumber(b);
    if (queueFlag_ != nullptr) heedQueueFlag(b);
    if (target_.backend == Target::Backend::Cuda && needsGroupFlags(kernel_)) group_ = addGroupFlags(module_, kernel_);
    checksWarps_ = std::ranges::any_of(kernel_.body.ops, [](const Op* op) { return containsOp(*op, CheckWarp); });
    lower(kernel_.body, nullptr);
    kernel_.body.ops.insert(kernel_.body.ops.begin(), start.ops.begin(), start.ops.end());
  }

 private:
  static Value* launchNumber(Builder& b) { return b.module.addResult(*b.append(LaunchNumber), kI32); }

  // All the threads of a launch decide alike, since only a fault of their own launch can change the flag meanwhile.
  void heedQueueFlag(Builder& b) const {
    Value* culprit = b.load(queueFlag_, b.i32(0));
    Value* stops = b.apply(Ne, {culprit, b.i32(0)});
    if (launch_ != nullptr) stops = b.apply(And, {stops, b.apply(Ne, {named(culprit, "failed_launch"), launch_})});
    rarely(b, stops).append(Return);
  }

  void lower(Region& region, Op* owner) {
    for (Op* op : std::exchange(region.ops, {})) {
      if (op->effect() != Effect::Fault) {
        if (op->code == Parallel) loops_.push_back(op);
        for (Region& nested : op->regions) lower(nested, op);
        if (op->code == Parallel) loops_.pop_back();
        region.ops.push_back(op);
        continue;
      }
      Builder b(module_, region, op->location);
      const bool alwaysFails = op->operands[0]->is(0);
      if (alwaysFails && owner != nullptr && owner->code == If && &region == &owner->body())
        owner->get<attr::If>().isRare = true;
      Builder failing = alwaysFails ? b : rarely(b, b.negate(op->operands[0]));
      report(failing, *op);
      if (op->is(&attr::Fault::onlyReports)) {
        if (!alwaysFails) failing.breakTo(region.ops.back());
        continue;
      }
      failing.append(Return);
      if (alwaysFails) return;
    }
  }

  void report(Builder& b, const Op& check) {
    const bool hasValues = check.code == Check;
    Failure failure{.site = b.i32(check.get<attr::Fault>().site),
                    .first = hasValues ? check.operands[1] : b.i32(0),
                    .second = hasValues ? check.operands[2] : b.i32(0),
                    .order = orderAt(b, check),
                    .phase = group_ ? group_->phaseAt.at(&check) : nullptr};
    if (target_.backend != Target::Backend::Cuda || target_.emitsPtx) return fail(b, failure, launch_);
    if (!innerRoutine_) innerRoutine_ = defineInnerRoutine(failure);
    std::vector<Value*> arguments;
    for (const auto& [name, value] : failure.parts()) {
      if (*value != nullptr) arguments.push_back(*value);
    }
    callRoutine(b, *innerRoutine_, std::move(arguments));
  }

  Value* orderAt(Builder& b, const Op& check) const {
    if (check.code == CheckWarp) return b.i32(kLastInOrder);
    if (kernel_.mapping == Mapping::Loops) return iterationOrder(b, loops_, kernel_.dimensions);
    return checksWarps_ ? threadOrder(b) : nullptr;
  }

  void fail(Builder& b, const Failure& failure, Value* launch) const {
    if (group_) raiseGroupFlag(b, *group_, failure.phase);
    Value* order = failure.order != nullptr ? failure.order : threadOrder(b);
    recordFault(b, target_, {launch, failure.site, failure.first, failure.second, order});
    if (queueFlag_ != nullptr) b.store(queueFlag_, b.i32(0), launch);
  }

  // It takes the parts that `failure` has.
  int defineInnerRoutine(Failure failure) const {
    Function routine{.name = "fail"};
    for (const auto& [name, value] : failure.parts()) {
      if (*value != nullptr) *value = addParameter(module_, routine, kI32, name);
    }
    Builder b(module_, routine.body);
    fail(b, failure, launchNumber(b));
    b.append(Return);
    module_.routines.push_back(std::move(routine));
    return static_cast<int>(module_.routines.size()) - 1;
  }

  Module& module_;
  Function& kernel_;
  const Target& target_;
  Memory* queueFlag_ = nullptr;
  Value* launch_ = nullptr;
  std::optional<GroupFlags> group_;
  std::optional<int> innerRoutine_;
  bool checksWarps_ = false;
  std::vector<const Op*> loops_;  // the `parallel` ops around the op in hand
};

}  // namespace

void lowerFaults(Module& module, const Target& target) {
  for (Function& kernel : module.kernels) KernelFaults(module, kernel, target).run();
}

}  // namespace tornado::passes
