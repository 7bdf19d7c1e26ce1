#include <stdbool.h>

void bfs(int n, int depth, const int* restrict start, const int* restrict edges, const int* restrict level,
         bool* restrict reached) {
#pragma omp parallel for
  for (int v = 0; v < n; ++v) {
    if (level[v] != depth) continue;
    for (int e = start[v]; e < start[v + 1]; ++e)
      if (level[edges[e]] < 0) reached[edges[e]] = true;
  }
}
