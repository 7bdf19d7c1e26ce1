#include "passes/analysis/ranges.h"

#include <algorithm>
#include <set>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

using Range = IntRange;

constexpr int64_t kMaxGroupSize = 1024;

class Analysis {
 public:
  Analysis() = default;
  // Takes notes, and removes nothing.
  Analysis(const ir::Function& function, OperandRanges& notes) : notes_(&notes) {
    if (function.mapping == ir::Mapping::FixedGroups) groupSize_ = function.groupSize;
  }

  // What is learned in a region holds only there.
  void visit(ir::Region& region, const Op* owner) {
    const size_t refinements = earlier_.size();
    const size_t orderings = learned_.size();
    if (owner != nullptr) enter(*owner, region);
    std::erase_if(region.ops, [&](Op* op) { return !visit(*op); });
    for (; earlier_.size() > refinements; earlier_.pop_back()) ranges_[earlier_.back().first] = earlier_.back().second;
    for (; learned_.size() > orderings; learned_.pop_back()) below_.erase(learned_.back());
  }

 private:
  using Pair = std::pair<const Value*, const Value*>;

  Range of(const Value* value) const {
    if (value->isConstant() && value->type == ir::kI32) return {value->bits, value->bits};
    const auto found = ranges_.find(value);
    return found != ranges_.end() ? found->second : Range{};
  }

  void narrow(const Value* value, Range to) {
    const Range old = of(value);
    const Range both{std::max(old.low, to.low), std::min(old.high, to.high)};
    // An empty range means that this code never runs.
    if (value->isConstant() || both.low > both.high) return;
    earlier_.emplace_back(value, old);
    ranges_[value] = both;
  }

  void learnOrder(const Value* a, const Value* b, int gap) {
    narrow(a, {.high = of(b).high - gap});
    narrow(b, {.low = of(a).low + gap});
    if (gap == 0) return;
    if (below_.emplace(a, b).second) learned_.emplace_back(a, b);
    if (const Op* least = b->producer(Min)) {
      for (const Value* bound : least->operands) learnOrder(a, bound, gap);
    }
  }

  void learn(const Value* condition, bool holds) {
    if (condition->kind != Value::Kind::Result) return;
    const Op& test = *condition->op;
    if (test.code == Not) learn(test.operands[0], !holds);
    if (test.code == (holds ? And : Or)) {
      for (const Value* part : test.operands) learn(part, holds);
    }
    if (test.code < Lt || test.code > ULt || test.operands[0]->type != ir::kI32) return;
    const Value* a = test.operands[0];
    const Value* b = test.operands[1];
    if (test.code == ULt) {
      if (!holds || of(b).low < 0) return;
      narrow(a, {.low = 0});
      learnOrder(a, b, 1);
      return;
    }
    const Opcode code = holds ? test.code : ir::inverted(test.code);
    if (code == Gt || code == Ge) std::swap(a, b);
    learnOrder(a, b, code == Lt || code == Gt ? 1 : 0);
  }

  bool isCertain(const Value* condition) const {
    const Op* test = condition->producer(ULt) != nullptr ? condition->op : condition->producer(Ne);
    if (test == nullptr || test->operands[0]->type != ir::kI32) return false;
    const Range a = of(test->operands[0]);
    const Range b = of(test->operands[1]);
    if (test->code == Ne) return a.low > b.high || a.high < b.low;
    return a.low >= 0 && (a.high < b.low || below_.contains({test->operands[0], test->operands[1]}));
  }

  bool isExact(const Op& op) const { return notes_ != nullptr && op.is(&attr::Arithmetic::neverOverflows); }

  void enter(const Op& op, const ir::Region& region) {
    if (op.code == If) learn(op.operands[0], &region == &op.body());
    if (op.code == Parallel) {
      narrow(region.arguments[0], {.low = 0});
      learnOrder(region.arguments[0], op.operands[0], 1);
    }
    const auto counted = op.code == Loop ? ir::matchCountedLoop(op, ir::LoopInfo(op)) : std::nullopt;
    if (!counted || counted->variable->type != ir::kI32) return;
    Range step = of(ir::LoopInfo::step(*counted->increment, counted->variable));
    if (counted->increment->code == Sub) step = {-step.high, -step.low};
    const Range bound = of(counted->bound);
    const Opcode comparison = counted->comparison;
    // A counter that cannot step past the end of the ints never comes back behind its start.
    if ((comparison == Lt || comparison == Le) && step.low >= 0 &&
        (isExact(*counted->increment) || bound.high - (comparison == Lt ? 1 : 0) + step.high <= INT32_MAX)) {
      narrow(counted->variable, {.low = of(counted->start).low});
    }
    if ((comparison == Gt || comparison == Ge) && step.high <= 0 &&
        bound.low + (comparison == Gt ? 1 : 0) + step.low >= INT32_MIN) {
      narrow(counted->variable, {.high = of(counted->start).high});
    }
  }

  // Before wrapping.
  Range resultOf(const Op& op) const {
    const Range a = op.operands.empty() ? Range{} : of(op.operands[op.code == Select ? 1 : 0]);
    const Range b = op.operands.empty() ? Range{} : of(op.operands.back());
    const int shift = b.low == b.high ? static_cast<int>(b.low & 31) : 0;
    switch (op.code) {
      case Add: return {a.low + b.low, a.high + b.high};
      case Sub: return {a.low - b.high, a.high - b.low};
      case Neg: return {-a.high, -a.low};
      case Mul: {
        const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
        return {low, high};
      }
      case Div:
        return b.low > 0 ? Range{std::min<int64_t>(a.low / b.low, 0), std::max<int64_t>(a.high / b.low, 0)} : Range{};
      case Rem: return b.low > 0 ? Range{a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : Range{};
      case Min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
      case Max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
      case Select: return {std::min(a.low, b.low), std::max(a.high, b.high)};
      case And: return b.low >= 0 ? Range{0, b.high} : a.low >= 0 ? Range{0, a.high} : Range{};
      case Xor: {
        // As in a swizzle, which changes only the low bits.
        const auto mask =
            static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(std::max<int64_t>(b.high, 0)) + 1) - 1);
        return b.low >= 0 ? Range{a.low & ~mask, a.high | mask} : Range{};
      }
      case Shl: return b.low == b.high ? Range{a.low << shift, a.high << shift} : Range{};
      case Shr: return b.low == b.high ? Range{a.low >> shift, a.high >> shift} : Range{};
      case UShr: return shift > 0 ? Range{0, int64_t{UINT32_MAX} >> shift} : Range{};
      case LocalId: return {0, groupSize_ - 1};
      case GroupSize: return {1, groupSize_};
      case GroupId: return {0, INT32_MAX - 1};
      case GroupCount: return {1, INT32_MAX};
      default: return {};
    }
  }

  // Returns whether the op is still needed.
  bool visit(Op& op) {
    for (ir::Region& nested : op.regions) visit(nested, &op);
    if (ir::guardedJump(op) != nullptr) learn(op.operands[0], false);
    if (op.code == Check) {
      if (notes_ == nullptr && isCertain(op.operands[0])) return false;
      learn(op.operands[0], true);
    }
    if (!op.isPure()) return true;
    if (notes_ != nullptr && op.operands.size() == 2 && op.operands[0]->type == ir::kI32)
      (*notes_)[&op] = {of(op.operands[0]), of(op.operands[1])};
    if (op.result()->type != ir::kI32) return true;
    const Range range = resultOf(op);
    if (range.fitsInt() || isExact(op)) narrow(op.result(), range);
    if ((op.code == Add || op.code == Sub || op.code == Mul || op.code == Neg) && range.fitsInt()) op.markSafe();
    if ((op.code == Div || op.code == Rem) && of(op.operands[1]).low > 0) op.markSafe();
    return true;
  }

  OperandRanges* notes_ = nullptr;
  int64_t groupSize_ = kMaxGroupSize;
  std::unordered_map<const Value*, Range> ranges_;
  std::vector<std::pair<const Value*, Range>> earlier_;
  std::set<Pair> below_;
  std::vector<Pair> learned_;
};

}  // namespace

void applyRanges(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) Analysis().visit(kernel.body, nullptr);
}

OperandRanges rangesOfOperands(ir::Function& function) {
  OperandRanges notes;
  Analysis(function, notes).visit(function.body, nullptr);
  return notes;
}

}  // namespace tornado::passes
