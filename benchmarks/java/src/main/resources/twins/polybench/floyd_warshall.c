void floyd_warshall(int n, int path[restrict n][n]) {
  for (int k = 0; k < n; ++k) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
      if (i == k) continue;
      const int first = path[i][k];
      for (int j = 0; j < n; ++j) path[i][j] = first + path[k][j] < path[i][j] ? first + path[k][j] : path[i][j];
    }
  }
}
