#include "passes/optimize/addresses.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/subscripts.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// In elements. Twice as many of the widest still fit the 24 bits that an instruction has for an offset.
constexpr int kLargestOffset = 1 << 18;
// A longer polynomial is likely to cost more than the product that it came from.
constexpr size_t kMostTerms = 16;
// How many of the latest addresses are tried as a start for the next.
constexpr size_t kNeighbours = 8;

bool hasIndex(const Op& op) {
  const bool isAccess = op.code == Load || op.code == Store || ir::isAtomic(op.code) || op.code == LoadMatrix ||
                        op.code == AsyncCopy || op.code == AsyncSource;
  return isAccess && !op.operands[0]->isConstant();
}

// A variable, times a polynomial of variables that are known earlier.
struct Summand {
  Value* variable = nullptr;
  Polynomial factor;
  int loops = 0;  // how many of the loops around it may change it
};

// What indices that differ only by a constant have in common.
struct Base {
  Polynomial polynomial;
  std::vector<Summand> summands;
  int leastOffset = 0;  // of those indices, or 0
};

struct Index {
  const Base* base = nullptr;
  int offset = 0;
};

// The address of the element at base + origin, which was computed for an access that has been made.
struct Anchor {
  const ir::Memory* memory;
  Index access;
  int origin;
  Value* address;
};

class Addresser {
 public:
  explicit Addresser(ir::Module& module) : module_(module), loops_(module.valueCount()) {}

  void run(ir::Function& function) {
    survey(function.body, 0);
    for (auto& [terms, base] : bases_) {
      base.summands = summandsOf(base.polynomial);
      for (const Summand& summand : base.summands) popularity_[{summand.variable->id, summand.factor.terms()}]++;
    }
    for (auto& [terms, base] : bases_) {
      std::ranges::stable_sort(base.summands, {}, [&](const Summand& summand) {
        return std::pair(summand.loops, -popularity_.at({summand.variable->id, summand.factor.terms()}));
      });
    }
    rewrite(function.body);
  }

 private:
  void survey(const ir::Region& region, int loops) {
    for (const Value* argument : region.arguments) loops_[argument->id] = loops;
    for (const Op* op : region.ops) {
      for (const ir::Region& nested : op->regions) survey(nested, loops + (ir::repeats(*op) ? 1 : 0));
      int own = op->isPure() ? 0 : loops;
      for (const Value* operand : op->operands) own = std::max(own, loops_[operand->id]);
      for (const Value* result : op->results) loops_[result->id] = own;
      if (hasIndex(*op)) note(*op);
    }
  }

  void note(const Op& access) {
    const Polynomial& whole = subscripts_.of(access.operands[0]);
    if (whole.terms().size() > kMostTerms) return;
    const int offset = std::abs(int64_t{whole.offset()}) <= kLargestOffset ? whole.offset() : 0;
    const Polynomial rest = whole - Polynomial::constant(offset);
    Base& base = bases_.try_emplace(rest.terms(), Base{rest}).first->second;
    base.leastOffset = std::min(base.leastOffset, offset);
    indices_[&access] = {&base, offset};
  }

  // Horner's scheme, without the constant. Those that are known first come first.
  std::vector<Summand> summandsOf(const Polynomial& polynomial) const {
    std::vector<Summand> summands;
    for (Polynomial rest = polynomial; !rest.isConstant();) {
      std::pair<int, Polynomial::Variable> latest{-1, 0};
      for (const auto& [variables, coefficient] : rest.terms()) {
        for (const Polynomial::Variable variable : variables) latest = std::max(latest, {loops_[variable], variable});
      }
      auto [others, factor] = rest.splitAt(latest.second);
      summands.push_back({subscripts_.valueOf(latest.second), std::move(factor), latest.first});
      rest = std::move(others);
    }
    std::ranges::reverse(summands);
    return summands;
  }

  Value* build(Builder& b, const Polynomial& polynomial) const {
    return sumOf(b, summandsOf(polynomial), polynomial.offset());
  }

  // The constant joins the summands that change least.
  Value* sumOf(Builder& b, std::span<const Summand> summands, uint32_t constant, int scale = 1) const {
    Value* sum = b.i32(0);
    Value* pending = b.i32(static_cast<int32_t>(constant));
    for (const Summand& summand : summands) {
      if (summand.loops != summands.front().loops) sum = b.add(sum, std::exchange(pending, b.i32(0)));
      Value* variable = b.convert(summand.variable, ir::kI32);
      Value* factor = build(b, summand.factor * Polynomial::constant(scale));
      sum = factor->is(-1) && !sum->is(0) ? b.sub(sum, variable) : b.add(b.mul(variable, factor), sum);
    }
    return b.add(sum, pending);
  }

  Value* addressOf(Builder& b, ir::Memory* memory, Value* index) const {
    return module_.addResult(*b.access(Address, memory, {index}),
                             memory->space == ir::Space::Shared ? ir::kI32 : ir::kI64);
  }

  // Each loop adds its own part to the address, in bytes.
  Value* sharedAddress(Builder& b, ir::Memory* memory, const Base& base) const {
    Value* address = nullptr;
    const int bytes = memory->element.bytes();
    for (std::span rest(base.summands); !rest.empty() || address == nullptr;) {
      const auto deeper =
          std::ranges::find_if(rest, [&](const Summand& summand) { return summand.loops != rest.front().loops; });
      const std::span part(rest.begin(), deeper);
      rest = {deeper, rest.end()};
      const bool isMultiple = part.size() == 1 && part[0].factor.isConstant();
      if (address == nullptr && (!isMultiple || base.polynomial.offset() != 0)) {
        address = addressOf(b, memory, sumOf(b, part, base.polynomial.offset()));
        continue;
      }
      if (address == nullptr) address = addressOf(b, memory, b.i32(0));
      address = b.add(isMultiple ? sumOf(b, part, 0, bytes) : b.mul(sumOf(b, part, 0), b.i32(bytes)), address);
    }
    return address;
  }

  // Whether the difference is at hand, or can be hoisted out of the loop that the index changes in.
  bool isCheapStep(const Polynomial& difference, const Base& to) const {
    if (to.summands.size() < 2 || difference.terms().size() > 2) return false;
    const auto& [first, coefficient] = *difference.terms().begin();
    if (difference.terms().size() == 1 && first.size() == 1 && coefficient == 1) return true;
    return std::ranges::all_of(difference.terms(), [&](const auto& term) {
      return std::ranges::all_of(term.first,
                                 [&](auto variable) { return loops_[variable] < to.summands.back().loops; });
    });
  }

  Anchor anchorFor(Builder& b, ir::Memory* memory, Index index) {
    const Base& base = *index.base;
    if (const auto found = latest_.find({memory, &base}); found != latest_.end()) return anchors_[found->second];
    latest_[{memory, &base}] = anchors_.size();
    if (memory->space == ir::Space::Shared)
      return anchors_.emplace_back(memory, index, 0, sharedAddress(b, memory, base));

    for (const Anchor near : anchors_ | std::views::reverse | std::views::take(kNeighbours)) {
      if (near.memory != memory || near.access.offset != index.offset) continue;
      const Polynomial difference = base.polynomial - near.access.base->polynomial;
      if (!isCheapStep(difference, base)) continue;
      Value* bytes = b.mul(b.convert(build(b, difference), ir::kI64), b.i64(memory->element.bytes()));
      return anchors_.emplace_back(memory, index, near.origin, b.add(bytes, near.address));
    }
    return anchors_.emplace_back(memory, index, base.leastOffset, addressOf(b, memory, leastIndexOf(b, base)));
  }

  Value* leastIndexOf(Builder& b, const Base& base) const {
    return sumOf(b, base.summands, static_cast<uint32_t>(base.polynomial.offset()) + base.leastOffset);
  }

  void rewrite(ir::Region& region) {
    const size_t outer = anchors_.size();
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) rewrite(nested);
      if (const auto found = indices_.find(op); found != indices_.end()) {
        Builder b(module_, region, op->location);
        rewriteAccess(b, *op, found->second);
      }
      region.ops.push_back(op);
    }
    for (; anchors_.size() > outer; anchors_.pop_back())
      latest_.erase({anchors_.back().memory, anchors_.back().access.base});
  }

  void rewriteAccess(Builder& b, Op& access, Index index) {
    if (access.code != Load && access.code != Store) {
      // The emitter makes an offset of a constant that is added without overflow.
      access.operands[0] = leastIndexOf(b, *index.base);
      if (const int offset = index.offset - index.base->leastOffset; offset != 0) {
        Op* sum = b.append(Add, {access.operands[0], b.i32(offset)});
        access.operands[0] = module_.addResult(*sum, ir::kI32);
        sum->markSafe();
      }
    } else if (index.base->polynomial.isZero()) {
      access.operands[0] = b.i32(index.offset);
    } else {
      const Anchor anchor = anchorFor(b, access.memory, index);
      access.become(access.code == Load ? LoadAt : StoreAt);
      access.operands[0] = anchor.address;
      access.get<attr::Offset>().bytes = (index.offset - anchor.origin) * access.memory->element.bytes();
    }
  }

  ir::Module& module_;
  Subscripts subscripts_;
  std::vector<int> loops_;  // by a value's id: how many of the loops around it may change it
  std::map<Polynomial::Terms, Base> bases_;
  std::map<std::pair<uint32_t, Polynomial::Terms>, int> popularity_;
  std::unordered_map<const Op*, Index> indices_;
  std::vector<Anchor> anchors_;  // those on the way here
  std::map<std::pair<const ir::Memory*, const Base*>, size_t> latest_;
};

}  // namespace

void computeAddresses(ir::Module& module, ir::Function& function) {
  Addresser(module).run(function);
  removeDeadCode(module, function);
}

}  // namespace tornado::passes
