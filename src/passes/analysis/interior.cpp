#include "passes/analysis/interior.h"

#include <bit>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/analysis/subscripts.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

// An edge takes at most this fraction of a loop.
constexpr int kEdgeShare = 8;

std::vector<Value*> countersOf(std::span<Op* const> loops) {
  std::vector<Value*> counters;
  for (const Op* loop : loops) counters.push_back(ir::counterOf(*loop));
  return counters;
}

class Interior {
 public:
  Interior(Version& version, std::span<Op* const> loops)
      : version_(version), counters_(countersOf(loops)), variance_(loops.back()->body().ops, counters_) {
    for (const Op* loop : loops)
      box.push_back({wide(version.onHost(ir::beginOf(*loop))), offsetBy(wide(version.onHost(ir::endOf(*loop))), -1)});
    whole_ = box;
    ValueMap outcomes;
    ir::walk(loops.back()->body(), [&](Op& op) {
      for (Value*& operand : op.operands) operand = lookUp(outcomes, operand);
      if (op.operands.size() != 2 || !op.isPure() || op.operands[0]->type != ir::kI32) return;
      if (Value* outcome = decide(op)) outcomes[op.result()] = outcome;
    });
  }

  std::vector<Bounds> box;

 private:
  Value* wide(Value* onHost) { return onHost != nullptr ? version_.convert(onHost, ir::kI64) : nullptr; }
  Value* offsetBy(Value* value, int64_t offset) { return version_.host(Add, {value, version_.i64(offset)}); }

  Value* decide(Op& op) {
    Value* a = op.operands[0];
    Value* b = op.operands[1];
    if (op.code == Rem) return decideRemainder(op);
    if (op.code == ULt) return isBetween(a, version_.i64(0), wide(version_.onHost(b))) ? boolean(true) : nullptr;
    const bool picks = op.code == Min || op.code == Max;
    if (!picks && (op.code < Eq || op.code > Ge)) return nullptr;
    const Opcode code = !picks ? op.code : op.code == Min ? Le : Ge;
    std::optional<bool> holds = decide(a, code, wide(version_.onHost(b)));
    if (!holds) holds = decide(b, ir::mirrored(code), wide(version_.onHost(a)));
    if (!holds) return nullptr;
    return picks ? op.operands[*holds ? 0 : 1] : boolean(*holds);
  }

  Value* boolean(bool value) { return version_.module.constant(ir::kBool, value ? 1 : 0); }

  Value* decideRemainder(Op& op) {
    Value* divisor = wide(version_.onHost(op.operands[1]));
    if (divisor == nullptr) return nullptr;
    if (isBetween(op.operands[0], version_.i64(0), divisor)) return op.operands[0];
    if (isBetween(op.operands[0], divisor, version_.host(Add, {divisor, divisor}))) {
      op.become(Sub);
      op.attributes = attr::Arithmetic{.neverOverflows = true};
    }
    return nullptr;
  }

  bool isBetween(Value* moving, Value* first, Value* end) {
    const std::vector<Bounds> before = box;
    if (decide(moving, Ge, first) == true && decide(moving, Lt, end) == true) return true;
    box = before;
    return false;
  }

  std::optional<bool> decide(Value* moving, Opcode code, Value* bound) {
    const Variance::Mask mask = variance_.of(moving);
    if (bound == nullptr || !std::has_single_bit(mask)) return std::nullopt;
    const size_t d = std::countr_zero(mask);
    if (!subscripts_.hasUnitStride(moving, counters_[d], mask, variance_)) return std::nullopt;
    ValueMap atZero{{counters_[d], version_.i32(0)}};
    Value* offset = wide(version_.onHost(moving, atZero));
    if (offset == nullptr) return std::nullopt;
    Value* meeting = version_.host(Sub, {bound, offset});  // the counter at which they are equal
    const auto at = version_.expected(meeting);
    const auto first = version_.expected(whole_[d].low);
    const auto last = version_.expected(whole_[d].high);
    if (!at || !first || !last || !version_.isSteady(meeting)) return std::nullopt;
    const int64_t edge = (*last - *first + 1) / kEdgeShare;
    const bool isAbove = *at <= *first + edge;
    if (!isAbove && *at < *last - edge) return std::nullopt;

    const bool holds = code == Ne || (code != Eq && isAbove == (code == Gt || code == Ge));
    const int gap = holds == (code == Eq || code == Le || code == Ge) ? 0 : 1;
    // The other end keeps the value from wrapping.
    Value* low = isAbove ? offsetBy(meeting, gap) : version_.host(Sub, {version_.i64(INT32_MIN), offset});
    Value* high = isAbove ? version_.host(Sub, {version_.i64(INT32_MAX), offset}) : offsetBy(meeting, -gap);
    box[d] = {version_.host(Max, {box[d].low, low}), version_.host(Min, {box[d].high, high})};
    return holds;
  }

  Version& version_;
  std::vector<Value*> counters_;
  Variance variance_;
  Subscripts subscripts_;
  std::vector<Bounds> whole_;
};

}  // namespace

std::vector<Bounds> restrictToInterior(Version& version, std::span<Op* const> loops) {
  return Interior(version, loops).box;
}

}  // namespace tornado::passes
