// `deal j m MEMBERS WIDTH RUNS` deals out a loop's iterations like cards, WIDTH at a time, so that neighbouring members
// get neighbouring elements. A member does RUNS such runs side by side, their loads first. The loop j remains if it
// takes several rounds of that. It may carry values if their terms can be combined in any order.
//
//   for j < n: work(j)      with `deal j m 8 1 2`      for m < 8: for j < n / 16: work(16 j + m); work(16 j + m + 8)
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void deal(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
