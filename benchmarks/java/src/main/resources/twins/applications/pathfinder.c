#include "applications/applications.h"

void pathfinder(int h, int w, const int wall[restrict h][w], int cost[restrict h][w]) {
  for (int x = 0; x < w; ++x) cost[0][x] = wall[0][x];
  for (int y = 1; y < h; ++y) {
    const int* above = cost[y - 1];
    cost[y][0] = wall[y][0] + least(above[0], above[1]);
    cost[y][w - 1] = wall[y][w - 1] + least(above[w - 2], above[w - 1]);
#pragma omp parallel for simd
    for (int x = 1; x < w - 1; ++x) cost[y][x] = wall[y][x] + least(least(above[x - 1], above[x]), above[x + 1]);
  }
}
