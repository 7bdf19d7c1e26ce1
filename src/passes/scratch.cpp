#include "passes/scratch.h"

#include <algorithm>
#include <set>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

// A store at a variable index is taken to fill the array, as one in a loop does; the annotation vouches for that.
class WriteBeforeRead {
 public:
  explicit WriteBeforeRead(const ir::Memory& memory) : memory_(memory) {}

  bool holdsIn(const Op& loop) {
    ir::walk(loop.body(), [&](const Op& op) {
      if (op.memory != &memory_ || op.code != Opcode::Store) return;
      if (op.operands[0]->isConstant()) storedSomewhere_.insert(op.operands[0]->bits);
      anyCellChanges_ |= !op.operands[0]->isConstant();
    });
    Cells stored;
    return visit(loop.body(), stored);
  }

 private:
  using Cells = std::set<ir::Bits>;

  bool isDefined(const ir::Value* index, const Cells& stored) const {
    if (filled_) return true;
    if (!index->isConstant()) return !stored.empty() && stored == storedSomewhere_;
    return stored.contains(index->bits) || (!anyCellChanges_ && !storedSomewhere_.contains(index->bits));
  }

  bool visit(const ir::Region& region, Cells& stored) {
    for (const Op* op : region.ops) {
      std::vector<Cells> arms(op->regions.size(), stored);
      for (size_t i = 0; i < arms.size(); i++) {
        if (!visit(op->regions[i], arms[i])) return false;
      }
      if (op->code == Opcode::If) std::ranges::set_intersection(arms[0], arms[1], std::inserter(stored, stored.end()));
      if (op->memory != &memory_) continue;
      if (op->code != Opcode::Store) {
        if (op->code != Opcode::Load || !isDefined(op->operands[0], stored)) return false;
      } else if (op->operands[0]->isConstant()) {
        stored.insert(op->operands[0]->bits);
      } else {
        filled_ = true;
      }
    }
    return true;
  }

  const ir::Memory& memory_;
  Cells storedSomewhere_;
  bool anyCellChanges_ = false;
  bool filled_ = false;
};

}  // namespace

PrivateArrays::PrivateArrays(const ir::Function& function) { number(function.body, nullptr); }

void PrivateArrays::number(const ir::Region& region, const Op* parallelLoop) {
  for (const Op* op : region.ops) {
    const size_t position = count_++;
    if (op->memory != nullptr && op->memory->space == ir::Space::Private)
      uses_[op->memory].push_back({position, op->code, parallelLoop});
    for (const ir::Region& nested : op->regions) number(nested, op->markedParallel ? op : parallelLoop);
    if (op->code == Opcode::Loop) loops_[op] = {position, count_};
  }
}

bool PrivateArrays::isMadeIn(const ir::Memory& memory, const Op& loop) const {
  return uses_.contains(&memory) && loops_.at(&loop).holds(uses_.at(&memory).front().position);
}

bool PrivateArrays::isScratch(const ir::Memory& memory, const Op& loop, Dependences& dependences) const {
  if (!uses_.contains(&memory) || dependences.storesByIteration(memory) || !WriteBeforeRead(memory).holdsIn(loop))
    return false;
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
    return writtenIn(use.parallelLoop->body()).contains(&memory) && WriteBeforeRead(memory).holdsIn(*use.parallelLoop);
  });
}

void PrivateArrays::privatize(ir::Memory& memory, Op& loop, ir::Builder& start) {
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
  if (isStillZero) {
    start.access(Opcode::Clear, copy, {});
    return;
  }
  LoopBody body = beginCountedLoop(start, start.i32(0), start.i32(memory.length));
  body.builder.store(copy, body.counter, body.builder.load(&memory, body.counter));
  endCountedLoop(body, start.i32(1));
}

}  // namespace tornado::passes
