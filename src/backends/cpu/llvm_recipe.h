// What LLVM is asked to do with a kernel. Both parts go into the kernel cache's key.
#pragma once

#include <array>

namespace tornado::cpu {

// Kernels come already inlined, vectorised and scheduled, so most of -O2 would find nothing to do. What is left puts
// variables in registers, cleans up, and prepares loops: indvars widens the counters, so that addresses become steps.
inline constexpr const char* kLlvmPasses =
    "always-inline,"
    "function("
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),"
    "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,loop-unroll<O2;no-runtime;no-partial>,simplifycfg),"
    "globaldce";

inline constexpr std::array kLlvmOptions{
    // The processor reorders instructions itself, and this takes quadratic time in a long block.
    "-post-RA-scheduler=false",
    // Each of these passes takes quadratic time up to its limit, and the defaults are far beyond a kernel's needs.
    "-dag-maps-huge-region=100",
    "-cgpp-huge-func=200",
    "-large-interval-freq-threshold=32",
};

}  // namespace tornado::cpu
