// Subscripts as sums of products, so that `(i - 1) * n + j` and `i * n + j` can be compared.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace tornado::passes {

// Coefficients wrap, as ints do.
class Polynomial {
 public:
  using Variable = uint32_t;

  static Polynomial constant(int64_t value);
  static Polynomial variable(Variable variable);

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + (other * constant(-1)); }
  Polynomial operator*(const Polynomial& other) const;

  bool isZero() const { return terms_.empty(); }
  // Its terms and their factors.
  size_t size() const;
  // The terms that lack the variable, and the others divided by it.
  std::pair<Polynomial, Polynomial> splitAt(Variable variable) const;
  // The integer m for which this is m * unit.
  std::optional<int64_t> multipleOf(const Polynomial& unit) const;

 private:
  void add(std::vector<Variable> factors, uint32_t coefficient);

  std::map<std::vector<Variable>, uint32_t> terms_;  // by their sorted factors; none is zero
};

}  // namespace tornado::passes
