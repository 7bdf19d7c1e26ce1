// Like the Java, it checks the indices that come from the data.
#include <stdlib.h>

void spmv(const int* restrict starts, const int* restrict columns, const float* restrict values,
          const float* restrict x, float* restrict y, int n, int entries) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    const int begin = starts[row], end = starts[row + 1];
    if (begin < 0 || end > entries) abort();
    float sum = 0;
    for (int k = begin; k < end; ++k) {
      if ((unsigned)columns[k] >= (unsigned)n) abort();
      sum += values[k] * x[columns[k]];
    }
    y[row] = sum;
  }
}
