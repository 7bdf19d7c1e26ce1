#include "passes/vectorize/tiles.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <unordered_set>
#include <utility>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/jam.h"
#include "passes/specialize/contraction.h"
#include "passes/vectorize/vectorize.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// With two vectors for each, these leave four of the sixteen registers to the operands.
constexpr int kAccumulators = 6;
// Enough rows to pay for packing a panel, and few enough that they stay in the last-level cache for the next.
constexpr int kProductBlockRows = 516;
constexpr int kMostPanelBytes = 64 << 10;  // for each column
constexpr int kHeaviestStep = 48;
constexpr int kHeaviestEpilogue = 120;
// A kilobyte of each row that is read, and no more written rows than the address translation cache holds.
constexpr int kTransposeBlockRows = 256;
constexpr int kLeastRowLength = 16;

struct RowBlock {
  LoopBody rows;
  Value* end;
};

// Makes loop 1 count blocks, and starts a loop over the block's rows.
RowBlock beginRowBlock(Builder& b, Version& version, const Nest& nest, int blockRows) {
  version.extent[1] = version.divideUp(nest.counts[1], blockRows);
  Op& blocks = *nest.loops[1];
  blocks.operands[0] = version.inKernel(version.extent[1], "blocks");
  blocks.body().arguments[0] = b.module.newValue(kI32, Value::Kind::Argument, &blocks, "block");
  Value* first = b.mul(blocks.body().arguments[0], b.i32(blockRows));
  Value* left = b.sub(version.inKernel(nest.counts[1], "rows"), first);
  Value* end = b.add(first, b.apply(Min, {left, b.i32(blockRows)}));
  const LoopBody rows = beginCountedLoop(b, first, end);
  rows.counter->name = nest.indices[1]->name;
  return {rows, end};
}

bool assumeRows(Version& version, const Nest& nest, int least) {
  return version.assume(version.host(Ge, {nest.counts[1], version.i32(least)})) &&
         version.assume(version.host(Le, {nest.counts[1], version.i32(INT32_MAX - kProductBlockRows)}));
}

// Copies each operand that depends on the column into a private array, where the loop then finds it. The vectoriser
// interleaves the lanes' arrays, which makes them the contiguous panel of a hand-written product.
void packPanels(Builder& b, Version& version, const Contraction& product, const ValueSet& inside, Value* depth,
                int capacity) {
  const SimpleLoop& loop = product.loop;
  Value* start = version.inKernel(loop.start, "start");
  LoopBody pack = beginCountedLoop(b, b.i32(0), version.inKernel(depth, "depth"));
  ValueMap at{{loop.counter, pack.builder.add(start, pack.counter)}};
  std::vector<std::pair<Op*, Memory*>> packed;
  for (const Contraction::Operand& operand : product.operands) {
    if (operand.along != Contraction::kColumn) continue;
    Memory* panel = b.module.newMemory("panel", operand.value->type, Space::Private, capacity);
    pack.builder.store(panel, pack.counter, reload(pack.builder, operand.value, inside, at));
    packed.emplace_back(operand.value->op, panel);
  }
  endCountedLoop(pack, b.i32(1));

  Region head;
  Value* place = Builder(b.module, head, loop.op->location).sub(loop.counter, start);
  loop.op->body().ops.insert(loop.op->body().ops.begin(), head.ops.begin(), head.ops.end());
  for (const auto& [op, panel] : packed) {
    op->become(Load);
    op->memory = panel;
    op->operands = {place};
  }
}

// Computes each value just before its first use, so that a row's operand is dead before the next one is loaded.
void shortenLifetimes(Region& step) {
  std::unordered_set<const Op*> waiting;
  const auto place = [&](const auto& self, Op* op) -> void {
    for (const Value* input : freeValues({{op}})) {
      if (waiting.erase(input->op) > 0) self(self, input->op);
    }
    step.ops.push_back(op);
  };
  for (Op* op : std::exchange(step.ops, {})) {
    if (op->isPure() || op->code == Load) {
      waiting.insert(op);
    } else {
      place(place, op);
    }
  }
}

bool tileProduct(Version& version) {
  const std::optional<Nest> nest = makeNest(version, version.kernel);
  const std::optional<Contraction> product = nest ? matchContraction(version, *nest) : std::nullopt;
  if (!product || weightOf(product->loop.body) > kHeaviestStep || weightOf(product->epilogue) > kHeaviestEpilogue) {
    return false;
  }
  const int height = kAccumulators / static_cast<int>(product->loop.carried.size());
  int bytesEach = 0;
  for (const Contraction::Operand& operand : product->operands) {
    if (operand.along == Contraction::kColumn) bytesEach += operand.value->type.bytes();
  }
  const int capacity = kMostPanelBytes / bytesEach;
  Value* depth = height > 1 && assumeRows(version, *nest, height) ? product->loop.assumeItRuns(version) : nullptr;
  if (!depth || !version.assume(version.host(Le, {depth, version.i32(capacity)}))) return false;

  Region body;
  Builder b(version.module, body, nest->loops[0]->location);
  packPanels(b, version, *product, definedIn(nest->body()), depth, capacity);
  RowBlock block = beginRowBlock(b, version, *nest, kProductBlockRows);
  Builder& tile = block.rows.builder;
  const Variance variance(nest->body(), {nest->indices[0], nest->indices[1]});
  Jam jam(variance, 1, height);
  // Past the last row, a tile computes that one again, and drops the results.
  const auto rowOf = [&](Jam::Lane lane) { return tile.add(block.rows.counter, b.i32(lane.y)); };
  Value* last = tile.sub(block.end, b.i32(1));
  jam.set(nest->indices[1], [&](Jam::Lane lane) { return tile.apply(Min, {rowOf(lane), last}); });
  jam.append(tile, product->prologue);
  jam.append(tile, {{product->loop.op}});
  shortenLifetimes(tile.region->terminator()->body());
  for (int y = 0; y < height; ++y) {
    Op* exists = tile.guard(tile.apply(Lt, {rowOf({0, y}), block.end}));
    Builder rest = tile.inside(exists);
    jam.appendRest(rest, *nest->loops[0], product->epilogue, {0, y});
    rest.breakTo(exists);
  }
  endCountedLoop(block.rows, b.i32(height));
  b.continueTo(nest->loops[0]);
  nest->body() = body.ops;
  remark("register tiles");
  return true;
}

// Scattered stores cost more than scattered loads, so the lanes go along the stores. Each lane then reads along a row,
// which the vectoriser stages.
bool tileTranspose(Version& version) {
  std::optional<Nest> nest = makeNest(version, version.kernel);
  if (!nest || !isPlain(nest->body()) || jumpsTo(*nest->loops[0], Continue) != std::vector{nest->body().back()})
    return false;
  const Variance variance(nest->body(), nest->indices);
  Subscripts subscripts;
  // The accesses that run along each loop, and across the other.
  std::array<int, 2> loads{};
  std::array<int, 2> stores{};
  for (const Op* op : nest->body()) {
    for (int d = 0; op->memory && d < 2; ++d) {
      const auto across = subscripts.stride(op->operands[0], nest->indices[1 - d], 1U << (1 - d), variance);
      const bool isFar = across && (!across->isConstant() || std::abs(int64_t{across->offset()}) >= kLeastRowLength);
      if (isFar && subscripts.hasUnitStride(op->operands[0], nest->indices[d], 1U << d, variance)) {
        ++(op->code == Load ? loads : stores)[d];
      }
    }
  }
  if (loads[0] + stores[0] == 0 || loads[1] + stores[1] == 0) return false;
  if (stores[1] > stores[0]) {
    substitute(nest->body(), {{nest->indices[0], nest->indices[1]}, {nest->indices[1], nest->indices[0]}});
    std::swap(nest->indices[0]->name, nest->indices[1]->name);
    std::swap(nest->loops[0]->operands, nest->loops[1]->operands);
    std::swap(nest->counts[0], nest->counts[1]);
    std::swap(version.extent[0], version.extent[1]);
  }
  if (!assumeRows(version, *nest, kLeastRowLength)) return false;

  Region body;
  Builder b(version.module, body, nest->loops[0]->location);
  RowBlock block = beginRowBlock(b, version, *nest, kTransposeBlockRows);
  substitute(nest->body(), {{nest->indices[1], block.rows.counter}});
  std::vector<Op*>& row = block.rows.loop->body().ops;
  row.insert(row.end(), nest->body().begin(), nest->body().end() - 1);
  endCountedLoop(block.rows, b.i32(1));
  b.continueTo(nest->loops[0]);
  nest->body() = body.ops;
  remark("transposed tiles");
  return true;
}

// The loops over a group's threads are short, so it matters that the C compiler knows their counts.
bool fixGroupSize(Version& version) {
  std::array<Bits, 3> size{};
  for (int d = 0; d < 3; ++d) size[d] = version.assumeConstant(version.grid(GroupSize, d)).value_or(0);
  if (std::ranges::min(size) < 1) return false;
  version.kernel.groupWidth = static_cast<int>(size[0]);
  if (size[1] == 1 && size[2] == 1) version.kernel.groupSize = version.kernel.groupWidth;
  ValueMap constants;
  walk(version.kernel.body, [&](const Op& op) {
    if (op.code == GroupSize) constants[op.result()] = version.i32(size[op.get<attr::Axis>().axis]);
  });
  substitute(version.kernel.body.ops, constants);
  remark("fixed group size");
  return true;
}

}  // namespace

void tileForCpu(Module& module, const Expectation& expectation) {
  const auto hasRows = [](const Function& kernel) {
    return kernel.mapping == Mapping::Loops && kernel.dimensions > 1 && kernel.provenance.nest < 0;
  };
  addVersions(module, expectation, hasRows, {tileProduct, tileTranspose});
  const auto hasPhases = [](const Function& kernel) {
    return kernel.mapping == Mapping::UserGrid && synchronizes(kernel);
  };
  addVersions(module, expectation, hasPhases, {fixGroupSize});
}

}  // namespace tornado::passes
