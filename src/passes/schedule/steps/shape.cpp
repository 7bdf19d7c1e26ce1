#include "passes/schedule/steps/shape.h"

#include <bit>

namespace tornado::passes::steps {

void shape(LoopNest& nest, const Arguments& arguments) {
  enum class When : uint8_t { Always, Ungridded, Exact };
  constexpr int kWidest = 256;
  const int width = arguments.number(0, 1, kWidest);
  const auto when = arguments.keyword<When>(1, {"always", "ungridded", "exact"});
  require(nest.target.threads != ir::Target::Threads::Lanes, "the device has no groups of threads");
  require(std::has_single_bit(static_cast<unsigned>(width)), "the width is not a power of two");
  require(when == When::Always || nest.version.assumeNoGrid(), "the task has a WorkerGrid");
  // lowerBindings() sees to the counts, once it is settled which they are.
  nest.version.kernel.groupWidth = width;
  nest.version.kernel.groupSize = when == When::Exact ? width : 0;
}

}  // namespace tornado::passes::steps
