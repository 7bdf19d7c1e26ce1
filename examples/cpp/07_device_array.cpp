// A DeviceArray stays on its device between calls, and other libraries can share it without a copy.
#include <tornado/tornado.hpp>

using namespace tornado;

int main() {
  const Kernel square("square", [](Array<Half> x) { parallelFor(x.length(), [&](Value<int> i) { x[i] *= x[i]; }); });

  DeviceArray x(std::vector{Half(0.5F), Half(3.0F)});
  square(x);

  // Another library's pointer comes in like this. fromDLPack and toDLPack exchange tensors.
  auto view = DeviceArray<Half>::wrap(x.pointer(), x.size());
  square(view);

  const std::vector<Half> result = x.read();
  return result[0] == 0.0625F && result[1] == 81 ? 0 : 1;
}
