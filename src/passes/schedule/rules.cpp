#include "passes/schedule/rules.h"

namespace tornado::passes {

std::vector<Rule> rulesFor(const ir::Target& target) {
  switch (target.threads) {
    case ir::Target::Threads::Lanes: return {};

    case ir::Target::Threads::Groups: return {};

    case ir::Target::Threads::Plain: break;
  }
  return {};
}

}  // namespace tornado::passes
