// Chooses how a GPU's group takes a tile of a band: how many threads and how many jammed copies each loop gets, and
// what is staged in shared memory where. It tries the likely shapes against a model of arithmetic, shared and global
// traffic.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "passes/schedule/scheduler.h"

namespace tornado::passes::rules {

struct GroupTilePlan {
  struct Side {
    std::string loop;
    int threads = 1;
    int copies = 1;
    int run = 1;                 // of the copies, so many lie side by side in shared memory
    bool isInterleaved = false;  // neighbouring threads take neighbouring iterations, and not runs of them
  };
  struct Stage {
    std::string loop;  // empty for once in each group
    int slab = 1;      // iterations of it at a time
    std::vector<std::string> arrays;
  };

  std::vector<Side> sides;  // one for each loop of the band, with the one along x last
  std::vector<Stage> stages;
  int residentGroups = 0;
  // All that is often accessed is used again within a tile, and some of it differs between threads.
  bool reusesAll = false;
};

// Whether two loops of the band each use operands again that the other steps through, as those of a product do.
bool reusesBothWays(const LoopNest& nest);

// Nothing unless staging would save much.
std::optional<GroupTilePlan> planGroupTile(Scheduler& scheduler);

}  // namespace tornado::passes::rules
