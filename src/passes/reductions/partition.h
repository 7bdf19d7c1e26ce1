// Shares a nest of parallel loops among a few groups of threads, so that each thread runs many iterations and can keep
// something from one to the next. A group takes a contiguous part of the nest, and its threads take turns in it:
//
//   parallel y < rows                  for (y = the group's first row + thread / 64; y < its last; y += 4)
//     parallel x < columns     ->        for (x = thread % 64; x < columns; x += 64)
//
// With more groups than rows, the groups of one row split it in the same way. Each loop works out its own part from its
// own count, so a triangular nest needs nothing special.
#pragma once

#include <array>
#include <vector>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

inline constexpr int kMostReducingGroups = 1024;

// Any layout is right for any counts.
struct GroupLayout {
  std::array<int, 3> threads{1, 1, 1};  // side by side along each axis: powers of two
  // The groups share the loops down to this axis. They are ordered as their iterations are, so along the axes above it
  // a group has one thread.
  int innermostSplit = 0;
};

class Partition {
 public:
  // Takes the kernel's code, and leaves it an empty kernel of fixed groups.
  Partition(ir::Module& module, ir::Function& kernel, const GroupLayout& layout);

  int threads() const { return threads_[0] * threads_[1] * threads_[2]; }
  // Holds that code. Each thread comes to its end, even one that fails a check.
  ir::Op& block() const { return *block_; }
  // The numbers of the running iteration, outermost first, which are visible in the innermost loop.
  const std::vector<ir::Value*>& position() const { return position_; }

  // A group's first thread to fail a check need not be the one with the earliest iteration. So a check only leaves the
  // block, and this, which the whole group runs after it, has that one thread report.
  void reportEarliestFault(ir::Builder& builder) const;

 private:
  // The groups that share a loop.
  struct Team {
    ir::Value* groups;
    ir::Value* group;
  };

  void visit(ir::Region& region, Team team, std::vector<ir::Value*> position, size_t depth);
  void appendLoop(ir::Builder& builder, ir::Op& parallel, Team team, std::vector<ir::Value*> position, size_t depth);
  ir::Value* isFirstOfThoseWhoRepeat(ir::Builder& builder, Team team, size_t depth) const;
  ir::Value* threadAlong(ir::Builder& builder, int axis) const;

  ir::Module& module_;
  std::array<int, 3> threads_;
  int innermostSplit_;
  size_t dimensions_;
  ir::Op* block_;
  std::vector<ir::Value*> position_;
  std::vector<ir::Op*> checks_;
  std::vector<ir::Op*> ends_;  // the other jumps out of the block
};

}  // namespace tornado::passes
