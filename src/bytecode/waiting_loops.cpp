#include "bytecode/waiting_loops.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "bytecode/context.h"
#include "bytecode/influence.h"
#include "bytecode/names.h"

namespace tornado::bytecode {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;

// Finds the test that ends a loop when a counter passes a bound, if every iteration makes it.
class CountedExit {
 public:
  explicit CountedExit(const Op& loop) : loop_(loop) {
    ir::contains(loop, [&](const Op& op) {
      inside_.insert(&op);
      if (op.code == Opcode::Continue && op.target == &loop) repeats_.push_back(&op);
      return false;
    });
    search(loop.body());
  }

  bool repeats() const { return !repeats_.empty(); }

  const Op* test = nullptr;
  bool mayNotEnd = false;  // the counter is a long, or the bound is one that no int passes
  std::vector<const Value*> strides;

 private:
  std::optional<size_t> placeOfCounter(const Value* value) const {
    for (size_t i = 0; i < loop_.body().arguments.size(); i++) {
      const Value* counter = loop_.body().arguments[i];
      const auto steps = [&](const Op* repeat) {
        const Value* next = repeat->operands[i];
        const Op* step = next->producer(Opcode::Add) != nullptr ? next->op : next->producer(Opcode::Sub);
        return (value == counter || value == next) && step != nullptr && step->operands[0] == counter;
      };
      if (counter->type.isInteger() && std::ranges::all_of(repeats_, steps)) return i;
    }
    return std::nullopt;
  }

  bool isCounter(const Value* value) const { return placeOfCounter(value).has_value(); }

  void setTest(const Op& op, const Op& comparison) {
    test = &op;
    const size_t side = isCounter(comparison.operands[0]) ? 0 : 1;
    const size_t place = placeOfCounter(comparison.operands[side]).value_or(0);
    for (const Op* repeat : repeats_) strides.push_back(repeat->operands[place]->op->operands[1]);
    const Value* bound = comparison.operands[1 - side];
    const bool asksIfAbove = (comparison.code == Opcode::Gt || comparison.code == Opcode::Le) == (side == 0);
    mayNotEnd = bound->type.isWide() || bound->is(asksIfAbove ? INT32_MAX : INT32_MIN);
  }

  const Op* comparisonOfCounter(const Value* condition) const {
    while (const Op* negation = condition->producer(Opcode::Not)) condition = negation->operands[0];
    for (const Opcode code : {Opcode::Lt, Opcode::Le, Opcode::Gt, Opcode::Ge}) {
      const Op* comparison = condition->producer(code);
      if (comparison != nullptr && (isCounter(comparison->operands[0]) || isCounter(comparison->operands[1])))
        return comparison;
    }
    return nullptr;
  }

  bool leaves(const Op& jump) const { return jump.target != nullptr && !inside_.contains(jump.target); }

  // Stops at what may jump over the rest of the region.
  void search(const ir::Region& region) {
    for (const Op* op : region.ops) {
      if (op->code == Opcode::Block) search(op->body());
      if (op->code == Opcode::If) {
        const Op& end = *op->body().terminator();
        const Op* comparison = comparisonOfCounter(op->operands[0]);
        if (comparison != nullptr && (leaves(end) || repeats_ == std::vector{&end})) setTest(*op, *comparison);
      }
      std::set<const Op*> own;
      const bool maySkip = ir::contains(*op, [&](const Op& part) {
        own.insert(&part);
        return part.target != nullptr && !leaves(part) && !own.contains(part.target);
      });
      if (test != nullptr || maySkip) return;
    }
  }

  const Op& loop_;
  std::set<const Op*> inside_;
  std::vector<const Op*> repeats_;
};

bool readsAtomic(const Op& op) { return op.code == Opcode::AtomicAdd && op.operands[1]->is(0); }

void addChanged(const ir::Region& region, std::set<const ir::Memory*>& changed) {
  ir::walk(region, [&](const Op& op) {
    if (op.effect() == ir::Effect::Write && !readsAtomic(op)) changed.insert(op.memory);
  });
}

bool mayWaitOn(const Op& loop, const CountedExit& exit, const Value* value) {
  if (!exit.repeats()) return false;
  const bool isBounded = exit.test != nullptr && !exit.mayNotEnd;
  if (value == nullptr) return !isBounded;
  const Influence influence(loop, {value}, exit.test);
  if (std::ranges::any_of(exit.strides, [&](const Value* stride) { return influence.reaches(stride); })) return true;
  return !isBounded && influence.decidesExit();
}

[[noreturn]] void refuse(Context& context, const ir::Location* location, std::string_view what) {
  context.builder.location = location;
  context.refuse(
      fmt::format("This loop may wait for another thread to change {}, and a device would not see the change", what),
      "Bound the loop with an int counter, and test for the change between executions");
}

// A loop that changes the atomic itself, or waits for another of the kernel's threads to, is not waiting for the JVM.
void refuseWaitingOnAtomic(Context& context, const Op& loop) {
  const Translation& translation = context.translation;
  std::vector<const Op*> reads;
  ir::walk(loop.body(), [&](const Op& op) {
    if (readsAtomic(op) && op.memory->space == ir::Space::Argument) reads.push_back(&op);
  });
  if (reads.empty()) return;
  const ir::Function& entry = translation.module.entry;
  std::set<const ir::Memory*> changed;
  addChanged(entry.mapping == ir::Mapping::UserGrid ? entry.body : loop.body(), changed);
  const CountedExit exit(loop);
  for (const Op* read : reads) {
    if (!changed.contains(read->memory) && mayWaitOn(loop, exit, read->result()))
      refuse(context, read->location, "an atomic");
  }
}

}  // namespace

void VolatileReads::note(const Object* holder, const Field& field, Slot value, const ir::Location* location) {
  if (!field.member->isVolatile() && !published_.contains(holder)) return;
  reads_.push_back({field, value.isPrimitive() ? value.value : nullptr, location});
  if (value.object != nullptr) published_.insert(value.object);
}

void VolatileReads::closeLoop(const Op& loop, size_t first, bool hasSettledBranch) {
  if (first != reads_.size()) loops_[&loop] = {first, reads_.size(), hasSettledBranch};
}

void VolatileReads::refuseIfWaiting(Context& context, const Op& loop, const Loop& reads) const {
  const CountedExit exit(loop);
  std::set<const Value*> tried;
  for (const Read& read : std::span(reads_).subspan(reads.first, reads.end - reads.first)) {
    // What the compiler has followed, or made a constant, shows only in the branches that it chose.
    const Value* value = read.value != nullptr && !read.value->isConstant() ? read.value : nullptr;
    if ((value == nullptr && !reads.hasSettledBranch) || !tried.insert(value).second || !mayWaitOn(loop, exit, value))
      continue;
    refuse(context, read.location,
           fmt::format("the {}field {}.{}", read.field.member->isVolatile() ? "volatile " : "",
                       javaName(read.field.owner->name), toUtf8(read.field.member->name)));
  }
}

void VolatileReads::refuseWaitingLoops(Context& context) const {
  const bool mayHaveAtomics = std::ranges::any_of(
      context.translation.memories, [](const auto& memory) { return memory.second.kind == MemorySource::Kind::Field; });
  if (loops_.empty() && !mayHaveAtomics) return;
  ir::walk(context.translation.module.entry.body, [&](const Op& op) {
    if (op.code != Opcode::Loop) return;
    if (const auto reads = loops_.find(&op); reads != loops_.end()) refuseIfWaiting(context, op, reads->second);
    if (mayHaveAtomics) refuseWaitingOnAtomic(context, op);
  });
}

}  // namespace tornado::bytecode
