#include "passes/schedule/steps/cap.h"

#include "passes/analysis/nest_ranges.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes::steps {

using ir::Value;
using enum ir::Opcode;

void cap(LoopNest& nest, const Arguments& arguments) {
  ir::Op& loop = arguments.loop(0);
  Version& version = nest.version;
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  Value* begin = ir::beginOf(loop);
  NestRanges ranges(version);
  std::vector<Value*> conditions;
  const auto assumeWithin = [&](const Polynomial& polynomial, int64_t most) {
    Value* low = ranges.least(polynomial, conditions);
    Value* high = ranges.greatest(polynomial, conditions);
    require(low != nullptr && high != nullptr, "the host knows nothing of its bounds");
    conditions.push_back(version.host(Ge, {low, version.i64(INT32_MIN)}));
    conditions.push_back(version.host(Le, {high, version.i64(most)}));
  };
  const int most = arguments.size() > 1 ? arguments.number(1, 1, INT32_MAX) : INT32_MAX;
  const Polynomial length = ranges.subscripts.of(ir::endOf(loop)) - ranges.subscripts.of(begin);
  // A bound equals its polynomial unless that wraps.
  for (Value* bound : {begin, ir::endOf(loop)}) assumeWithin(ranges.subscripts.of(bound), INT32_MAX);
  assumeWithin(length, most);
  Value* onHost = ranges.onHost(length, conditions);
  require(ranges.assumeAll(conditions), "it is expected to be longer");

  ir::Region made;
  ir::Builder b(nest.module, made, loop.location);
  Value* count = nullptr;
  if (onHost == nullptr) {
    count = begin->is(0) ? ir::endOf(loop) : b.sub(ir::endOf(loop), begin);
    if (!begin->is(0) && count->producer(Sub) != nullptr) count->op->markSafe();
  } else if (version.isSteady(onHost) && version.expected(onHost) == most) {
    version.assumeConstant(onHost);
    count = b.i32(most);
  } else {
    count = version.inKernel(version.convert(onHost, ir::kI32), "length");
  }
  if (most < INT32_MAX) count = b.apply(Min, {count, b.i32(most)});
  ForLoop capped(b, nameOf(loop), b.i32(0), count, ir::initialValuesOf(loop), loop.get<attr::For>());
  Value* counter = plus(capped.body, capped.counter, begin);
  nest.replace(loop, made.ops, capped.end(appendIteration(capped.body, loop, counter, capped.carried)));
}

}  // namespace tornado::passes::steps
