#include "passes/schedule/rules/thread_tiles.h"

#include <algorithm>

#include "passes/analysis/subscripts.h"
#include "passes/legalize/gather_loads.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/rules/gpu_band.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr int kMostWeight = 4500;
// In accesses. A larger window has more rows in common, which repays a taller tile.
constexpr int kSmallWindow = 12;
// Below this, the threads are worth more than what a tile saves.
constexpr double kLeastIterations = 1024;
constexpr int kLeastTiles = 4;  // along a loop

struct Side {
  std::string loop;  // empty if the tile has no such side
  int size = 1;
  std::optional<int> remainder;  // of the counter where the accesses along it are aligned
};

class Planner {
 public:
  explicit Planner(const LoopNest& nest)
      : nest_(nest), band_(nest.band()), streams_(streamsOf(nest.version)), x_(loopAlongX(nest, band_, streams_)) {
    // Stores decide the alignment, as a narrow store wastes more than a narrow load.
    std::ranges::stable_partition(streams_, [](const Stream& stream) { return stream.first->code == Store; });
    for (const Stream& stream : streams_) {
      if (stream.strideAlong(x_) != 0) run_ = std::min(run_, widestRun(stream.memory()));
    }
    x.loop = nameOf(x_);
  }

  bool chooseRun() {
    x.size = run_;
    for (const Stream& stream : streams_) {
      if (stream.strideAlong(x_) != 0 && !fitsRun(stream)) return false;
    }
    return x.remainder && nest_.expectedCount(x_) >= int64_t{kLeastTiles} * run_;
  }

  // Takes the loop along which most accesses are saved.
  void chooseRows(Scheduler& scheduler) {
    if (!y.loop.empty()) return;
    int mostShared = 0;
    int accesses = 0;
    for (const Stream& stream : streams_) accesses += stream.strideAlong(x_) != 0 ? stream.accesses : 0;
    for (const Op* loop : band_) {
      const int shared = loop != &x_ && hasSteadyBounds(nest_, *loop) ? sharedAlong(*loop) : 0;
      if (shared == 0 || shared < mostShared) continue;
      mostShared = shared;
      y.loop = nameOf(*loop);
    }
    if (y.loop.empty()) return;
    y.size = accesses > (x.size > 1 ? kSmallWindow : kSmallWindow / 2) ? scheduler.choose({8, 4, 2})
                                                                       : scheduler.choose({4, 8, 2});
    const int64_t rows = nest_.expectedCount(nest_.loop(y.loop));
    while (y.size > 1 && (weight() > kMostWeight || rows < int64_t{kLeastTiles} * y.size)) y.size /= 2;
  }

  int weight() const { return weightWithoutIndexing(*band_.back()) * x.size * y.size; }

  Side x;
  Side y;

 private:
  int sharedAlong(const Op& loop) const {
    int shared = 0;
    for (const Stream& stream : streams_) {
      const auto motion = std::ranges::find(stream.motions, &loop, &Stream::Motion::loop);
      if (stream.first->code != Load || motion == stream.motions.end() || stream.strideAlong(x_) == 0) continue;
      if (motion->stride == 0 || motion->high > motion->low) shared += stream.accesses;
    }
    return shared;
  }

  bool fitsRun(const Stream& stream) {
    const bool isLoad = stream.first->code == Load;
    const int64_t stride = stream.strideAlong(x_);
    // Such as the channels of a pixel, which a run fetches in a few words.
    if (stride > 1 && stride <= kRun && stream.memory().element.isNarrow()) return keepsRowsAligned(stream, x_);
    // A stride that is an argument only happens to be 1.
    if (stride == 1 && !subscripts_.of(stream.first->operands[0]).splitAt(ir::counterOf(x_)->id).second.isConstant())
      return false;
    if (stride == 1) return align(x, stream, x_) || (isLoad && keepsRowsAligned(stream, x_));
    const auto across = std::ranges::find(band_, 1, [&](const Op* loop) { return stream.strideAlong(*loop); });
    if (across == band_.end() || !hasSteadyBounds(nest_, **across)) return false;
    if (y.loop.empty()) y = {nameOf(**across), run_};
    return y.loop == nameOf(**across) && align(y, stream, **across);
  }

  bool keepsRowsAligned(const Stream& stream, const Op& along) const {
    return std::ranges::all_of(band_,
                               [&](const Op* loop) { return loop == &along || stream.strideAlong(*loop) % run_ == 0; });
  }

  bool align(Side& side, const Stream& stream, const Op& along) {
    const auto [rest, stride] = subscripts_.of(stream.first->operands[0]).splitAt(ir::counterOf(along)->id);
    if (stride != Polynomial::constant(1) || !subscripts_.isMultiple(rest.withoutOffset(), run_)) return false;
    const int remainder = static_cast<int>(-int64_t{rest.offset()} & (run_ - 1));
    if (!side.remainder) side.remainder = remainder;
    return stream.first->code == Load || side.remainder == remainder;
  }

  const LoopNest& nest_;
  std::vector<Op*> band_;
  std::vector<Stream> streams_;
  const Op& x_;
  int run_ = kRun;
  Subscripts subscripts_;
};

// Leaves a band whose work has no loop.
bool flattenWork(Scheduler& scheduler) {
  LoopNest& nest = scheduler.nest;
  std::vector<Op*> band = nest.band();
  if (!nest.hasFreeOrder() || band.empty()) return false;
  // A short loop at the end of the band, such as one over channels, is part of the work.
  while (band.size() > 1 && nest.expectedCount(*band.back()) <= kRun) band.pop_back();
  double iterations = 1;
  for (const Op* loop : band) iterations *= static_cast<double>(nest.expectedCount(*loop));
  const auto isObstacle = [&](const Op& op) {
    if (op.code == For) return &op != band.back() && !isShort(nest, op);
    return op.code == Loop || ir::isAtomic(op.code) || (op.memory != nullptr && !op.memory->isGlobal());
  };
  if (iterations < kLeastIterations || ir::contains(*band.back(), isObstacle)) return false;
  const std::string innermost = nameOf(*band.back());
  unrollShortLoops(scheduler, innermost);
  return loopsIn(nest.loop(innermost).body()).empty() && scheduler.apply("align");
}

bool applyTile(Scheduler& scheduler, const Side& x, const Side& y) {
  // A transposed store is contiguous across the rows of a warp.
  constexpr int kTransposingWidth = 8;
  LoopNest& nest = scheduler.nest;
  if (!hasSteadyBounds(nest, nest.loop(x.loop))) return false;
  std::vector<std::string> outer;
  std::vector<std::string> inner;
  std::vector<std::string> words;
  for (const Side* side : {&y, &x}) {
    if (side->loop.empty()) continue;
    outer.push_back(side->loop);
    inner.push_back(nest.unusedName(side->loop + "_copy"));
    words.insert(words.end(), {side->loop, inner.back(), std::to_string(side->size),
                               side->remainder ? std::to_string(*side->remainder) : "any"});
  }
  const std::vector<std::string> band = moveInwards(scheduler, outer);
  if (band.back() != x.loop || !scheduler.apply("peel", words) || !scheduler.apply("jam", inner) ||
      !bindToGrid(scheduler, band))
    return false;
  if (fitsGrid(nest))
    scheduler.apply("shape", y.remainder ? kTransposingWidth : scheduler.choose({32, 16, 128}), "always");
  nest.note("several elements a thread");
  return true;
}

}  // namespace

bool wideThreadTiles(Scheduler& scheduler) {
  if (!flattenWork(scheduler)) return false;
  Planner planner(scheduler.nest);
  if (!planner.chooseRun()) return false;
  planner.chooseRows(scheduler);
  return planner.weight() <= kMostWeight && applyTile(scheduler, planner.x, planner.y);
}

bool tallThreadTiles(Scheduler& scheduler) {
  if (!flattenWork(scheduler)) return false;
  Planner planner(scheduler.nest);
  planner.chooseRows(scheduler);
  return planner.y.size > 1 && applyTile(scheduler, planner.x, planner.y);
}

}  // namespace tornado::passes::rules
