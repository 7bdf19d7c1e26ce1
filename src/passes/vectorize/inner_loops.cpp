#include "passes/vectorize/inner_loops.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/clone.h"
#include "passes/vectorize/whole_loop.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

// A copy of the loop that ends, with its arguments as results, as soon as the last lane would leave.
Op* wholeIterations(Module& module, const Op& original, const CountedLoop& loop) {
  Cloner cloner{module};
  Op* copy = cloner.copy(original);
  Op* test = copy->body().ops[std::ranges::find(original.body().ops, loop.exitTest) - original.body().ops.begin()];
  Region head;
  Builder b(module, head, original.location);
  Value* first = b.sub(cloner.values.at(loop.variable), b.threadIndex(Opcode::LaneId, 0));
  Value* past = b.add(b.convert(first, kI64), b.convert(b.threadIndex(Opcode::LaneCount, 0), kI64));
  test->operands[0] = b.apply(Opcode::Gt, {past, b.convert(loop.bound, kI64)});
  copy->body().ops.insert(copy->body().ops.begin(), head.ops.begin(), head.ops.end());
  Op& exit = *guardedJump(*test);
  exit.code = Opcode::Break;
  exit.target = copy;
  exit.operands = copy->body().arguments;
  copy->results.clear();
  for (const Value* argument : exit.operands) module.addResult(*copy, argument->type, argument->name);
  return copy;
}

}  // namespace

void hoistInvariantLoads(Module& module, Region& code) {
  for (Op* op : std::exchange(code.ops, {})) {
    for (Region& nested : op->regions) hoistInvariantLoads(module, nested);
    if (std::optional<WholeLoop> loop = matchWholeLoop(*op)) {
      const MemorySet written = writtenIn(op->body());
      ValueMap before;
      std::erase_if(op->body().ops, [&](const Op* load) {
        if (load->code != Opcode::Load || written.contains(load->memory)) return false;
        Builder b(module, code, load->location);
        Value* index = recompute(b, load->operands[0], loop->inside, before);
        if (!index) return false;
        Op* runs = b.append(Opcode::If, {b.apply(Opcode::Lt, {loop->start, loop->end})});
        Builder yes = b.inside(runs);
        yes.breakTo(runs, {yes.load(load->memory, index)});
        b.inside(runs, 1).breakTo(runs, {b.zero(load->result()->type)});
        runs->results = load->results;
        runs->result()->op = runs;
        loop->inside.erase(runs->result());
        remark("invariant loads");
        return true;
      });
    }
    code.ops.push_back(op);
  }
}

bool peelWholeIterations(Module& module, Region& code, const Divergence& divergence) {
  constexpr int kMostOps = 100;
  bool found = false;
  for (Op* op : std::exchange(code.ops, {})) {
    if (op->code == Opcode::Loop && opCount(op->body()) <= kMostOps) {
      const LoopInfo info(*op);
      const std::optional<CountedLoop> loop = matchCountedLoop(*op, info);
      if (loop && loop->comparison == Opcode::Lt && info.exits().size() == 1 &&
          divergence.shape(loop->variable).stride == 1 && divergence.shape(loop->bound).isUniform()) {
        code.ops.push_back(wholeIterations(module, *op, *loop));
        op->operands = code.ops.back()->results;
        code.ops.push_back(op);
        remark("whole iterations");
        found = true;
        continue;
      }
    }
    for (Region& nested : op->regions) found |= peelWholeIterations(module, nested, divergence);
    code.ops.push_back(op);
  }
  return found;
}

int opCount(const Region& region) {
  int count = 0;
  walk(region, [&](const Op&) { ++count; });
  return count;
}

void unrollShortInnerLoops(const Region& code) {
  constexpr int kMostIterations = 16;
  constexpr int kMostOps = 320;
  walk(code, [&](Op& op) {
    const std::optional<WholeLoop> loop = matchWholeLoop(op);
    const int64_t count = loop ? loop->constantCount().value_or(0) : 0;
    if (count == 0) return;
    const bool isInnermost =
        std::ranges::none_of(op.body().ops, [](const Op* nested) { return containsOp(*nested, Opcode::Loop); });
    if (isInnermost && count > 1 && count <= kMostIterations && count * opCount(op.body()) <= kMostOps) {
      op.attribute = static_cast<int32_t>(count);
    }
  });
}

}  // namespace tornado::passes
