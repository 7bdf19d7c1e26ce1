#include "passes/normalize/normalize.h"

#include "passes/analysis/nest_dependence.h"
#include "passes/normalize/count_loops.h"

namespace tornado::passes {

void normalize(LoopNest& nest) {
  countLoops(nest);
  nest.simplify();
  const bool hasFreeOrder = nest.hasFreeOrder();
  for (ir::Op* loop : nest.loops()) {
    auto& own = loop->get<attr::For>();
    if (hasFreeOrder) own = {.isIndependent = own.isIndependent, .unroll = own.unroll};
    own.isIndependent = own.isIndependent || keepApart(nest.version, {{loop}}, {{loop}});
  }
  nest.nameLoops();
}

}  // namespace tornado::passes
