// The elements that some loads reach while a few counters run through short, constant ranges, as a box. For
//
//   a[(y + ty + dy) * n + x + tx + dx]      with ty < 8, tx < 32 and dy, dx < 3
//
// the box has a side of 10 in steps of n, and one of 34 in steps of 1. An index that is not a sum has a side for each
// sum of counters that it is made from: `ty + dy` in `a[min(y + ty + dy, m) * n]`, and `ty` in `a[rows[y + ty] * n]`.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "passes/analysis/subscripts.h"

namespace tornado::passes {

struct TileFootprint {
  // A value that is `rest + factor * position` along its side.
  struct Input {
    ir::Value* value;
    Polynomial rest;
    int64_t factor;
  };
  // A load's position along a side is its offset plus the sum of each counter times its step.
  struct Side {
    std::map<Polynomial::Variable, int64_t> steps;  // by counter
    std::vector<int64_t> offsets;                   // by load
    int64_t low = 0;                                // the least position
    int64_t extent = 1;
    Polynomial unit;  // what a position adds to the index
    std::vector<Input> inputs;
  };

  std::vector<ir::Op*> loads;
  std::vector<Side> sides;
  Polynomial base;     // the index, but for the sides' units. It depends on the counters only through the inputs
  bool isFull = true;  // if all the loads run, they reach every element of the box
};

struct TileCounters {
  struct Range {
    int64_t begin;
    int64_t count;
  };
  const Variance& variance;                                       // with the counters as its roots
  std::function<std::optional<Range>(const ir::Value*)> rangeOf;  // nothing for any other value
};

// The loads are of one memory. Those whose indices differ by a few steps share a box. One that has no box is left out.
std::vector<TileFootprint> footprintsOf(const std::vector<ir::Op*>& loads, const TileCounters& counters,
                                        Subscripts& subscripts);

}  // namespace tornado::passes
