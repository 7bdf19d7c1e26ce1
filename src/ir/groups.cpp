#include "ir/groups.h"

#include <algorithm>

namespace tornado::ir {
namespace {

bool needsGroups(const Op& op) {
  return op.effect() == Effect::Sync || info(op.code).signature == Signature::ThreadIndex ||
         (op.memory != nullptr && op.memory->space == Space::Shared);
}

}  // namespace

bool usesGroups(const Module& module) {
  if (!module.kernels.empty()) {
    return std::ranges::count(module.kernels, Mapping::UserGrid, &Function::mapping) != 0;
  }
  bool found = false;
  walk(module.entry.body, [&](const Op& op) { found |= needsGroups(op); });
  return found;
}

}  // namespace tornado::ir
