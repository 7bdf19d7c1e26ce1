#include "passes/schedule/rules/gpu_band.h"

#include <algorithm>
#include <ranges>

namespace tornado::passes::rules {
namespace {

using ir::Op;

constexpr size_t kAxes = 3;

}  // namespace

double tripsOf(const LoopNest& nest, const Stream& stream, const std::vector<Op*>& band) {
  double trips = 1;
  for (const Stream::Motion& motion : stream.motions) {
    if (std::ranges::count(band, motion.loop) == 0) trips *= static_cast<double>(nest.expectedCount(*motion.loop));
  }
  return trips;
}

Op& loopAlongX(const LoopNest& nest, const std::vector<Op*>& band, const std::vector<Stream>& streams) {
  if (band.size() == 1) return *band.back();
  std::vector<double> weights;
  weights.reserve(streams.size());
  for (const Stream& stream : streams) weights.push_back(stream.accesses * tripsOf(nest, stream, band));
  const auto sectorsAlong = [&](const Op* loop) {
    const int64_t warp = nest.target.warpThreads;
    const auto threads = static_cast<double>(std::clamp<int64_t>(nest.expectedCount(*loop), 1, warp));
    double sectors = 0;
    for (size_t i = 0; i < streams.size(); i++) {
      const auto bytes = static_cast<double>(streams[i].strideAlong(*loop) * streams[i].memory().element.bytes());
      // What all threads read alike counts as a line too, or it would draw the warp away from the other streams.
      const double element = streams[i].memory().element.bytes();
      sectors += weights[i] * (1 + ((threads - 1) * std::clamp<double>(bytes, element, kSectorBytes) / kSectorBytes));
    }
    return sectors / threads;
  };
  return *std::ranges::min(band | std::views::reverse, {}, sectorsAlong);
}

std::vector<std::string> moveInwards(Scheduler& scheduler, const std::vector<std::string>& innermost) {
  std::vector<std::string> present = namesOf(scheduler.nest.band());
  std::vector<std::string> wanted = present;
  for (const std::string& name : innermost) {
    std::erase(wanted, name);
    wanted.push_back(name);
  }
  if (wanted == present || !scheduler.apply("reorder", wanted)) return present;
  scheduler.nest.note("loop interchange");
  return wanted;
}

bool bindToGrid(Scheduler& scheduler, std::vector<std::string> loops) {
  while (loops.size() > kAxes) {
    loops.erase(scheduler.apply("collapse", loops[0], loops[1]) ? loops.begin() + 1 : loops.end() - 1);
  }
  for (size_t i = 0; i < loops.size(); i++) {
    if (!scheduler.apply("bind", loops[i], "grid", std::string(1, "xyz"[loops.size() - 1 - i]))) return false;
  }
  return true;
}

bool fitsGrid(const LoopNest& nest) {
  constexpr int64_t kMostGroups = 65535;
  return std::ranges::all_of(nest.loops(), [&](const Op* loop) {
    if (bindingOf(*loop) != ir::Binding::Grid) return true;
    return nest.countOnHost(*loop) != nullptr &&
           (loop->get<attr::For>().axis == 0 || nest.expectedCount(*loop) <= kMostGroups);
  });
}

int weightWithoutIndexing(const Op& loop) {
  int weight = 0;
  ir::walk(loop.body(), [&](Op& op) {
    const bool isTest = !op.regions.empty() || op.isTerminator() || (op.isPure() && op.result()->type.isBool());
    if (!isTest && !op.is(&attr::Arithmetic::neverOverflows)) weight += weightOf({{&op}});
  });
  return weight;
}

bool hasSteadyBounds(const LoopNest& nest, const Op& loop) {
  return std::ranges::all_of(std::span(loop.operands).first(2), [&](ir::Value* bound) {
    const ir::Value* onHost = nest.version.onHost(bound);
    return onHost != nullptr && nest.version.isSteady(onHost);
  });
}

bool isShort(const LoopNest& nest, const Op& loop) {
  constexpr int64_t kMostIterations = 16;
  constexpr int64_t kMostWeight = 1500;
  const auto weightUnrolled = [&](const auto& self, const Op& op) -> int64_t {
    const int64_t count = op.code == ir::Opcode::For ? nest.expectedCount(op) : 1;
    if (count > kMostIterations || (op.code == ir::Opcode::For && !hasSteadyBounds(nest, op))) return kMostWeight + 1;
    int64_t weight = 0;
    for (const ir::Region& region : op.regions) {
      for (Op* part : region.ops) weight += part->regions.empty() ? weightOf({{part}}) : self(self, *part);
    }
    return std::min(count * weight, kMostWeight + 1);
  };
  return weightUnrolled(weightUnrolled, loop) <= kMostWeight;
}

void unrollShortLoops(Scheduler& scheduler, const std::string& outer) {
  LoopNest& nest = scheduler.nest;
  const std::vector<std::string> names = namesOf(loopsIn(nest.loop(outer).body()));
  for (const std::string& name : names | std::views::reverse) {
    const Op* loop = nest.find(name);
    if (loop == nullptr || loop->get<attr::For>().unroll == 1) continue;
    if (isShort(nest, *loop) && scheduler.apply("unroll", name)) nest.note("unrolling");
  }
}

}  // namespace tornado::passes::rules
