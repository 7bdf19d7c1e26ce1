// Interpolation reads a[k] and a[k + 1]. One gather of pairs costs much less than two of single elements.
#pragma once

#include "ir/ir.h"
#include "passes/vectorize/divergence.h"

namespace tornado::passes {

// Joins such loads of 32-bit elements, at varying indices, into one with two results. It needs no alignment.
void pairLoads(ir::Region& region, const Divergence& divergence);

}  // namespace tornado::passes
