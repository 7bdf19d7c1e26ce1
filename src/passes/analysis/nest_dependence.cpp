#include "passes/analysis/nest_dependence.h"

#include <algorithm>
#include <set>

#include "ir/loops.h"
#include "passes/analysis/nest_ranges.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using Conditions = std::vector<Value*>;
using enum ir::Opcode;

constexpr size_t kMostPairs = 100;

struct Access {
  const Op* op;
  Polynomial::Variable counter;
  Polynomial index;
};

// The values that may differ between two accesses in one run of the scope.
ValueSet varyingIn(std::span<Op* const> scope) {
  MemorySet written;
  ValueSet varying;
  for (Op* outer : scope) {
    walkFrom(*outer, [&](const Op& op) {
      if (op.memory != nullptr && op.effect() == ir::Effect::Write) written.insert(op.memory);
    });
  }
  for (Op* outer : scope) {
    walkFrom(*outer, [&](const Op& op) {
      const bool isFunction = op.code == Load ? !written.contains(op.memory) : op.isPure();
      if (isFunction && std::ranges::none_of(op.operands, [&](const Value* value) { return varying.contains(value); }))
        return;
      varying.insert(op.results.begin(), op.results.end());
      if (!op.regions.empty()) varying.insert(op.body().arguments.begin(), op.body().arguments.end());
    });
  }
  return varying;
}

class Prover {
 public:
  Prover(Version& version, std::span<Op* const> scope) : ranges(version), version_(version) {
    ranges.setVarying(varyingIn(scope));
  }

  bool keepsApart(const Access& a, const Access& b) {
    const Polynomial::Variable other = NestRanges::twinOf(b.counter);
    const Polynomial difference = a.index - ranges.inOtherIteration(b.index);
    // The usual case needs no ranges: an odd multiple of the distance is not zero, even when it wraps.
    const Polynomial stride = difference.splitAt(a.counter).second;
    const Polynomial distance = Polynomial::variable(a.counter) - Polynomial::variable(other);
    if (stride.isConstant() && stride.offset() % 2 != 0 && difference == stride * distance) return true;
    ranges.setOrder(a.counter, other);
    if (!isNeverZero(difference)) return false;
    ranges.setOrder(other, a.counter);
    return isNeverZero(difference);
  }

  bool isNeverZero(const Polynomial& difference) {
    constexpr int64_t kWrap = int64_t{1} << 32;
    Conditions needed;
    Value* low = ranges.least(difference, needed);
    Value* high = low != nullptr ? ranges.greatest(difference, needed) : nullptr;
    if (high == nullptr) return false;
    Conditions direct = needed;
    direct.push_back(liesBetweenMultiples(low, high, version_.i64(kWrap)));
    if (accept(direct)) return true;

    needed.push_back(version_.host(
        And, {version_.host(Gt, {low, version_.i64(-kWrap)}), version_.host(Lt, {high, version_.i64(kWrap)})}));
    return std::ranges::any_of(stridesIn(difference), [&](const Polynomial::Terms::value_type& stride) {
      Polynomial modulus = Polynomial::constant(std::abs(int64_t{static_cast<int32_t>(stride.second)}));
      for (const Polynomial::Variable factor : stride.first) modulus = modulus * Polynomial::variable(factor);
      const Polynomial remainder = difference.withoutMultiplesOf(modulus);
      Conditions all = needed;
      Value* size = ranges.onHost(modulus, all);
      Value* least = ranges.least(remainder, all);
      Value* most = ranges.greatest(remainder, all);
      if (size == nullptr || least == nullptr || most == nullptr) return false;
      all.push_back(liesBetweenMultiples(least, most, size));
      return accept(all);
    });
  }

  NestRanges ranges;
  Conditions conditions;

 private:
  // Strictly between 0 and the size, or between its negative and 0.
  Value* liesBetweenMultiples(Value* low, Value* high, Value* size) {
    const auto between = [&](Value* below, Value* above) {
      return version_.host(And, {version_.host(Gt, {low, below}), version_.host(Lt, {high, above})});
    };
    return version_.host(Or, {between(version_.i64(0), size), between(version_.host(Neg, {size}), version_.i64(0))});
  }

  // Of each term that varies, the part that the host knows.
  std::set<Polynomial::Terms::value_type> stridesIn(const Polynomial& polynomial) {
    std::set<Polynomial::Terms::value_type> strides;
    for (const auto& [variables, coefficient] : polynomial.terms()) {
      std::vector<Polynomial::Variable> fixed;
      std::ranges::copy_if(variables, std::back_inserter(fixed), [&](Polynomial::Variable variable) {
        Conditions ignored;
        return ranges.onHost(Polynomial::variable(variable), ignored) != nullptr;
      });
      const bool isUnit = fixed.empty() && (coefficient == 1 || coefficient == UINT32_MAX);
      if (fixed.size() < variables.size() && !isUnit) strides.emplace(fixed, coefficient);
    }
    return strides;
  }

  bool accept(const Conditions& needed) {
    if (std::ranges::any_of(needed, [&](const Value* condition) { return version_.expected(condition) != 1; }))
      return false;
    conditions.insert(conditions.end(), needed.begin(), needed.end());
    return true;
  }

  Version& version_;
};

// It is cleared before all else that the loop does with it, and used nowhere else.
bool isFreshInEachIteration(const Version& version, const Op& loop, const ir::Memory* memory) {
  const auto uses = [&](const Op& op) { return op.memory == memory; };
  const auto first = std::ranges::find_if(loop.body().ops, [&](const Op* op) { return ir::contains(*op, uses); });
  if (memory->space != ir::Space::Private || (*first)->code != Clear) return false;
  int outside = 0;
  ir::walk(version.kernel.body, [&](const Op& op) { outside += uses(op) ? 1 : 0; });
  ir::walk(loop.body(), [&](const Op& op) { outside -= uses(op) ? 1 : 0; });
  return outside == 0;
}

}  // namespace

bool keepApart(Version& version, std::span<Op* const> scope, std::span<Op* const> loops) {
  MemorySet written;
  for (const Op* loop : loops) {
    for (const ir::Memory* memory : writtenIn(loop->body())) {
      if (!isFreshInEachIteration(version, *loop, memory)) written.insert(memory);
    }
  }
  return keepApart(version, scope, loops, written);
}

bool keepApart(Version& version, std::span<Op* const> scope, std::span<Op* const> loops, const MemorySet& written) {
  Prover prover(version, scope);
  std::vector<Access> accesses;
  bool isPlain = true;
  for (const Op* loop : loops) {
    prover.ranges.subscripts.of(ir::counterOf(*loop));
    ir::walk(loop->body(), [&](const Op& op) {
      isPlain &= op.effect() != ir::Effect::Sync;
      // Iterations may combine their values in any order.
      if (!written.contains(op.memory) || op.code == Reduce) return;
      isPlain &= (op.code == Load && op.results.size() == 1) || (op.code == Store && op.operands.size() == 2);
      if (!isPlain) return;
      const Access access{&op, ir::counterOf(*loop)->id, prover.ranges.subscripts.of(op.operands[0])};
      const auto same = std::ranges::find_if(accesses, [&](const Access& other) {
        return other.op->memory == op.memory && other.counter == access.counter && other.index == access.index;
      });
      if (same == accesses.end()) {
        accesses.push_back(access);
      } else if (op.code == Store) {
        same->op = &op;
      }
    });
  }
  size_t pairs = 0;
  for (size_t i = 0; isPlain && i < accesses.size(); i++) {
    for (size_t j = i; j < accesses.size(); j++) {
      const Op& a = *accesses[i].op;
      const Op& b = *accesses[j].op;
      if (a.memory != b.memory || (a.code == Load && b.code == Load)) continue;
      if (++pairs > kMostPairs || !prover.keepsApart(accesses[i], accesses[j])) return false;
    }
  }
  return isPlain && prover.ranges.assumeAll(prover.conditions);
}

bool neverMeet(Version& version, std::span<Op* const> scope, const Op& first, const Op& second) {
  if (first.memory != second.memory) return true;
  if (first.operands.empty() || second.operands.empty()) return false;
  Prover prover(version, scope);
  NestRanges& ranges = prover.ranges;
  const Polynomial other = ranges.inOtherIteration(ranges.subscripts.of(second.operands[0]));
  return prover.isNeverZero(ranges.subscripts.of(first.operands[0]) - other) && ranges.assumeAll(prover.conditions);
}

}  // namespace tornado::passes
