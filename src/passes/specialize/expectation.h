// What a task is likely to be given. Passes choose by it, but it never decides a result: whatever they take from it,
// the host tests before each launch.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/ir.h"

namespace tornado::passes {

// What the entry function's `group_size`, `group_count` and `has_grid` give.
struct GridFacts {
  bool given = false;
  std::array<int32_t, 3> groupSize{1, 1, 1};
  std::array<int32_t, 3> groupCount{1, 1, 1};

  bool operator==(const GridFacts&) const = default;
  ir::Bits valueOf(const ir::Op& op) const;
};

struct Expectation {
  std::vector<ir::Bits> parameters;  // of the entry function; empty if unknown
  std::optional<GridFacts> grid;
};

// The expected values of the entry function.
class Forecast {
 public:
  Forecast(const ir::Module& module, const Expectation& expectation);

  std::optional<ir::Bits> of(const ir::Value* value);
  // Of an `if`: false if it chooses between versions of one launch and is not expected to take this region.
  bool isLikely(const ir::Op& op, const ir::Region& region);

 private:
  std::optional<GridFacts> grid_;
  std::unordered_map<const ir::Value*, std::optional<ir::Bits>> known_;
};

// By their place in Module::kernels. The others need compiling only if they are launched after all.
std::vector<bool> likelyKernels(const ir::Module& module, const Expectation& expectation);

}  // namespace tornado::passes
