// The IR as text (docs/ir.md). Printing what was parsed gives the same text.
#pragma once

#include <string>
#include <string_view>

#include "ir/ir.h"

namespace tornado::ir {

inline constexpr int kTextVersion = 2;  // version 1 is read too

std::string print(const Module& module);

// Throws Error(InvalidArgument), naming the line, for text that is malformed or does not verify.
Module parse(std::string_view text);
// The same with what only legalisation makes: its ops, vectors and routines. For tests, as it is checked less.
Module parseLegalized(std::string_view text);

}  // namespace tornado::ir
