#include "passes/gpu/tune.h"

#include <algorithm>
#include <map>

#include "passes/analysis/subscripts.h"
#include "passes/gpu/coarsen.h"
#include "passes/gpu/tile.h"
#include "passes/reductions/combine.h"
#include "passes/simplify/simplify.h"
#include "passes/specialize/unroll.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// In groups, along y and z.
constexpr int kMaxGridSize = 65535;

// Masks the row lengths and offsets that are expected to be multiples of a run. That changes no value, but shows the
// alignment to later passes.
void showAlignment(Version& version, const Nest& nest) {
  Subscripts subscripts;
  std::map<uint32_t, Value*> factors;
  ir::walk(nest.loops[0]->body(), [&](const Op& op) {
    if (op.memory == nullptr || op.operands.empty()) return;
    for (const auto& [variables, coefficient] : subscripts.of(op.operands[0]).terms()) {
      for (const uint32_t variable : variables) factors[variable] = subscripts.valueOf(variable);
    }
  });
  ir::Region start;
  ir::Builder b(version.module, start, nest.loops[0]->location);
  ValueMap masked;
  for (const auto& [id, factor] : factors) {
    Value* onHost = factor->type == ir::kI32 ? version.onHost(factor) : nullptr;
    if (onHost != nullptr && version.assumeMultiple(onHost, kRun))
      masked[factor] = named(b.apply(And, {version.inKernel(onHost, factor->name), b.i32(-kRun)}), factor->name);
  }
  substitute(nest.body(), masked);
  nest.body().insert(nest.body().begin(), start.ops.begin(), start.ops.end());
}

std::optional<Nest> prepare(Version& version) {
  std::optional<Nest> nest = makeNest(version, version.kernel);
  if (nest) showAlignment(version, *nest);
  return nest;
}

// Saves the loops that stride over the iterations.
bool giveEachIterationAThread(Version& version) {
  if (version.kernel.mapping != ir::Mapping::Loops || version.kernel.dimensions == 0 || !version.assumeNoGrid() ||
      ir::contains(*version.kernel.body.ops[0], [](const Op& op) { return op.is(&attr::Parallel::isRagged); })) {
    return false;
  }
  for (int d = 0; d < version.kernel.dimensions; d++) {
    const int most = d == 0 ? INT32_MAX - 1024 : kMaxGridSize;
    if (!version.assume(version.host(Le, {version.extent[d], version.i32(most)}))) return false;
  }
  if (version.kernel.groupWidth == 0) version.kernel.groupWidth = kWarpThreads;
  return true;
}

// Where neighbours loop for different times, a compact warp waits less than a line of threads. A C compiler does not
// unroll a loop with several exits by itself.
void fitToDivergentLoops(ir::Function& kernel, const Nest& nest) {
  constexpr int kCompactWidth = 8;
  constexpr int kShortLoop = 40;
  constexpr int kUnroll = 8;
  const Variance variance(nest.body(), nest.indices);
  ir::walk(nest.loops[0]->body(), [&](Op& op) {
    if (op.code != Loop || variance.ofControl(op) == 0) return;
    if (ir::contains(op, [](const Op& part) { return part.memory != nullptr; })) return;
    kernel.groupWidth = kCompactWidth;
    if (weightOf({{&op}}) <= kShortLoop) op.get<attr::Loop>().unroll = kUnroll;
  });
}

bool unrollAndCoarsen(Version& version) {
  const std::optional<Nest> nest = makeNest(version, version.kernel);
  if (!nest || !mayInterleave(nest->body()) || regroupingOf(version.kernel) == Regrouping::Forbidden) return false;
  if (unrollShortLoops(version, *nest)) simplify(version.module, version.kernel);
  showAlignment(version, *nest);
  return coarsen(version, *nest);
}

bool isLoops(const ir::Function& kernel) {
  return kernel.mapping == ir::Mapping::Loops && kernel.dimensions > 0 && kernel.provenance.nest < 0;
}

}  // namespace

void mapToThreads(ir::Module& module, const Expectation& expectation, const TuningOptions& options) {
  const auto tile = [&](Version& version) {
    const std::optional<Nest> nest = options.tiling ? prepare(version) : std::nullopt;
    return nest && tileContraction(version, *nest, options.gpu);
  };
  const auto runs = [](Version& version) { return unrollAndCoarsen(version) && giveEachIterationAThread(version); };
  const auto plain = [](Version& version) {
    if (const std::optional<Nest> nest = prepare(version)) fitToDivergentLoops(version.kernel, *nest);
    return giveEachIterationAThread(version);
  };
  addVersions(module, expectation, isLoops, {tile, runs, plain});
}

void mapToPlainThreads(ir::Module& module, const Expectation& expectation) {
  // With no surplus threads there is no test of the index, which keeps a CPU's compiler from making vectors.
  const auto exact = [](Version& version) {
    constexpr int kRow = 64;
    for (int d = 0; d < version.kernel.dimensions; d++) {
      if (!version.assume(version.host(Gt, {version.extent[d], version.i32(1)}))) return false;
    }
    version.kernel.groupSize = kRow;
    return version.assumeMultiple(version.extent[0], kRow) && giveEachIterationAThread(version);
  };
  addVersions(module, expectation, isLoops, {exact, giveEachIterationAThread});
}

}  // namespace tornado::passes
