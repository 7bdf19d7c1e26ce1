// The functions that LLVM calls where the processor has no instruction. Kernels can link to nothing else.
#pragma once

#include <string_view>

namespace tornado::cpu {

// Null if there is none of this name.
const void* findImport(std::string_view name);

}  // namespace tornado::cpu
