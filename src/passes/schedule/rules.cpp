#include "passes/schedule/rules.h"

#include "passes/schedule/rules/cpu_lanes.h"

namespace tornado::passes {

std::vector<Rule> rulesFor(const ir::Target& target) {
  switch (target.threads) {
    case ir::Target::Threads::Lanes: return {rules::giveLanes};

    case ir::Target::Threads::Groups: return {};

    case ir::Target::Threads::Plain: break;
  }
  return {};
}

}  // namespace tornado::passes
