// Indented lines of C, rendered with the #line directives that lead back to the user's source.
#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"

namespace tornado::codegen {

struct Line {
  int depth = 0;
  std::string text;
  const ir::Location* location = nullptr;  // null if it does not matter which line the compiler takes this for
  // An access or barrier, which a sanitizer may have to name. For the rest, being near the right line will do.
  bool needsExactLine = false;
};

std::string render(const std::vector<Line>& lines);

}  // namespace tornado::codegen
