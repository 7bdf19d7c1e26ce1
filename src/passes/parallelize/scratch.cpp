#include "passes/parallelize/scratch.h"

#include <algorithm>

#include "passes/analysis/written_cells.h"

namespace tornado::passes {

using ir::Op;
using ir::Opcode;

PrivateArrays::PrivateArrays(const ir::Function& function) { number(function.body, nullptr); }

void PrivateArrays::number(const ir::Region& region, Op* parallelLoop) {
  for (Op* op : region.ops) {
    const size_t position = count_++;
    if (op->memory != nullptr && op->memory->space == ir::Space::Private)
      uses_[op->memory].push_back({position, op->code, parallelLoop});
    for (const ir::Region& nested : op->regions) number(nested, op->is(&attr::Loop::isMarked) ? op : parallelLoop);
    if (op->code == Opcode::Loop) loops_[op] = {position, count_};
  }
}

bool PrivateArrays::isMadeIn(const ir::Memory& memory, const Op& loop) const {
  return uses_.contains(&memory) && loops_.at(&loop).holds(uses_.at(&memory).front().position);
}

bool PrivateArrays::startsAfresh(const ir::Memory& memory, Op& loop) {
  const auto [entry, isNew] = startsAfresh_.try_emplace({&memory, &loop});
  if (isNew && loop.code == Opcode::Loop) {
    Paths paths({{&loop}});
    entry->second = readsOnlyOwnWrites(loop, memory, paths, Unwritten::Refuse);
  }
  return entry->second;
}

bool PrivateArrays::isScratch(const ir::Memory& memory, Op& loop, Paths& paths) {
  if (!uses_.contains(&memory)) return false;
  if (!startsAfresh(memory, loop) && !readsOnlyOwnWrites(loop, memory, paths, Unwritten::AllowIfConstant)) return false;
  const std::vector<Use>& uses = uses_.at(&memory);
  const Span own = loops_.at(&loop);
  // In a loop around this one, a read that comes earlier in the text also comes later in time.
  size_t later = own.end;
  for (const auto& [outer, span] : loops_) {
    if (span.holds(own.first) && !span.holds(uses.front().position)) later = std::min(later, span.first);
  }
  return std::ranges::all_of(uses, [&](const Use& use) {
    if (use.position < later || own.holds(use.position) || use.code == Opcode::Store || use.code == Opcode::Clear)
      return true;
    if (use.parallelLoop == nullptr || loops_.at(use.parallelLoop).holds(own.first)) return false;
    return startsAfresh(memory, *use.parallelLoop);
  });
}

void PrivateArrays::privatize(ir::Memory& memory, Op& loop, ir::Builder& start) {
  const bool needsContents = !startsAfresh(memory, loop);
  ir::Memory* copy = start.module.newMemory(memory.name, memory.element, ir::Space::Private, memory.length);
  redirect(loop, &memory, copy);
  const Span own = loops_.at(&loop);
  std::vector<Use> uses = uses_.at(&memory);
  const bool isStillZero =
      std::ranges::all_of(uses, [&](const Use& use) { return own.holds(use.position) || use.code == Opcode::Clear; });
  std::erase_if(uses, [&](const Use& use) { return !own.holds(use.position); });
  // The copy is made at the loop's start, outside any loop in it.
  uses.insert(uses.begin(), {own.first, isStillZero ? Opcode::Clear : Opcode::Store, &loop});
  uses_[copy] = std::move(uses);
  if (isStillZero || !needsContents) {
    start.access(Opcode::Clear, copy, {});
    return;
  }
  LoopBody body = beginCountedLoop(start, start.i32(0), start.i32(memory.length));
  body.builder.store(copy, body.counter, body.builder.load(&memory, body.counter));
  endCountedLoop(body, start.i32(1));
}

}  // namespace tornado::passes
