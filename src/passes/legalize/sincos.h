// Joins the sine and the cosine of one angle, which share most of their work, into a `sin` with two results. Only the
// CUDA dialect knows that form.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void pairSinesAndCosines(ir::Module& module);

}  // namespace tornado::passes
