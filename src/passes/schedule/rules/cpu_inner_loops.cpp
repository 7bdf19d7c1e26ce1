#include "passes/schedule/rules/cpu_inner_loops.h"

#include <algorithm>
#include <optional>
#include "passes/vectorize/inner_loops.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr int kMostIterations = 7;
// The vectoriser makes a copy without masks only of code that is about this short.
constexpr int kHeaviestBody = 280;
// Much of the index arithmetic folds away.
constexpr int kHeaviestCopies = 3 * kHeaviestBody;

// The weight of the ops without their loops. Nothing if one has to stay.
std::optional<int64_t> unrolledWeightOf(Version& version, std::span<Op* const> ops) {
  int64_t weight = 0;
  for (Op* op : ops) {
    int64_t copies = 1;
    if (op->code == For) {
      const ir::Value* begin = version.onHost(ir::beginOf(*op));
      const ir::Value* end = version.onHost(ir::endOf(*op));
      if (begin == nullptr || end == nullptr || !version.isSteady(begin) || !version.isSteady(end)) return std::nullopt;
      copies = version.expected(end).value_or(0) - version.expected(begin).value_or(0);
    }
    if (op->code == Loop || copies < 1 || copies > kMostIterations) return std::nullopt;
    if (op->regions.empty() && !op->isTerminator()) weight++;
    for (const ir::Region& region : op->regions) {
      const std::optional<int64_t> inner = unrolledWeightOf(version, region.ops);
      if (!inner || *inner > kHeaviestCopies) return std::nullopt;
      weight += copies * *inner;
    }
  }
  return weight;
}

bool readsWhatItStores(const Op& loop) {
  const MemorySet written = writtenIn(loop.body());
  return std::ranges::any_of(workOf(loop), [&](const Op* op) {
    return op->code == Load && op->memory->isGlobal() && written.contains(op->memory);
  });
}

}  // namespace

void carryRecurrences(Scheduler& scheduler) {
  for (const std::string& name : namesOf(scheduler.nest.loops())) {
    const Op& loop = scheduler.nest.loop(name);
    if (!loop.is(&attr::For::isIndependent) && readsWhatItStores(loop)) scheduler.apply("carry", name);
  }
}

void unrollWindows(Scheduler& scheduler, const std::string& loop) {
  LoopNest& nest = scheduler.nest;
  std::vector<std::string> inner = namesOf(loopsIn(nest.loop(loop).body()));
  if (inner.empty() || unrolledWeightOf(nest.version, workOf(nest.loop(loop))).value_or(INT32_MAX) > kHeaviestCopies ||
      scheduler.choose({1, 0}) == 0) {
    return;
  }
  // From the inside out, for as long as the vectoriser will still make a copy of the body for the interior.
  std::ranges::reverse(inner);
  for (const std::string& name : inner) {
    if (nest.find(name) == nullptr) continue;
    Scheduler::Mark before = scheduler.mark();
    scheduler.apply("unroll", name);
    const Op* rest = nest.find(loop);
    if (rest != nullptr && opCount(rest->body()) <= kHeaviestBody) continue;
    scheduler.rollBack(std::move(before));
    return;
  }
}

}  // namespace tornado::passes::rules
