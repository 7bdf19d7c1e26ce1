#include "passes/schedule/steps/unroll.h"

namespace tornado::passes::steps {

void unroll(LoopNest& nest, const Arguments& arguments) {
  constexpr int kMostCopies = 256;
  constexpr int kMostWeight = 20'000;
  ir::Op& loop = arguments.loop(0);
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  if (arguments.size() > 1) {
    loop.get<attr::For>().unroll = arguments.number(1, 1, kMostCopies);
    return;
  }
  const auto constant = [&](ir::Value* bound) {
    ir::Value* onHost = nest.version.onHost(bound);
    const std::optional<ir::Bits> value = onHost != nullptr ? nest.version.assumeConstant(onHost) : std::nullopt;
    if (!value) refuse("its bounds are not known");
    return *value;
  };
  const int64_t begin = constant(ir::beginOf(loop));
  const int64_t end = constant(ir::endOf(loop));
  require(end - begin <= kMostCopies && (end - begin) * weightOf(workOf(loop)) <= kMostWeight,
          "the code would be too long");

  ir::Region made;
  ir::Builder b(nest.module, made, loop.location);
  std::vector<ir::Value*> carried(ir::initialValuesOf(loop).begin(), ir::initialValuesOf(loop).end());
  for (int64_t k = begin; k < end; k++) carried = appendIteration(b, loop, nest.version.i32(k), carried);
  nest.replace(loop, made.ops, carried);
  nest.simplify();
}

}  // namespace tornado::passes::steps
