#include "passes/parallelize/trial.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/uniformity.h"
#include "passes/outline/outline.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Memory;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

enum class Step : uint8_t { Claim, Read };

struct Records {
  std::unordered_map<const Memory*, Memory*> owners;  // for each element, 0 or one more than an iteration's number
  Memory* met = nullptr;
};

class Reducer {
 public:
  Reducer(ir::Module& module, ir::Function& kernel, const Records& records, Step step, bool isChecked)
      : module_(module), kernel_(kernel), loop_(*nestOf(kernel).front()), records_(records), step_(step) {
    Uniformity uniformity(loop_.body(), Uniformity::Data::Written);
    written_ = uniformity.written();
    // Off the way that the kernel takes, only a count is sure to end a loop.
    mayTakeBothArms_ = isChecked && !ir::contains(loop_, [](const Op& op) {
                         return op.code == Loop && !ir::matchCountedLoop(op, ir::LoopInfo(op));
                       });
    ir::walk(loop_.body(), [&](const Op& op) {
      if (isRecorded(op) && op.code != Load) stored_.emplace(op.memory, op.operands[0]);
      if (!op.operands.empty() && uniformity.comesFromData(op.operands[0])) unknown_.insert(op.operands[0]);
    });
  }

  // Returns whether what is left needs nothing that the kernel writes.
  bool run() {
    reduce(loop_.body(), {});
    substitute(kernel_.body.ops, standIns_);
    removeDeadCode(module_, kernel_);
    listBuffers(kernel_);
    return !ir::contains(loop_, [&](const Op& op) {
      return op.memory != nullptr && (written_.contains(op.memory) || unknown_.contains(op.operands[0]));
    });
  }

  bool recordsAnything() const { return recordsAnything_; }

 private:
  using Elements = std::set<std::pair<const Memory*, const Value*>>;

  bool isRecorded(const Op& op) const { return records_.owners.contains(op.memory); }

  void reduce(ir::Region& region, Elements seen) {
    for (Op* op : std::exchange(region.ops, {})) {
      Builder b(module_, region, op->location);
      const bool isUnknown = !op->operands.empty() && unknown_.contains(op->operands[0]);
      if (isRecorded(*op) && seen.emplace(op->memory, op->operands[0]).second) record(b, *op);
      if (op->code == Check) {
        // The kernel ends there too.
        if (!isUnknown) b.inside(b.guard(b.negate(op->operands[0]))).continueTo(&loop_);
      } else if (op->code == Unreachable) {
        b.continueTo(&loop_);
      } else if (op->code == If && isUnknown && canTakeBothArms(*op)) {
        takeBothArms(b, *op, seen);
      } else if (op->effect() == ir::Effect::Write && !op->results.empty()) {
        standIns_[op->result()] = b.load(op->memory, op->operands[0]);
      } else if (op->effect() != ir::Effect::Write && op->code != Print) {
        for (ir::Region& nested : op->regions) reduce(nested, seen);
        region.ops.push_back(op);
      }
    }
  }

  // A load of an element that is also stored to claims it, which often spares the second step.
  void record(Builder& b, const Op& access) {
    Value* index = access.operands[0];
    if (stored_.contains({access.memory, index}) != (step_ == Step::Claim)) return;
    recordsAnything_ = true;
    Memory* owners = records_.owners.at(access.memory);
    Value* own = b.add(loop_.body().arguments[0], b.i32(1));
    Value* owner =
        step_ == Step::Claim ? b.access(AtomicExchange, owners, {index, own})->result() : b.load(owners, index);
    Op* meets = b.guard(b.apply(And, {b.apply(Ne, {owner, b.i32(0)}), b.apply(Ne, {owner, own})}));
    b.inside(meets).store(records_.met, b.i32(0), b.i32(1));
    b.inside(meets).breakTo(meets);
  }

  bool canTakeBothArms(Op& branch) const {
    return mayTakeBothArms_ &&
           std::ranges::all_of(escapesFrom(branch), [&](const Op* jump) { return jump->target == &loop_; });
  }

  void takeBothArms(Builder& b, Op& branch, const Elements& seen) {
    for (Value* result : branch.results)
      standIns_[result] = b.select(branch.operands[0], b.zero(result->type), module_.constant(result->type, 1));
    for (ir::Region& arm : branch.regions) {
      Op* block = b.append(Block);
      block->body().ops = std::move(arm.ops);
      reduce(block->body(), seen);
      ir::walk(block->body(), [&](Op& op) {
        if (op.target == &branch || op.target == &loop_) op = {.code = Break, .target = block, .location = op.location};
      });
    }
  }

  ir::Module& module_;
  ir::Function& kernel_;
  Op& loop_;
  const Records& records_;
  Step step_;
  MemorySet written_;
  ValueSet unknown_;  // indices and conditions that depend on what the kernel writes
  bool mayTakeBothArms_ = false;
  bool recordsAnything_ = false;
  Elements stored_;
  ValueMap standIns_;  // they need what the kernel writes, so that using one fails the trial
};

}  // namespace

Value* appendTrial(Builder& host, const Op& launch, std::span<Memory* const> memories, bool isChecked) {
  ir::Module& module = host.module;
  const size_t kernels = module.kernels.size();
  Records records{.met = module.newMemory("iterations_meet", ir::kI32, ir::Space::Temporary, 1)};
  for (const Memory* memory : memories) {
    Memory* owners = module.newMemory(memory->name + "_owners", ir::kI32, ir::Space::Temporary, memory->length);
    if (memory->space == ir::Space::Argument) owners->asLongAs = memory;
    records.owners[memory] = owners;
  }
  std::vector<Op*> launches;
  for (const Step step : {Step::Claim, Step::Read}) {
    Op* twin = orderedTwinOf(module, launch, 1);
    Reducer reducer(module, module.kernels.back(), records, step, isChecked);
    if (!reducer.run()) {
      module.kernels.resize(kernels);
      return nullptr;
    }
    if (reducer.recordsAnything()) {
      launches.push_back(twin);
    } else {
      module.kernels.pop_back();
    }
  }
  host.access(Clear, records.met, {});
  for (const Memory* memory : memories) host.access(Clear, records.owners.at(memory), {});
  host.region->ops.insert(host.region->ops.end(), launches.begin(), launches.end());
  return host.apply(Ne, {host.load(records.met, host.i32(0)), host.i32(0)});
}

}  // namespace tornado::passes
