// A module's kernels as the text of LLVM IR, for LLVM 19 and later. The same module always gives the same bytes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ir/ir.h"

namespace tornado::codegen::llvm {

struct Source {
  std::string text;
  std::vector<std::string> symbols;  // of Module::kernels, each a KernelFunction (work.h)
};

// Precondition: the module is legalised for the CPU device. Throws Error(Internal) at an op that is not.
Source generate(const ir::Module& module);

size_t sharedBytes(const ir::Function& kernel);

}  // namespace tornado::codegen::llvm
