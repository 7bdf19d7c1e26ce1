// Makes a kernel a function of a range of threads, and leaves it scalar.
#pragma once

#include "ir/builder.h"

namespace tornado::passes {

// A constant, if the kernel is for one size of group.
ir::Value* groupSizeOf(ir::Builder& builder, const ir::Function& kernel, int dimension);

// Where one call of the kernel starts a `parallel` op. It runs groups whole.
ir::Value* rangeBeginOf(ir::Builder& builder, const ir::Function& kernel, int dimension);

// Replaces `local_id`, `check` and the shuffles by ops of lane_ops.def, and the `parallel` ops along y and z by loops.
// One along x stays for the lanes to share: its operand is the range's end, and its body has no terminator.
// If a schedule has given the lanes to inner ones, those stay instead.
// A kernel that synchronizes becomes the program of one lane.
void buildThreadLoops(ir::Module& module, ir::Function& kernel);

}  // namespace tornado::passes
