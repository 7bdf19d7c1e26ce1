// Blocks of 4 x 4 turn in registers, into a tile in the first-level cache. Both matrices are walked along their rows.
#include <string.h>
#include <xmmintrin.h>

enum { kTile = 64 };

void transpose(const float* restrict matrix, float* restrict result, int n) {
#pragma omp parallel for collapse(2)
  for (int top = 0; top < n; top += kTile) {
    for (int left = 0; left < n; left += kTile) {
      _Alignas(64) float tile[kTile][kTile];
      for (int i = 0; i < kTile; i += 4) {
        for (int j = 0; j < kTile; j += 4) {
          __m128 rows[4];
          for (int k = 0; k < 4; ++k) rows[k] = _mm_loadu_ps(matrix + (top + i + k) * n + left + j);
          _MM_TRANSPOSE4_PS(rows[0], rows[1], rows[2], rows[3]);
          for (int k = 0; k < 4; ++k) _mm_store_ps(&tile[j + k][i], rows[k]);
        }
      }
      for (int j = 0; j < kTile; ++j) memcpy(result + (left + j) * n + top, tile[j], sizeof tile[j]);
    }
  }
}
