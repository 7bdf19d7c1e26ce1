// The math functions that kernels call, with java.lang.Math's special cases. A float function is the double one,
// rounded, as it is in Java.
#pragma once

#include "codegen/c/source.h"
#include "support/shared_library.h"

namespace tornado::cpu {

void bindMathImports(const SharedLibrary& kernels, codegen::c::Target target);

}  // namespace tornado::cpu
