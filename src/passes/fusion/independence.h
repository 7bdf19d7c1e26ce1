// Proves that launches of element-wise kernels may run as one loop nest: they have the same iterations, and wherever
// one writes an array that another uses, each iteration keeps to elements of its own. Counts, offsets and strides are
// run-time values, so the proof is for given arguments.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "passes/fusion/elementwise.h"

namespace tornado::passes {

// One launch.
struct FusionPart {
  const ElementwiseKernel* kernel = nullptr;
  std::vector<size_t> arrays;           // by Memory::id; parts give the same number to the same array, counting from 0
  std::vector<ir::Bits> scalars;        // for the kernel's parameters
  const ir::Function* start = nullptr;  // a kernel that sets start values before it
};

// offset + the sum of strides[d] * the counter at depth d, in wrapping int arithmetic.
struct Subscript {
  int32_t offset = 0;
  std::array<int32_t, 3> strides{};
  bool operator==(const Subscript&) const = default;
};

// An array that one part writes and another uses.
struct SharedArray {
  size_t array = 0;
  Subscript first;  // of its first access
  // For each of its accesses, part by part: the distance from the first, as between the fields of a Float4.
  std::vector<int32_t> lanes;
  bool operator==(const SharedArray&) const = default;
};

struct FusedLayout {
  std::array<int32_t, 3> counts{};  // by depth
  std::vector<SharedArray> shared;
  bool operator==(const FusedLayout&) const = default;
};

class Independence {
 public:
  // The parts outlive this, and only their scalars change.
  explicit Independence(std::span<const FusionPart> parts);

  // For the parts' scalars as they are now. It does not allocate.
  bool prove();
  // After prove() has succeeded.
  const FusedLayout& layout() const { return layout_; }

 private:
  // Of an index's polynomial.
  struct Term {
    uint32_t coefficient = 0;
    std::optional<size_t> depth;            // of the loop whose counter it has
    std::vector<const ir::Value*> factors;  // the others
  };
  struct Access {
    const FusionPart* part = nullptr;
    const ir::Op* op = nullptr;
    std::vector<Term> terms;
  };

  static std::vector<Term> termsOf(const FusionPart& part, const ir::Op& access);
  static std::optional<Subscript> subscriptOf(const Access& access);
  bool proveCounts();
  bool prove(SharedArray& array, std::span<const Access> accesses) const;

  std::span<const FusionPart> parts_;
  bool isPossible_ = true;
  std::vector<std::vector<Access>> accesses_;  // for each of layout_.shared
  FusedLayout layout_;
};

}  // namespace tornado::passes
