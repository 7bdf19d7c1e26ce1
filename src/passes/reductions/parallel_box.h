// A kernel's parallel loops as a box of iterations, with all the work in the innermost.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/rewriting/for_loops.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

// Each list is by launch dimension, so the innermost loop comes first.
struct ParallelBox {
  std::vector<ir::Op*> loops;
  std::vector<ir::Value*> indices;
  std::vector<ir::Value*> counts;  // on the host

  size_t depth() const { return loops.size(); }
  std::vector<ir::Op*>& body() const { return loops.front()->body().ops; }
};

// Moves what the outer loops compute into the innermost one. Fails if they do more than compute and load, or if the
// host cannot know a count.
std::optional<ParallelBox> makeParallelBox(Version& version, ir::Function& kernel);

}  // namespace tornado::passes
