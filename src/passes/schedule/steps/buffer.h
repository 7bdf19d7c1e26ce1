// `buffer j NAME i common|own [padded]` copies what a short loop loads into private arrays, in parallel loops ahead of
// it that are called NAME, NAME2 and so on. It takes either the loads that all iterations of the outer loop i have in
// common, or each iteration's own. What inner loops read is copied as one window, so that the copying can be coalesced.
//
//   for j < 8:                                   for name < 256: t[name] = x[f + name]
//     for k < 32:                   becomes      for j < 8:
//       s += x[f + 32 j + k]                       for k < 32: s += t[32 j + k]
//
// `padded` leaves a gap after each j's part of a window, which puts neighbouring parts in different banks. Of an
// iteration's own loads only windows are copied, as the others are as easily made where they stand.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void buffer(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
