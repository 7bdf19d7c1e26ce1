// `cap j 512` makes a loop count from 0, and assumes that it has at most so many iterations, so that later steps can
// give each of them a place in an array. Without the number it only counts from 0.
//
//   for j in i * n .. i * n + n: work(j)      becomes      for j < min(n, 512): work(i * n + j)
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void cap(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
