// For a whole q, fma(-q, b, a) is exact whenever it is smaller than b. So any guess at the quotient can be checked, and
// only a wrong one needs long division.
#include <cmath>

#include "passes/math/control.h"
#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

Real notBelowZero(Real rest, Real b) { return select(rest < 0, rest + b, rest); }

// a modulo b, neither of which is negative. Each step takes off nearly as many bits as the type has.
Real longDivision(Real a, Real b) {
  const Format format = formatOf(a);
  const Int exponentBits = bitsOf(constant(a, kInfinity));
  const Real normal = select(b < format.leastNormal, b * std::ldexp(1.0, format.fractionBits), b);
  const Int fraction = bitsOf(normal) & ((int64_t{1} << format.fractionBits) - 1);
  const Real digits = fromBits(fraction | bitsOf(constant(a, std::ldexp(1.0, 2 - format.fractionBits))));
  const Real start = select((a < kInfinity) & (b > 0), a, kNaN);
  return repeat(
      start, [&](Real rest) { return rest >= b; },
      [&](Real rest) {
        const Real multiple = digits * fromBits(bitsOf(rest) & exponentBits);
        const Real divisor = select(multiple > b, multiple, b);
        return notBelowZero(fma(-floor(rest / divisor), divisor, rest), divisor);
      });
}

Real modulo(Real a, Real b) {
  return callRare("modulo", {a, b}, [](const Reals& in) { return Reals{longDivision(in[0], in[1])}; })[0];
}

}  // namespace

Real rem(Real x, Real y) {
  const Real a = abs(x);
  const Real b = abs(y);
  const Real guess = fma(-floor(quotient(a, b)), b, a);
  const Real usual = notBelowZero(guess, b);
  const Real size = whereRare(!(abs(guess) < b), {usual}, [&] { return Reals{modulo(a, b)}; })[0];
  return flipSign(size, bitsOf(x));
}

Real remainder(Real x, Real y) {
  const Real a = abs(x);
  const Real b = abs(y);
  const Real guess = fma(-rint(quotient(a, b)), b, a);
  const Real nearest = whereRare(!(2 * abs(guess) < b), {guess}, [&] {
    // The quotient so far is even, and a tie leaves it so.
    const Real rest = modulo(a, 2 * b);
    const Real once = rest - b;
    return Reals{select(2 * rest > b, select(2 * once >= b, once - b, once), rest)};
  })[0];
  return flipSign(nearest, bitsOf(x));
}

}  // namespace tornado::passes::math
