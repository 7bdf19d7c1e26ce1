#include "passes/pipeline/pipeline.h"

#include "ir/verifier.h"
#include "passes/analysis/ranges.h"
#include "passes/arithmetic/exact_products.h"
#include "passes/arithmetic/fast_math.h"
#include "passes/arithmetic/multiply_add.h"
#include "passes/groups/fit_to_grid.h"
#include "passes/legalize/for_ops.h"
#include "passes/legalize/local_memory.h"
#include "passes/legalize/print_log.h"
#include "passes/outline/outline.h"
#include "passes/outline/sink_loads.h"
#include "passes/parallelize/expose_races.h"
#include "passes/parallelize/guard_launches.h"
#include "passes/parallelize/hoist.h"
#include "passes/parallelize/parallelize.h"
#include "passes/reductions/lower_reductions.h"
#include "passes/reductions/raise_atomics.h"
#include "passes/reductions/separate_terms.h"
#include "passes/simplify/cleanup.h"
#include "passes/simplify/remove_checks.h"
#include "passes/simplify/simplify.h"
#include "passes/specialize/specialize.h"
#include "passes/tensor/fragments.h"
#include "passes/tensor/warp_checks.h"
#include "passes/vectorize/group_size.h"

namespace tornado::passes {

namespace {

auto runnerFor(ir::Module& module, const PipelineOptions& options) {
  return [&](std::string_view name, const std::function<void(ir::Module&)>& pass) {
    options.observer.run(module, name, pass);
  };
}

// IR text may have them anywhere, but only the scheduler works on them.
void spellForOps(ir::Module& module) {
  forEachFunction(module, [&](ir::Function& function) { lowerForOps(module, function); });
  for (ir::Function& test : module.tests) lowerForOps(module, test);
}

void schedule(ir::Module& module, const PipelineOptions& options) {
  const auto run = runnerFor(module, options);
  run("separate terms",
      [&](ir::Module& m) { separateTerms(m, options.expectation, reductionTargetFor(options.target)); });
  run("schedule", [&](ir::Module& m) {
    ScheduleOptions schedules = options.schedules;
    schedules.allows = {options.tiling, options.reassociate};
    scheduleLaunches(m, options.expectation, options.target, schedules);
  });
  if (options.target.threads == ir::Target::Threads::Lanes && options.tiling) {
    run("fix group sizes", [&](ir::Module& m) { fixGroupSizes(m, options.expectation); });
  }
}

void legalizeReductions(ir::Module& module, const PipelineOptions& options) {
  const auto run = runnerFor(module, options);
  ReductionTarget target = reductionTargetFor(options.target);
  if (!options.specialize) target.copyBytes = 0;
  // A thread that does the work of several would hide their races from the sanitizer.
  if (options.specialize && !options.target.isSanitized)
    run("raise atomics", [&](ir::Module& m) { raiseAtomicsOfGrids(m, options.expectation, target); });
  run("lower reductions", [&](ir::Module& m) { lowerReductions(m, options.expectation, target); });
  ir::verify(module, "tuning");
}

}  // namespace

std::vector<std::string> lower(ir::Module& module, const PipelineOptions& options) {
  const auto run = runnerFor(module, options);
  const auto tidy = [](ir::Module& m) { simplify(m); };
  // A narrow atomic takes a whole word, so the sanitizer would see it race with the element's neighbours.
  const AtomicWidths atomics{.narrow = !options.target.isSanitized, .wide = options.target.hasWideAtomics};
  Parallelization loops;
  GridFit fit;

  run("front end", [](ir::Module&) {});
  spellForOps(module);
  if (!options.checks) run("remove checks", removeChecks);
  run("simplify", tidy);
  if (module.entry.mapping == ir::Mapping::UserGrid)
    run("fit to the grid", [&](ir::Module& m) { fit = fitToGrid(m, options.expectation, options.target.isSanitized); });
  run("keep fragments packed", keepFragmentsPacked);
  run("hoist loop bounds", hoistLoopBounds);
  run("simplify", tidy);
  run("parallelize", [&](ir::Module& m) { loops = parallelize(m, atomics); });
  run("simplify", tidy);
  run("outline kernels",
      [&](ir::Module& m) { hasGridBarrier(m.entry) ? splitLaunch(m, *options.expectation.grid) : outlineKernels(m); });
  run("guard launches", [&](ir::Module& m) { guardLaunches(m, loops, options.checks); });
  run("sink loads", sinkLoads);
  if (options.target.isSanitized) run("expose races", exposeRaces);
  run("prepare local memory", prepareLocalMemory);
  run("lower prints", lowerPrints);
  run("apply ranges", applyRanges);
  run("remove repeated warp checks", removeRepeatedWarpChecks);
  if (options.specialize) run("specialize", [&](ir::Module& m) { specialize(m, options.expectation); });
  run("simplify", tidy);
  run("apply ranges", applyRanges);
  run("remove unused", removeUnused);

  ir::verify(module, "lowering");
  if (!fit.races.empty()) loops.warnings.push_back(fit.warningFor(module.entry));
  return loops.warnings;
}

void tune(ir::Module& module, const PipelineOptions& options) {
  const auto run = runnerFor(module, options);
  spellForOps(module);
  run("mark exact products", markExactProducts);
  if (options.fastMath) run("allow fast math", allowFastMath);
  if (!options.fuseAnywhere) adviseFusing(module);
  if (options.specialize) schedule(module, options);
  legalizeReductions(module, options);
  // No later pass reorders anything.
  if (options.fuseAnywhere) run("allow fusing", allowFastMath);
}

}  // namespace tornado::passes
