// The inexact math functions on AVX2 vectors. A lane's result depends on no other lane.
#pragma once

#include "ir/opcode.h"

namespace tornado::cpu {

struct VectorFunctions {
  void (*f64x4)();
  void (*f32x4)();
  void (*f32x8)();
};

// Precondition: the processor has AVX2 and FMA.
VectorFunctions vectorFunctions(ir::Opcode code);

// The sine, with the cosine stored through a second argument. Each is the same as when computed alone.
VectorFunctions sineWithCosine();

// What they fall back on for unusual arguments.
double scalarFunction(ir::Opcode code, double a, double b);

}  // namespace tornado::cpu
