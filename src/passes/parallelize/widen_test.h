// Has a launch's test of independence speak for all the iterations of the host's loops around it, so that an
// elimination asks the solver once and not for each pivot. The test takes those loops in, and with them whatever the
// host computes from their counters.
//
//   for k < n                          for k < n
//     independent t(n, k, k + 1)         independent u(n)        where u(n) is: for k < n: t(n, k, k + 1)
#pragma once

#include <span>
#include <vector>

#include "ir/loops.h"

namespace tornado::passes {

// `loops` are outermost first, and `arguments` are the host's for the test. Returns false, and changes nothing, if none
// of them follows a counter.
bool widenTest(ir::Module& module, ir::Function& test, std::vector<ir::Value*>& arguments,
               std::span<const ir::CountedLoop> loops);

}  // namespace tornado::passes
