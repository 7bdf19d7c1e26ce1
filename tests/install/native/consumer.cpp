// A user's C++ program.
#include <cstdlib>
#include <iostream>
#include <tornado/tornado.hpp>
#include <vector>

int main() {
  const tornado::Kernel saxpy("saxpy", [](tornado::Value<float> a, tornado::Array<float> x, tornado::Array<float> y) {
    tornado::parallelFor(x.length(), [&](auto i) { y[i] = a * x[i] + y[i]; });
  });
  const std::vector<float> x{1, 2, 3};
  std::vector<float> y{10, 20, 30};
  saxpy(2.0f, x, y);

  const tornado::Device device;
  std::cout << y[2] << " on " << device.name() << "\n";
  const bool wantsGpu = std::getenv("TORNADO_SIMULATE") != nullptr;
  return y == std::vector<float>{12, 24, 36} && device.isGpu() == wantsGpu ? EXIT_SUCCESS : EXIT_FAILURE;
}
