// Turns the elements of private arrays into values, since a GPU keeps an array in its slowest memory.
//
//   store @own 0, %a                            %x = if %c { break %b } else { break %a }
//   if %c { store @own 0, %b }      becomes
//   %x = load @own 0
//
// The indices must be constants, except in a tiny array, where selects pick the element.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

// Precondition: there are no `parallel` or `for` ops. For a sanitizer, an array stays if an index may be outside it.
// Returns whether any went, which leaves work for simplify().
bool promotePrivateArrays(ir::Module& module, ir::Function& kernel, bool isSanitized);

}  // namespace tornado::passes
