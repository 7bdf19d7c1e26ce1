// Makes one kernel of several element-wise launches, once Independence has proven that they allow it.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "passes/fusion/independence.h"

namespace tornado::passes {

// A lowered module. Its memories are the parts' arrays, in the order of their numbers, and its entry function takes
// the parts' scalars, one part after another. It serves for any layout with the same lanes. Of the stores, it
// leaves out those to `unstored`.
ir::Module fuse(std::span<const FusionPart> parts, const FusedLayout& layout, const std::set<size_t>& unstored);

// An array through which the parts only hand values on. The fused kernel need not store it: as long as its sources
// stay as they are, a kernel that stores nothing else can make up for that later.
struct Intermediate {
  size_t array = 0;
  std::set<size_t> sources;  // no part writes them
};

std::vector<Intermediate> findIntermediates(std::span<const FusionPart> parts, const FusedLayout& layout);

}  // namespace tornado::passes
