#pragma once

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

using UseCounts = std::unordered_map<const ir::Value*, int>;

// How often the ops, and those in them, use each value.
inline UseCounts countUses(std::span<ir::Op* const> ops) {
  UseCounts uses;
  for (ir::Op* outer : ops) {
    walkFrom(*outer, [&](const ir::Op& op) {
      for (const ir::Value* operand : op.operands) uses[operand]++;
    });
  }
  return uses;
}

}  // namespace tornado::passes
