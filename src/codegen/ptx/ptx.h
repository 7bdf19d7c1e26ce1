// PTX for sm_75 and later, which the driver compiles by itself. A kernel is called exactly as its CUDA C would be
// (codegen/parameters.h).
#pragma once

#include "codegen/source.h"
#include "ir/ir.h"

namespace tornado::codegen::ptx {

inline constexpr int kOldestArchitecture = 75;

struct Options {
  int architecture = kOldestArchitecture;  // of the GPU: 90 for sm_90. It may be newer than any that is known here.
  // Unless 0, the newest PTX that the driver reads: 84 for 8.4. The text asks for the oldest that will do.
  int newestVersion = 0;
  bool hasLineInfo = true;
};

// Precondition: the module is legalised for PTX, and the GPU and its driver have the Tensor Core ops that it uses.
Source generate(const ir::Module& module, const Options& options = {});

}  // namespace tornado::codegen::ptx
