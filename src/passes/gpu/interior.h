// The box of iterations in which tests for the edges, such as `x + 1 < width` or `max(x - 1, 0)`, all go the same way.
#pragma once

#include <array>

#include "passes/specialize/nest.h"

namespace tornado::passes {

// For dimensions 0 and 1: the first index and the one past the last, as i64 values on the host.
struct Box {
  std::array<ir::Value*, 2> begin;
  std::array<ir::Value*, 2> end;
};

// Replaces those tests by their outcomes, after which the nest's body is right only inside the box.
Box restrictToInterior(Version& version, const Nest& nest);

}  // namespace tornado::passes
