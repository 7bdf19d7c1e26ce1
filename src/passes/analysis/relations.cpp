#include "passes/analysis/relations.h"

#include <algorithm>
#include <span>

namespace tornado::passes {
namespace {

using ir::Value;
using enum ir::Opcode;

// These keep the search short, and any sum of ints within a long.
constexpr int kDeepestSum = 6;
constexpr size_t kMostTerms = 8;
constexpr int64_t kLargestFactor = 1 << 12;
constexpr int64_t kLargestConstant = int64_t{1} << 40;
constexpr size_t kMostRelationsTried = 32;
constexpr int kLongestChain = 3;
constexpr size_t kMostFound = 4;

bool isSmall(const LinearSum& sum) {
  return sum.terms.size() <= kMostTerms && std::abs(sum.constant) <= kLargestConstant &&
         std::ranges::all_of(sum.terms, [](const auto& term) { return std::abs(term.second) <= kLargestFactor; });
}

int64_t factorOf(const LinearSum& sum, Value* variable) {
  const auto found = sum.terms.find(variable);
  return found != sum.terms.end() ? found->second : 0;
}

}  // namespace

LinearSum& LinearSum::add(const LinearSum& other, int64_t factor) {
  for (const auto& [value, own] : other.terms) {
    int64_t& sum = terms[value];
    sum += own * factor;
    if (sum == 0) terms.erase(value);
  }
  constant += other.constant * factor;
  conditions.insert(conditions.end(), other.conditions.begin(), other.conditions.end());
  return *this;
}

LinearSum Relations::sumOf(Value* value, int depth) {
  if (value->isConstant()) return {.constant = value->bits};
  LinearSum itself{.terms = {{value, 1}}};
  if (value->kind != Value::Kind::Result || depth == kDeepestSum || !value->op->is(&attr::Arithmetic::neverOverflows))
    return itself;
  const ir::Op& op = *value->op;
  const auto operand = [&](size_t place) { return sumOf(op.operands[place], depth + 1); };
  LinearSum sum;
  if (op.code == Add || op.code == Sub) {
    sum = operand(0).add(operand(1), op.code == Add ? 1 : -1);
  } else if (op.code == Neg) {
    sum.add(operand(0), -1);
  } else if (op.code == Mul && op.operands[1]->isConstant() && std::abs(op.operands[1]->bits) <= kLargestFactor) {
    sum.add(operand(0), op.operands[1]->bits);
  } else {
    return itself;
  }
  return isSmall(sum) ? sum : itself;
}

// Those that the vantage does not know, the latest last.
std::vector<Value*> Relations::variablesOf(const LinearSum& sum) {
  std::vector<Value*> variables;
  for (const auto& [value, factor] : sum.terms) {
    if (vantage_.find(value) == nullptr) variables.push_back(value);
  }
  return variables;
}

bool Relations::learn(LinearSum sum) {
  const std::vector<Value*> variables = variablesOf(sum);
  if (variables.size() < 2 || !isSmall(sum)) return false;
  known_.push_back({std::move(sum), variables.back()});
  return true;
}

std::vector<LinearSum> Relations::above(const LinearSum& sum) {
  std::vector<LinearSum> found;
  if (!known_.empty() && variablesOf(sum).size() > 1) search(sum, nullptr, 0, found);
  return found;
}

// Replaces variables by their bounds, the latest first, as those are made of earlier ones.
void Relations::search(const LinearSum& sum, const Value* before, int depth, std::vector<LinearSum>& found) {
  for (const auto& [relation, latest] : std::span(known_).last(std::min(known_.size(), kMostRelationsTried))) {
    const int64_t own = factorOf(sum, latest);
    const int64_t other = factorOf(relation, latest);
    if (found.size() == kMostFound || (before != nullptr && latest->id >= before->id)) continue;
    if (own * other >= 0 || own % other != 0) continue;
    LinearSum larger = sum;
    if (!isSmall(larger.add(relation, -own / other))) continue;
    const auto hasCancelled = [&](Value* variable) {
      return variable != latest && std::abs(factorOf(larger, variable)) < std::abs(factorOf(sum, variable));
    };
    if (std::ranges::any_of(variablesOf(sum), hasCancelled)) found.push_back(larger);
    if (depth + 1 < kLongestChain) search(larger, latest, depth + 1, found);
  }
}

}  // namespace tornado::passes
