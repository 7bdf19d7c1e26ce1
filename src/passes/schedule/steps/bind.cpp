#include "passes/schedule/steps/bind.h"

#include <algorithm>

#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {

void bind(LoopNest& nest, const Arguments& arguments) {
  using enum ir::Binding;
  ir::Op& loop = arguments.loop(0);
  const auto binding = arguments.keyword<ir::Binding>(1, {"serial", "grid", "groups", "threads", "lanes"});
  const int axis = binding == Grid ? arguments.keyword<int>(2, {"x", "y", "z"}) : 0;
  auto& own = loop.get<attr::For>();
  if (own.binding == binding && own.axis == axis) return;
  nest.requireFreeOrder();
  require(binding == Serial || isParallel(loop), "its iterations depend on each other");
  require((binding != Groups && binding != Threads) || nest.target.isGpu(), "the device has no groups of threads");
  require(binding != Lanes || nest.target.threads == ir::Target::Threads::Lanes, "the device has no SIMD lanes");
  require(binding != Threads || constantCountOf(loop).value_or(0) > 0, "its count is not a constant");
  const auto isPrivate = [](const ir::Memory* memory) { return memory->space == ir::Space::Private; };
  // Lanes can share one (vectorize/inner_lanes.h).
  require(binding == Serial || binding == Lanes ||
              std::ranges::count_if(writtenIn(loop.body()), isPrivate) == std::ssize(scratchOf(nest, loop)),
          "it writes a private array that is used outside it");
  require(!containsOp(loop, ir::Opcode::Barrier) || (binding != Threads && own.binding != Threads),
          "its threads already share work");
  own.binding = binding;
  own.axis = axis;
}

}  // namespace tornado::passes::steps
