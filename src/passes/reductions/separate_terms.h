// Takes the reduction out of a nest whose iterations spend their time in inner loops, such as the norm of a product:
//
//   parallel i                           parallel i
//     t = the sum along row i     ->       t = the sum along row i
//     reduce add @norm 0, t * t            terms[i] = t * t
//                                        parallel i
//                                          reduce add @norm 0, terms[i]
//
// The first nest is then open to every schedule, and the terms are few beside what it reads.
#pragma once

#include "passes/reductions/target.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {

void separateTerms(ir::Module& module, const Expectation& expectation, const ReductionTarget& target);

}  // namespace tornado::passes
