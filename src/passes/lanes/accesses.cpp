#include "passes/lanes/accesses.h"

#include <algorithm>
#include <bit>

#include "passes/lanes/records.h"
#include "passes/rewriting/expand.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;
using Values = AccessBuilder::Values;

class Access {
 public:
  Access(Builder& at, const Target& target, const Op& op)
      : op_(op), b_(at, target, op.memory, maskOf(at, op)), fields_(static_cast<int>(op.results.size())) {}

  Values expand() {
    Value* index = op_.operands[0];
    switch (op_.code) {
      case LoadLanes:
      case StoreLanes: return move(even(1));
      case LoadFields:
      case StoreFields: return move(even(static_cast<int>(op_.operands[1]->bits)));
      case LoadRun:
      case StoreRun: return move(ScatteredRecords{index, op_.operands[1]});
      case ScatterAdd: return addInTurn();
      default: break;
    }
    const Value* sharing = op_.operands[1];
    if (sharing->type.isVector()) return move(ScatteredRecords{index, b_.i32(0)});
    return moveIfConsecutive(static_cast<int>(sharing->bits));
  }

 private:
  static Value* maskOf(Builder& b, const Op& op) {
    Value* last = op.operands.back();
    if (last->type.isBool()) return last;
    return b.module.constant((op.results.empty() ? last : op.result())->type.with(Scalar::Bool), 1);
  }

  EvenRecords even(int stride) const { return {op_.operands[0], op_.get<attr::Lanes>().offset * stride, stride}; }

  Values stored() const {
    Values values(op_.operands.begin() + 1, op_.operands.end());
    std::erase_if(values, [](const Value* value) { return !value->type.isVector() || value->type.isBool(); });
    return values;
  }

  Values move(const auto& records) {
    if (fields_ > 0) return loadRecords(b_, records, fields_);
    storeRecords(b_, records, stored());
    return {};
  }

  // Each element is likely to be wanted by `sharing` neighbouring lanes.
  Values moveIfConsecutive(int sharing) {
    Value* indices = op_.operands[0];
    Value* first = b_.lane(indices, b_.i32(0));
    Value* steps = b_.laneIds();
    if (sharing > 1) steps = b_.apply(Shr, {steps, b_.splat(b_.i32(std::countr_zero(static_cast<unsigned>(sharing))))});
    Value* holds = b_.apply(Eq, {indices, b_.add(b_.splat(first), steps)});
    const bool keepsMask = sharing == 1 && b_.hasMaskRegisters();
    if (!b_.allActive())
      holds = keepsMask ? b_.apply(Or, {holds, b_.negate(b_.mask)}) : b_.apply(And, {holds, b_.mask});
    return b_.ifAll(
        holds,
        [&]() -> Values {
          Value* wanted = keepsMask ? b_.mask : nullptr;
          if (fields_ == 0) {
            b_.storeSpan(first, 0, b_.narrow(stored()[0]), wanted);
            return {};
          }
          Value* elements = b_.loadSpan(first, 0, b_.lanes / sharing, wanted);
          return {b_.widen(b_.permute({elements}, b_.lanes, [&](int lane) { return lane / sharing; }))};
        },
        [&] { return move(ScatteredRecords{indices, b_.i32(0)}); });
  }

  Values addInTurn() {
    return b_.forEachLane([&](Value* lane) {
      Value* index = b_.lane(op_.operands[0], lane);
      return b_.access(AtomicAdd, op_.memory, {index, b_.lane(op_.operands[1], lane)})->results;
    });
  }

  const Op& op_;
  AccessBuilder b_;
  int fields_;  // that are loaded
};

}  // namespace

void legalizeLaneAccesses(Module& module, const Target& target) {
  expandOps(module, [&](Builder& b, const Op& op) -> Expansion {
    if (op.code < LoadLanes || op.code > StoreFields || op.code == Prefetch) return std::nullopt;
    return Access(b, target, op).expand();
  });
}

}  // namespace tornado::passes
