#include "passes/schedule/rules/cpu_costs.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "passes/analysis/accumulators.h"
#include "passes/vectorize/neighbours.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// The figures are cycles on a recent x86 core, for a scalar or for a vector of this many 32-bit lanes.
constexpr int kLanes = 8;
constexpr double kIndexOp = 0.1;  // mostly folded into addresses
constexpr double kScalarOp = 0.3;
constexpr double kVectorOp = 0.4;
constexpr double kDivision = 4;
constexpr double kScalarFunction = 20;
constexpr double kVectorFunction = 30;
constexpr double kUnpredictableBranch = 3;
constexpr double kChainLatency = 3;
constexpr double kVectorLoopStart = 10;

constexpr double kLoad = 0.5;
constexpr double kStore = 1;
constexpr double kShuffled = 2.5;  // fields of records, or rows that are transposed in registers
constexpr double kGather = 8;
constexpr double kScatter = 12;
constexpr double kNewLine = 1;  // that no prefetcher foresees
constexpr int kLineBytes = 64;

constexpr int kUncountedIterations = 4;
constexpr int kShortestRow = 4;
constexpr int kTypicalJam = 4;

bool hasLoop(const Op& op) {
  return ir::contains(op, [&](const Op& part) { return &part != &op && ir::repeats(part); });
}

// The vectoriser runs such a loop along its rows, whichever loop has the lanes.
// It has no proof of independence but that each array which the loop writes has one subscript.
bool isMap(const Op& loop) {
  if (!loop.is(&attr::For::isIndependent) || hasLoop(loop)) return false;
  const MemorySet written = writtenIn(loop.body());
  std::unordered_map<const ir::Memory*, const Value*> indices;
  return !written.empty() && !ir::contains(loop, [&](const Op& op) {
    if (!written.contains(op.memory) || op.operands.empty()) return false;
    return indices.emplace(op.memory, op.operands[0]).first->second != op.operands[0];
  });
}

void add(CpuCosts::Choice& sum, const CpuCosts::Choice& part, double times) {
  sum.cycles += times * part.cycles;
  sum.lanes.insert(sum.lanes.end(), part.lanes.begin(), part.lanes.end());
}

}  // namespace

double CpuCosts::withLanes(std::span<Op* const> band, const Op& lanes, const Op* tile) {
  double cycles = ofVectors(lanes, workOf(*band.back()), tile);
  for (const Op* loop : band) cycles *= loop == &lanes ? 1 : static_cast<double>(typical.count(*loop));
  return cycles;
}

CpuCosts::Choice CpuCosts::withInnerLanes(std::span<Op* const> band) {
  Choice choice = ofOps(workOf(*band.back()), {nullptr, {band.begin(), band.end()}});
  for (const Op* loop : band) choice.cycles *= static_cast<double>(typical.count(*loop));
  return choice;
}

double CpuCosts::footprintBytes() {
  std::map<uint32_t, double> arrays;
  const auto visit = [&](const auto& self, const ir::Region& region, std::vector<const Op*> loops) -> void {
    for (const Op* op : region.ops) {
      if (op->code == For) loops.push_back(op);
      for (const ir::Region& nested : op->regions) self(self, nested, loops);
      if (op->code == For) loops.pop_back();
      if (op->memory == nullptr || !op->memory->isGlobal() || op->operands.empty()) continue;
      // Loops that overlap, as over a window, reach less far than they count.
      double elements = 1;
      double reach = 1;
      for (const Op* loop : loops) {
        if (!typical.uses(op->operands[0], *loop)) continue;
        const auto count = static_cast<double>(typical.count(*loop));
        elements *= count;
        reach += count * static_cast<double>(std::abs(typical.stride(op->operands[0], *loop).value_or(INT32_MAX)));
      }
      double& bytes = arrays[op->memory->id];
      bytes = std::max(bytes, std::min(elements, reach) * op->memory->element.bytes());
    }
  };
  visit(visit, nest_.body(), {});
  double sum = 0;
  for (const auto& [id, bytes] : arrays) sum += bytes;
  return sum;
}

bool CpuCosts::isRepeatedBy(const Op& load, const Op& loop, const Op& lanes, std::span<const Op* const> around) {
  if (load.code != Load || !load.memory->isGlobal() || typical.count(loop) < 2) return false;
  Value* index = load.operands[0];
  if (!typical.variesWith(index, lanes) || typical.uses(index, loop)) return false;
  return std::any_of(std::ranges::find(around, &loop), around.end(),
                     [&](const Op* inner) { return inner != &lanes && typical.uses(index, *inner); });
}

bool CpuCosts::isWorthPacking(const Op& load, const Op& loop, const Op& lanes) {
  constexpr int kLeastUsesOfVectors = 16;
  constexpr int kLeastUsesOfGathers = 3;
  return typical.count(loop) >=
         (typical.stride(load.operands[0], lanes) == 1 ? kLeastUsesOfVectors : kLeastUsesOfGathers);
}

bool CpuCosts::varies(const Value* value, const Place& place) const {
  return place.lanes != nullptr && typical.variesWith(value, *place.lanes);
}

double CpuCosts::ofVectors(const Op& lanes, std::span<Op* const> work, const Op* tile) {
  Place place{&lanes, {}, tile};
  if (tile != nullptr) place.loops.push_back(tile);
  const double vectors = std::ceil(static_cast<double>(typical.count(lanes)) / kLanes);
  return (vectors * ofOps(work, place).cycles) + (tile != nullptr ? 0 : kVectorLoopStart);
}

CpuCosts::Choice CpuCosts::ofOps(std::span<Op* const> ops, const Place& place) {
  Choice sum;
  for (const Op* op : ops) {
    if (op->code == For) {
      add(sum, ofLoop(*op, place), 1);
    } else if (op->code == If) {
      // Lanes that disagree run both arms.
      const bool splits = varies(op->operands[0], place);
      for (const ir::Region& arm : op->regions) add(sum, ofOps(arm.ops, place), splits ? 1 : 0.5);
      sum.cycles += typical.isKnown(op->operands[0]) ? kScalarOp : kUnpredictableBranch;
    } else if (!op->regions.empty()) {
      add(sum, ofOps(op->body().ops, place), op->code == Loop ? kUncountedIterations : 1);
    } else if (op->memory != nullptr && !op->operands.empty()) {
      sum.cycles += ofAccess(*op, place);
    } else if (op->isPure()) {
      sum.cycles += ofArithmetic(*op, place);
    }
  }
  return sum;
}

CpuCosts::Choice CpuCosts::ofLoop(const Op& loop, const Place& place) {
  Place inside = place;
  inside.loops.push_back(&loop);
  Choice each = ofOps(workOf(loop), inside);
  // Vectors hide the latency of a chain behind those of other registers.
  const auto isFloat = [](const Value* value) { return value->type.isFloat(); };
  if (place.lanes == nullptr && std::ranges::any_of(loop.results, isFloat))
    each.cycles = std::max(each.cycles, kChainLatency);
  if (varies(ir::beginOf(loop), place) || varies(ir::endOf(loop), place)) each.cycles += kVectorOp;
  each.cycles = (each.cycles + kIndexOp) * static_cast<double>(typical.count(loop));
  if (place.lanes != nullptr || !loop.is(&attr::For::isIndependent)) return each;
  double asVectors = ofVectors(loop, workOf(loop), nullptr);
  if (!loop.results.empty()) {
    if (!onlyAccumulates(loop, nest_.allows.reassociate)) return each;
    // The partial results are combined one by one, and so are the terms that do not fill them.
    const auto count = static_cast<double>(typical.count(loop));
    asVectors += kPartialResults * (1 + (each.cycles / count / 2)) + (count / kLanes * kStore);
  }
  return asVectors < each.cycles ? Choice{asVectors, {&loop}} : each;
}

double CpuCosts::ofArithmetic(const Op& op, const Place& place) {
  Value* result = op.result();
  const bool isVector = varies(result, place);
  const double registers = isVector && result->type.isWide() ? 2 : 1;
  if (ir::isInexactFunction(op.code)) return isVector ? kVectorFunction : kScalarFunction;
  const bool divides = op.code == Sqrt || ((op.code == Div || op.code == Rem) && !op.operands[1]->isConstant());
  if (divides) return registers * kDivision;
  if (result->type == ir::kI32 && typical.isKnown(result)) return kIndexOp;
  return isVector ? registers * kVectorOp : kScalarOp;
}

double CpuCosts::ofAccess(const Op& op, const Place& place) {
  if (place.lanes == nullptr) return ofMoving(op, place) + ofMisses(op, place);
  // What does not change in the innermost loops is loaded before them.
  Place where = place;
  double repeats = 1;
  while (op.code == Load && !where.loops.empty() && !typical.uses(op.operands[0], *where.loops.back())) {
    repeats *= static_cast<double>(typical.count(*where.loops.back()));
    where.loops.pop_back();
  }
  double cycles = ofMoving(op, where) + ofMisses(op, where);
  for (const Op* loop : where.loops) {
    if (!nest_.allows.tiling || !isRepeatedBy(op, *loop, *place.lanes, where.loops)) continue;
    const auto count = static_cast<double>(typical.count(*loop));
    if (isWorthPacking(op, *loop, *place.lanes)) cycles = kLoad + ((cycles + kStore) / count);
    if (isParallel(*loop)) cycles /= std::min<double>(count, kTypicalJam);
    break;
  }
  return cycles / repeats;
}

double CpuCosts::ofMoving(const Op& op, const Place& place) {
  const double plain = op.code == Load ? kLoad : kStore;
  Value* index = op.operands[0];
  if (place.lanes == nullptr) return plain;
  const std::optional<int64_t> stride = typical.stride(index, *place.lanes);
  // Each is shared by a few registers.
  if (stride == 0) return plain / 2;
  const double registers = op.memory->element.isWide() ? 2 : 1;
  if (stride == 1) return registers * plain;
  if (stride && std::abs(*stride) <= kMostFields) return registers * kShuffled;
  if (!place.loops.empty() && op.memory->isGlobal() && typical.count(*place.loops.back()) >= kShortestRow) {
    const Op& step = *place.loops.back();
    const int64_t along = typical.stride(index, step).value_or(0);
    if (along == 1 && &step != place.tile && isMap(step)) return registers * plain;
    if (std::abs(along) == 1) return registers * kShuffled * plain / kLoad;
  }
  return op.code == Load ? kGather : kScatter;
}

// Each step that leaves its cache line costs one more, for each lane that has a line of its own.
double CpuCosts::ofMisses(const Op& op, const Place& place) {
  constexpr int kLinesThatStay = 64;
  const Op* step = place.loops.empty() ? place.lanes : place.loops.back();
  if (!op.memory->isGlobal() || typical.count(*step) <= kLinesThatStay) return 0;
  const auto isFar = [&](const Op& loop) {
    return std::abs(typical.stride(op.operands[0], loop).value_or(0)) * op.memory->element.bytes() >= kLineBytes;
  };
  if (!isFar(*step)) return 0;
  return kNewLine * (place.lanes != nullptr && isFar(*place.lanes) ? kLanes : 1);
}

}  // namespace tornado::passes
