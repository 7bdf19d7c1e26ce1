#include "passes/schedule/steps/occupy.h"

#include <algorithm>

namespace tornado::passes::steps {

void occupy(LoopNest& nest, const Arguments& arguments) {
  constexpr int kMostGroups = 8;
  require(std::ranges::any_of(nest.loops(), [](const ir::Op* loop) { return bindingOf(*loop) == ir::Binding::Groups; }),
          "no loop is bound to groups");
  nest.version.kernel.residentGroups = arguments.number(0, 1, kMostGroups);
}

}  // namespace tornado::passes::steps
