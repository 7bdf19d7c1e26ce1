#include "passes/vectorize/row_staging.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"
#include "passes/vectorize/inner_loops.h"
#include "passes/vectorize/whole_loop.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

// A cache line of floats: rows that are a power of two apart evict each other, so each line is visited only once.
constexpr int kStripLength = 16;
constexpr int kRunLength = 4;
constexpr int kMostUnrolledOps = 32;

// The accesses of a loop that have one memory and one index.
struct Row {
  Memory* memory;
  Value* index;
  std::vector<Op*> accesses = {};
  bool isRead = false;
  bool isWritten = false;
  bool isAlwaysAccessed = false;
  bool isAlwaysWritten = false;
  bool descends = false;
  Value* start = nullptr;  // the least index
  Memory* strip = nullptr;
};

std::vector<Row> findRows(const WholeLoop& loop, const Divergence& divergence, bool inStep) {
  std::vector<Row> rows;
  for (Op* outer : loop.op->body().ops) {
    walkFrom(*outer, [&](Op& op) {
      if (!op.memory) return;
      Value* index = op.code == Opcode::Load || op.code == Opcode::Store ? op.operands[0] : nullptr;
      auto row = std::ranges::find_if(rows, [&](const Row& r) { return r.memory == op.memory && r.index == index; });
      if (row == rows.end()) row = rows.insert(row, {op.memory, index});
      row->accesses.push_back(&op);
      (op.code == Opcode::Load ? row->isRead : row->isWritten) = true;
      row->isAlwaysAccessed |= &op == outer;
      row->isAlwaysWritten |= &op == outer && op.code == Opcode::Store;
    });
  }
  const MemorySet written = writtenIn(loop.op->body());
  for (Row& row : rows) row.descends = row.index && inStep && strideIn(row.index, loop.counter, loop.inside) == -1;
  std::vector<Row> staged;
  std::ranges::copy_if(rows, std::back_inserter(staged), [&](const Row& row) {
    if (!row.index || row.memory->space == Space::Private || !row.isAlwaysAccessed) return false;
    const Shape shape = divergence.shape(row.index);
    if (shape.isUniform() || shape.stride == 1) return false;
    if (!row.descends && strideIn(row.index, loop.counter, loop.inside) != 1) return false;
    return !written.contains(row.memory) ||
           (row.isAlwaysWritten && std::ranges::count(rows, row.memory, &Row::memory) == 1);
  });
  return staged;
}

// Copies this strip's elements between each row and its array, which has them in the order of the row.
void copy(Strips& strips, const WholeLoop& loop, std::vector<Row> rows, bool intoStrips) {
  Builder& b = strips.builder;
  Value* count = strips.count;
  std::erase_if(rows, [&](const Row& row) { return intoStrips ? !row.isRead : !row.isWritten; });
  Value* inRuns = b.apply(Opcode::And, {count, b.i32(-kRunLength)});
  for (const Row& row : rows) {
    Value* offset = strips.offset;
    if (row.descends) offset = b.sub(b.sub(loop.end, loop.start), b.add(offset, count));
    LoopBody runs = beginCountedLoop(b, b.i32(0), inRuns);
    Builder& at = runs.builder;
    std::vector<Value*> operands{row.start, at.add(offset, runs.counter)};
    const auto place = [&](int i) { return at.add(runs.counter, at.i32(i)); };
    for (int i = 0; !intoStrips && i < kRunLength; ++i) operands.push_back(at.load(row.strip, place(i)));
    Op* run = at.access(intoStrips ? Opcode::LoadRun : Opcode::StoreRun, row.memory, std::move(operands));
    for (int i = 0; intoStrips && i < kRunLength; ++i) {
      at.store(row.strip, place(i), b.module.addResult(*run, row.memory->element.widened()));
    }
    endCountedLoop(runs, b.i32(kRunLength));
    if (count->isConstant()) runs.loop->get<attr::Loop>().unroll = static_cast<int32_t>(count->bits);

    if (inRuns == count) continue;
    LoopBody rest = beginCountedLoop(b, inRuns, count);
    Value* index = rest.builder.add(row.start, rest.builder.add(offset, rest.counter));
    if (intoStrips) {
      rest.builder.store(row.strip, rest.counter, rest.builder.load(row.memory, index));
    } else {
      rest.builder.store(row.memory, index, rest.builder.load(row.strip, rest.counter));
    }
    endCountedLoop(rest, b.i32(1));
  }
}

// Lanes whose loops have different lengths leave one by one, when they have no whole run left.
void stage(Builder& b, const WholeLoop& loop, std::vector<Row> rows, bool inStep, bool onlyWhole) {
  const int length = inStep ? kStripLength : kRunLength;
  ValueMap atStart{{loop.counter, loop.start}};
  ValueMap atEnd{{loop.counter, b.sub(loop.end, b.i32(1))}};
  for (Row& row : rows) {
    row.start = recompute(b, row.index, loop.inside, row.descends ? atEnd : atStart);
    // What is stored and loaded again has to be narrowed on the way.
    const Type element = row.isWritten ? row.memory->element : row.memory->element.widened();
    row.strip = b.module.newMemory(row.memory->name + "_strip", element, Space::Private, length);
  }
  Strips strips(b, loop, length, onlyWhole);
  copy(strips, loop, rows, true);
  Value* place = strips.appendLoop();
  Region head;
  Builder first(b.module, head, b.location);
  Value* fromEnd = first.sub(first.sub(strips.count, b.i32(1)), place);
  loop.op->body().ops.insert(loop.op->body().ops.begin(), head.ops.begin(), head.ops.end());
  for (const Row& row : rows) {
    for (Op* access : row.accesses) {
      access->memory = row.strip;
      access->operands[0] = row.descends ? fromEnd : place;
    }
  }
  copy(strips, loop, rows, false);
  strips.finish();
}

bool isWorthUnrolling(const WholeLoop& loop) {
  return opCount(loop.op->body()) <= kMostUnrolledOps && !contains(*loop.op, [&](const Op& op) {
           return (op.code == Opcode::Loop && &op != loop.op) || isInexactFunction(op.code);
         });
}

bool stageAll(Module& module, Region& code, const Divergence& divergence, bool onlyWhole) {
  bool found = false;
  for (Op* op : std::exchange(code.ops, {})) {
    for (Region& nested : op->regions) found |= stageAll(module, nested, divergence, onlyWhole);
    const bool isStagedInside = containsOp(*op, Opcode::LoadRun) || containsOp(*op, Opcode::StoreRun);
    const std::optional<WholeLoop> loop = isStagedInside ? std::nullopt : matchWholeLoop(*op);
    const bool inStep = loop && divergence.shape(loop->counter).isUniform() && divergence.shape(loop->end).isUniform();
    const int length = onlyWhole && inStep ? kStripLength : kRunLength;
    const bool isLight = loop && isWorthUnrolling(*loop);
    const bool suits =
        loop && loop->constantCount().value_or(length) >= length && (onlyWhole ? isLight || !inStep : inStep);
    std::vector<Row> rows = suits ? findRows(*loop, divergence, inStep) : std::vector<Row>();
    if (rows.empty()) {
      code.ops.push_back(op);
      continue;
    }
    Builder b(module, code, op->location);
    stage(b, *loop, std::move(rows), inStep, onlyWhole);
    remark("staged rows");
    found = true;
  }
  return found;
}

}  // namespace

bool stageWholeStrips(Module& module, Region& code, const Divergence& divergence) {
  return stageAll(module, code, divergence, true);
}

bool stageRows(Module& module, Region& code, const Divergence& divergence) {
  return stageAll(module, code, divergence, false);
}

}  // namespace tornado::passes
