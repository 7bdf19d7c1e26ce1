// `skip j` leaves out an iteration if tests on counters show that it would write nothing, as a padded tile that lies
// wholly beyond a triangle does:
//
//   for j:                                          for j:
//     for jj < 8:                      becomes        if 8 * j <= i:
//       s = work(8 * j + jj)                            for jj < 8: ...
//       if 8 * j + jj <= i: c[...] = s
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void skip(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
