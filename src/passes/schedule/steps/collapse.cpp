#include "passes/schedule/steps/collapse.h"

#include <algorithm>

#include "passes/rewriting/emit.h"

namespace tornado::passes::steps {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

void collapse(LoopNest& nest, const Arguments& arguments) {
  Op& outer = arguments.loop(0);
  Op& inner = arguments.loop(1);
  Version& version = nest.version;
  nest.requireFreeOrder();
  require(soleLoopIn(outer.body()) == &inner, "the loops are not perfectly nested");
  require(outer.results.empty() && inner.results.empty(), "a loop carries values");
  require(bindingOf(outer) == ir::Binding::Serial && bindingOf(inner) == ir::Binding::Serial, "a loop is bound");
  Value* rows = nest.countOnHost(outer);
  Value* columns = nest.countOnHost(inner);
  require(rows != nullptr && columns != nullptr, "the host does not know both counts");
  Value* total = version.host(Mul, {version.convert(rows, ir::kI64), version.convert(columns, ir::kI64)});
  require(version.assume(version.host(Le, {total, version.i64(INT32_MAX)})), "there would be too many iterations");
  Value* firstColumn = version.inKernel(version.onHost(ir::beginOf(inner)), "first");
  sinkIntoSoleLoop(nest.module, outer.body());

  ir::Region made;
  ir::Builder b(nest.module, made, outer.location);
  ForLoop both(b, nameOf(outer), b.i32(0), version.inKernel(version.convert(total, ir::kI32), "count"), {},
               {.isIndependent = isParallel(outer) && isParallel(inner)});
  Value* width = version.inKernel(version.host(Max, {columns, version.i32(1)}), "width");
  Value* row = both.body.apply(Div, {both.counter, width});
  if (Op* division = row->producer(Div)) division->markSafe();
  Value* column = both.body.sub(both.counter, times(both.body, row, width));
  substitute(workOf(inner), {{ir::counterOf(outer), plus(both.body, row, ir::beginOf(outer))},
                             {ir::counterOf(inner), plus(both.body, column, firstColumn)}});
  std::ranges::copy(workOf(inner), std::back_inserter(both.op->body().ops));
  both.end();
  nest.replace(outer, made.ops);
}

}  // namespace tornado::passes::steps
