// OpenCL C 1.2. gpu_dialect.h says how its kernels are called; a bool is passed as a char.
#pragma once

#include <string_view>

#include "codegen/gpu_dialect.h"
#include "codegen/source.h"
#include "ir/ir.h"

namespace tornado::codegen {

struct OpenClFeatures {
  bool doubles = true;
  bool longAtomics = true;
  bool exactDivision = true;  // of floats, and their square root; without it, both are computed as doubles or integers
  bool subnormals = true;     // of floats; without them, see opencl_subnormals.h
  size_t mostParameters = 128;    // of a kernel; every full device has room for so many
  std::string_view volatileName;  // of a private array that the device's compiler must not reason about
};

// Precondition: the kernels are legalised, and use nothing that `features` lacks.
Source generateOpenCl(const ir::Module& module, const OpenClFeatures& features);

}  // namespace tornado::codegen
