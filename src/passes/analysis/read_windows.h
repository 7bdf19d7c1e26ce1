// Finds the consecutive elements of an array that a short loop reads, together with the loops in it.
#pragma once

#include <span>
#include <vector>

#include "passes/specialize/version.h"

namespace tornado::passes {

// Iteration j reads within the `reach` elements from start + stride * j, and reads the first and the last of them.
struct Window {
  // Its element is so far into that part.
  struct Read {
    ir::Op* load;
    int offset;
    std::vector<std::pair<ir::Value*, int>> strides;  // of the inner loops' counters
  };

  ir::Memory* memory = nullptr;
  int stride = 0;
  int reach = 0;
  bool hasGaps = false;  // an iteration skips elements of its part, or some lie between two parts
  std::vector<Read> reads;
};

// Those of the loads that make up windows of moderate size, mostly read, and read in inner loops. The loop counts from
// 0 to at most `most`. Strides and inner bounds that come from arguments are assumed to stay what they are.
std::vector<Window> windowsOf(Version& version, ir::Op& loop, int most, std::span<ir::Op* const> loads);

// Computes the window's start, for a builder that stands before the loop.
ir::Value* startOf(ir::Builder& builder, ir::Op& loop, const Window& window);

}  // namespace tornado::passes
