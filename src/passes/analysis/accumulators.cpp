#include "passes/analysis/accumulators.h"

#include <algorithm>
#include <ranges>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

bool mayReorder(const Op& op, bool reassociate) {
  if (op.code == Min || op.code == Max || op.code == And || op.code == Or || op.code == Xor) return true;
  if (op.code != Add && op.code != Sub && op.code != Mul) return false;
  return reassociate || op.is(&attr::Arithmetic::isFast) || !op.result()->type.isFloat();
}

// The value that an operand becomes, if the op only hands it on.
const Value* destinationOf(const Op& op, size_t operand) {
  if (op.code == Select) return operand > 0 ? op.result() : nullptr;
  if (op.code == Break) return op.target->results[operand];
  if (op.code == Continue && op.target->code == For) return ir::carriedBy(*op.target)[operand];
  return op.code == For && operand >= 2 ? ir::carriedBy(op)[operand - 2] : nullptr;
}

}  // namespace

std::optional<Opcode> accumulatorOf(const Op& loop, size_t carried, bool reassociate) {
  // The values that are the accumulator with some terms in it.
  ValueSet running{ir::carriedBy(loop)[carried]};
  std::optional<Opcode> combine;
  bool fits = !loop.results[carried]->type.isBool();
  ir::walk(loop.body(), [&](const Op& op) {
    for (size_t i = 0; fits && i < op.operands.size(); i++) {
      if (!running.contains(op.operands[i])) continue;
      if (const Value* destination = destinationOf(op, i)) {
        fits = op.code != Continue || running.contains(destination);
        running.insert(destination);
        if (op.code == For) running.insert(op.results[i - 2]);
        continue;
      }
      const Opcode code = op.code == Sub && i == 0 ? Add : op.code;
      fits = code != Sub && mayReorder(op, reassociate) && !running.contains(op.operands[1 - i]) &&
             combine.value_or(code) == code;
      combine = code;
      if (fits) running.insert(op.result());
    }
  });
  // No path may replace it by something else.
  ir::walk(loop.body(), [&](const Op& op) {
    for (size_t i = 0; i < op.operands.size(); i++)
      fits &= !running.contains(destinationOf(op, i)) || running.contains(op.operands[i]);
  });
  return fits ? combine : std::nullopt;
}

bool onlyAccumulates(const Op& loop, bool reassociate) {
  return std::ranges::all_of(std::views::iota(size_t{0}, loop.results.size()),
                             [&](size_t carried) { return accumulatorOf(loop, carried, reassociate).has_value(); });
}

}  // namespace tornado::passes
