// Branches, loops and calls in the code of math functions. A lane's result never depends on the other lanes.
#pragma once

#include <functional>
#include <string_view>

#include "passes/math/numbers.h"

namespace tornado::passes::math {

// Gives `usual`, but what `instead` builds for the lanes of the mask. That runs only if there are any, and then on all.
Reals whereRare(Mask isRare, const Reals& usual, const std::function<Reals()>& instead);
// The same for a few ops, which cost a GPU less than a branch around them.
Reals whereRareAndShort(Mask isRare, const Reals& usual, const std::function<Reals()>& instead);
// In each lane: while (goesOn(x)) x = next(x).
Real repeat(Real start, const std::function<Mask(Real)>& goesOn, const std::function<Real(Real)>& next);

using Formula = std::function<Reals(const Reals&)>;
// A routine with this name and the arguments' type holds the formula's code, once for the module.
Reals call(std::string_view name, const Reals& arguments, const Formula& formula);
Reals callRare(std::string_view name, const Reals& arguments, const Formula& formula);

}  // namespace tornado::passes::math
