// Checks the IR's invariants: types, visibility of values, jump targets and terminators.
#pragma once

#include <optional>
#include <string>

#include "ir/ir.h"

namespace tornado::ir {

struct Violation {
  const Op* op;  // null if it concerns a function as a whole
  std::string description;
};

std::optional<Violation> findViolation(const Module& module);

// Throws Error(Internal), blaming `culprit`, if the module is not valid.
void verify(const Module& module, std::string_view culprit);

}  // namespace tornado::ir
