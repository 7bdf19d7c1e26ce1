// For loops whose iterations own a column each. A thread takes a band of columns, and walks it row by row.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#define BANDS omp_get_max_threads()
#else
#define BANDS 1
#endif

// clang-format off
// Runs the statement that follows once for each band [from, to) of the columns [start, end).
#define IN_BANDS(from, to, start, end)                                                                        \
  _Pragma("omp parallel for") for (int band = 0; band < BANDS; ++band)                                        \
    for (int from = (start) + ((end) - (start)) * band / BANDS,                                               \
             to = (start) + ((end) - (start)) * (band + 1) / BANDS, once = 1; once; once = 0)
// clang-format on

// Runs the statement for each row of each column.
#define DOWN_COLUMNS(row, rows, column, columns, statement) \
  IN_BANDS(from, to, 0, columns)                            \
  for (int row = 0; row < (rows); ++row)                    \
    for (int column = from; column < to; ++column) statement;
