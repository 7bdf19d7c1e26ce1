#include "passes/groups/order_races.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "ir/groups.h"
#include "passes/analysis/races.h"
#include "passes/groups/shared_updates.h"
#include "passes/groups/source_order.h"
#include "passes/groups/split_launch.h"
#include "passes/parallelize/iteration_space.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr int kMostRaces = 256;

struct Position {
  ir::Region* region;
  const Op* op;
};

// The ops around `wanted`, outermost first, and then itself.
bool findPath(ir::Region& region, const Op* wanted, std::vector<Position>& path) {
  for (Op* op : region.ops) {
    path.push_back({&region, op});
    if (op == wanted || std::ranges::any_of(op->regions, [&](ir::Region& arm) { return findPath(arm, wanted, path); }))
      return true;
    path.pop_back();
  }
  return false;
}

void addBarrier(ir::Module& module, const Race& race) {
  std::vector<Position> toEarlier;
  std::vector<Position> toLater;
  findPath(module.entry.body, race.earlier, toEarlier);
  findPath(module.entry.body, race.later, toLater);
  const Position position = race.loop != nullptr
                                ? *(std::ranges::find(toLater, race.loop, &Position::op) + 1)
                                : *std::ranges::mismatch(toLater, toEarlier, {}, &Position::op, &Position::op).in1;
  Op* barrier = module.newOp(Barrier, {}, race.later->location);
  barrier->get<attr::Barrier>().kind = race.isAcrossGroups ? ir::BarrierKind::Grid : ir::BarrierKind::Added;
  std::vector<Op*>& ops = position.region->ops;
  ops.insert(std::ranges::find(ops, position.op), barrier);
}

std::string describe(const Race& race) {
  const auto deed = [](const Op& op) {
    return fmt::format("{} at {}", op.code == Load ? "read" : op.code == Store ? "written" : "updated", placeOf(op));
  };
  const std::string& name = race.later->memory->name;
  return fmt::format("{} is {} and then {} by {}", name.empty() ? "an array" : "'" + name + "'", deed(*race.earlier),
                     deed(*race.later), race.isAcrossGroups ? "another group" : "another thread of the group");
}

}  // namespace

std::set<std::string> orderRaces(ir::Module& module, const Expectation& expectation) {
  std::set<std::string> report;
  if (!findRace(module.entry, expectation, true)) return report;
  putWaysInSourceOrder(module, module.entry);
  bool acrossGroups = true;
  for (int count = 0; const std::optional<Race> race = findRace(module.entry, expectation, acrossGroups); count++) {
    const std::string what = describe(*race);
    if (count == kMostRaces) {
      report.insert(what + ", which is NOT ordered, as there are too many races. The result is unspecified.");
      break;
    }
    if (race->isContested && makeUpdateAtomic(module, *race->earlier, *race->later, race->isAcrossGroups)) {
      report.insert(what + ", so the update is made atomic. Use an atomic, or a reduction.");
    } else if (race->isAcrossGroups && !canSplitLaunch(module.entry, *expectation.grid)) {
      report.insert(what + ", which is NOT ordered, as this kernel cannot be split. Make two tasks of it.");
      acrossGroups = false;
    } else {
      addBarrier(module, *race);
      const char* advice = race->isContested      ? "Only one of the values that they write is kept: use an atomic."
                           : race->isAcrossGroups ? "No barrier waits for other groups: make two tasks of it."
                                                  : "Call localBarrier() there.";
      report.insert(fmt::format("{}, so {} goes between. {}", what,
                                race->isAcrossGroups ? "a second launch" : "a barrier", advice));
    }
  }
  return report;
}

}  // namespace tornado::passes
