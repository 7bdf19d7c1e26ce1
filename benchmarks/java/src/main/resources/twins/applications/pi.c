static inline float uniform(unsigned bits) {
  bits = (bits ^ bits >> 16) * 0x85ebca6b;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35;
  return (int)((bits ^ bits >> 16) >> 8) / 16777216.f;
}

void pi(int players, int darts, int* hits) {
#pragma omp parallel for
  for (int i = 0; i < players; ++i) {
    int score = 0;
    for (int d = 0; d < darts; ++d) {
      const float x = uniform(2 * (i * darts + d)), y = uniform(2 * (i * darts + d) + 1);
      score += x * x + y * y <= 1;
    }
    hits[i] = score;
  }
}
