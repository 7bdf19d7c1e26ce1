#include "passes/specialize/simple_loop.h"

#include <algorithm>

#include "ir/loops.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

Value* SimpleLoop::assumeItRuns(Version& version) const {
  Value* span = version.host(Mul, {count, version.i64(step)});
  Value* end = version.host(Add, {version.convert(start, ir::kI64), span});
  Value* fits = version.host(Le, {version.host(Max, {end, span}), version.i64(INT32_MAX)});
  const bool runs = version.assume(version.host(And, {version.host(Gt, {count, version.i64(0)}), fits}));
  return runs ? version.convert(count, ir::kI32) : nullptr;
}

std::optional<SimpleLoop> matchSimpleLoop(Version& version, Op& op) {
  if (op.code != Loop) return std::nullopt;
  const ir::LoopInfo info(op);
  const auto counted = ir::matchCountedLoop(op, info);
  if (!counted || counted->variable->type != ir::kI32 || counted->increment->code != Add) return std::nullopt;
  const Op& exit = *ir::guardedJump(*counted->exitTest);
  const Op& repeat = *op.body().terminator();
  const Value* step = ir::LoopInfo::step(*counted->increment, counted->variable);
  Value* start = version.onHost(counted->start);
  Value* bound = version.onHost(counted->bound);
  if (info.exits().size() != 1 || exit.target != &op || info.continues().size() != 1 || repeat.code != Continue ||
      (counted->comparison != Lt && counted->comparison != Le) || !step->isConstant() || step->bits <= 0 ||
      start == nullptr || bound == nullptr) {
    return std::nullopt;
  }

  SimpleLoop loop{.op = &op, .counter = counted->variable, .start = start, .step = static_cast<int32_t>(step->bits)};
  Value* distance = version.host(Sub, {version.convert(bound, ir::kI64), version.convert(start, ir::kI64)});
  Value* roundedUp = version.host(Add, {distance, version.i64(loop.step - (counted->comparison == Lt ? 1 : 0))});
  loop.count = version.host(Div, {roundedUp, version.i64(loop.step)});
  for (size_t i = 0; i < op.operands.size(); i++) {
    if (i != counted->argument) loop.carried.push_back({op.operands[i], op.body().arguments[i], repeat.operands[i]});
  }
  for (const Value* result : exit.operands) {
    const auto source = std::ranges::find(loop.carried, result, &SimpleLoop::Carried::argument);
    if (source == loop.carried.end()) return std::nullopt;
    loop.resultSources.push_back(source - loop.carried.begin());
  }
  std::ranges::copy_if(op.body().ops, std::back_inserter(loop.body),
                       [&](const Op* part) { return part != counted->exitTest && part != &repeat; });
  return loop;
}

}  // namespace tornado::passes
