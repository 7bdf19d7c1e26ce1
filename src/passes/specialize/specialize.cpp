#include "passes/specialize/specialize.h"

#include "ir/tensor.h"
#include "passes/specialize/hoist_checks.h"
#include "passes/specialize/promote.h"
#include "passes/tensor/align.h"
#include "passes/tensor/warp_checks.h"

namespace tornado::passes {

void specialize(ir::Module& module, const Expectation& expectation) {
  // One thread gains too little to pay for a second kernel.
  const auto hasThreads = [](const ir::Function& kernel) {
    return kernel.mapping != ir::Mapping::Loops || kernel.dimensions > 0;
  };
  const auto rewrite = [&](Version& version) {
    bool changed = hoistChecks(version);
    if (ir::hasTensorOps(version.kernel)) {
      changed |= alignTensorAccesses(version);
      changed |= assumeWholeWarps(version);
    }
    if (std::optional<Nest> nest = makeNest(version, version.kernel)) changed |= promoteAccumulators(version, *nest);
    return changed;
  };
  addVersions(module, expectation, hasThreads, {rewrite});
}

}  // namespace tornado::passes
