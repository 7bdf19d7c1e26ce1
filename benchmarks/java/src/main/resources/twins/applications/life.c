#include <stdint.h>

static inline uint8_t fate(const uint8_t* up, const uint8_t* row, const uint8_t* down, int left, int x, int right) {
  const uint8_t neighbours = up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
  return (neighbours == 3) | ((neighbours == 2) & (row[x] == 1));
}

void life(int h, int w, int steps, uint8_t board[restrict h][w], uint8_t next[restrict h][w]) {
  for (int t = 0; t < steps; ++t) {
#pragma omp parallel for
    for (int y = 0; y < h; ++y) {
      const uint8_t *up = board[(y + h - 1) % h], *down = board[(y + 1) % h];
      next[y][0] = fate(up, board[y], down, w - 1, 0, 1);
#pragma omp simd
      for (int x = 1; x < w - 1; ++x) next[y][x] = fate(up, board[y], down, x - 1, x, x + 1);
      next[y][w - 1] = fate(up, board[y], down, w - 2, w - 1, 0);
    }
#pragma omp parallel for
    for (int y = 0; y < h; ++y)
      for (int x = 0; x < w; ++x) board[y][x] = next[y][x];
  }
}
