void particles(int n, double cutoff, const double* restrict x, const double* restrict y, const double* restrict z,
               double force[restrict n][3]) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    double fx = 0, fy = 0, fz = 0;
    for (int j = 0; j < n; ++j) {
      const double dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j], r2 = dx * dx + dy * dy + dz * dz;
      if (j != i && r2 < cutoff * cutoff && r2 > 0.001) {
        const double s2 = 0.001 / r2, s6 = s2 * s2 * s2, push = s2 * s6 * (2 * s6 - 1);
        fx += push * dx, fy += push * dy, fz += push * dz;
      }
    }
    force[i][0] = fx, force[i][1] = fy, force[i][2] = fz;
  }
}
