// A kernel's parallel loops as a box of iterations, with all the work in the innermost.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/rewriting/for_loops.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

// Each list is by launch dimension, so the innermost loop comes first.
struct Nest {
  std::vector<ir::Op*> loops;
  std::vector<ir::Value*> indices;
  std::vector<ir::Value*> counts;  // on the host

  size_t depth() const { return loops.size(); }
  std::vector<ir::Op*>& body() const { return loops.front()->body().ops; }
};

// Moves what the outer loops compute into the innermost one. Fails if they do more than compute and load, or if the
// host cannot know a count.
std::optional<Nest> makeNest(Version& version, ir::Function& kernel);

// Whether the ops only compute, load and store: no check, atomic, or shared or private array. Such iterations can be
// interleaved, repeated in part and reordered.
bool isPlain(std::span<ir::Op* const> ops);

// The same, but they may also `reduce`, which must run exactly once for each iteration.
bool mayInterleave(std::span<ir::Op* const> ops);

// Requires of the version that no loop is empty.
bool assumeNotEmpty(Version& version, const Nest& nest);

}  // namespace tornado::passes
