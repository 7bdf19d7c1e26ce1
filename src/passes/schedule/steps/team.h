// `team i ROWS THREADS along|across|once LOOP...` gives a group of threads ROWS iterations of the parallel loop i, its
// rows, and shares the named loops in them among all the group's threads. Each keyword holds for the loops that follow
// it:
//
//   along    neighbouring threads take neighbouring iterations of one row
//   across   they take the same iteration of neighbouring rows
//   once     the loop fills a private array alike for all rows, and so runs once for the group
//
// Everything else is done by one thread for each row, its owner. Private arrays through which threads pass values move
// to shared memory, with barriers where they are needed. A named loop that carries values combines them by shuffles.
//
//   for i:                                       for i in groups: for thread < 256:
//     for m < 8: t[m] = a[i][m]      becomes       t[thread / 8][thread % 8] = a[32 i + thread / 8][thread % 8]
//     for k < 8: s = s / 2 + t[k]                  barrier
//                                                  if thread < 32: for k < 8: s = s / 2 + t[thread][k]
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void team(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
