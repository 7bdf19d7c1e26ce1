#include "passes/reductions/lower_reductions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "passes/analysis/ranges.h"
#include "passes/parallelize/twin_launches.h"
#include "passes/reductions/combine.h"
#include "passes/reductions/copies.h"
#include "passes/reductions/scan.h"
#include "passes/reductions/single_updates.h"
#include "passes/reductions/totals.h"
#include "passes/rewriting/emit.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// IR text may launch one kernel from several places, and each launch is lowered for its own arguments.
void giveEachLaunchItsKernel(ir::Module& module) {
  std::set<int32_t> launched;
  ir::walk(module.entry.body, [&](Op& op) {
    if (op.code == Launch && !launched.insert(op.get<attr::Launch>().kernel).second)
      op.attributes = twinOf(module, op)->attributes;
  });
}

// A `reduce` into a buffer, with the number of parallel ops around it.
struct Site {
  const Op* op;
  int depth;
};

std::vector<Site> sitesOf(const ir::Region& region, int depth = 0) {
  std::vector<Site> sites;
  for (const Op* op : region.ops) {
    if (op->code == Reduce && op->memory->isGlobal()) sites.push_back({op, depth});
    for (const ir::Region& nested : op->regions)
      std::ranges::copy(sitesOf(nested, depth + (op->code == Parallel ? 1 : 0)), std::back_inserter(sites));
  }
  return sites;
}

// Threads repeat the code around a parallel op, so a loop with a `reduce` around it has to run in order.
Op* withoutRepeatedTerms(ir::Module& module, Op& launch) {
  const ir::Function& kernel = module.kernels[launch.get<attr::Launch>().kernel];
  int depth = kernel.dimensions;
  for (const Site& site : sitesOf(kernel.body)) depth = std::min(depth, site.depth);
  return depth < kernel.dimensions ? orderedTwinOf(module, launch, depth) : &launch;
}

Value* countGroups(Builder& b, const Op& launch, int dimensions, int64_t iterationsPerGroup) {
  const int64_t most = iterationsPerGroup * kMostReducingGroups;
  Value* iterations = b.convert(launch.operands[0], ir::kI64);
  for (int axis = 1; axis < dimensions; axis++) {
    Value* bounded = b.apply(Min, {iterations, b.i64(std::min<int64_t>(most, UINT32_MAX))});
    iterations = b.mul(bounded, b.convert(launch.operands[axis], ir::kI64));
  }
  Value* wanted = b.add(b.apply(Div, {b.sub(iterations, b.i64(1)), b.i64(iterationsPerGroup)}), b.i64(1));
  Value* groups = b.apply(Max, {b.apply(Min, {wanted, b.i64(kMostReducingGroups)}), b.i64(1)});
  return named(b.convert(groups, ir::kI32), "groups");
}

class Lowering {
 public:
  Lowering(ir::Module& module, const Expectation& expectation, const ReductionTarget& target)
      : module_(module), forecast_(module, expectation), target_(target) {}

  void visit(ir::Region& region, bool isLikely) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested, isLikely && forecast_.isLikely(*op, nested));
      Builder host(module_, region, op->location);
      const bool reducesInParallel =
          op->code == Launch && kernelOf(*op).dimensions > 0 && reducesOrScans(kernelOf(*op));
      reducesInParallel ? appendVersions(host, *op, isLikely) : region.ops.push_back(op);
    }
  }

 private:
  ir::Function& kernelOf(const Op& launch) { return module_.kernels[launch.get<attr::Launch>().kernel]; }

  // Which of two zeros a comparison keeps depends on the order, which only totals of the innermost loop can restore.
  bool needsOrder(Builder& host, const Op& launch) {
    const ir::Function& kernel = kernelOf(launch);
    if (std::ssize(nestOf(kernel)) != kernel.dimensions) return true;
    HostIndices indices(host, launch);
    return std::ranges::any_of(sitesOf(kernel.body), [&](const Site& site) {
      return isComparison(combineOf(*site.op)) && (site.depth < kernel.dimensions || indices.of(*site.op) == nullptr);
    });
  }

  void appendVersions(Builder& host, Op& launch, bool mayCopy) {
    if (needsOrder(host, launch)) return host.region->ops.push_back(orderedTwinOf(module_, launch, 0));
    ReductionTarget target = target_;
    if (!mayCopy || kernelOf(launch).keepsIterationsApart) target.copyBytes = 0;
    Version version(module_, launch, forecast_);
    const Workload workload = surveyWorkload(version, target);
    if (workload.isFasterInOrder) return host.region->ops.push_back(orderedTwinOf(module_, launch, 0));
    if (workload.windows.empty()) return append(host, launch, workload);

    const std::vector<Op*> ops = version.install(launch);
    host.region->ops.insert(host.region->ops.end(), ops.begin(), ops.end());
    Op* choice = ops.back();
    Builder copying = host.inside(choice, 0);
    append(copying, *std::exchange(copying.region->ops, {})[0], workload);
    copying.breakTo(choice);
    Builder otherwise = host.inside(choice, 1);
    appendVersions(otherwise, *std::exchange(otherwise.region->ops, {})[0], false);
    otherwise.breakTo(choice);
  }

  void append(Builder& host, Op& launch, const Workload& workload) {
    Totals totals(host, launch);
    if (totals.empty() && workload.windows.empty())
      return host.region->ops.push_back(withoutRepeatedTerms(module_, launch));
    Copies copies(module_, launch, workload.windows);
    ir::Function& kernel = kernelOf(launch);
    const int dimensions = kernel.dimensions;

    const Partition partition(module_, kernel, workload.layout);
    Builder b(module_, kernel.body, launch.location);
    totals.begin(b, partition);
    copies.begin(b, partition);
    kernel.body.ops.push_back(&partition.block());
    copies.awaitUpdates(b);
    totals.fold(b);
    partition.reportEarliestFault(b);
    totals.storePartials(b);
    copies.merge(b);
    b.append(Return);

    Guarded runs(host, host.apply(Gt, {launch.operands[dimensions - 1], host.i32(0)}));
    Value* groups = countGroups(runs.body, launch, dimensions, workload.iterationsPerGroup);
    std::ranges::copy(std::array{groups, host.i32(1), host.i32(1)}, launch.operands.begin());
    runs.body.region->ops.push_back(&launch);
    totals.launchCombiner(runs.body, groups);
    runs.end();
  }

  ir::Module& module_;
  Forecast forecast_;
  const ReductionTarget& target_;
};

}  // namespace

void lowerReductions(ir::Module& module, const Expectation& expectation, const ReductionTarget& target) {
  if (std::ranges::none_of(module.kernels, reducesOrScans)) return;
  giveEachLaunchItsKernel(module);
  splitScans(module, target);
  Lowering(module, expectation, target).visit(module.entry.body, true);
  removeUnused(module);
  for (ir::Function& kernel : module.kernels) updateOneByOne(module, kernel, target);
  simplify(module);
  applyRanges(module);
  removeUnused(module);
}

}  // namespace tornado::passes
