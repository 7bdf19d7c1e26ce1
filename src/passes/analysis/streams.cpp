#include "passes/analysis/streams.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ir/loops.h"
#include "passes/analysis/sample.h"

namespace tornado::passes {
namespace {

using ir::Op;
using Motion = Stream::Motion;

constexpr size_t kMostLoops = 15;
constexpr int64_t kWidestHalo = 16;

// Adds an access that lies `distance` elements from the stream's first, if that is a few steps of its loops.
bool join(Stream& stream, int64_t distance) {
  std::vector<Motion> motions = stream.motions;
  std::vector<Motion*> byStride;
  byStride.reserve(motions.size());
  for (Motion& motion : motions) byStride.push_back(&motion);
  std::ranges::stable_sort(byStride, std::greater(), [](const Motion* motion) { return std::abs(motion->stride); });
  for (Motion* motion : byStride) {
    const bool isRecord = std::abs(motion->stride) <= kWidestHalo && std::abs(distance) < std::abs(motion->stride);
    if (motion->stride == 0 || isRecord) continue;
    const int64_t steps = std::llround(static_cast<double>(distance) / static_cast<double>(motion->stride));
    if (std::abs(steps) > kWidestHalo) return false;
    distance -= steps * motion->stride;
    motion->low = std::min(motion->low, steps);
    motion->high = std::max(motion->high, steps);
  }
  if (std::abs(distance) > kWidestHalo) return false;
  stream.motions = std::move(motions);
  stream.fields = std::max(stream.fields, std::abs(distance) + 1);
  stream.accesses++;
  return true;
}

class Collector {
 public:
  explicit Collector(Version& version) : sample_(version) { visit(version.kernel.body); }

  std::vector<Stream> streams;

 private:
  void visit(const ir::Region& region) {
    for (Op* op : region.ops) {
      const bool counts = op->code == ir::Opcode::For && loops_.size() < kMostLoops;
      if (counts) loops_.push_back(op);
      for (const ir::Region& nested : op->regions) visit(nested);
      if (counts) loops_.pop_back();
      const bool isAccess = op->code == ir::Opcode::Load || op->code == ir::Opcode::Store || ir::isAtomic(op->code);
      if (isAccess && op->memory->isGlobal()) add(*op);
    }
  }

  void add(const Op& access) {
    Stream own{.first = &access};
    for (const Op* loop : loops_) own.motions.push_back({loop, sample_.strideOf(access.operands[0], *loop)});
    const auto isAlike = [](const Motion& a, const Motion& b) { return a.loop == b.loop && a.stride == b.stride; };
    for (Stream& stream : streams) {
      if (stream.first->memory == access.memory && stream.first->code == access.code &&
          std::ranges::equal(stream.motions, own.motions, isAlike) &&
          join(stream, sample_.of(access.operands[0]) - sample_.of(stream.first->operands[0]))) {
        return;
      }
    }
    streams.push_back(std::move(own));
  }

  Sample sample_;
  std::vector<const Op*> loops_;
};

}  // namespace

bool Stream::isIn(const Op& loop) const { return std::ranges::count(motions, &loop, &Motion::loop) != 0; }

int64_t Stream::strideAlong(const Op& loop) const {
  const auto found = std::ranges::find(motions, &loop, &Motion::loop);
  return found != motions.end() ? std::abs(found->stride) : 0;
}

Stream::Reach Stream::reach(const std::function<int64_t(const Op&)>& extentOf) const {
  std::array<std::pair<double, double>, kMostLoops> steps;  // a stride, and how often it is taken
  size_t count = 0;
  for (const Motion& motion : motions) {
    const int64_t taken = motion.stride != 0 ? extentOf(*motion.loop) - 1 + motion.high - motion.low : 0;
    if (taken > 0) steps[count++] = {std::abs(motion.stride), taken};
  }
  std::sort(steps.begin(), steps.begin() + count);
  // Strides that stay within the side so far lengthen it, and a longer one starts the next side.
  Reach reach{.run = static_cast<double>(fields)};
  double unit = 1;
  double side = reach.run;
  for (const auto& [stride, taken] : std::span(steps).first(count)) {
    if (stride > side * unit) {
      reach.elements *= std::exchange(side, 1);
      unit = stride;
    }
    side += taken * stride / unit;
    if (unit == 1) reach.run = side;
  }
  reach.elements *= side;
  return reach;
}

std::vector<Stream> streamsOf(Version& version) { return Collector(version).streams; }

}  // namespace tornado::passes
