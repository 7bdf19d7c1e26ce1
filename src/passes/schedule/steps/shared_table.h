// A shared array that holds a footprint: how it is laid out, how a group fills it, and where a load finds its element.
#pragma once

#include <vector>

#include "passes/analysis/bounds.h"
#include "passes/analysis/sample.h"
#include "passes/analysis/tile_footprint.h"
#include "passes/schedule/loop_nest.h"

namespace tornado::passes::steps {

// What the tables that are filled at one place have in common.
struct Staging {
  LoopNest& nest;
  const Variance& variance;         // with the counters that the tables cover as its roots
  ValueSet later;                   // the values that are not yet defined at that place
  std::vector<ir::Value*> threads;  // the counters of the loops that are bound to threads, innermost first
  std::vector<ir::Value*> copies;   // those of the parallel loops within a thread, likewise
  ir::Value* thread = nullptr;      // its number
  int threadCount = 1;
  Subscripts subscripts;
  Sample sample{nest.version};
  BoundsAnalysis bounds{nest.version};

  bool mustRecompute(const ir::Value* value) const { return variance.of(value) != 0 || later.contains(value); }
};

class SharedTable {
 public:
  // `kept` is the first load's result, or something computed from that alone. If the loads do not surely reach the
  // whole footprint, the table is filled from indices that are clamped to the array.
  SharedTable(Staging& staging, TileFootprint footprint, ir::Value* kept, bool isReached);

  // Neighbouring threads fetch neighbouring elements into registers, and later store them.
  void appendFetch(ir::Builder& builder);
  void appendStores(ir::Builder& builder) const;
  ir::Value* appendRead(ir::Builder& builder, size_t load) const;

 private:
  // Of the elements that a thread fetches in one round: the first one's distance from the start of each side.
  struct Place {
    std::vector<ir::Value*> own;  // the part that differs between threads
    std::vector<int64_t> common;  // and the rest
    ir::Value* exists;
  };
  struct Fetched {
    Place place;
    std::vector<ir::Value*> values;
  };

  void orderByAddress();
  void layOut();
  int64_t padAgainstConflicts(const std::vector<size_t>& order, int64_t width);
  int turnsAtBanks(const std::vector<size_t>& order, int64_t width) const;
  std::vector<int64_t> readsOfAWarp() const;
  std::vector<int64_t> storesOfAWarp() const;
  int turnsFor(std::vector<int64_t> places, int64_t width) const;
  void joinSides();
  void chooseRun();
  Place placeOf(ir::Builder& b, int round) const;
  std::vector<ir::Value*> fetch(ir::Builder& b, const Place& place);
  std::vector<ir::Value*> loadRun(ir::Builder& b, ir::Value* index);
  ir::Value* compute(ir::Builder& b, const Polynomial& sum, ValueMap& values);
  ir::Value* compute(ir::Builder& b, ir::Value* value, ValueMap& values);
  ir::Value* clamp(ir::Builder& b, ir::Memory& memory, ir::Value* index);
  ir::Value* lengthOf(ir::Memory& memory);

  Staging& staging_;
  TileFootprint box_;  // its sides in the order of the source's addresses
  ir::Memory& source_;
  ir::Value* kept_;
  bool isReached_;
  int64_t elements_ = 1;
  int run_ = 1;                   // elements in one access to the source
  std::vector<int64_t> pitches_;  // by side
  ir::Memory* table_ = nullptr;
  std::vector<Fetched> fetched_;
};

}  // namespace tornado::passes::steps
