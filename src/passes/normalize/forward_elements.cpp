#include "passes/normalize/forward_elements.h"

#include <algorithm>

#include "passes/analysis/subscripts.h"
#include "passes/normalize/elements.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kMostRemembered = 32;

class Forwarder {
 public:
  explicit Forwarder(ir::Module& module) : module_(module) {}

  void visit(ir::Region& region) {
    std::vector<Write> writes;
    for (Op* op : std::exchange(region.ops, {})) {
      for (Value*& operand : op->operands) operand = lookUp(loaded_, operand);
      for (ir::Region& nested : op->regions) visit(nested);
      ir::Builder b(module_, region, op->location);
      if (op->code == Load && forward(b, *op, writes)) continue;
      if (op->code == Store) dropOverwritten(region, *op, writes);
      if (!op->isPure()) pass(*op, writes);
      region.ops.push_back(op);
      if (op->code != Clear && (op->code != Store || !isPlainAccess(*op))) continue;
      if (writes.size() == kMostRemembered) writes.erase(writes.begin());
      writes.push_back({op});
    }
  }

  bool changed = false;

 private:
  // A store or a `clear` whose effect still holds.
  struct Write {
    Op* op;
    bool isSeen = false;
  };

  std::optional<int32_t> distance(const Op& a, const Op& b) {
    if (!isPlainAccess(a) || !isPlainAccess(b)) return std::nullopt;
    const Polynomial difference = subscripts_.of(a.operands[0]) - subscripts_.of(b.operands[0]);
    return difference.isConstant() ? std::optional(difference.offset()) : std::nullopt;
  }

  bool forward(ir::Builder& b, const Op& load, const std::vector<Write>& writes) {
    for (auto write = writes.rbegin(); write != writes.rend() && isPlainAccess(load); ++write) {
      const Op& op = *write->op;
      if (op.memory != load.memory) continue;
      const std::optional<int32_t> apart = op.code == Clear ? 0 : distance(op, load);
      if (!apart) return false;
      if (*apart != 0) continue;
      loaded_[load.result()] =
          op.code == Clear ? b.zero(load.result()->type) : asStored(b, op.operands[1], op.memory->element);
      return changed = true;
    }
    return false;
  }

  void dropOverwritten(ir::Region& region, const Op& store, const std::vector<Write>& writes) {
    for (const Write& write : writes) {
      if (write.op->memory == store.memory && !write.isSeen && distance(*write.op, store) == 0)
        changed |= std::erase(region.ops, write.op) > 0;
    }
  }

  void pass(Op& outer, std::vector<Write>& writes) {
    const bool mayLeave = !escapesFrom(outer).empty() || containsOp(outer, Check);
    for (Write& write : writes) write.isSeen |= mayLeave;
    walkFrom(outer, [&](const Op& op) {
      if (op.effect() == ir::Effect::Sync) writes.clear();
      if (op.memory == nullptr) return;
      // A store that is remembered hides only its own element from an earlier `clear`.
      const bool isRemembered = &op == &outer && op.code == Store && isPlainAccess(op);
      std::erase_if(writes, [&](Write& write) {
        const bool mayMeet = op.memory == write.op->memory && distance(*write.op, op).value_or(0) == 0;
        write.isSeen |= mayMeet;
        if (write.op->code == Clear)
          return mayMeet && op.effect() == ir::Effect::Write && !(isRemembered && op.operands[0]->isConstant());
        return mayMeet && op.effect() == ir::Effect::Write;
      });
    });
  }

  ir::Module& module_;
  Subscripts subscripts_;
  ValueMap loaded_;
};

}  // namespace

bool forwardElements(LoopNest& nest) { return forwardElementsIn(nest.module, nest.version.kernel); }

bool forwardElementsIn(ir::Module& module, ir::Function& function) {
  Forwarder forwarder(module);
  forwarder.visit(function.body);
  return forwarder.changed;
}

}  // namespace tornado::passes
