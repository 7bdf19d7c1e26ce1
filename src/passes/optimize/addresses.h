// Gives loads and stores their addresses, with as little arithmetic as their indices allow.
//
//   load @a (i * n + k + 1)                       %p = address @a (i * n + k)      load_at [bytes=4] %p
//   load @a (i * n + k + 2)          becomes                                       load_at [bytes=8] %p
//   load @a ((i + 1) * n + k + 1)                 %q = %p + 4 * (long) n           load_at [bytes=4] %q
//
// An index is built anew from its polynomial. The terms that outer loops decide come first, so that they can be
// hoisted, and of those the ones that most indices have, so that they can be shared.
//
// Ints wrap, and addresses have 64 bits, but an index that is used lies in [0, 2^31). So an index less a constant that
// is not negative still fits an int, and so does the difference of two indices that are both used. Shared memory's
// addresses wrap as ints do, and may be taken apart in any way.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Leaves equal computations behind, for placeComputations().
void computeAddresses(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
