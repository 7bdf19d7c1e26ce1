#include "passes/schedule/steps/keep.h"

#include <algorithm>

#include "passes/analysis/subscripts.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// The elements start + counter, and the accesses to them in order.
struct Stretch {
  ir::Memory* memory;
  Polynomial start;
  std::vector<std::pair<Op*, Op*>> visits;  // loop and access
};

std::vector<Stretch> stretchesOf(const std::vector<Op*>& loops) {
  Subscripts subscripts;
  std::vector<Stretch> stretches;
  for (Op* loop : loops) {
    Value* counter = ir::counterOf(*loop);
    const ValueSet indices = indicesIn(*loop);
    const Variance variance(loop->body().ops, {counter});
    for (Op* op : workOf(*loop)) {
      const bool isSingle = op->code == Load ? op->results.size() == 1 : op->code == Store && op->operands.size() == 2;
      if (!isSingle || !op->memory->isGlobal() || !indices.contains(op->operands[0]) ||
          !subscripts.hasUnitStride(op->operands[0], counter, 1, variance)) {
        continue;
      }
      const Polynomial start = subscripts.of(op->operands[0]).splitAt(counter->id).first;
      auto same = std::ranges::find_if(
          stretches, [&](const Stretch& other) { return other.memory == op->memory && other.start == start; });
      if (same == stretches.end()) same = stretches.insert(same, {op->memory, start});
      same->visits.emplace_back(loop, op);
    }
  }
  return stretches;
}

// If the memory is written among the ops, they must reach it in no other way.
bool canKeep(const Stretch& stretch, std::span<Op* const> ops) {
  size_t accesses = 0;
  bool isWritten = false;
  for (Op* outer : ops) {
    walkFrom(*outer, [&](const Op& op) {
      if (op.memory != stretch.memory) return;
      accesses++;
      isWritten |= op.effect() == ir::Effect::Write;
    });
  }
  return stretch.visits.front().first != stretch.visits.back().first &&
         (!isWritten || (accesses == stretch.visits.size() && !stretch.memory->element.isNarrow()));
}

void keepInArray(LoopNest& nest, const Stretch& stretch, int length) {
  ir::Memory* kept = nest.module.newMemory("kept", stretch.memory->element.widened(), ir::Space::Private, length);
  const Op* lastStore = nullptr;
  for (const auto& [loop, access] : stretch.visits) lastStore = access->code == Store ? access : lastStore;
  for (const auto& [loop, access] : stretch.visits) {
    Value* counter = ir::counterOf(*loop);
    const bool reachesMemory = access->code == Load ? access == stretch.visits.front().second : access == lastStore;
    if (!reachesMemory) {
      access->memory = kept;
      access->operands[0] = counter;
    } else if (access != stretch.visits.back().second) {
      ir::Region made{.ops = {access}};
      ir::Builder(nest.module, made, access->location)
          .store(kept, counter, access->code == Load ? access->result() : access->operands[1]);
      nest.replace(*access, made.ops);
    }
  }
}

}  // namespace

void keep(LoopNest& nest, const Arguments& arguments) {
  const std::vector<Op*> loops = arguments.loops();
  const int length = requireShort(*loops.front());
  const std::vector<Op*>& siblings = nest.regionOf(*loops.front()).ops;
  const auto first = std::ranges::find(siblings, loops.front());
  auto last = first;
  for (Op* loop : loops) {
    last = std::find(last, siblings.end(), loop);
    require(last != siblings.end(), "the loops do not follow each other in that order");
    require(loop->operands[0]->is(0) && ir::endOf(*loop) == ir::endOf(*loops.front()), "the loops differ in length");
  }
  const std::span<Op* const> between(first, last + 1);
  for (const Op* op : between) requireSequential(nest, *op);
  require(std::ranges::all_of(between, [](Op* op) { return escapesFrom(*op).empty(); }), "a jump may skip a loop");
  std::vector<Stretch> stretches = stretchesOf(loops);
  std::erase_if(stretches, [&](const Stretch& stretch) { return !canKeep(stretch, between); });
  require(!stretches.empty(), "no two of the loops visit the same elements");
  for (const Stretch& stretch : stretches) keepInArray(nest, stretch, length);
  nest.note("rows in registers");
}

}  // namespace tornado::passes::steps
