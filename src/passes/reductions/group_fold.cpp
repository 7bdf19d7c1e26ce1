#include "passes/reductions/group_fold.h"

#include <algorithm>
#include <utility>

#include "passes/reductions/combine.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {

using ir::Builder;
using ir::Value;
using enum ir::Opcode;

GroupFold::GroupFold(Builder& b, int threads, std::vector<Share> shares) : shares_(std::move(shares)) {
  if (threads == 1 || shares_.empty()) return;
  const int lanes = std::min(threads, kWarpThreads);
  for (auto& [combine, value] : shares_) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      value = combined(b, combine, value,
                       b.module.addResult(*b.append(ShuffleDown, {value, b.i32(distance)}), value->type));
    }
    warpTotals_.push_back(b.module.newMemory("warp_totals", value->type, ir::Space::Shared, threads / lanes));
  }
  Value* thread = b.threadIndex(LocalId, 0);
  Guarded leader(b, b.apply(Eq, {modulo(b, thread, kWarpThreads), b.i32(0)}));
  for (size_t i = 0; i < shares_.size(); i++)
    leader.body.store(warpTotals_[i], leader.body.apply(Div, {thread, b.i32(kWarpThreads)}), shares_[i].value);
  leader.end();
  b.append(Barrier);
}

Value* GroupFold::total(Builder& b, size_t share) const {
  if (warpTotals_.empty()) return shares_[share].value;
  ir::Memory* warps = warpTotals_[share];
  Value* total = b.load(warps, b.i32(0));
  for (int warp = 1; warp < warps->length; warp++)
    total = combined(b, shares_[share].combine, total, b.load(warps, b.i32(warp)));
  return total;
}

Value* comesFirst(Builder& b, int threads, Value* isCandidate, std::span<Value* const> position, ir::Opcode pick) {
  for (Value* number : position) {
    const GroupFold fold(b, threads, {{pick, b.select(isCandidate, number, identityOf(b, pick, ir::kI32))}});
    isCandidate = b.apply(And, {isCandidate, b.apply(Eq, {number, fold.total(b, 0)})});
  }
  return isCandidate;
}

}  // namespace tornado::passes
