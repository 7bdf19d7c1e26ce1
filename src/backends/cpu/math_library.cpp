#include "backends/cpu/math_library.h"

#include <fmt/format.h>

#include <type_traits>
#include <utility>

#include "backends/cpu/vector_math.h"
#include "ir/evaluate.h"

namespace tornado::cpu {
namespace {

using ir::Opcode;

template <typename T>
constexpr ir::Type kTypeOf = std::is_same_v<T, double>  ? ir::kF64
                             : std::is_same_v<T, float> ? ir::kF32
                                                        : ir::kI32;

ir::Bits toBits(int value) { return value; }
ir::Bits toBits(float value) { return ir::bitsOf(value); }
ir::Bits toBits(double value) { return ir::bitsOf(value); }

template <typename Result, typename Operand, typename... More>
Result evaluate(Opcode code, Operand first, More... more) {
  const ir::Bits operands[] = {toBits(first), toBits(more)...};
  const ir::Bits bits = ir::evaluate(code, kTypeOf<Result>, kTypeOf<Operand>, operands);
  if constexpr (std::is_same_v<Result, double>) return ir::asDouble(bits);
  if constexpr (std::is_same_v<Result, float>) return ir::asFloat(bits);
  return static_cast<Result>(bits);
}

template <typename Function>
void bind(const SharedLibrary& kernels, std::string_view op, ir::Type type, Function* function) {
  const std::string name = fmt::format("tornado_{}_{}", op, toString(type));
  if (auto* pointer = kernels.find<Function*>(name.c_str())) *pointer = function;
}

template <Opcode kCode, typename Result, typename Operand, typename... More>
void bindScalar(const SharedLibrary& kernels) {
  bind(
      kernels, info(kCode).mnemonic, kTypeOf<Operand>,
      +[](Operand first, More... more) { return evaluate<Result>(kCode, first, more...); });
}

template <Opcode kCode, typename T>
void bindByArity(const SharedLibrary& kernels) {
  if constexpr (info(kCode).signature == ir::Signature::Math1) {
    bindScalar<kCode, T, T>(kernels);
  } else if constexpr (info(kCode).signature == ir::Signature::Math3) {
    bindScalar<kCode, T, T, T, T>(kernels);
  } else {
    bindScalar<kCode, T, T, T>(kernels);
  }
}

void bindVectors(const SharedLibrary& kernels, std::string_view op, const VectorFunctions& functions) {
  bind(kernels, op, {ir::Scalar::F64, 4}, functions.f64x4);
  bind(kernels, op, {ir::Scalar::F32, 4}, functions.f32x4);
  bind(kernels, op, {ir::Scalar::F32, 8}, functions.f32x8);
}

// The math functions from `kCode` on.
template <Opcode kCode>
void bindFrom(const SharedLibrary& kernels, codegen::c::Target target) {
  bindByArity<kCode, float>(kernels);
  bindByArity<kCode, double>(kernels);
  if (ir::isInexactFunction(kCode) && target != codegen::c::Target::Portable) {
    bindVectors(kernels, info(kCode).mnemonic, vectorFunctions(kCode));
  }
  constexpr auto kNext = static_cast<Opcode>(static_cast<int>(kCode) + 1);
  if constexpr (ir::isMathFunction(kNext)) bindFrom<kNext>(kernels, target);
}

}  // namespace

double scalarFunction(Opcode code, double a, double b) { return evaluate<double>(code, a, b); }

void bindMathImports(const SharedLibrary& kernels, codegen::c::Target target) {
  bindFrom<Opcode::Sqrt>(kernels, target);
  if (target != codegen::c::Target::Portable) bindVectors(kernels, "sincos", sineWithCosine());
  bindByArity<Opcode::Rem, float>(kernels);
  bindByArity<Opcode::Rem, double>(kernels);
  bindScalar<Opcode::HalfToFloat, float, int>(kernels);
  bindScalar<Opcode::FloatToHalf, int, float>(kernels);
}

}  // namespace tornado::cpu
