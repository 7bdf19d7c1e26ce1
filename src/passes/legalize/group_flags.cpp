#include "passes/legalize/group_flags.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "passes/legalize/routine_parts.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

bool checks(const Op* outer) {
  return contains(*outer, [](const Op& op) { return op.effect() == Effect::Fault; });
}

bool waits(const Op* outer) { return containsOp(*outer, Barrier); }

// Where a `break` or a `continue` to an op leads.
using Join = std::pair<const Op*, Opcode>;

// Which phases can arrive at each join.
class Phases {
 public:
  explicit Phases(std::span<Op* const> ops) {
    while (std::exchange(hasGrown_, false)) follow(ops, kEven);
  }

  // Null if it depends on the path.
  Value* constantAt(Module& module, Join join) {
    return arriving_[join] == (kEven | kOdd) ? nullptr : module.constant(kI32, arriving_[join] == kOdd ? 1 : 0);
  }

 private:
  using Set = unsigned;
  static constexpr Set kEven = 1, kOdd = 2;

  void follow(std::span<Op* const> ops, Set phases) {
    for (const Op* op : ops) {
      if (op->code == Barrier && (phases == kEven || phases == kOdd)) phases ^= kEven | kOdd;
      if (op->target != nullptr) arrive({op->target, op->code}, phases);
      if (op->code == Loop) phases = arrive({op, Continue}, phases);
      for (const Region& nested : op->regions) follow(nested.ops, phases);
      if (op->code != Parallel && !op->regions.empty()) phases = arriving_[{op, Break}];
    }
  }

  Set arrive(Join join, Set phases) {
    Set& known = arriving_[join];
    hasGrown_ |= (phases & ~known) != 0;
    return known |= phases;
  }

  std::map<Join, Set> arriving_;
  bool hasGrown_ = true;
};

class FlagTests {
 public:
  FlagTests(Module& module, GroupFlags& flags, std::span<Op* const> ops)
      : module_(module), flags_(flags), phases_(ops) {}

  // Appends the ops to the region, with a test behind each barrier.
  void append(Region& region, const std::vector<Op*>& ops, Value* phase) {
    for (Op* op : ops) {
      region.ops.push_back(op);
      if (op->effect() == Effect::Fault) flags_.phaseAt[op] = phase;
      if (carrying_.contains({op->target, op->code})) op->operands.push_back(phase);
      if (!op->regions.empty()) phase = passThrough(*op, phase);
      if (op->code != Barrier) continue;
      Builder b(module_, region, op->location);
      Value* flag = module_.addResult(*b.access(LoadVolatile, flags_.memory, {phase}), kI32);
      rarely(b, b.apply(Ne, {flag, b.i32(0)})).append(Return);
      phase = named(b.apply(Xor, {phase, b.i32(1)}), "phase");
    }
  }

 private:
  // Gives the phase after the op.
  Value* passThrough(Op& op, Value* before) {
    Value* inside = before;
    Value* after = before;
    if (waits(&op)) {
      if (op.code == Loop) inside = phases_.constantAt(module_, {&op, Continue});
      after = phases_.constantAt(module_, {&op, Break});
    }
    if (inside == nullptr) {
      op.operands.push_back(before);
      inside = module_.addArgument(op, kI32, "phase");
      carrying_.insert({&op, Continue});
    }
    if (after == nullptr) {
      after = module_.addResult(op, kI32, "phase");
      carrying_.insert({&op, Break});
    }
    for (Region& nested : op.regions) append(nested, std::exchange(nested.ops, {}), inside);
    return after;
  }

  Module& module_;
  GroupFlags& flags_;
  Phases phases_;
  std::set<Join> carrying_;
};

void clearFlags(Builder& b, Memory* flags) {
  Value* ids = b.threadIndex(LocalId, 0);
  for (const int axis : {1, 2}) ids = plus(b, ids, b.threadIndex(LocalId, axis));
  Guarded first(b, b.apply(Eq, {ids, b.i32(0)}));
  for (const int phase : {0, 1}) first.body.access(StoreVolatile, flags, {b.i32(phase), b.i32(0)});
  first.end();
}

}  // namespace

bool needsGroupFlags(const Function& kernel) {
  const std::vector<Op*>& ops = kernel.body.ops;
  return std::any_of(std::ranges::find_if(ops, checks), ops.end(), waits);
}

GroupFlags addGroupFlags(Module& module, Function& kernel) {
  GroupFlags flags{.memory = memoryNamed(module, "group faulted", kI32, Space::Shared, 2)};
  const std::vector<Op*> ops = std::exchange(kernel.body.ops, {});
  const auto firstCheck = std::ranges::find_if(ops, checks);
  Builder b(module, kernel.body);
  clearFlags(b, flags.memory);
  // The flags must be clear before any is raised. A barrier of the kernel's own may see to that.
  if (std::none_of(ops.begin(), firstCheck, [](const Op* op) { return op->code == Barrier; })) b.append(Barrier);
  kernel.body.ops.insert(kernel.body.ops.end(), ops.begin(), firstCheck);
  const std::vector<Op*> rest(firstCheck, ops.end());
  FlagTests(module, flags, rest).append(kernel.body, rest, b.i32(0));
  return flags;
}

void raiseGroupFlag(Builder& builder, const GroupFlags& flags, Value* phase) {
  builder.access(StoreVolatile, flags.memory, {phase, builder.i32(1)});
  builder.append(Fence);
}

}  // namespace tornado::passes
