#include "passes/schedule/steps/narrow.h"

namespace tornado::passes::steps {

void narrow(LoopNest& nest, const Arguments& /*arguments*/) {
  require(nest.target.threads == ir::Target::Threads::Lanes, "the device has no SIMD lanes");
  constexpr int kNarrowBytes = 32;
  nest.version.kernel.groupWidth = kNarrowBytes / ir::kF32.bytes();
}

}  // namespace tornado::passes::steps
