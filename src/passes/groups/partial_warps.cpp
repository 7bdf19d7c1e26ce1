#include "passes/groups/partial_warps.h"

#include <algorithm>
#include <utility>

#include "ir/groups.h"
#include "ir/tensor.h"
#include "passes/analysis/divergence.h"
#include "passes/analysis/warp_uniformity.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::kWarpLanes;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isShuffle(const Op& op) { return info(op.code).signature == ir::Signature::Shuffle; }
bool isSum(const Op& op) { return op.is(&attr::Shuffle::sumsWarp); }

Value* shuffle(Builder& b, ir::Opcode code, Value* value, Value* lane) {
  return b.module.addResult(*b.append(code, {value, lane}), value->type);
}

// What changes no sum, not even one of negative zeros.
Value* nothing(Builder& b, ir::Type type) {
  return b.module.constant(type, !type.isFloat() ? 0 : type.isWide() ? ir::bitsOf(-0.0) : ir::bitsOf(-0.0F));
}

// `whole` says that all lanes of a warp enter the region, if any does.
bool dividesAShuffle(const ir::Region& region, bool whole, const Divergence& divergence) {
  const auto keepsLanes = [&](const Op* op) { return op->regions.empty() || divergence.keepsLanes(*op); };
  for (const Op* op : region.ops) {
    if (ir::contains(*op, isShuffle)) {
      const bool together = op->code == If ? divergence.shape(op->operands[0]).isUniform()
                                           : op->code != Loop || std::ranges::all_of(op->body().ops, keepsLanes);
      const auto divides = [&](const ir::Region& arm) { return dividesAShuffle(arm, together, divergence); };
      if (!whole || std::ranges::any_of(op->regions, divides)) return true;
    }
    whole = whole && keepsLanes(op);
  }
  return false;
}

class Masker {
 public:
  Masker(ir::Module& module, ir::Memory* waits) : module_(module), waits_(waits) {}

  void run() {
    ir::Region start;
    Builder b(module_, start);
    Value* thread = ir::threadInGroup(b);
    Value* threads = b.i32(1);
    for (const int axis : {0, 1, 2}) threads = b.mul(threads, b.threadIndex(GroupSize, axis));
    lane_ = b.apply(And, {thread, b.i32(kWarpLanes - 1)});
    lanes_ = b.sub(threads, b.sub(thread, lane_));
    ir::Region& body = module_.entry.body;
    visit(body);
    body.ops.insert(body.ops.begin(), start.ops.begin(), start.ops.end());
  }

 private:
  // What a shuffle gives, which is the thread's own value where the other lane takes no part.
  struct Fetched {
    Value* value;
    const Value* own = nullptr;  // as the kernel names it
    Value* isValid = nullptr;
    const ir::Location* location = nullptr;
  };

  void visit(ir::Region& region) {
    Value* members = nullptr;
    for (Op* op : std::exchange(region.ops, {})) {
      Builder b(module_, region, op->location);
      const Value* offered = isShuffle(*op) ? op->operands[0] : nullptr;
      useFetchedValues(b, *op);
      if (isSum(*op)) {
        fetched_[op->result()] = {combine(b, Add, op->operands[0])};
      } else if (isShuffle(*op)) {
        if (members == nullptr) members = combine(b, Or, b.apply(Shl, {b.i32(1), lane_}));
        (fetched_[op->result()] = fetch(b, *op, members)).own = offered;
      } else {
        region.ops.push_back(op);
        for (ir::Region& nested : op->regions) visit(nested);
        if (!op->regions.empty()) members = nullptr;
      }
    }
  }

  // Over the lanes that take part, in the order of a whole warp's sum.
  Value* combine(Builder& b, ir::Opcode code, Value* value) {
    Value* none = nothing(b, value->type);
    value = b.select(b.apply(Eq, {b.load(waits_, b.i32(0)), b.i32(0)}), value, none);
    for (int distance = kWarpLanes / 2; distance > 0; distance /= 2) {
      Value* other = b.apply(Xor, {lane_, b.i32(distance)});
      Value* exists = b.apply(Lt, {other, lanes_});
      Value* part = shuffle(b, Shuffle, value, b.select(exists, other, lane_));
      value = b.apply(code, {value, b.select(exists, part, none)});
    }
    // A lane that does not exist passes nothing on, but the first needs only those that do.
    return shuffle(b, Shuffle, value, b.i32(0));
  }

  Fetched fetch(Builder& b, const Op& op, Value* members) {
    Value* own = op.operands[0];
    if (op.code == Shuffle && op.operands[1]->is(0)) {
      Value* first = b.select(b.apply(Eq, {members, b.i32(0)}), lane_, b.apply(TrailingZeros, ir::kI32, {members}));
      return {shuffle(b, Shuffle, own, first)};
    }
    Value* source = b.apply(And, {op.operands[1], b.i32(kWarpLanes - 1)});
    if (op.code == ShuffleXor) source = b.apply(Xor, {lane_, source});
    if (op.code == ShuffleDown) {
      source = b.add(lane_, source);
      source = b.select(b.apply(Lt, {source, b.i32(kWarpLanes)}), source, lane_);
    }
    Value* isValid = b.apply(Ne, {b.apply(And, {b.apply(UShr, {members, source}), b.i32(1)}), b.i32(0)});
    return {shuffle(b, Shuffle, own, b.select(isValid, source, lane_)), nullptr, isValid, op.location};
  }

  void useFetchedValues(Builder b, Op& user) {
    const std::vector<Value*> operands = user.operands;
    for (size_t i = 0; i < operands.size(); i++) {
      const auto found = fetched_.find(operands[i]);
      if (found == fetched_.end()) continue;
      const Fetched& fetched = found->second;
      user.operands[i] = fetched.value;
      if (fetched.isValid == nullptr) continue;
      const bool combines =
          (user.code == Add || user.code == Min || user.code == Max) && operands[1 - i] == fetched.own;
      if (combines && user.code == Add) {
        user.operands[i] = b.select(fetched.isValid, fetched.value, nothing(b, fetched.value->type));
      } else if (!combines) {
        b.location = fetched.location;
        b.check(
            fetched.isValid,
            {ir::FaultSite::Kind::Throw,
             "java.lang.IllegalStateException",
             {"A shuffle reads from a thread of the warp that does not take part. Make the local size a multiple of "
              "32, and let all threads of a warp call it",
              {}}});
      }
    }
  }

  ir::Module& module_;
  ir::Memory* waits_;
  Value* lane_ = nullptr;
  Value* lanes_ = nullptr;  // from the warp's first thread to the group's end
  std::unordered_map<const Value*, Fetched> fetched_;
};

void expandSums(ir::Module& module, ir::Region& region, ValueMap& sums) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) expandSums(module, nested, sums);
    if (!isSum(*op)) {
      region.ops.push_back(op);
      continue;
    }
    Builder b(module, region, op->location);
    Value* sum = lookUp(sums, op->operands[0]);
    for (int distance = kWarpLanes / 2; distance > 0; distance /= 2)
      sum = b.add(sum, shuffle(b, ShuffleXor, sum, b.i32(distance)));
    sum->name = op->result()->name;
    sums[op->result()] = sum;
  }
}

}  // namespace

bool hasPartialWarps(const ir::Function& kernel, const GridFacts& grid) {
  if (std::ranges::none_of(kernel.body.ops, [](const Op* op) { return ir::contains(*op, isShuffle); })) return false;
  const auto& size = grid.groupSize;
  if (size[0] * size[1] * size[2] % kWarpLanes != 0) return true;
  ValueSet alike = size[0] % kWarpLanes == 0 ? alikeInWarps(kernel) : ValueSet{};
  ir::walk(kernel.body, [&](const Op& op) {
    if (isSum(op) || (op.code == Shuffle && op.operands[1]->isConstant())) alike.insert(op.result());
  });
  return dividesAShuffle(kernel.body, true, Divergence::withinWarp(kernel, std::move(alike)));
}

void maskShuffles(ir::Module& module, ir::Memory* waits) { Masker(module, waits).run(); }

void expandWarpSums(ir::Module& module) {
  ValueMap sums;
  expandSums(module, module.entry.body, sums);
  if (!sums.empty()) substitute(module.entry.body.ops, sums);
}

}  // namespace tornado::passes
