#include "passes/groups/fit_to_grid.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "ir/groups.h"
#include "ir/limits.h"
#include "passes/analysis/divergence.h"
#include "passes/analysis/rehearsal_script.h"
#include "passes/converge/converge.h"
#include "passes/groups/order_races.h"
#include "passes/groups/partial_warps.h"
#include "passes/groups/shared_updates.h"
#include "passes/rewriting/clone.h"
#include "support/error.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

// A `clear` with an operand gives its array's length.
void sizeArrays(ir::Region& region, Forecast& forecast, std::vector<int32_t>& lengths) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) sizeArrays(nested, forecast, lengths);
    if (op->code == Clear && !op->operands.empty()) {
      const std::optional<ir::Bits> length = forecast.of(op->operands[0]);
      if (!length) {
        fail(ErrorKind::Unsupported,
             "The size of this array is not known when the kernel is compiled. Compute it without a loop, or make the "
             "array as large as it may need to be.{}",
             ir::callChain(op->location));
      }
      op->memory->length = lengths.emplace_back(std::max<ir::Bits>(*length, 0));
      op->operands.clear();
      // A shared array is zeroed when its group starts.
      if (op->memory->space == ir::Space::Shared) continue;
    }
    region.ops.push_back(op);
  }
}

// Makes the barriers that order races plain ones. Returns whether there were any.
bool adoptAddedBarriers(ir::Function& kernel) {
  bool found = false;
  ir::walk(kernel.body, [&](Op& op) {
    if (op.code != Barrier || op.get<attr::Barrier>().kind != ir::BarrierKind::Added) return;
    op.get<attr::Barrier>().kind = ir::BarrierKind::Group;
    found = true;
  });
  return found;
}

void adoptAddedAtomics(ir::Function& kernel) {
  ir::walk(kernel.body, [](Op& op) {
    if (ir::isAtomic(op.code)) op.get<attr::Atomic>().isPartOfUpdate = false;
  });
}

}  // namespace

bool GridFit::covers(const GridFit& other) const {
  return std::ranges::equal(lengths, other.lengths, std::greater_equal()) &&
         std::ranges::includes(races, other.races) &&
         std::ranges::includes(updatesBySharedKey, other.updatesBySharedKey) && (masksWarps || !other.masksWarps) &&
         (!isSplit || (room.groups >= other.room.groups && room.threads >= other.room.threads));
}

std::string GridFit::warningFor(const ir::Function& kernel) const {
  if (races.empty()) return {};
  const char* separator = races.size() == 1 ? " " : "\n  ";
  return fmt::format("the threads of {} race:{}{}", kernel.name, separator, fmt::join(races, separator));
}

GridFit fitToGrid(ir::Module& module, const Expectation& expectation, bool keepsRaces) {
  ir::Function& kernel = module.entry;
  const GridFacts grid = expectation.grid.value_or(GridFacts{});
  GridFit fit;
  fit.room = roomFor(grid);

  Forecast forecast(module, {{}, grid});
  sizeArrays(kernel.body, forecast, fit.lengths);
  if (!fit.lengths.empty()) ir::checkLimits(module);

  if (!keepsRaces) makeUpdatesByKeyAtomic(module);
  const bool canRehearse = expectation.parameters.size() == kernel.parameters.size() &&
                           fit.room.threads / fit.room.groups <= ir::kMostGroupThreads;
  if (!keepsRaces && canRehearse && fit.room.threads > 1) {
    fit.updatesBySharedKey = makeUpdatesBySharedKeyAtomic(module, expectation);
    fit.races = orderRaces(module, expectation);
  }
  adoptAddedAtomics(kernel);
  fit.isSplit = hasGridBarrier(kernel);
  const bool dividesBarrier = adoptAddedBarriers(kernel) && Divergence::withinGroup(kernel).hasDivergentBarrier();

  fit.masksWarps = hasPartialWarps(kernel, grid);
  if (fit.masksWarps || dividesBarrier) {
    ir::Memory* waits = module.newMemory(kMaskName, ir::kI32, ir::Space::Private, 1);
    fit.masksWarps ? maskShuffles(module, waits) : expandWarpSums(module);
    convergeBeforeLowering(module, waits, fit.masksWarps);
  } else {
    expandWarpSums(module);
  }
  return fit;
}

ir::Module copyOfEntry(const ir::Module& module) {
  ir::Module copy;
  Cloner cloner{copy};
  copy.faultSites = module.faultSites;
  copy.entry = module.entry;
  for (const ir::Memory& memory : module.memories) cloner.memories[&memory] = &copy.memories.emplace_back(memory);
  for (ir::Value*& parameter : copy.entry.parameters) {
    const ir::Value* original = parameter;
    parameter = cloner.values[original] = copy.newValue(original->type, original->kind, nullptr, original->name);
  }
  ir::walk(module.entry.body, [&](const Op& op) {
    for (const ir::Value* operand : op.operands) {
      if (operand->isConstant()) cloner.values[operand] = copy.constant(operand->type, operand->bits);
    }
  });
  copy.entry.body.ops.clear();
  cloner.append(copy.entry.body, module.entry.body.ops);
  return copy;
}

}  // namespace tornado::passes
