// Lets tasks run on a part of their arrays at a time. A batch is a range of iterations of all their outermost
// @Parallel loops. Counters, lengths and checks stay global; only the accesses are moved to where the part is.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "ir/ir.h"
#include "passes/analysis/footprint.h"

namespace tornado::passes {

struct BatchTask {
  std::string name;
  ir::Module* module = nullptr;       // not yet lowered
  std::span<const ir::Bits> scalars;  // for the entry function
  std::vector<size_t> arrays;         // by Memory::id, for the Argument memories: places in `arrayBytes`
  std::set<size_t> assumed;           // set here: the scalars for whose values the result holds
};

// An array of which each batch needs only a part.
struct Slice {
  size_t array = 0;
  size_t elementBytes = 0;
  Footprint footprint;  // if it is written, those of different iterations are disjoint
  bool written = false;
  bool needsContents = true;
};

struct Batching {
  Interval iterations;
  int64_t iterationsPerBatch = 1;
  std::vector<Slice> slices;  // every other array has at most `batchBytes`, and stays whole
};

// Proves that running all the tasks on one batch after another gives the result of running them in order, and rewrites
// them for that. Each entry function gets more i32 parameters: the batch's first iteration and its end, and for each
// slice the index of the element that is first in its buffer. Throws Error(Unsupported) with the obstacle.
Batching splitIntoBatches(std::span<BatchTask> tasks, std::span<const size_t> arrayBytes, size_t batchBytes);

}  // namespace tornado::passes
