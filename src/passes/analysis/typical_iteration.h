// For cost models: what a nest does in the middle of all its loops, with the arguments that it is expected to get.
// Subscripts are simply evaluated there, so clamps, remainders and triangular bounds need no cases of their own. The
// answers are estimates, and must never decide a result.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "passes/analysis/variance.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

class TypicalIteration {
 public:
  static constexpr size_t kMostLoops = 31;

  // Precondition: the kernel has no more `for` ops than that.
  explicit TypicalIteration(Version& version);

  // At least 1.
  int64_t count(const ir::Op& loop);
  // What an int grows by from one iteration of the loop to the next. Nothing if there is no pattern.
  std::optional<int64_t> stride(ir::Value* value, const ir::Op& loop);
  // Whether the value, or a bound of a loop whose counter it uses, may change with the loop's counter.
  bool variesWith(const ir::Value* value, const ir::Op& loop) const { return (variance_.of(value) & bitOf(loop)) != 0; }
  // The same, but inner counters stand for themselves: b[k] does not use i, even if k starts at i.
  bool uses(const ir::Value* value, const ir::Op& loop) { return (countersIn(value) & bitOf(loop)) != 0; }
  // Whether it follows from counters and arguments alone.
  bool isKnown(ir::Value* value) { return sample(value, {}).isKnown; }

 private:
  struct Sample {
    ir::Bits bits = 0;
    bool isKnown = true;
  };
  // So many iterations of one loop after the typical one.
  using Shift = std::pair<const ir::Op*, int>;

  Variance::Mask bitOf(const ir::Op& loop) const;
  Variance::Mask countersIn(const ir::Value* value);
  Sample sample(ir::Value* value, Shift shift);
  Sample evaluate(ir::Value* value, Shift shift);
  static Sample arbitrary(const ir::Value* value, Shift shift);

  Version& version_;
  std::vector<ir::Value*> counters_;
  Variance variance_;
  std::map<Shift, std::unordered_map<const ir::Value*, Sample>> samples_;
  std::unordered_map<const ir::Value*, Variance::Mask> countersIn_;
};

}  // namespace tornado::passes
