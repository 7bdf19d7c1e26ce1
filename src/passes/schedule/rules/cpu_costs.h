// Estimates the cycles that one core takes for a nest, for each way of giving a loop the SIMD lanes. What matters most
// is how each access moves from lane to lane, and from one iteration of the innermost loop to the next.
#pragma once

#include <span>
#include <vector>

#include "passes/analysis/typical_iteration.h"
#include "passes/schedule/loop_nest.h"

namespace tornado::passes {

// Of a reduction whose own iterations take the lanes.
inline constexpr int kPartialResults = 32;

class CpuCosts {
 public:
  explicit CpuCosts(LoopNest& nest) : typical(nest.version), nest_(nest) {}

  TypicalIteration typical;

  // One loop of the band has the lanes. Unless it is null, `tile` runs inside that one, and the others outside.
  double withLanes(std::span<ir::Op* const> band, const ir::Op& lanes, const ir::Op* tile);

  struct Choice {
    double cycles = 0;
    std::vector<const ir::Op*> lanes = {};
  };
  // The band is scalar, and loops inside it have lanes where that pays.
  Choice withInnerLanes(std::span<ir::Op* const> band);

  // Of the arrays, as far as the nest touches them.
  double footprintBytes();

  // Whether a loop inside `loop` makes this load alike in all its iterations, and it differs between the lanes.
  // `around` are the loops around the load.
  bool isRepeatedBy(const ir::Op& load, const ir::Op& loop, const ir::Op& lanes, std::span<const ir::Op* const> around);
  // Whether a copy would pay for such a load.
  bool isWorthPacking(const ir::Op& load, const ir::Op& loop, const ir::Op& lanes);

 private:
  struct Place {
    const ir::Op* lanes = nullptr;
    std::vector<const ir::Op*> loops = {};  // inside the loop that has the lanes, or else all of them
    const ir::Op* tile = nullptr;
  };

  Choice ofOps(std::span<ir::Op* const> ops, const Place& place);
  Choice ofLoop(const ir::Op& loop, const Place& place);
  double ofVectors(const ir::Op& lanes, std::span<ir::Op* const> work, const ir::Op* tile);
  double ofArithmetic(const ir::Op& op, const Place& place);
  double ofAccess(const ir::Op& op, const Place& place);
  double ofMoving(const ir::Op& op, const Place& place);
  double ofMisses(const ir::Op& op, const Place& place);
  bool varies(const ir::Value* value, const Place& place) const;

  LoopNest& nest_;
};

}  // namespace tornado::passes
