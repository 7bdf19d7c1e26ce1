// For loads that are to be made in iterations where the program does not make them.
#pragma once

#include "passes/analysis/bounds.h"

namespace tornado::passes {

// Whether any element may be read. A sanitizer objects to those that nothing has written.
inline bool mayReadAnywhere(const ir::Memory& memory, bool isSanitized) {
  return memory.space == ir::Space::Argument || (memory.space == ir::Space::Temporary && !isSanitized);
}

// Requires of the version that the access stays in its memory, whatever guards it. False if the host cannot tell.
inline bool assumeInBounds(Version& version, BoundsAnalysis& bounds, const ir::Op& access) {
  using enum ir::Opcode;
  const Bounds index = bounds.of(access.operands[0]);
  if (index.low == nullptr || index.high == nullptr) return false;
  ir::Memory* memory = access.memory;
  ir::Value* length = memory->isGlobal() ? version.lengthOf(memory) : version.i32(memory->length);
  return version.assume(version.host(Ge, {index.low, version.i64(0)})) &&
         version.assume(version.host(Lt, {index.high, version.convert(length, ir::kI64)}));
}

}  // namespace tornado::passes
