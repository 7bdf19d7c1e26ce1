// For cost models: what a kernel's values are in an iteration from the middle of its loops, given the expected
// arguments. Stepping one counter then shows an index's stride, whatever clamps, divisions or lookups it is made with.
#pragma once

#include <cstdint>

#include "passes/analysis/subscripts.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

// What depends on the data is a number that jumps about. Nothing here may decide a result.
class Sample {
 public:
  explicit Sample(Version& version) : version_(version) {}

  ir::Bits of(ir::Value* value) { return evaluate(value, middle_); }
  int64_t of(const Polynomial& polynomial, const Subscripts& subscripts);
  // By how much the index grows in an iteration of the `for`, rounded away from zero.
  int64_t strideOf(ir::Value* index, const ir::Op& loop);

 private:
  using Values = std::unordered_map<const ir::Value*, ir::Bits>;

  ir::Bits evaluate(ir::Value* value, Values& values);
  ir::Bits compute(ir::Value* value, Values& values);

  Version& version_;
  Values middle_;
  std::unordered_map<const ir::Op*, Values> stepped_;  // by loop
};

}  // namespace tornado::passes
