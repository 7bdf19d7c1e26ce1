// The loops are too short for threads to gain.
void durbin(int n, const double* restrict r, double* restrict next, double* restrict y) {
  double reflection = y[0] = -r[0], error = 1;
  for (int k = 1; k < n; ++k) {
    error *= 1 - reflection * reflection;
    double sum = r[k];
    for (int i = 0; i < k; ++i) sum += r[k - 1 - i] * y[i];
    reflection = -sum / error;
    for (int i = 0; i < k; ++i) next[i] = y[i] + reflection * y[k - 1 - i];
    for (int i = 0; i < k; ++i) y[i] = next[i];
    y[k] = reflection;
  }
}
