// For the cost model of rules/rows.h: how a loop within a row moves through the buffers.
#pragma once

#include <cstdint>

#include "passes/schedule/loop_nest.h"

namespace tornado::passes::rules {

struct RowTraffic {
  // Accesses, by which threads would have to make them together for them to be coalesced.
  int along = 0;      // neighbouring iterations of the loop
  int across = 0;     // neighbouring rows
  int blocks = 0;     // neighbouring iterations of an inner loop, which gets another block from each of the loop's
  int revisits = 0;   // the same, but always the same block
  int scattered = 0;  // none
  int common = 0;     // loads that are the same for all rows

  int loadedBytes = 0;  // by an iteration, of the row's own
  int blockBytes = 0;   // those of them that are in blocks
  int widestBytes = 1;  // of an element
  int narrowestBytes = 8;
  int alignment = 4;       // in elements, of where the accesses along the row start: 1, 2 or 4
  int64_t innerTrips = 1;  // the most that an access is made in an iteration
  int mapWeight = 0;       // of an iteration, apart from the chain
  int chainWeight = 0;     // of what depends on the carried values

  int own() const { return along + across + blocks + revisits + scattered; }
};

RowTraffic trafficOf(const LoopNest& nest, const ir::Op& row, const ir::Op& loop);

}  // namespace tornado::passes::rules
