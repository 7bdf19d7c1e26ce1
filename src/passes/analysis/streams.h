// For cost models: how a nest's accesses to buffers are expected to move with its loops. Neighbours, such as the points
// of a stencil, are one stream.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "passes/specialize/version.h"

namespace tornado::passes {

struct Stream {
  struct Motion {
    const ir::Op* loop;
    int64_t stride;    // in elements; zero only if the index does not depend on the loop
    int64_t low = 0;   // the stream's accesses lie from so many iterations before the first
    int64_t high = 0;  // to so many after it
  };
  // What a box of iterations touches.
  struct Reach {
    double elements = 1;
    double run = 1;  // how many of them lie side by side
  };

  const ir::Op* first = nullptr;
  int accesses = 1;
  int64_t fields = 1;           // elements side by side that no loop steps through, as in a record
  std::vector<Motion> motions;  // for each `for` around it, from the outside in

  const ir::Memory& memory() const { return *first->memory; }
  bool isIn(const ir::Op& loop) const;
  int64_t strideAlong(const ir::Op& loop) const;
  // The function gives the box's iterations of each loop.
  Reach reach(const std::function<int64_t(const ir::Op&)>& extentOf) const;
};

// Of the loads, stores and atomics, in the order of the code.
std::vector<Stream> streamsOf(Version& version);

}  // namespace tornado::passes
