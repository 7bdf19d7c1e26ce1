#include "passes/reductions/single_updates.h"

#include "passes/reductions/atomic_update.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/replace.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

class Updater {
 public:
  Updater(ir::Module& module, ir::Function& kernel, const ReductionTarget& target)
      : module_(module), kernel_(kernel), target_(target) {}

  void run() {
    replaceOps(module_, kernel_.body, [&](Builder& b, const Op& op) {
      const bool combines = (op.code == Reduce && !isOneInstruction(op)) || op.code == Scan;
      if (combines) append(b, op);
      return combines;
    });
    substitute(kernel_.body.ops, scanned_);
  }

 private:
  bool isOwn(const ir::Memory& memory) const {
    if (memory.space == ir::Space::Private) return true;
    if (kernel_.mapping == ir::Mapping::Loops) return kernel_.dimensions == 0;
    return memory.space == ir::Space::Shared && kernel_.mapping == ir::Mapping::FixedGroups && kernel_.groupSize == 1;
  }

  bool isOneInstruction(const Op& op) const {
    const ir::Type element = op.memory->element;
    return target_.hasIntegerAtomics && (element == ir::kI32 || element == ir::kI64) && !isOwn(*op.memory) &&
           combineOf(op) != Add && combineOf(op) != Mul;
  }

  void append(Builder& b, const Op& op) {
    const ir::Opcode combine = combineOf(op);
    Value* index = op.operands[0];
    Value* term = op.operands[1];
    const bool isIdempotent = combine == Min || combine == Max || combine == And || combine == Or;
    if (isOwn(*op.memory)) {
      Value* old = b.load(op.memory, index);
      if (op.code == Scan) scanned_[op.result()] = old;
      b.store(op.memory, index, combined(b, combine, old, term));
    } else if (op.memory->space == ir::Space::Shared && target_.groupIsOneCore && isIdempotent) {
      appendRetries(b, op);
    } else {
      const bool onlyAdds = combine == Add && term->type == op.memory->element.widened();
      appendAtomicUpdate(
          b, {op.memory, index, combine, [&](Builder& at, Value* old) { return combined(at, combine, old, term); },
              onlyAdds ? term : nullptr});
    }
  }

  // Of the lanes that store to one element at once, one wins. The others see that, and try again.
  static void appendRetries(Builder& b, const Op& op) {
    Op* loop = b.append(Loop);
    Builder body = b.inside(loop);
    Value* old = body.load(op.memory, op.operands[0]);
    Value* wanted = combined(body, combineOf(op), old, op.operands[1]);
    Value* isDone = haveSameBits(body, wanted, old);
    if (old->type.isFloat()) isDone = body.apply(Or, {isDone, body.apply(Ne, {old, old})});
    body.inside(body.guard(isDone)).breakTo(loop);
    body.store(op.memory, op.operands[0], wanted);
    body.continueTo(loop);
  }

  ir::Module& module_;
  ir::Function& kernel_;
  const ReductionTarget& target_;
  ValueMap scanned_;
};

}  // namespace

void updateOneByOne(ir::Module& module, ir::Function& kernel, const ReductionTarget& target) {
  Updater(module, kernel, target).run();
}

}  // namespace tornado::passes
