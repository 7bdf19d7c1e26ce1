// `distribute j BEFORE AFTER` takes out of a short loop all that is not on the chain of its carried values. What the
// chain needs becomes a parallel loop before it, and what needs the chain a parallel loop after it. Values pass from
// one to the next in private arrays. A loop that would be empty is left out.
//
//   for j < 64:                                  for before < 64: t[before] = exp(a[before])
//     s = s / 2 + exp(a[j])      becomes         for j < 64: s = s / 2 + t[j]; u[j] = s
//     b[j] = log(s)                              for after < 64: b[after] = log(u[after])
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void distribute(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
