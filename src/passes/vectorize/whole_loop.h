// Loops `for (k = start; k < end; k++)` that are sure to run every iteration to its end. What such a loop will access
// is known, and in bounds, before it starts.
#pragma once

#include <optional>

#include "ir/builder.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

struct WholeLoop {
  ir::Op* op;
  size_t argument;  // the counter's place
  ir::Value* counter;
  ir::Value* start;
  ir::Value* end;
  ir::Op* exitTest;  // only pure ops precede it
  ValueSet inside;

  std::optional<int64_t> constantCount() const {
    return start->isConstant() && end->isConstant() ? std::optional(end->bits - start->bits) : std::nullopt;
  }
};

// The loop has no other exit, no early `continue`, no check and no wait for other threads.
std::optional<WholeLoop> matchWholeLoop(ir::Op& op);

// The constant by which `value` grows with `variable`, wrapping, if of the values `inside` it depends on no other but
// through pure ops.
std::optional<int32_t> strideIn(const ir::Value* value, const ir::Value* variable, const ValueSet& inside);

// Puts a loop around a whole loop, which then runs at most `length` iterations at a time. Code can go before and after
// it in each strip. Precondition: end - start does not overflow.
class Strips {
 public:
  // With `onlyWhole`, a copy of the loop runs what is left after the last whole strip.
  Strips(ir::Builder& outside, const WholeLoop& loop, int length, bool onlyWhole);

  // Gives the number of the iteration within the strip.
  ir::Value* appendLoop();
  void finish();

  ir::Builder builder;  // in a strip
  ir::Value* offset;    // the iterations before it
  ir::Value* count;

 private:
  const WholeLoop& loop_;
  ir::Op* outer_;
  ir::Value* first_;  // the counter at the start of a strip
};

}  // namespace tornado::passes
