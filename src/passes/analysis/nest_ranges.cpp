#include "passes/analysis/nest_ranges.h"

#include <algorithm>

#include "ir/loops.h"

namespace tornado::passes {
namespace {

using ir::Value;
using Variable = Polynomial::Variable;
using enum ir::Opcode;

constexpr int kMostEffort = 400;
constexpr size_t kLargestPolynomial = 120;
constexpr int kBeyondAllLoops = 1 << 20;
// Coefficients wrap, so those that are taken as integers must stay far from doing so.
constexpr int64_t kLargestMagnitude = 1 << 29;

int64_t magnitudeOf(const Polynomial& polynomial) {
  int64_t sum = 0;
  for (const auto& [variables, coefficient] : polynomial.terms())
    sum += std::abs(int64_t{static_cast<int32_t>(coefficient)});
  return sum;
}

bool isCounter(const Value* value) {
  return value->kind == Value::Kind::Argument && value->op->code == For && value == ir::counterOf(*value->op);
}

}  // namespace

Polynomial NestRanges::inOtherIteration(const Polynomial& polynomial) const {
  std::map<Variable, Polynomial> twins;
  for (const auto& [variables, coefficient] : polynomial.terms()) {
    for (const Variable variable : variables) {
      if (varying_.contains(valueOf(variable))) twins[variable] = Polynomial::variable(twinOf(variable));
    }
  }
  return polynomial.substitute(twins);
}

Value* NestRanges::hostValueOf(Variable variable) {
  if (const auto found = hostValues_.find(variable); found != hostValues_.end()) return found->second;
  Value* value = version_.onHost(valueOf(variable));
  return value != nullptr && value->type == ir::kI32 ? version_.convert(value, ir::kI64) : nullptr;
}

// What is not a counter has a range that involves none, so it goes first.
int NestRanges::depthOf(Variable variable) {
  if (!isCounter(valueOf(variable))) return kBeyondAllLoops;
  if (depths_.empty()) {
    ir::walk(version_.kernel.body, [&](const ir::Op& op) {
      if (op.code == For) depths_.emplace(ir::counterOf(op), static_cast<int>(depths_.size()));
    });
  }
  int depth = 2 * depths_[valueOf(variable)];
  if (order_ && variable == order_->first) depth = std::min(depth, 2 * depths_[valueOf(order_->second)]) - 1;
  return depth;
}

std::optional<Variable> NestRanges::innermostOf(const Polynomial& polynomial) {
  std::optional<Variable> innermost;
  for (const auto& [variables, coefficient] : polynomial.terms()) {
    for (const Variable variable : variables) {
      if (hostValueOf(variable) == nullptr && (!innermost || depthOf(variable) > depthOf(*innermost)))
        innermost = variable;
    }
  }
  return innermost;
}

std::optional<Polynomial> NestRanges::endOf(Variable variable, bool isUpper, std::vector<Value*>& conditions) {
  Value* value = valueOf(variable);
  if (!isCounter(value)) {
    const Bounds bounds = bounds_.of(value);
    Value* end = isUpper ? bounds.high : bounds.low;
    if (end == nullptr) return std::nullopt;
    if (end->isConstant()) return Polynomial::constant(end->bits);
    hostValues_[end->id] = end;
    return Polynomial::variable(end->id);
  }
  if (!isUpper && order_ && variable == order_->second)
    return Polynomial::variable(order_->first) + Polynomial::constant(1);
  Polynomial bound = subscripts.of(isUpper ? ir::endOf(*value->op) : ir::beginOf(*value->op));
  if ((variable & kTwin) != 0) bound = inOtherIteration(bound);
  // The polynomial is the bound only if it does not wrap.
  if (!fitsInt(bound, conditions)) return std::nullopt;
  return isUpper ? bound - Polynomial::constant(1) : bound;
}

Value* NestRanges::least(const Polynomial& polynomial, std::vector<Value*>& conditions) {
  Value* opposite = greatest(Polynomial() - polynomial, conditions);
  return opposite != nullptr ? version_.host(Neg, {opposite}) : nullptr;
}

Value* NestRanges::greatest(const Polynomial& polynomial, std::vector<Value*>& conditions) {
  if (nesting_ == 0) effort_ = 0;
  if (++effort_ > kMostEffort || polynomial.size() > kLargestPolynomial || magnitudeOf(polynomial) > kLargestMagnitude)
    return nullptr;
  const std::optional<Variable> variable = innermostOf(polynomial);
  if (!variable) return onHost(polynomial, conditions);

  const auto [rest, slope] = polynomial.splitAt(*variable);
  if (!slope.splitAt(*variable).second.isZero()) return nullptr;
  nesting_++;
  Value* result = nullptr;
  for (const bool rises : {true, false}) {
    std::vector<Value*> needed;
    Value* worst = rises ? least(slope, needed) : greatest(slope, needed);
    if (worst == nullptr) continue;
    needed.push_back(version_.host(rises ? Ge : Le, {worst, version_.i64(0)}));
    if (version_.expected(needed.back()) != 1) continue;
    conditions.insert(conditions.end(), needed.begin(), needed.end());
    const std::optional<Polynomial> end = endOf(*variable, rises, conditions);
    if (end && magnitudeOf(*end) <= kLargestMagnitude && magnitudeOf(slope) * magnitudeOf(*end) <= kLargestMagnitude)
      result = greatest(rest + (slope * *end), conditions);
    break;
  }
  nesting_--;
  return result;
}

Value* NestRanges::onHost(const Polynomial& polynomial, std::vector<Value*>& conditions) {
  const auto isWithin = [&](Value* value, int64_t most) {
    return version_.host(Le, {version_.host(Abs, {value}), version_.i64(most)});
  };
  Value* sum = version_.i64(0);
  for (const auto& [variables, coefficient] : polynomial.terms()) {
    Value* term = version_.i64(static_cast<int32_t>(coefficient));
    for (size_t i = 0; i < variables.size(); i++) {
      Value* factor = hostValueOf(variables[i]);
      if (factor == nullptr) return nullptr;
      // Neither the product nor the sum can then overflow a long.
      if (i > 0) conditions.push_back(isWithin(term, INT32_MAX));
      term = version_.host(Mul, {term, factor});
    }
    if (!variables.empty()) conditions.push_back(isWithin(term, int64_t{1} << 48));
    sum = version_.host(Add, {sum, term});
  }
  return sum;
}

bool NestRanges::isAtLeast(const Polynomial& polynomial, int64_t limit, std::vector<Value*>& conditions) {
  Value* low = least(polynomial, conditions);
  if (low != nullptr) conditions.push_back(version_.host(Ge, {low, version_.i64(limit)}));
  return low != nullptr;
}

bool NestRanges::fitsInt(const Polynomial& polynomial, std::vector<Value*>& conditions) {
  const auto isVariable = [](const auto& term) { return term.first.size() == 1 && term.second == 1; };
  if (polynomial.isConstant() || (polynomial.terms().size() == 1 && isVariable(*polynomial.terms().begin())))
    return true;
  return isAtLeast(polynomial, INT32_MIN, conditions) && isAtLeast(Polynomial() - polynomial, -INT32_MAX, conditions);
}

bool NestRanges::assumeAll(const std::vector<Value*>& conditions) {
  if (std::ranges::any_of(conditions, [&](const Value* condition) { return version_.expected(condition) != 1; }))
    return false;
  for (Value* condition : conditions) version_.assume(condition);
  return true;
}

}  // namespace tornado::passes
