// The types of values and of memory elements.
#pragma once

#include <cstdint>
#include <string>

namespace tornado::ir {

// I8, I16 and U16 occur only as memory elements: as on the JVM, a load widens to I32 and a store truncates.
enum class Scalar : uint8_t { Bool, I8, I16, U16, I32, I64, F32, F64 };

struct Type {
  Scalar scalar = Scalar::I32;
  uint8_t lanes = 1;  // above 1 only after the CPU device's vectoriser

  constexpr bool operator==(const Type&) const = default;
  constexpr bool isBool() const { return scalar == Scalar::Bool; }
  constexpr bool isFloat() const { return scalar == Scalar::F32 || scalar == Scalar::F64; }
  constexpr bool isInteger() const { return !isBool() && !isFloat(); }
  constexpr bool isVector() const { return lanes > 1; }
  constexpr bool isNarrow() const { return scalar == Scalar::I8 || scalar == Scalar::I16 || scalar == Scalar::U16; }
  constexpr bool isWide() const { return scalar == Scalar::I64 || scalar == Scalar::F64; }
  constexpr Type with(Scalar other) const { return {other, lanes}; }
  // The type of a value loaded from an element of this type.
  constexpr Type widened() const { return isNarrow() ? with(Scalar::I32) : *this; }
  // Of one lane.
  constexpr int bytes() const {
    if (isBool() || scalar == Scalar::I8) return 1;
    return isNarrow() ? 2 : isWide() ? 8 : 4;
  }
};

inline constexpr Type kBool{Scalar::Bool}, kI8{Scalar::I8}, kI16{Scalar::I16}, kU16{Scalar::U16}, kI32{Scalar::I32},
    kI64{Scalar::I64}, kF32{Scalar::F32}, kF64{Scalar::F64};

// "f32", or "f32x16" for a vector.
std::string toString(Type type);

}  // namespace tornado::ir
