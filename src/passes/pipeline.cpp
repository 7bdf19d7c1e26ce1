#include "passes/pipeline.h"

#include "ir/verifier.h"
#include "passes/cleanup.h"
#include "passes/hoist.h"
#include "passes/local_memory.h"
#include "passes/outline.h"
#include "passes/parallelize.h"
#include "passes/print_log.h"
#include "passes/ranges.h"
#include "passes/simplify.h"

namespace tornado::passes {

std::vector<std::string> lower(ir::Module& module, const PipelineOptions& options) {
  const auto run = [&](std::string_view name, const auto& pass) {
    pass(module);
    if (options.afterPass) options.afterPass(name, module);
    if (options.verifyEachPass) ir::verify(module, name);
  };
  Parallelization loops;

  run("front end", [](ir::Module&) {});
  if (!options.checks) run("remove checks", removeChecks);
  run("simplify", simplify);
  run("hoist loop bounds", hoistLoopBounds);
  run("simplify", simplify);
  run("parallelize", [&](ir::Module& m) { loops = parallelize(m); });
  run("simplify", simplify);
  run("outline kernels", outlineKernels);
  run("prepare local memory", prepareLocalMemory);
  run("lower prints", lowerPrints);
  run("apply ranges", applyRanges);
  run("lower reductions", [&](ir::Module& m) { lowerReductions(m, loops.reductions); });
  run("simplify", simplify);
  run("apply ranges", applyRanges);
  run("remove unused", removeUnused);

  ir::verify(module, "lowering");
  return loops.warnings;
}

}  // namespace tornado::passes
