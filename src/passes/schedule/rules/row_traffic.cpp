#include "passes/schedule/rules/row_traffic.h"

#include <algorithm>

#include "passes/analysis/subscripts.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using ir::Value;

constexpr int kSectorBytes = 32;
constexpr int64_t kMostTrips = 1 << 16;

class Surveyor {
 public:
  Surveyor(const LoopNest& nest, const Op& row, const Op& loop)
      : nest_(nest),
        row_(row),
        loop_(loop),
        byRow_(row.body().ops, {ir::counterOf(row)}),
        byLoop_(loop.body().ops, {ir::counterOf(loop)}) {}

  RowTraffic run() {
    visit(loop_.body(), nullptr, 1);
    ValueSet chained(ir::carriedBy(loop_).begin(), ir::carriedBy(loop_).end());
    for (Op* op : workOf(loop_)) {
      const bool isChained =
          std::ranges::any_of(freeValues({{op}}), [&](const Value* value) { return chained.contains(value); });
      if (isChained) chained.insert(op->results.begin(), op->results.end());
      (isChained ? traffic_.chainWeight : traffic_.mapWeight) += weightOf({{op}});
    }
    return traffic_;
  }

 private:
  void visit(const ir::Region& region, const Op* inner, int64_t trips) {
    for (const Op* op : region.ops) {
      if (op->memory != nullptr && op->memory->isGlobal() && !op->operands.empty()) count(*op, inner, trips);
      if (op->code == ir::Opcode::For) {
        visit(op->body(), op, std::min(trips * nest_.expectedCount(*op), kMostTrips));
        continue;
      }
      for (const ir::Region& nested : op->regions) visit(nested, inner, trips);
    }
  }

  // Whether neighbouring iterations of that loop share sectors.
  bool isNear(const Op& access, const Op& loop, const Variance& variance) {
    const auto stride = subscripts_.stride(access.operands[0], ir::counterOf(loop), 1, variance);
    return stride && stride->isConstant() && !stride->isZero() &&
           std::abs(int64_t{stride->offset()}) * access.memory->element.bytes() <= kSectorBytes / 2;
  }

  void count(const Op& access, const Op* inner, int64_t trips) {
    Value* index = access.operands[0];
    const bool moves = byLoop_.of(index) != 0;
    const int bytes = access.memory->element.bytes();
    if (!moves && inner == nullptr) return;
    traffic_.innerTrips = std::max(traffic_.innerTrips, trips);
    traffic_.widestBytes = std::max(traffic_.widestBytes, bytes);
    traffic_.narrowestBytes = std::min(traffic_.narrowestBytes, bytes);
    if (byRow_.of(index) == 0 && constantCountOf(row_) != 1) {
      traffic_.common++;
      return;
    }
    if (access.code == ir::Opcode::Load) traffic_.loadedBytes += bytes;
    const bool isInBlock =
        inner != nullptr && isNear(access, *inner, Variance(inner->body().ops, {ir::counterOf(*inner)}));
    if (isNear(access, loop_, byLoop_) && !(isInBlock && trips * bytes >= kSectorBytes / 2 && !slides(index))) {
      traffic_.along++;
      const auto [start, stride] = subscripts_.of(index).splitAt(ir::counterOf(loop_)->id);
      while (traffic_.alignment > 1 && (stride.offset() < 0 || !subscripts_.isMultiple(start, traffic_.alignment)))
        traffic_.alignment /= 2;
    } else if (isNear(access, row_, byRow_)) {
      traffic_.across++;
    } else if (isInBlock) {
      (moves ? traffic_.blocks : traffic_.revisits)++;
      if (moves) traffic_.blockBytes += static_cast<int>(trips) * bytes;
    } else {
      traffic_.scattered++;
    }
  }

  // As a filter's taps do, so that neighbouring iterations of the loop are the better ones to coalesce.
  bool slides(Value* index) { return subscripts_.hasUnitStride(index, ir::counterOf(loop_), 1, byLoop_); }

  const LoopNest& nest_;
  const Op& row_;
  const Op& loop_;
  const Variance byRow_;
  const Variance byLoop_;
  Subscripts subscripts_;
  RowTraffic traffic_;
};

}  // namespace

RowTraffic trafficOf(const LoopNest& nest, const Op& row, const Op& loop) { return Surveyor(nest, row, loop).run(); }

}  // namespace tornado::passes::rules
