// A parallel loop may accumulate in a Reduce array. The compiler makes a tree of it.
#include <tornado/tornado.hpp>

using namespace tornado;

int main() {
  const Kernel dot("dot", [](Array<float> x, Array<float> y, Reduce<float> sum) {
    parallelFor(x.length(), [&](Value<int> i) { sum[0] += x[i] * y[i]; });
  });

  const std::vector<float> x(10000, 0.5F);
  const std::vector<float> y(10000, 4.0F);
  std::vector<float> sum{0};
  dot(x, y, sum);
  return sum[0] == 20000 ? 0 : 1;
}
