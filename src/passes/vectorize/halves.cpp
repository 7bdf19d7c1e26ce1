#include "passes/vectorize/halves.h"

#include <algorithm>

#include "passes/analysis/value_sources.h"
#include "passes/rewriting/rewrite.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// Whether jumps give the value.
bool isPassed(const Value* value) {
  return value->op && (value->op->code == Loop || value->op->code == If || value->op->code == Block);
}

class Widener {
 public:
  Widener(Module& module, Function& kernel) : module_(module), sources_(kernel) { findRegions(kernel.body); }

  bool comesFromRounding(const Value* bits) const {
    const auto rounds = [](const Op& op) { return op.code == FloatToHalf; };
    return isPassed(bits) && sources_.reaches(bits, rounds, [](const Op& op) { return !op.regions.empty(); });
  }

  // Of a value that is passed: a float that is passed beside it.
  Value* twinOf(Value* bits) {
    if (const auto found = twins_.find(bits); found != twins_.end()) return found->second;
    Op& op = *bits->op;
    const bool isArgument = bits->kind == Value::Kind::Argument;
    std::vector<Value*>& receivers = isArgument ? op.body().arguments : op.results;
    const size_t from = std::ranges::find(receivers, bits) - receivers.begin();
    const size_t to = receivers.size();
    Value* twin = twins_[bits] =
        isArgument ? module_.addArgument(op, kF32, bits->name) : module_.addResult(op, kF32, bits->name);
    std::vector<Op*> senders = jumpsTo(op, isArgument ? Continue : Break);
    if (isArgument) senders.push_back(&op);
    // Finding one operand may add further twins to the same jumps.
    for (Op* sender : senders) sender->operands.emplace_back();
    for (Op* sender : senders) {
      Value* sent = widened(sender->operands[from], *sender);
      sender->operands[to] = sent;
    }
    return twin;
  }

 private:
  void findRegions(Region& region) {
    for (Op* op : region.ops) {
      regions_[op] = &region;
      for (Region& nested : op->regions) findRegions(nested);
    }
  }

  Value* widened(Value* bits, Op& user) {
    if (isPassed(bits)) return twinOf(bits);
    Region made;
    Value* value = Builder(module_, made, user.location).apply(HalfToFloat, kF32, {bits});
    std::vector<Op*>& ops = regions_.at(&user)->ops;
    ops.insert(std::ranges::find(ops, &user), made.ops.begin(), made.ops.end());
    return value;
  }

  Module& module_;
  ValueSources sources_;
  std::unordered_map<const Op*, Region*> regions_;
  ValueMap twins_;
};

}  // namespace

void carryHalvesAsFloats(Module& module, Function& kernel) {
  std::vector<const Op*> widenings;
  walk(kernel.body, [&](const Op& op) {
    if (op.code == HalfToFloat && isPassed(op.operands[0])) widenings.push_back(&op);
  });
  if (widenings.empty()) return;
  Widener widener(module, kernel);
  ValueMap twins;
  for (const Op* op : widenings) {
    if (widener.comesFromRounding(op->operands[0])) twins[op->result()] = widener.twinOf(op->operands[0]);
  }
  substitute(kernel.body.ops, twins);
  removeDeadCode(module, kernel);
}

}  // namespace tornado::passes
