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
  std::unordered_map<uint32_t, ir::Bits> lengths{};  // in elements, by Memory::id
};

// The expected values of the entry function. Inside a loop of the host, such as a time loop, they are those of an
// iteration in the middle.
class Forecast {
 public:
  // How many consecutive iterations it knows.
  static constexpr size_t kHorizon = 3;

  Forecast(const ir::Module& module, const Expectation& expectation);

  std::optional<ir::Bits> of(const ir::Value* value, size_t iterationsLater = 0);
  // Whether a condition is expected to fail, or to hold only by the luck of that iteration.
  bool doubts(const ir::Value* condition);
  // Of an `if`: false if it chooses between versions of one launch and is not expected to take this region.
  bool isLikely(const ir::Op& op, const ir::Region& region);

 private:
  using Moment = std::unordered_map<const ir::Value*, std::optional<ir::Bits>>;

  std::optional<ir::Bits> at(Moment& moment, const ir::Value* value) const;
  void enter(const ir::Op& loop, Moment& moment, int64_t quarter, int64_t later) const;
  Moment next(const ir::Op& loop, const ir::Op& jump, const Moment& outside, Moment now) const;

  std::optional<GridFacts> grid_;
  std::unordered_map<uint32_t, ir::Bits> lengths_;
  // Those in the middle, and then one a quarter and one three quarters of the way.
  std::array<Moment, kHorizon + 2> moments_;
};

// By their place in Module::kernels. The others need compiling only if they are launched after all.
std::vector<bool> likelyKernels(const ir::Module& module, const Expectation& expectation);

}  // namespace tornado::passes
