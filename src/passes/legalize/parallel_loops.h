// Gives the iterations of a GPU kernel's `parallel` ops to its threads. A thread strides over them, so any launch
// covers them all, as long as it is 1 wide along the axes that the kernel lacks and has at most 2^31 threads along the
// others:
//   parallel %n (%i) { ... }     becomes     loop (%i = global id) {
//                                              if (not (ult %i, max(%n, 0))) { break }
//                                              ...
//                                              continue %i + global size
//                                            }
// The test is unsigned, so that the last step cannot wrap round to an index that passes it.
//
// A kernel with a `groupWidth` is launched with a thread for each iteration, and needs no loop:
//                                            %i = global id
//                                            if %i >= %n { return }
//                                            ...
// If it has a `groupSize` too, no thread is surplus, and the test goes.
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void lowerParallelLoops(ir::Module& module);

}  // namespace tornado::passes
