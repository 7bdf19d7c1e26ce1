#include "passes/specialize/specialize.h"

#include <algorithm>

#include "ir/tensor.h"
#include "passes/specialize/check_ahead.h"
#include "passes/specialize/hoist_checks.h"
#include "passes/specialize/swapped_arrays.h"
#include "passes/tensor/align.h"
#include "passes/tensor/warp_checks.h"

namespace tornado::passes {

void specialize(ir::Module& module, const Expectation& expectation) {
  // One thread without a loop gains too little to pay for a second kernel.
  const auto repeats = [](const ir::Function& kernel) {
    return kernel.mapping != ir::Mapping::Loops || kernel.dimensions > 0 ||
           std::ranges::any_of(kernel.body.ops, [](const ir::Op* op) { return containsOp(*op, ir::Opcode::Loop); });
  };
  const auto rewrite = [&](Version& version) {
    bool changed = hoistChecks(version);
    changed |= checkAhead(version);
    if (ir::hasTensorOps(version.kernel)) {
      changed |= alignTensorAccesses(version);
      changed |= assumeWholeWarps(version);
    }
    return changed;
  };
  separateSwappedArrays(module, expectation);
  addVersions(module, expectation, repeats, {rewrite});
}

}  // namespace tornado::passes
