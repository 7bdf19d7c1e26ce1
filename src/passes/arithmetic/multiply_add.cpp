#include "passes/arithmetic/multiply_add.h"

#include <optional>
#include <utility>

#include "passes/arithmetic/fast_math.h"
#include "passes/rewriting/uses.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// A sum, as (+-) a * b (+-) addend.
struct Pair {
  const Op* product;
  Value* addend;
  bool negatesProduct;
  bool negatesAddend;
};

bool mayFuse(const Op& sum, const Pair& pair) {
  return pair.product->is(&attr::Arithmetic::neverRounds) ||
         (pair.product->is(&attr::Arithmetic::isFast) && sum.is(&attr::Arithmetic::isFast));
}

// With the product on that side.
std::optional<Pair> match(const Op& sum, int side) {
  if ((sum.code != Add && sum.code != Sub) || !sum.result()->type.isFloat()) return std::nullopt;
  const Op* negation = sum.operands[side]->producer(Neg);
  const Op* product = (negation != nullptr ? negation->operands[0] : sum.operands[side])->producer(Mul);
  if (product == nullptr) return std::nullopt;
  const bool subtracts = sum.code == Sub;
  return Pair{product, sum.operands[1 - side], (negation != nullptr) != (subtracts && side == 1),
              subtracts && side == 0};
}

class Fuser {
 public:
  Fuser(ir::Module& module, ir::Function& kernel) : module_(module), uses_(countUses(kernel.body.ops)) {
    visit(kernel.body, nullptr);
    if (hasFused_) removeUnusedProducts(kernel.body);
  }

 private:
  void visit(ir::Region& region, const Op* loop) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested, op->code == Loop ? op : loop);
      if (op->code == Mul) loopOf_[op] = loop;
      if (const std::optional<Pair> pair = choose(*op, loop)) {
        appendFused(region, *op, *pair);
      } else {
        region.ops.push_back(op);
      }
    }
  }

  // The product with fewer other uses is the likelier to go. One from before the loop would only take more registers.
  std::optional<Pair> choose(const Op& sum, const Op* loop) {
    std::optional<Pair> best;
    for (const int side : {1, 0}) {
      const std::optional<Pair> pair = match(sum, side);
      if (!pair || !mayFuse(sum, *pair) || loopOf_.at(pair->product) != loop) continue;
      if (!best || uses_[pair->product->result()] < uses_[best->product->result()]) best = pair;
    }
    return best;
  }

  void appendFused(ir::Region& region, const Op& sum, const Pair& pair) {
    ir::Builder b(module_, region, sum.location);
    const auto negatedIf = [&](bool negates, Value* value) { return negates ? b.apply(Neg, {value}) : value; };
    const std::vector<Value*>& factors = pair.product->operands;
    Op* fused = b.append(
        Fma, {negatedIf(pair.negatesProduct, factors[0]), factors[1], negatedIf(pair.negatesAddend, pair.addend)});
    fused->get<attr::Arithmetic>().isFast =
        sum.is(&attr::Arithmetic::isFast) && pair.product->is(&attr::Arithmetic::isFast);
    fused->results = sum.results;
    fused->result()->op = fused;
    uses_[pair.product->result()]--;
    hasFused_ = true;
    remark("fused multiply-add");
  }

  static void removeUnusedProducts(ir::Region& body) {
    UseCounts uses = countUses(body.ops);
    const auto sweep = [&](const auto& self, ir::Region& region) -> void {
      for (size_t i = region.ops.size(); i-- > 0;) {
        Op*& op = region.ops[i];
        for (ir::Region& nested : op->regions) self(self, nested);
        if ((op->code != Mul && op->code != Neg) || uses[op->result()] != 0) continue;
        for (const Value* operand : op->operands) uses[operand]--;
        op = nullptr;
      }
      std::erase(region.ops, nullptr);
    };
    sweep(sweep, body);
  }

  ir::Module& module_;
  UseCounts uses_;
  std::unordered_map<const Op*, const Op*> loopOf_;
  bool hasFused_ = false;
};

bool wouldFuseIfFast(const Op& op) {
  const std::optional<Pair> left = match(op, 0);
  const std::optional<Pair> right = match(op, 1);
  return (left || right) && !(left && mayFuse(op, *left)) && !(right && mayFuse(op, *right));
}

}  // namespace

void fuseMultiplyAdds(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) Fuser(module, kernel);
}

void adviseFusing(const ir::Module& module) {
  // With fewer, and no loop of its own, a thread mostly waits for memory.
  constexpr size_t kManyPairs = 8;
  for (const ir::Function& kernel : module.kernels) {
    std::vector<std::pair<const Op*, bool>> sums;  // and whether each is in a loop
    const auto visit = [&](const auto& self, const ir::Region& region, bool inLoop) -> void {
      for (const Op* op : region.ops) {
        if (wouldFuseIfFast(*op)) sums.emplace_back(op, inLoop);
        for (const ir::Region& nested : op->regions) self(self, nested, inLoop || op->code == Loop);
      }
    };
    visit(visit, kernel.body, false);
    for (const auto& [sum, inLoop] : sums) {
      if (inLoop || sums.size() >= kManyPairs) adviseFastMath("fusing", sum->location);
    }
  }
}

}  // namespace tornado::passes
