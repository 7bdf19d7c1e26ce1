#include "simulator/isa/lanewise.h"

#include <cstdlib>

namespace tornado::sim {

bool useAvx2() {
#if defined(__x86_64__)
  static const bool kUse = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                           std::getenv("TORNADO_SIMULATE_PORTABLE") == nullptr;
  return kUse;
#else
  return false;
#endif
}

Handler adder(Type type) {
  return byWidth(type, []<typename T>(T) { return hotLanewise([](T a, T b) -> T { return a + b; }); });
}

}  // namespace tornado::sim
