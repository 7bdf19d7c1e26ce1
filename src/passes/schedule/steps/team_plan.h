// Who does what in a group that `team` makes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>

#include "passes/rewriting/for_loops.h"

namespace tornado::passes::steps {

enum class Sharing : uint8_t { Along, Across, Once };

struct TeamPlan {
  const ir::Op& row;
  int rows = 1;  // in a group
  int threads = 1;
  std::unordered_map<const ir::Op*, Sharing> shared;  // loops, whose iterations are the members of a row's team

  static int membersOf(const ir::Op& loop) { return static_cast<int>(ir::endOf(loop)->bits); }
  // How often each thread runs the loop's body.
  int passesOf(const ir::Op& loop) const {
    return shared.at(&loop) == Sharing::Once ? 1 : std::max(1, rows * membersOf(loop) / threads);
  }
  bool holdsShared(const ir::Op& op) const {
    return ir::contains(op, [&](const ir::Op& part) { return shared.contains(&part); });
  }
};

}  // namespace tornado::passes::steps
