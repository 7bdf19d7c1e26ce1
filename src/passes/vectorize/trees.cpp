#include "passes/vectorize/trees.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/loops.h"
#include "passes/analysis/known_values.h"
#include "passes/rewriting/clone.h"
#include "passes/simplify/simplify.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

// Enough for the largest group.
constexpr int kMostSteps = 11;
constexpr int kMostUnrolledOps = 600;

// How often the loop continues, if its constants decide that and some of them is no plain counter.
std::optional<int> countSteps(const Op& loop, const LoopInfo& info, const Op& exitTest) {
  const std::vector<Value*>& arguments = loop.body().arguments;
  std::vector<std::optional<Bits>> state(arguments.size());
  const Knowledge known = [&](const Value* value) -> std::optional<Bits> {
    const auto found = std::ranges::find(arguments, value);
    return found != arguments.end() ? state[found - arguments.begin()] : std::nullopt;
  };
  for (int steps = 0; steps <= kMostSteps; ++steps) {
    const std::vector<Value*>& passed = steps == 0 ? loop.operands : loop.body().terminator()->operands;
    std::vector<std::optional<Bits>> next;
    next.reserve(passed.size());
    for (const Value* value : passed) next.push_back(smallValueGiven(*value, known));
    state = std::move(next);
    const std::optional<Bits> ends = smallValueGiven(*exitTest.operands[0], known);
    if (!ends) break;
    if (*ends == 0) continue;
    for (size_t i = 0; i < state.size(); ++i) {
      if (state[i] && !info.increment(i)) return steps;
    }
    break;
  }
  return std::nullopt;
}

// Turns the loop into a block of its steps.
bool unroll(Module& module, Op& loop) {
  const auto waits = [](const Op& op) { return op.effect() == Effect::Sync; };
  if (loop.code != Opcode::Loop || !contains(loop, waits)) return false;
  const LoopInfo info(loop);
  const std::vector<Op*>& ops = loop.body().ops;
  if (info.exits().size() != 1 || info.continues() != std::vector{ops.back()}) return false;
  const auto exitTest = std::ranges::find_if(ops, [&](const Op* op) { return guardedJump(*op) == info.exits()[0]; });
  const std::optional<int> steps = exitTest != ops.end() ? countSteps(loop, info, **exitTest) : std::nullopt;
  int size = 0;
  walk(loop.body(), [&](const Op&) { ++size; });
  if (!steps || *steps * size > kMostUnrolledOps) return false;

  Region unrolled;
  std::vector<Value*> carried = std::exchange(loop.operands, {});
  for (int step = 0; step <= *steps; ++step) {
    Cloner cloner{module};
    for (size_t i = 0; i < carried.size(); ++i) cloner.values[loop.body().arguments[i]] = carried[i];
    cloner.append(unrolled, {ops.begin(), exitTest});
    if (step == *steps) {
      cloner.append(unrolled, info.exits());
      break;
    }
    cloner.append(unrolled, {exitTest + 1, ops.end() - 1});
    for (size_t i = 0; i < carried.size(); ++i) carried[i] = lookUp(cloner.values, ops.back()->operands[i]);
  }
  loop.become(Opcode::Block);
  loop.body() = std::move(unrolled);
  return true;
}

}  // namespace

bool unrollTrees(Module& module, Function& kernel) {
  bool found = false;
  walk(kernel.body, [&](Op& op) { found |= unroll(module, op); });
  if (!found) return false;
  simplify(module, kernel);
  remark("unrolled trees");
  return true;
}

}  // namespace tornado::passes
