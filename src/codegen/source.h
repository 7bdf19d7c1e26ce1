// A module's kernels as one translation unit. The same module always gives the same bytes.
#pragma once

#include <string>
#include <vector>

#include "codegen/dialect.h"
#include "ir/ir.h"

namespace tornado::codegen {

struct Source {
  std::string text;
  std::vector<std::string> symbols;  // of Module::kernels
};

Source generate(const ir::Module& module, const Dialect& dialect);

}  // namespace tornado::codegen
