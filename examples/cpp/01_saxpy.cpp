// A kernel is a lambda over Values and Arrays. It runs once, to record what the device should do.
#include <tornado/tornado.hpp>

using namespace tornado;

int main() {
  const Kernel saxpy("saxpy", [](Value<float> a, Array<float> x, Array<float> y) {
    parallelFor(y.length(), [&](Value<int> i) { y[i] = a * x[i] + y[i]; });
  });

  const std::vector<float> x{1, 2, 3};
  std::vector<float> y{10, 20, 30};
  saxpy(2.0F, x, y);
  return y == std::vector<float>{12, 24, 36} ? 0 : 1;
}
