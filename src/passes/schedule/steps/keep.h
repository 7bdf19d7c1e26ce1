// `keep j k ...` names short loops of one length that follow each other. A stretch of an array that they visit more
// than once is kept in a private array, and only its last store reaches memory.
//
//   for j < n: b[j] = exp(a[j])      becomes      for j < n: t[j] = exp(a[j])
//   for k < n: b[k] = b[k] / s                    for k < n: b[k] = t[k] / s
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void keep(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
