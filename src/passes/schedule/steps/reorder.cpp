#include "passes/schedule/steps/reorder.h"

#include <fmt/format.h>

#include <algorithm>

#include "passes/analysis/nest_dependence.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;

bool waits(const Op& op) { return op.effect() == ir::Effect::Sync; }

}  // namespace

Op& interchange(LoopNest& nest, Op& outer) {
  Op* sole = soleLoopIn(outer.body());
  if (sole == nullptr) refuse(fmt::format("loop {} does more than run one other loop", nameOf(outer)));
  Op& inner = *sole;
  require(outer.results.empty() && inner.results.empty(), "a loop carries values");
  require(!ir::contains(inner, waits), "threads wait for each other in the loops");
  // Each iteration of a parallel loop starts its scratch arrays afresh, which it cannot do if they are interleaved.
  const auto isScratch = [](const ir::Memory* memory) { return memory->space == ir::Space::Private; };
  const bool innerStaysParallel =
      isParallel(inner) && (isParallel(outer) || keepApart(nest.version, {{&outer}}, {{&inner}}));
  if (!innerStaysParallel && (!isParallel(outer) || std::ranges::any_of(writtenIn(inner.body()), isScratch)))
    refuse(fmt::format("iterations of {} and {} would change places that depend on each other", nameOf(outer),
                       nameOf(inner)));

  ir::Region before;
  ir::Builder b(nest.module, before, inner.location);
  const ValueSet inside = definedIn({{&outer}});
  ValueMap hoisted;
  std::vector<Value*> bounds = inner.operands;
  for (Value*& bound : bounds) {
    bound = recompute(b, bound, inside, hoisted);
    if (bound == nullptr) refuse(fmt::format("the bounds of {} depend on {}", nameOf(inner), nameOf(outer)));
  }
  inner.operands = bounds;
  sinkIntoSoleLoop(nest.module, outer.body());
  before.ops.push_back(&inner);
  nest.replace(outer, before.ops);

  Op* outerEnd = outer.body().terminator();
  outer.body().ops = std::exchange(inner.body().ops, {&outer, inner.body().terminator()});
  outer.body().ops.back() = outerEnd;
  inner.get<attr::For>().isIndependent = innerStaysParallel;
  return inner;
}

void reorder(LoopNest& nest, const Arguments& arguments) {
  const std::vector<Op*> wanted = arguments.loops();
  std::vector<Op*> present = nest.loops();
  std::erase_if(present, [&](const Op* loop) { return std::ranges::count(wanted, loop) == 0; });
  if (present == wanted) return;
  nest.requireFreeOrder();
  for (size_t place = 0; place < wanted.size(); place++) {
    for (size_t at = std::ranges::find(present, wanted[place]) - present.begin(); at > place; at--) {
      if (soleLoopIn(present[at - 1]->body()) != present[at])
        refuse(fmt::format("{} and {} are not perfectly nested", nameOf(*present[at - 1]), nameOf(*present[at])));
      interchange(nest, *present[at - 1]);
      std::swap(present[at - 1], present[at]);
    }
  }
}

}  // namespace tornado::passes::steps
