#include "passes/pipeline/legalize.h"

#include <string>
#include <utility>

#include "ir/builder.h"
#include "ir/verifier.h"
#include "passes/arithmetic/multiply_add.h"
#include "passes/converge/converge.h"
#include "passes/lanes/accesses.h"
#include "passes/legalize/arithmetic.h"
#include "passes/legalize/atomics.h"
#include "passes/legalize/exact_exits.h"
#include "passes/legalize/faults.h"
#include "passes/legalize/hide_counters.h"
#include "passes/legalize/parallel_loops.h"
#include "passes/legalize/sincos.h"
#include "passes/legalize/wide_access.h"
#include "passes/math/expand_math.h"
#include "passes/normalize/forward_elements.h"
#include "passes/optimize/addresses.h"
#include "passes/optimize/hoist_loads.h"
#include "passes/optimize/inline_routines.h"
#include "passes/optimize/join_branches.h"
#include "passes/optimize/place_computations.h"
#include "passes/optimize/promote_arrays.h"
#include "passes/optimize/reduce_arithmetic.h"
#include "passes/optimize/unroll_loops.h"
#include "passes/rewriting/clone.h"
#include "passes/simplify/simplify.h"
#include "passes/tensor/expand.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::passes {
namespace {

using ir::Function;
using ir::Module;

// The host's program may launch kernels that are not here, and stays as it is.
class HostSetAside {
 public:
  explicit HostSetAside(Module& module) : module_(module) {
    entry_.name = module.entry.name;
    ir::Builder(module, entry_.body).append(ir::Opcode::Return);
    swap();
  }
  HostSetAside(const HostSetAside&) = delete;
  HostSetAside& operator=(const HostSetAside&) = delete;
  ~HostSetAside() { swap(); }

 private:
  void swap() {
    std::swap(module_.entry, entry_);
    module_.tests.swap(tests_);
  }

  Module& module_;
  Function entry_;
  std::deque<Function> tests_;
};

class Legalizer {
 public:
  Legalizer(Module& module, const ir::Target& target, const LegalizeOptions& options)
      : module_(module), target_(target), options_(options) {}

  void run() const {
    if (options_.fusesMultiplyAdds && target_.hasFma) run("fuse multiply-adds", fuseMultiplyAdds);
    switch (target_.backend) {
      case ir::Target::Backend::Cpu: return forLlvm();
      case ir::Target::Backend::Cuda: return target_.emitsPtx ? forPtx() : forCudaC();
      case ir::Target::Backend::OpenCl: return forOpenClC();
    }
  }

 private:
  void forLlvm() const {
    run("expand tensor ops", expandTensorOps);
    const VectorOptions vectors{target_.vectorBytes, options_.registers};
    onKernels("vectorize", [&](Function& kernel) {
      const Vectorized vectorized = vectorize(module_, kernel, vectors);
      kernel.lanes = vectorized.lanes;
      kernel.gathersAcrossRows = vectorized.gathersAcrossRows;
    });
    run("choose lane accesses", [&](Module& m) { legalizeLaneAccesses(m, target_); });
    run("expand math", [&](Module& m) { expandMath(m, target_); });
    run("expand arithmetic", [&](Module& m) { legalizeArithmetic(m, target_); });
  }

  void forCudaC() const {
    run("widen accesses", widenAccesses);
    run("pair sines and cosines", pairSinesAndCosines);
    run("hide compared counters", hideComparedCounters);
    run("make exits exact", makeExitsExact);
    forAnyGpu();
  }

  // No compiler of C follows, and the driver's expects its PTX to be optimised already.
  void forPtx() const {
    improve("unroll short loops", unrollShortLoops);
    onKernels("reduce arithmetic", [&](Function& kernel) { reduceArithmetic(module_, kernel); });
    onKernels("hoist loads", [&](Function& kernel) { hoistLoads(module_, kernel); });
    onKernels("unroll long loops", [&](Function& kernel) { unrollLongLoops(module_, kernel); });
    onKernels("join branches", [&](Function& kernel) { joinBranches(module_, kernel); });
    onKernels("simplify", [&](Function& kernel) { simplify(module_, kernel); });
    if (!target_.isSanitized)
      onKernels("forward elements", [&](Function& kernel) { forwardElementsIn(module_, kernel); });
    run("widen accesses", widenAccesses);
    forAnyGpu();
    improve("inline routines", inlineRoutines);
    improve("promote private arrays",
            [&](Module& m, Function& kernel) { return promotePrivateArrays(m, kernel, target_.isSanitized); });
    run("remove uncalled routines", removeUncalledRoutines);
    run("pair sines and cosines", pairSinesAndCosines);
    run("expand math", [&](Module& m) { expandMath(m, target_); });
    run("expand arithmetic", [&](Module& m) { legalizeArithmetic(m, target_); });
    onKernels("compute addresses", [&](Function& kernel) { computeAddresses(module_, kernel); });
    onKernels("place computations", [&](Function& kernel) { placeComputations(module_, kernel); });
  }

  void forOpenClC() const {
    run("expand tensor ops", expandTensorOps);
    // A CPU's compiler makes vectors of neighbouring threads, which these would hinder.
    if (target_.isGpu()) {
      run("widen accesses", widenAccesses);
      if (target_.hasSubnormals) run("pair sines and cosines", pairSinesAndCosines);
    }
    onKernels("emulate warps", [&](Function& kernel) {
      emulateWarps(module_, kernel, kernel.groupSize != 0 ? kernel.groupSize : target_.groupThreads);
    });
    onKernels("converge at barriers", [&](Function& kernel) { convergeAtBarriers(module_, kernel); });
    forAnyGpu();
  }

  void forAnyGpu() const {
    run("lower faults", [&](Module& m) { lowerFaults(m, target_); });
    run("lower parallel loops", lowerParallelLoops);
    run("lower atomics", [&](Module& m) { lowerAtomics(m, target_); });
  }

  void run(std::string_view name, const std::function<void(Module&)>& pass) const {
    options_.observer.run(module_, "legalising: " + std::string(name), pass);
  }

  void onKernels(std::string_view name, const std::function<void(Function&)>& pass) const {
    run(name, [&](Module& m) {
      for (Function& kernel : m.kernels) pass(kernel);
    });
  }

  // For a pass that tells whether it has left work for the simplifier.
  void improve(std::string_view name, const std::function<bool(Module&, Function&)>& pass) const {
    onKernels(name, [&](Function& kernel) {
      if (pass(module_, kernel)) simplify(module_, kernel);
    });
  }

  Module& module_;
  const ir::Target& target_;
  const LegalizeOptions& options_;
};

}  // namespace

void legalize(Module& module, const ir::Target& target, const LegalizeOptions& options) {
  const HostSetAside host(module);
  module.routines.clear();
  // A kernel may be a copy that shares its ops with one that the runtime still consults.
  for (Function& kernel : module.kernels) Cloner{module}.append(kernel.body, std::exchange(kernel.body.ops, {}));
  Legalizer(module, target, options).run();
  ir::verify(module, "legalisation");
}

}  // namespace tornado::passes
