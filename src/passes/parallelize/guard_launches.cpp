#include "passes/parallelize/guard_launches.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "passes/analysis/uniformity.h"
#include "passes/outline/outline.h"
#include "passes/parallelize/keyed_updates.h"
#include "passes/parallelize/trial.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/parallelize/widen_test.h"
#include "passes/rewriting/clone.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/dead_code.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kExtents = 3;
// The host waits for the device to read each.
constexpr int kMostLoadedArguments = 8;
constexpr const char* kRunsInOrder = "runs in order";

void eraseIf(ir::Region& region, const auto& test) {
  std::erase_if(region.ops, [&](const Op* op) { return test(*op); });
  for (Op* op : region.ops) {
    for (ir::Region& nested : op->regions) eraseIf(nested, test);
  }
}

// Leaves only what decides where the kernel accesses these memories.
void cutDown(ir::Module& module, ir::Function& test, const MemorySet& doubted) {
  MemorySet read;
  ir::walk(test.body, [&](const Op& op) {
    if (op.code == Load && op.memory->isGlobal()) read.insert(op.memory);
  });
  // What the kernel both reads and writes must not seem fixed.
  eraseIf(test.body, [&](const Op& op) {
    const bool isIrrelevant = (op.code == Store || op.code == Reduce) && op.memory->isGlobal() &&
                              !doubted.contains(op.memory) && !read.contains(op.memory);
    return isIrrelevant || op.effect() == ir::Effect::Fault || op.code == Print;
  });
  // Of a stored value, it only matters whether it is always the same. Loads are used, to outlive the dead code.
  const Uniformity uniformity(test.body);
  ValueMap standIns;
  const auto visit = [&](const auto& self, ir::Region& region, Value* counter) -> void {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) self(self, nested, op->code == Parallel ? nested.arguments[0] : counter);
      Builder b(module, region, op->location);
      if (op->code == Store) {
        Value*& value = op->operands[1];
        Value* number = standIns.try_emplace(value, b.i32(static_cast<int32_t>(standIns.size()))).first->second;
        value = b.convert(uniformity.isFixed(value) ? number : counter, value->type);
      }
      region.ops.push_back(op);
      if (op->code == Load && doubted.contains(op->memory)) b.append(Print, op->results);
    }
  };
  visit(visit, test.body, nullptr);
  removeDeadCode(module, test);
  eraseIf(test.body, [](const Op& op) { return op.code == Print; });
}

// Sizes and offsets that a kernel reads from an array of its arguments are as good as arguments.
void loadOnHost(Builder& host, ir::Function& test, std::vector<Value*>& arguments, const MemorySet& doubted) {
  const Uniformity uniformity(test.body);
  const ValueSet inside = definedIn(test.body.ops);
  ValueMap onHost;
  for (size_t i = 0; i < arguments.size(); i++) onHost[test.parameters[i]] = arguments[i];
  ValueMap parameters;
  ir::walk(test.body, [&](const Op& op) {
    if (op.code != Load || !op.memory->isGlobal() || op.memory->rowTable != ir::RowTable::None ||
        doubted.contains(op.memory) || op.memory->element.isFloat() || !uniformity.isFixed(op.result()) ||
        parameters.size() == kMostLoadedArguments) {
      return;
    }
    arguments.push_back(reload(host, op.result(), inside, onHost));
    parameters[op.result()] = test.parameters.emplace_back(
        host.module.newValue(op.result()->type, Value::Kind::Parameter, nullptr, op.result()->name));
  });
  substitute(test.body.ops, parameters);
}

// Gives how many loops are independent. With `around`, that is in all the iterations of those loops of the host, and
// the result is null if they make no difference.
Value* appendTest(Builder& host, const Op& launch, const MemorySet& doubted, std::string consequence,
                  std::span<const ir::CountedLoop> around = {}) {
  ir::Module& module = host.module;
  ir::Function& test =
      module.tests.emplace_back(cloneKernel(module, module.kernels[launch.get<attr::Launch>().kernel]));
  test.name = std::move(consequence);
  cutDown(module, test, doubted);
  std::vector<Value*> arguments(launch.operands.begin() + kExtents, launch.operands.end());
  if (around.empty()) {
    loadOnHost(host, test, arguments, doubted);
  } else {
    Op asked{.operands = std::move(arguments)};
    removeUnusedParameters(test, asked);
    arguments = std::move(asked.operands);
    if (!widenTest(module, test, arguments, around)) {
      module.tests.pop_back();
      return nullptr;
    }
  }
  Op* op = host.append(Independent, arguments);
  op->get<attr::Test>().test = static_cast<int32_t>(module.tests.size()) - 1;
  removeUnusedParameters(test, *op);
  listBuffers(test);
  return module.addResult(*op, ir::kI32, "independent_loops");
}

class Guard {
 public:
  Guard(ir::Module& module, const Parallelization& loops, bool isChecked) : module_(module), isChecked_(isChecked) {
    for (const Doubt& doubt : loops.doubts) doubts_.emplace(doubt.loop, &doubt);
  }

  void visit(ir::Region& region) {
    for (Op* op : std::exchange(region.ops, {})) {
      const auto counted = op->code == Loop ? ir::matchCountedLoop(*op, ir::LoopInfo(*op)) : std::nullopt;
      if (counted) hostLoops_.push_back(*counted);
      for (ir::Region& nested : op->regions) visit(nested);
      if (counted) hostLoops_.pop_back();
      Builder host(module_, region, op->location);
      if (op->code != Launch || !guard(host, *op)) region.ops.push_back(op);
    }
  }

 private:
  bool guard(Builder& host, Op& launch) {
    const std::vector<Op*> nest = nestOf(module_.kernels[launch.get<attr::Launch>().kernel]);
    std::set<int> depths;
    std::map<uint32_t, ir::Memory*> memories;
    MemorySet doubted;
    bool isKeyed = true;
    bool needsTrial = false;
    std::vector<ir::Memory*> outermost;
    for (int depth = 0; depth < std::ssize(nest); depth++) {
      for (auto [doubt, end] = doubts_.equal_range(nest[depth]); doubt != end; ++doubt) {
        ir::Memory* memory = doubt->second->memory;
        depths.insert(depth);
        if (depth == 0) outermost.push_back(memory);
        needsTrial |= depth == 0 && doubt->second->isBeyondSolver;
        doubted.insert(memories[memory->id] = memory);
        isKeyed = isKeyed && doubt->second->isKeyed && updatesInAnyOrder(*nest[0], *memory);
      }
    }
    if (depths.empty()) return false;
    std::ranges::sort(outermost, {}, &ir::Memory::id);
    Value* independent = needsTrial && !isKeyed ? testWithTrial(host, launch, doubted, outermost) : nullptr;
    if (independent == nullptr) independent = test(host, launch, doubted, isKeyed ? "" : kRunsInOrder);
    if (isKeyed) depths = {*depths.rbegin()};

    // Each choice but the first stands in the other arm of the one before it.
    ir::Region* place = host.region;
    Op* next = &launch;
    std::vector<Op*> choices;
    for (auto depth = depths.rbegin(); depth != depths.rend(); ++depth) {
      Builder b(module_, *place, launch.location);
      Op* choice = choices.emplace_back(b.append(If, {b.apply(Gt, {independent, b.i32(*depth)})}));
      choice->get<attr::If>().choosesVersion = true;
      choice->body().ops.push_back(next);
      b.inside(choice).breakTo(choice);
      place = &choice->regions[1];
      next = isKeyed ? reducingTwin(launch, memories) : orderedTwinOf(module_, launch, *depth);
    }
    place->ops.push_back(next);
    for (Op* choice : choices) host.inside(choice, 1).breakTo(choice);
    return true;
  }

  // Each launch is asked about only if the host's loops around it cannot be settled as a whole.
  Value* test(Builder& host, const Op& launch, const MemorySet& doubted, std::string consequence) {
    Value* always = hostLoops_.empty() ? nullptr : appendTest(host, launch, doubted, "", hostLoops_);
    if (always == nullptr) return appendTest(host, launch, doubted, std::move(consequence));
    Value* all = host.i32(module_.kernels[launch.get<attr::Launch>().kernel].dimensions);
    Op* block = host.append(Block);
    Builder b = host.inside(block);
    b.inside(b.guard(b.apply(Eq, {always, all}))).breakTo(block, {always});
    b.breakTo(block, {appendTest(b, launch, doubted, std::move(consequence))});
    return module_.addResult(*block, ir::kI32, "independent_loops");
  }

  // The device is asked only if the host can prove nothing. Null if it cannot be asked.
  Value* testWithTrial(Builder& host, const Op& launch, const MemorySet& doubted,
                       const std::vector<ir::Memory*>& outermost) {
    ir::Region trial;
    Builder device(module_, trial, launch.location);
    Value* met = appendTrial(device, launch, outermost, isChecked_);
    if (met == nullptr) return nullptr;
    Op* block = host.append(Block);
    Builder b = host.inside(block);
    Op* unproved = b.guard(b.apply(Eq, {appendTest(b, launch, doubted, ""), b.i32(0)}));
    device.inside(device.guard(device.negate(met))).breakTo(block, {b.i32(1)});
    device.breakTo(unproved);
    unproved->body().ops = std::move(trial.ops);
    b.breakTo(block, {appendTest(b, launch, doubted, kRunsInOrder)});
    return module_.addResult(*block, ir::kI32, "independent_loops");
  }

  Op* reducingTwin(const Op& launch, const std::map<uint32_t, ir::Memory*>& memories) {
    Op* twin = twinOf(module_, launch);
    ir::Function& kernel = module_.kernels.back();
    for (const auto& [id, memory] : memories) reduceByKey(module_, *kernel.body.ops[0], *memory);
    return twin;
  }

  ir::Module& module_;
  bool isChecked_;
  std::vector<ir::CountedLoop> hostLoops_;  // around the op in hand
  std::unordered_multimap<const Op*, const Doubt*> doubts_;
};

}  // namespace

void guardLaunches(ir::Module& module, const Parallelization& loops, bool isChecked) {
  if (!loops.doubts.empty()) Guard(module, loops, isChecked).visit(module.entry.body);
}

}  // namespace tornado::passes
