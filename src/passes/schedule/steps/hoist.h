// `hoist j` moves ahead of a loop what all its iterations compute or load alike, and does so for the loops in it first.
//
//   for j < n: s += c[i] * a[j]      becomes      x = n > 0 ? c[i] : 0; for j < n: s += x * a[j]
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void hoist(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
