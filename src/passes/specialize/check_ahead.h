// Gives the checks that depend on the data to a small launch before the kernel, which is then left with none. That
// launch has only what decides the checks, and tests an inner loop's whole range at once. Where that test fails it runs
// the loop's checks one by one, so it reports the very fault that the kernel would have, and the kernel never starts.
//
//   parallel i                          parallel i
//     row = order[i]                      row = order[i]
//     for j < n                           if (row * n < 0 || row * n + n > length)
//       check row * n + j < length          for j < n: check row * n + j < length
//       sum += a[row * n + j]           parallel i
//                                         ... the same as before, without the check
#pragma once

#include "passes/specialize/version.h"

namespace tornado::passes {

// Does nothing unless that launch has far less to do than the kernel, which it has not if an inner loop gathers.
bool checkAhead(Version& version);

}  // namespace tornado::passes
