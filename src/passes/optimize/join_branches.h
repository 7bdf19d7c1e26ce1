// Makes one `if` of two, where they follow each other with one condition or one is all that the other does.
//
//   if a { f }; if a { g }      becomes      if a { f; g }
//   if a { if b { f } }         becomes      if (a && b) { f }
#pragma once

#include "ir/ir.h"

namespace tornado::passes {

void joinBranches(ir::Module& module, ir::Function& function);

}  // namespace tornado::passes
