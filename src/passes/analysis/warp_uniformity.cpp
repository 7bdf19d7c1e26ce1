#include "passes/analysis/warp_uniformity.h"

#include <algorithm>
#include <bit>

#include "ir/tensor.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

ValueSet alikeInWarps(const ir::Function& kernel) {
  constexpr int kLaneBits = std::countr_zero(unsigned{ir::kWarpLanes});
  ValueSet common;     // made of no thread's id, and of no load
  ValueSet multiples;  // common, and a multiple of 32
  ValueSet counters;   // such a multiple that is not negative, plus the lane
  ValueSet alike;
  const auto isCommon = [&](const Value* value) { return value->op == nullptr || common.contains(value); };
  const auto isMultiple = [&](const Value* value, int offset = 0) {
    if (!value->isConstant()) return offset == 0 && multiples.contains(value);
    return value->type == ir::kI32 && (value->bits + offset) % ir::kWarpLanes == 0;
  };
  ir::walk(kernel.body, [&](const Op& op) {
    if (!op.isPure()) return;
    const Value* result = op.result();
    if (op.code == LocalId) {
      (op.get<attr::Axis>().axis == 0 ? counters : alike).insert(result);
      return;
    }
    const bool allCommon = std::ranges::all_of(op.operands, isCommon);
    if (allCommon) common.insert(result);
    if (op.code == GroupSize && op.get<attr::Axis>().axis == 0) multiples.insert(result);
    if (op.operands.size() != 2) return;
    const Value* a = op.operands[0];
    const Value* b = op.operands[1];
    const bool shiftsLanesOut = b->isConstant() && (b->bits & 31) >= kLaneBits;
    if (allCommon && ((op.code == Mul && (isMultiple(a) || isMultiple(b))) || (op.code == Shl && shiftsLanesOut)))
      multiples.insert(result);
    // The global id.
    const Op* start = op.code == Add && counters.contains(b) && isMultiple(a) ? a->producer(Mul) : nullptr;
    if (start != nullptr && start->operands[0]->producer(GroupId) != nullptr &&
        (start->operands[1]->producer(GroupSize) != nullptr || start->operands[1]->is(ir::kWarpLanes)))
      counters.insert(result);
    if (!counters.contains(a)) return;
    const bool dropsLane = ((op.code == Shr || op.code == UShr) && shiftsLanesOut) ||
                           ((op.code == Div || op.code == And || op.code == Lt || op.code == Ge) && isMultiple(b)) ||
                           ((op.code == Le || op.code == Gt) && isMultiple(b, 1));
    if (dropsLane) alike.insert(result);
  });
  return alike;
}

}  // namespace tornado::passes
