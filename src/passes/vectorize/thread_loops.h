// Makes a kernel a function of a range of threads, and leaves it scalar.
#pragma once

#include "ir/builder.h"

namespace tornado::passes {

struct IndexRange {
  ir::Value* begin;
  ir::Value* end;
};

// The iterations of a `parallel` op that one call of the kernel runs. Neither value is negative.
IndexRange rangeOf(ir::Builder& builder, const ir::Op& parallel);

// Replaces `local_id`, `check` and the shuffles by ops of lane_ops.def, and the `parallel` ops along y and z by loops.
// One along x stays for the lanes to share: its operand is the range's end, and its body has no terminator.
// A kernel that synchronizes becomes the program of one lane.
void buildThreadLoops(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
