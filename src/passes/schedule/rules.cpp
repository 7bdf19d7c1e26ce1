#include "passes/schedule/rules.h"

#include "passes/schedule/rules/cpu_lanes.h"
#include "passes/schedule/rules/group_tiles.h"
#include "passes/schedule/rules/rows.h"
#include "passes/schedule/rules/thread_for_each.h"
#include "passes/schedule/rules/thread_tiles.h"

namespace tornado::passes {

std::vector<Rule> rulesFor(const ir::Target& target) {
  switch (target.threads) {
    case ir::Target::Threads::Lanes: return {rules::giveLanes};

    case ir::Target::Threads::Groups:
      return {rules::groupTilesForProducts, rules::wideThreadTiles, rules::groupTilesForWindows, rules::shareRows,
              rules::shareSegments,         rules::groupTiles,      rules::tallThreadTiles,      rules::threadForEach};

    case ir::Target::Threads::Plain: break;
  }
  return {rules::threadForEachInWholeRows, rules::threadForEach};
}

}  // namespace tornado::passes
