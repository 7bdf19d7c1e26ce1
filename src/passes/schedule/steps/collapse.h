// `collapse i j` makes one loop, still named i, of two that are perfectly nested:
//
//   for i < m: for j < n: work(i, j)      becomes      for i < m * n: work(i / n, i % n)
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void collapse(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
