// Stops the kernels that are queued behind one that faults, without the host waiting in between. A kernel may have one
// more buffer, a single word that all the launches of a queue share. A thread that faults puts its launch's number
// there, and the threads of every later launch leave as soon as they see it. passes/legalize/faults.h adds both.
#pragma once

#include <algorithm>
#include <string_view>

#include "ir/ir.h"

namespace tornado::ir {

inline constexpr std::string_view kFaultFlagName = "fault flag";

inline bool isFaultFlag(const Memory* memory) {
  return memory->space == Space::Temporary && memory->name == kFaultFlagName;
}

// A GPU's runtime::FaultRecord, once checks are legalised. It is none of a kernel's buffers, but passed after them.
inline constexpr std::string_view kFaultRecordName = "fault record";

inline bool isFaultRecord(const Memory* memory) {
  return memory->space == Space::Temporary && memory->name == kFaultRecordName;
}

// Also of a legalised kernel for a GPU, which then takes the fault record and the launch's number.
inline bool canFault(const Function& kernel) {
  const auto isCheck = [](const Op& op) { return op.effect() == Effect::Fault || op.code == Opcode::LaunchNumber; };
  return std::ranges::any_of(kernel.body.ops, [&](const Op* op) { return contains(*op, isCheck); });
}

// Such a routine belongs to the one kernel that calls it, and uses that one's launch number and memories as its own.
inline bool isInnerRoutine(const Function& routine) { return canFault(routine); }

}  // namespace tornado::ir
