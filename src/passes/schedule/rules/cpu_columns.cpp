#include "passes/schedule/rules/cpu_columns.h"

#include <algorithm>
#include <cstdlib>

#include "passes/schedule/rules/cpu_costs.h"

namespace tornado::passes::rules {
namespace {

using ir::Op;

constexpr double kCachedBytes = 8 << 20;
constexpr int kFewestColumns = 256;
constexpr int kMostColumns = 2048;
constexpr int kRowsAtOnce = 8;
constexpr int kHeaviestStep = 40;

bool walksDown(TypicalIteration& typical, const Op& loop, const Op& lanes) {
  if (typical.count(loop) < 8 * kRowsAtOnce || weightOf(workOf(loop)) > kHeaviestStep) return false;
  bool found = false;
  for (const Op* op : workOf(loop)) {
    if (!op->regions.empty() && containsOp(*op, ir::Opcode::For)) return false;
    if (op->memory == nullptr || op->operands.empty()) continue;
    const std::optional<int64_t> across = typical.stride(op->operands[0], lanes);
    if (across != 0 && across != 1) return false;
    found |= across == 1 && std::abs(typical.stride(op->operands[0], loop).value_or(0)) >= kFewestColumns;
  }
  return found;
}

}  // namespace

bool walkByRows(Scheduler& scheduler, const std::string& lanes) {
  LoopNest& nest = scheduler.nest;
  std::vector<std::string> walks;
  CpuCosts costs(nest);
  for (const Op* op : workOf(nest.loop(lanes))) {
    if (op->code == ir::Opcode::For && walksDown(costs.typical, *op, nest.loop(lanes))) walks.push_back(nameOf(*op));
  }
  // A block for each core.
  const int64_t share = (costs.typical.count(nest.loop(lanes)) + nest.target.processors - 1) / nest.target.processors;
  if (walks.empty() || share < kFewestColumns) return false;
  const int pays = costs.footprintBytes() > kCachedBytes ? 1 : 0;
  if (scheduler.choose({pays, 1 - pays}) == 0) return false;
  const int64_t blocks = (share + kMostColumns - 1) / kMostColumns;
  const int64_t width = ((share / blocks) + kPartialResults) / kPartialResults * kPartialResults;

  std::string columns = nest.unusedName(lanes + "_column");
  if (!scheduler.apply("split", lanes, columns, width, "short")) return false;
  std::vector<std::string> parts;
  for (const std::string& walk : walks) {
    const int rows = scheduler.choose({kRowsAtOnce, kRowsAtOnce / 2, 2 * kRowsAtOnce});
    if (!scheduler.apply("split", walk, nest.unusedName(walk + "_row"), rows, "short") ||
        !scheduler.apply("sink", columns, walk)) {
      return false;
    }
    parts.insert(parts.end(), {columns + "_before", columns});
    columns += "_after";
  }
  parts.push_back(columns);
  nest.note("columns by rows");
  return std::ranges::all_of(parts, [&](const std::string& part) {
    return nest.find(part) == nullptr || scheduler.apply("bind", part, "lanes");
  });
}

}  // namespace tornado::passes::rules
