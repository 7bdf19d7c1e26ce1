#include "passes/pipeline/legalize.h"

#include <utility>

#include "ir/builder.h"
#include "ir/verifier.h"
#include "passes/arithmetic/multiply_add.h"
#include "passes/converge/converge.h"
#include "passes/legalize/arithmetic.h"
#include "passes/legalize/exact_exits.h"
#include "passes/legalize/hide_counters.h"
#include "passes/legalize/sincos.h"
#include "passes/legalize/wide_access.h"
#include "passes/math/expand_math.h"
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
    const VectorOptions vectors{.narrowLanes = target_.vectorBytes >= 32 ? 8 : 4,
                                .hasDoubleLength = target_.vectorBytes == 64,
                                .registers = options_.registers};
    onKernels("vectorize", [&](Function& kernel) {
      const Vectorized vectorized = vectorize(module_, kernel, vectors);
      kernel.lanes = vectorized.lanes;
      kernel.gathersAcrossRows = vectorized.gathersAcrossRows;
    });
  }

  void forCudaC() const {
    run("widen accesses", widenAccesses);
    run("pair sines and cosines", pairSinesAndCosines);
    run("hide compared counters", hideComparedCounters);
    run("make exits exact", makeExitsExact);
  }

  void forPtx() const {
    run("widen accesses", widenAccesses);
    run("pair sines and cosines", pairSinesAndCosines);
    run("expand math", [&](Module& m) { expandMath(m, target_); });
    run("legalize arithmetic", [&](Module& m) { legalizeArithmetic(m, target_); });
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
  }

  void run(std::string_view name, const std::function<void(Module&)>& pass) const {
    options_.observer.run(module_, name, pass);
  }

  void onKernels(std::string_view name, const std::function<void(Function&)>& pass) const {
    run(name, [&](Module& m) {
      for (Function& kernel : m.kernels) pass(kernel);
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
  Legalizer(module, target, options).run();
  ir::verify(module, "legalisation");
}

}  // namespace tornado::passes
