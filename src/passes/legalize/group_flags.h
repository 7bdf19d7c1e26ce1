// No thread may pass a barrier after one of its group has faulted. On an NVIDIA GPU a thread that has ended counts as
// arrived, so the one that fails raises a flag in shared memory, and the others look at it behind each barrier:
//   barrier     becomes     barrier
//                           if [rare] (load_volatile @faulted %phase) != 0 { return }
//
// The barriers take two flags in turn. With one, a warp that is slow to leave a barrier could see a fault from after
// it, and end before it meets an earlier fault of its own. Whose turn it is, the phase, is a constant wherever every
// path has passed an even number of barriers, or every path an odd one. Elsewhere the control ops carry it.
#pragma once

#include <unordered_map>

#include "ir/builder.h"
#include "ir/ir.h"

namespace tornado::passes {

// Whether a barrier may follow a check.
bool needsGroupFlags(const ir::Function& kernel);

struct GroupFlags {
  ir::Memory* memory = nullptr;
  std::unordered_map<const ir::Op*, ir::Value*> phaseAt;  // for each check
};

// Clears the flags and tests them. Raising them is left to the caller.
GroupFlags addGroupFlags(ir::Module& module, ir::Function& kernel);
void raiseGroupFlag(ir::Builder& builder, const GroupFlags& flags, ir::Value* phase);

}  // namespace tornado::passes
