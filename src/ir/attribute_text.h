// An op's attributes in the IR's text: `[site=2, only_reports]`.
#pragma once

#include <string>

#include "ir/ir.h"
#include "ir/scanner.h"

namespace tornado::ir {

// With a space in front, or empty if all are zero.
std::string printAttributes(const Op& op);
void parseAttributes(Scanner& in, Op& op);
// `exact fast marked ragged #n`, of which an op ignores those that mean nothing to it. Call once it has its results.
void parseVersion1Attributes(Scanner& in, Op& op);

}  // namespace tornado::ir
