#include "passes/normalize/components.h"

#include <algorithm>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr int64_t kMostComponents = 4;
constexpr int kHeaviestBody = 40;

bool unroll(LoopNest& nest, Op& loop) {
  Version& version = nest.version;
  const auto isComponent = [&](const Op& op) {
    return op.memory != nullptr && op.memory->space == ir::Space::Private && !op.operands.empty() &&
           op.operands[0] == ir::counterOf(loop);
  };
  Value* end = version.onHost(ir::endOf(loop));
  if (!ir::beginOf(loop)->is(0) || end == nullptr || !version.isSteady(end) ||
      version.expected(end) > kMostComponents || version.expected(end) < 1 || weightOf(workOf(loop)) > kHeaviestBody ||
      !loopsIn(loop.body()).empty() || !(isParallel(loop) || ir::contains(loop, isComponent)) ||
      nest.around(loop).empty()) {
    return false;
  }
  ir::Region made;
  ir::Builder b(nest.module, made, loop.location);
  std::vector<Value*> carried(ir::initialValuesOf(loop).begin(), ir::initialValuesOf(loop).end());
  const int64_t count = version.assumeConstant(end).value_or(0);
  for (int64_t k = 0; k < count; k++) carried = appendIteration(b, loop, version.i32(k), carried);
  nest.replace(loop, made.ops, carried);
  return true;
}

}  // namespace

bool unrollComponents(LoopNest& nest) {
  bool changed = false;
  while (std::ranges::any_of(nest.loops(), [&](Op* loop) { return unroll(nest, *loop); })) changed = true;
  return changed;
}

}  // namespace tornado::passes
