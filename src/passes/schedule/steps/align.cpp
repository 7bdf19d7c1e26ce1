#include "passes/schedule/steps/align.h"

#include <map>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes::steps {

using ir::Value;

void align(LoopNest& nest, const Arguments& /*arguments*/) {
  Version& version = nest.version;
  Subscripts subscripts;
  std::map<uint32_t, Value*> factors;
  ir::walk(nest.body(), [&](const ir::Op& op) {
    if (op.memory == nullptr || op.operands.empty()) return;
    for (const auto& [variables, coefficient] : subscripts.of(op.operands[0]).terms()) {
      for (const uint32_t variable : variables) factors[variable] = subscripts.valueOf(variable);
    }
  });
  ir::Region start;
  ir::Builder b(nest.module, start, nest.body().ops.front()->location);
  ValueMap masked;
  for (const auto& [id, factor] : factors) {
    Value* onHost = factor->type == ir::kI32 ? version.onHost(factor) : nullptr;
    if (onHost == nullptr || !version.isSteady(onHost) || subscripts.isMultiple(Polynomial::variable(id), 2)) continue;
    const int run = version.assumeMultiple(onHost, kRun) ? kRun : version.assumeMultiple(onHost, 2) ? 2 : 1;
    if (run > 1)
      masked[factor] =
          named(b.apply(ir::Opcode::And, {version.inKernel(onHost, factor->name), b.i32(-run)}), factor->name);
  }
  substitute(nest.body().ops, masked);
  nest.body().ops.insert(nest.body().ops.begin(), start.ops.begin(), start.ops.end());
}

}  // namespace tornado::passes::steps
