#include "passes/gpu/tile.h"

#include <algorithm>

#include "passes/rewriting/clone.h"
#include "passes/rewriting/jam.h"
#include "passes/specialize/contraction.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Values = std::vector<Value*>;

constexpr int kThreadsAlongSide = 16;
constexpr int kGroupThreads = kThreadsAlongSide * kThreadsAlongSide;
constexpr int kBand = kThreadsAlongSide * kRun;  // a thread has a run of rows, and of columns, in each band of a tile
constexpr int kSlab = 16;
constexpr int kMaxUpdateWeight = 60;
// Smaller products leave most of a tile, or of the GPU, idle.
constexpr int64_t kLeastSide = 32;
constexpr int64_t kLeastResults = int64_t{128} * 128;
constexpr int64_t kLeastDepth = 16;
constexpr int64_t kUnknownSize = 1024;

// A dimension of the product. Indices past its end are clamped for reading, and left out of the epilogue.
struct Side {
  Value* count = nullptr;  // in the kernel
  bool tilesFit = false;
  bool runsFit = false;
  Value* first = nullptr;  // of the group's tile
  Value* own = nullptr;    // where the thread's first run starts in the tile
};

class Tiler {
 public:
  Tiler(Version& version, const Nest& nest, const Contraction& contraction)
      : version_(version), nest_(nest), product_(contraction), inside_(definedIn(nest.body())) {}

  bool run(const GpuTraits& gpu) {
    Value* depth = product_.loop.assumeItRuns(version_);
    if (depth == nullptr || !assumeNotEmpty(version_, nest_) || !chooseSizes(depth, gpu)) return false;
    Value* groups = countGroups();
    if (groups == nullptr) return false;

    ir::Function& kernel = version_.kernel;
    kernel.body.ops.clear();
    Builder b(version_.module, kernel.body, product_.loop.op->location);
    depth_ = describe(depth, kSlab, "depth");
    placeThread(b);
    Jam outer = jamOverResults(b);
    outer.append(b, product_.prologue);
    Values sums;
    for (const SimpleLoop::Carried& value : product_.loop.carried) {
      for (const Jam::Lane lane : outer.lanesOf(value.argument)) sums.push_back(outer.at(value.initial, lane));
    }
    appendEpilogue(b, outer, appendSlabs(b, outer, sums));
    b.append(Return);

    runAsGroups(version_, kGroupThreads, groups);
    kernel.residentGroups = 2;  // one group computes while the other waits at its barrier
    if (!fitsSharedMemory(kernel, gpu)) return false;
    remark("tiling");
    return true;
  }

 private:
  int lanes() const { return tile_ / kThreadsAlongSide; }
  // The padding spreads a transposing store over the banks.
  int pitch() const { return tile_ + kRun; }

  bool chooseSizes(Value* depth, const GpuTraits& gpu) {
    const auto sizeOf = [&](Value* count) { return version_.expected(count).value_or(kUnknownSize); };
    const int64_t columns = sizeOf(nest_.counts[0]);
    const int64_t rows = sizeOf(nest_.counts[1]);
    const double results = static_cast<double>(rows * columns) * (nest_.depth() > 2 ? sizeOf(nest_.counts[2]) : 1);
    if (std::min(rows, columns) < kLeastSide || results < kLeastResults || sizeOf(depth) < kLeastDepth) return false;

    int carriedBytes = 0;
    int operandBytes = 0;
    for (const SimpleLoop::Carried& value : product_.loop.carried) carriedBytes += value.argument->type.bytes();
    for (const Contraction::Operand& operand : product_.operands) operandBytes += operand.value->type.bytes();
    const int weight = weightOf(product_.loop.body);
    constexpr int kLarge = 2 * kBand;
    const bool fillsGpu = std::min(rows, columns) >= kLarge && results >= 1.0 * kLarge * kLarge * gpu.multiprocessors;
    tile_ = fillsGpu && carriedBytes <= 4 && operandBytes <= 8 && weight <= kMaxUpdateWeight / 2 ? kLarge : kBand;
    return carriedBytes <= 16 && weight <= kMaxUpdateWeight &&
           version_.assume(version_.host(Lt, {depth, version_.i32(INT32_MAX - (2 * kSlab))}));
  }

  Value* countGroups() {
    Version& v = version_;
    Value* groups = v.i64(1);
    for (size_t d = 0; d < nest_.depth(); d++) {
      Value* count = d < 2 ? v.divideUp(nest_.counts[d], tile_) : nest_.counts[d];
      groups = v.host(Mul, {groups, v.convert(count, ir::kI64)});
      if (!v.assume(v.host(Le, {groups, v.i64(INT32_MAX)})) ||
          !v.assume(v.host(Lt, {nest_.counts[d], v.i32(INT32_MAX - tile_)}))) {
        return nullptr;
      }
    }
    return v.convert(groups, ir::kI32);
  }

  Side describe(Value* count, int tile, const char* name) {
    return {version_.inKernel(count, name), version_.assumeMultiple(count, tile), version_.assumeMultiple(count, kRun)};
  }

  // A warp is 8 threads wide and 4 high, so that it reads few different elements of either slab.
  void placeThread(Builder& b) {
    constexpr int kWarpWidth = 8;
    thread_ = named(b.threadIndex(LocalId, 0), "thread");
    Value* warp = quotient(b, thread_, kWarpThreads);
    Value* lane = modulo(b, thread_, kWarpThreads);
    const std::array places{
        plus(b, times(b, modulo(b, warp, 2), kWarpWidth), modulo(b, lane, kWarpWidth)),
        plus(b, times(b, quotient(b, warp, 2), kWarpThreads / kWarpWidth), quotient(b, lane, kWarpWidth))};
    Value* group = b.threadIndex(GroupId, 0);
    for (size_t d = 0; d < 2; d++) {
      Side& side = sides_[d] = describe(nest_.counts[d], tile_, "count");
      Value* tiles = version_.inKernel(version_.divideUp(nest_.counts[d], tile_), "tiles");
      Value* rest = b.apply(Div, {group, tiles});
      if (rest->op != nullptr && rest->op->code == Div) rest->op->markSafe();
      side.first = named(times(b, b.sub(group, b.mul(rest, tiles)), tile_), d == 0 ? "first_column" : "first_row");
      side.own = named(times(b, places[d], kRun), d == 0 ? "own_column" : "own_row");
      group = rest;
    }
    batch_ = group;
  }

  // The index of an element of a run, moved back if it lies past the end.
  static Value* clamped(Builder& b, const Side& side, Value* start, int element) {
    if (side.tilesFit) return plus(b, start, element);
    if (!side.runsFit) return b.apply(Min, {plus(b, start, element), plus(b, side.count, -1)});
    Value* last = plus(b, b.apply(And, {side.count, b.i32(-kRun)}), -kRun);
    return plus(b, b.apply(Min, {start, last}), element);
  }

  Value* runStart(Builder& b, size_t d, int lane) const {
    return plus(b, plus(b, sides_[d].first, sides_[d].own), lane / kRun * kBand);
  }

  Jam jamOverResults(Builder& b) {
    Jam jam(product_.variance, lanes(), lanes());
    for (size_t d = 0; d < 2; d++) {
      jam.set(nest_.indices[d], [&](Jam::Lane lane) {
        const int number = d == 0 ? lane.x : lane.y;
        return clamped(b, sides_[d], runStart(b, d, number), number % kRun);
      });
    }
    if (nest_.depth() > 2) jam.set(nest_.indices[2], [&](Jam::Lane) { return batch_; });
    return jam;
  }

  // Calls `visit(operand, place in the tile, place in the slab)` for the start of each run that this thread fetches.
  template <typename Visit>
  void forEachRun(Builder& b, const Visit& visit) const {
    for (size_t i = 0; i < product_.operands.size(); i++) {
      const bool alongDepth = product_.operands[i].runsAlongDepth;
      const int runsInLine = (alongDepth ? kSlab : tile_) / kRun;
      Value* within = times(b, modulo(b, thread_, runsInLine), kRun);
      for (int done = 0; done < tile_ * kSlab / kRun; done += kGroupThreads) {
        Value* line = plus(b, quotient(b, thread_, runsInLine), done / runsInLine);
        visit(i, alongDepth ? line : within, alongDepth ? within : line);
      }
    }
  }

  Values fetch(Builder& b, Value* slab) {
    Values fetched;
    forEachRun(b, [&](size_t i, Value* inTile, Value* inSlab) {
      const Contraction::Operand& operand = product_.operands[i];
      const size_t d = operand.along == Contraction::kColumn ? 0 : 1;
      Value* index = plus(b, sides_[d].first, inTile);
      Value* step = plus(b, times(b, slab, kSlab), inSlab);
      const auto alone = [&](const Side& side, Value* at) {
        return side.tilesFit ? at : b.apply(Min, {at, plus(b, side.count, -1)});
      };
      (operand.runsAlongDepth ? index : step) = operand.runsAlongDepth ? alone(sides_[d], index) : alone(depth_, step);
      for (int element = 0; element < kRun; element++) {
        ValueMap at{
            {nest_.indices[d], operand.runsAlongDepth ? index : clamped(b, sides_[d], index, element)},
            {product_.loop.counter, counterAt(b, operand.runsAlongDepth ? clamped(b, depth_, step, element) : step)}};
        if (nest_.depth() > 2) at[nest_.indices[2]] = batch_;
        fetched.push_back(reload(b, operand.value, inside_, at));
      }
    });
    return fetched;
  }

  Value* counterAt(Builder& b, Value* step) { return plus(b, step, version_.inKernel(product_.loop.start, "start")); }

  // Each array holds two slabs, which take turns.
  Value* slabStart(Builder& b, Value* slab) const { return times(b, modulo(b, slab, 2), kSlab * pitch()); }

  void stage(Builder& b, Value* slab, const Values& fetched) const {
    size_t next = 0;
    Value* start = slabStart(b, slab);
    forEachRun(b, [&](size_t i, Value* inTile, Value* inSlab) {
      Value* first = plus(b, start, plus(b, times(b, inSlab, pitch()), inTile));
      const int stride = product_.operands[i].runsAlongDepth ? pitch() : 1;
      for (int element = 0; element < kRun; element++)
        b.store(slabs_[i], plus(b, first, element * stride), fetched[next++]);
    });
    b.append(Barrier);
  }

  Values foldSlab(Builder& outside, Jam jam, Value* slab, Value* steps, const Values& sums) {
    Value* start = slabStart(outside, slab);
    const std::array owns{plus(outside, start, sides_[0].own), plus(outside, start, sides_[1].own)};
    Fold fold(outside, steps, sums, steps->isConstant() ? kSlab : 1);
    Builder& b = fold.body;
    jam.set(product_.loop.counter,
            [&](Jam::Lane) { return counterAt(b, plus(b, times(b, slab, kSlab), fold.counter)); });
    Value* line = times(b, fold.counter, pitch());
    for (size_t i = 0; i < slabs_.size(); i++) {
      const size_t d = product_.operands[i].along == Contraction::kColumn ? 0 : 1;
      Value* own = plus(b, owns[d], line);
      jam.set(product_.operands[i].value, [&](Jam::Lane lane) {
        const int number = d == 0 ? lane.x : lane.y;
        return b.load(slabs_[i], plus(b, own, (number / kRun * kBand) + (number % kRun)));
      });
    }
    size_t next = 0;
    for (const SimpleLoop::Carried& value : product_.loop.carried)
      jam.set(value.argument, [&](Jam::Lane) { return fold.carried[next++]; });
    jam.append(b, product_.loop.body);
    Values updated;
    for (const SimpleLoop::Carried& value : product_.loop.carried) {
      for (const Jam::Lane lane : jam.lanesOf(value.argument)) updated.push_back(jam.at(value.next, lane));
    }
    return fold.end(updated);
  }

  Values appendSlabs(Builder& b, const Jam& outer, const Values& initial) {
    for (const Contraction::Operand& operand : product_.operands) {
      slabs_.push_back(version_.module.newMemory(operand.along == Contraction::kRow ? "row_slabs" : "column_slabs",
                                                 operand.value->type, ir::Space::Shared, 2 * kSlab * pitch()));
    }
    stage(b, b.i32(0), fetch(b, b.i32(0)));
    Value* wholeSlabs = named(quotient(b, depth_.count, kSlab), "slabs");
    Fold slabs(b, wholeSlabs, initial, 1);
    Value* following = plus(slabs.body, slabs.counter, 1);
    Guarded more(slabs.body, slabs.body.apply(Lt, {times(slabs.body, following, kSlab), depth_.count}));
    Values fetched = fetch(more.body, following);
    Values nothing;
    for (const Value* value : fetched) nothing.push_back(b.zero(value->type));
    fetched = more.end(fetched, nothing);
    const Values sums = foldSlab(slabs.body, outer, slabs.counter, b.i32(kSlab), slabs.carried);
    stage(slabs.body, following, fetched);
    const Values whole = slabs.end(sums);
    return depth_.tilesFit ? whole : foldSlab(b, outer, wholeSlabs, modulo(b, depth_.count, kSlab), whole);
  }

  void appendEpilogue(Builder& b, Jam& jam, const Values& sums) {
    const SimpleLoop& loop = product_.loop;
    size_t next = 0;
    for (const SimpleLoop::Carried& value : loop.carried)
      jam.set(value.argument, [&](Jam::Lane) { return sums[next++]; });
    for (size_t i = 0; i < loop.op->results.size(); i++) {
      jam.set(loop.op->results[i],
              [&](Jam::Lane lane) { return jam.at(loop.carried[loop.resultSources[i]].argument, lane); });
    }
    std::span<Op* const> rest = product_.epilogue;
    if (sides_[0].tilesFit && sides_[1].tilesFit) {
      const auto firstJump =
          std::ranges::find_if(rest, [](Op* op) { return op->isTerminator() || !escapesFrom(*op).empty(); });
      jam.append(b, {rest.begin(), firstJump});
      rest = {firstJump, rest.end()};
    }
    for (const Jam::Lane lane : jam.lanesOf(Jam::kAlongX | Jam::kAlongY)) {
      Value* exists = b.boolean(true);
      for (size_t d = 0; d < 2; d++) {
        const int number = d == 0 ? lane.x : lane.y;
        if (sides_[d].tilesFit) continue;
        exists = b.apply(And, {exists, b.apply(Lt, {plus(b, runStart(b, d, number), number % kRun), sides_[d].count})});
      }
      Op* guard = b.guard(exists);
      Builder inside = b.inside(guard);
      jam.appendRest(inside, *nest_.loops[0], rest, lane);
      inside.breakTo(guard);
    }
  }

  Version& version_;
  const Nest& nest_;
  const Contraction& product_;
  const ValueSet inside_;
  int tile_ = 0;
  std::array<Side, 2> sides_;  // columns, rows
  Side depth_;
  Value* thread_ = nullptr;
  Value* batch_ = nullptr;
  std::vector<ir::Memory*> slabs_;  // by operand
};

}  // namespace

bool tileContraction(Version& version, const Nest& nest, const GpuTraits& gpu) {
  const std::optional<Contraction> contraction = matchContraction(version, nest);
  return contraction && Tiler(version, nest, *contraction).run(gpu);
}

}  // namespace tornado::passes
