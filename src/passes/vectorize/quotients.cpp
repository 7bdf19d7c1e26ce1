#include "passes/vectorize/quotients.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <optional>
#include <ranges>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/clone.h"
#include "passes/vectorize/neighbours.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// Those of one register. A block that is shorter never holds a vector.
constexpr int kLeastLanes = 8;
// For all copies together.
constexpr int kMostCopiedOps = 600;

// An op that divides the ints into blocks, and gives a value's block or its place in it.
struct Division {
  Value* dividend;
  Value* blockLength;
  bool givesPlace;
};

class Splitter {
 public:
  Splitter(Module& module, Region& code, Divergence& divergence)
      : module_(module), code_(code), divergence_(divergence) {}

  int run() {
    findIndexing();
    while (splitFirstIn(code_, nullptr)) {
      divergence_ = Divergence(code_);
      findIndexing();
    }
    return mostLanes_;
  }

 private:
  void findIndexing() {
    indexing_.clear();
    const auto add = [&](const auto& self, const Value* value) -> void {
      if (!value->op || !indexing_.insert(value).second) return;
      const Op& op = *value->op;
      if (op.code == Loop && value->kind == Value::Kind::Argument)
        self(self, op.operands[std::ranges::find(op.body().arguments, value) - op.body().arguments.begin()]);
      if (!op.isPure()) return;
      for (const Value* operand : op.operands) self(self, operand);
    };
    walk(code_, [&](const Op& op) {
      if (op.memory && !op.operands.empty()) add(add, op.operands[0]);
    });
  }

  std::optional<Division> match(const Op& op) {
    if (!op.isPure() || op.operands.size() != 2 || op.result()->type != kI32) return std::nullopt;
    Value* dividend = op.operands[0];
    Value* other = op.operands[1];
    if (op.code == Div || op.code == Rem) return Division{dividend, other, op.code == Rem};
    const auto inBlocksOf = [&](int64_t length, bool givesPlace) -> std::optional<Division> {
      if (length < 1 || length > INT32_MAX || !std::has_single_bit(static_cast<uint64_t>(length))) return std::nullopt;
      return Division{dividend, module_.constant(kI32, length), givesPlace};
    };
    if (!other->isConstant()) return std::nullopt;
    if (op.code == Shr || op.code == UShr) return inBlocksOf(int64_t{1} << (other->bits & 31), false);
    if (op.code != And) return std::nullopt;
    return other->bits < 0 ? inBlocksOf(-other->bits, false) : inBlocksOf(other->bits + 1, true);
  }

  // Unless the op is not worth a test.
  std::optional<int> lanesInBlock(const Op& op) {
    const std::optional<Division> division = match(op);
    if (!division || !divergence_.shape(division->blockLength).isUniform()) return std::nullopt;
    const int32_t stride = divergence_.shape(division->dividend).stride.value_or(0);
    if (stride < 1 || stride > kLargestStride) return std::nullopt;
    if (!division->blockLength->isConstant()) return kLeastLanes;
    const auto lanes = static_cast<int>(division->blockLength->bits / stride);
    if (lanes < kLeastLanes || !indexing_.contains(op.result())) return std::nullopt;
    // Vectors start at multiples of their length, and so straddle blocks of any other kind.
    return std::max(lanes & -lanes, kLeastLanes);
  }

  bool splitFirstIn(Region& region, Op* owner) {
    for (size_t i = 0; i < region.ops.size(); ++i) {
      Op& op = *region.ops[i];
      if (const std::optional<int> lanes = lanesInBlock(op);
          lanes && (leaveUnlessInBlock(owner, i) || split(region, i))) {
        mostLanes_ = std::min(mostLanes_, *lanes);
        return true;
      }
      // A loop that lanes leave one by one is mostly what remains after its whole iterations.
      if (op.code == Parallel || (op.code == Loop && divergence_.isDivergent({&op, Break}))) continue;
      const size_t likely = op.is(&attr::If::choosesVersion) ? 1 : op.regions.size();
      for (size_t arm = 0; arm < likely; ++arm) {
        if (splitFirstIn(op.regions[arm], &op)) return true;
      }
    }
    return false;
  }

  // The lanes' dividends, if they all lie in one block.
  struct InBlock {
    Division division;
    Value* holds;
    Value* first;
    Value* place;  // of the first lane
    Value* ahead;  // of each lane, from the first
  };

  static bool isPowerOfTwo(const Value* length) {
    return length->isConstant() && std::has_single_bit(static_cast<uint64_t>(length->bits));
  }

  InBlock test(Builder& b, const Division& division) {
    Value* stride = b.i32(*divergence_.shape(division.dividend).stride);
    Value* ahead = b.mul(b.threadIndex(LaneId, 0), stride);
    Value* first = b.sub(division.dividend, ahead);
    Value* span = b.mul(b.sub(b.threadIndex(LaneCount, 0), b.i32(1)), stride);
    Value* length = division.blockLength;
    Value* place =
        isPowerOfTwo(length) ? b.apply(And, {first, b.sub(length, b.i32(1))}) : b.apply(Rem, {first, length});
    // No lane is negative, or has wrapped.
    Value* isPlain = b.apply(ULt, {first, b.sub(b.i32(INT32_MAX), span)});
    return {division, b.apply(And, {isPlain, b.apply(Lt, {b.add(place, span), length})}), first, place, ahead};
  }

  void assume(const InBlock& lanes, const Region& code) {
    Value* length = lanes.division.blockLength;
    walk(code, [&](Op& op) {
      const std::optional<Division> other = match(op);
      if (!other || other->dividend != lanes.division.dividend || other->blockLength != length) return;
      if (other->givesPlace) {
        op.become(Add);
        op.operands = {lanes.place, lanes.ahead};
      } else if (op.code == Div && isPowerOfTwo(length)) {
        op.become(Shr);
        op.operands = {lanes.first, module_.constant(kI32, std::countr_zero(static_cast<uint64_t>(length->bits)))};
      } else {
        op.operands[0] = lanes.first;
        return;
      }
      op.forgetGuardedFacts();
    });
    remark("uniform quotients");
  }

  // A loop that steps by whole blocks passes the test always or never. If another loop is there to take over at any
  // iteration, it needs no second version.
  bool leaveUnlessInBlock(Op* loop, size_t position) {
    if (!loop || loop->code != Loop) return false;
    std::vector<Op*>& ops = loop->body().ops;
    const auto at = ops.begin() + static_cast<ptrdiff_t>(position);
    const LoopInfo info(*loop);
    const Op* handOver = info.exitTest();
    const auto canRepeat = [&](const Op* op) { return op == handOver || op->isPure() || op->effect() == Effect::Read; };
    if (!handOver || !handOver->is(&attr::If::choosesVersion) || !std::all_of(ops.begin(), at, canRepeat)) return false;
    const Division division = *match(**at);
    const auto stepsByBlocks = [&](size_t argument) {
      const Op* increment = info.increment(argument);
      const Value* step = increment ? LoopInfo::step(*increment, loop->body().arguments[argument]) : nullptr;
      return !increment || (step->isConstant() && step->bits % division.blockLength->bits == 0);
    };
    if (!division.blockLength->isConstant() ||
        !std::ranges::all_of(std::views::iota(size_t{0}, loop->operands.size()), stepsByBlocks)) {
      return false;
    }
    const Region rest{{}, {at, ops.end()}};
    ops.resize(position);
    Builder b(module_, loop->body(), rest.ops.front()->location);
    const InBlock lanes = test(b, division);
    b.inside(b.guard(b.negate(lanes.holds))).breakTo(loop, loop->body().arguments);
    ops.insert(ops.end(), rest.ops.begin(), rest.ops.end());
    assume(lanes, rest);
    return true;
  }

  // Makes two versions of the ops from `position` on.
  bool split(Region& region, size_t position) {
    Op* end = region.terminator()->isTerminator() ? region.terminator() : nullptr;
    const std::vector<Op*> rest(region.ops.begin() + position, region.ops.end() - (end ? 1 : 0));
    int size = 0;
    for (Op* op : rest) walkFrom(*op, [&](const Op&) { ++size; });
    if (copied_ + size > kMostCopiedOps) return false;
    copied_ += size;

    region.ops.resize(position);
    Builder b(module_, region, rest.front()->location);
    const InBlock lanes = test(b, *match(*rest.front()));
    Op* choice = b.append(If, {lanes.holds});
    choice->get<attr::If>().choosesVersion = true;

    Builder fast = b.inside(choice);
    Cloner cloner{module_};
    cloner.append(choice->body(), rest);
    std::vector<Value*> passed;
    const ValueSet inside = definedIn(rest);
    for (size_t i = 0; end && i < end->operands.size(); ++i) {
      Value*& value = end->operands[i];
      if (!inside.contains(value)) continue;
      passed.push_back(value);
      value = module_.addResult(*choice, value->type, value->name);
    }
    choice->regions[1].ops = rest;
    b.inside(choice, 1).breakTo(choice, passed);
    for (Value*& value : passed) value = cloner.values.at(value);
    fast.breakTo(choice, passed);
    if (end) region.ops.push_back(end);
    assume(lanes, choice->body());
    return true;
  }

  Module& module_;
  Region& code_;
  Divergence& divergence_;
  ValueSet indexing_;  // what indices are made from
  int copied_ = 0;
  int mostLanes_ = INT_MAX;
};

}  // namespace

int splitAtQuotients(Module& module, Region& code, Divergence& divergence) {
  return Splitter(module, code, divergence).run();
}

}  // namespace tornado::passes
