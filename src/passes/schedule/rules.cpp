#include "passes/schedule/rules.h"

#include "passes/schedule/rules/cpu_lanes.h"
#include "passes/schedule/rules/rows.h"

namespace tornado::passes {

std::vector<Rule> rulesFor(const ir::Target& target) {
  switch (target.threads) {
    case ir::Target::Threads::Lanes: return {rules::giveLanes};

    case ir::Target::Threads::Groups: return {rules::shareRows, rules::shareSegments};

    case ir::Target::Threads::Plain: break;
  }
  return {};
}

}  // namespace tornado::passes
