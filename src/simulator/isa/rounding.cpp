#include "simulator/isa/rounding.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace tornado::sim {
namespace {

void setRounding(Warp& /*unused*/, const Op& op) {
  constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kModes[op.detail]);
}

struct HalfFormat {
  int fractionBits;
  int bias;

  explicit HalfFormat(bool bfloat) : fractionBits(bfloat ? 7 : 10), bias(bfloat ? 127 : 15) {}
  uint32_t infinity() const { return (2 * bias + 1) << fractionBits; }
};

double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

}  // namespace

Rounding takeRounding(Decoder& d) { return static_cast<Rounding>(std::max(d.takeAny({"rn", "rz", "rm", "rp"}), 0)); }

// The mode is changed by ops of its own, so the compiler cannot move arithmetic across the change.
void emitRounded(Decoder& d, Rounding rounding, Handler run, Slot out, std::initializer_list<Slot> in) {
  if (rounding != Rounding::kNearest) d.emit(setRounding).detail = static_cast<uint32_t>(rounding);
  d.emit(run, out, in);
  if (rounding != Rounding::kNearest) d.emit(setRounding).detail = static_cast<uint32_t>(Rounding::kNearest);
}

Handler flusher(Type type) {
  if (type == kF32) return hotLanewise([](uint32_t a) { return flushSubnormal(a); });
  if (type == kF64) return lanewise([](uint64_t a) { return (a >> 52 & 0x7FF) == 0 ? a >> 63 << 63 : a; });
  if (type.kind != Type::Kind::kFloat) Decoder::unsupported();
  return lanewise([](uint32_t a) {
    return a & (((a & 0x7C00) == 0 ? 0x8000U : 0xFFFFU) | ((a & 0x7C000000) == 0 ? 0x80000000U : 0xFFFF0000U));
  });
}

Handler saturator(Type type) {
  return byFloat(type, []<typename T>(T) { return lanewise([](T a) -> T { return a > 0 ? std::min<T>(a, 1) : 0; }); });
}

double widenHalf(uint16_t bits, bool bfloat) {
  const HalfFormat format(bfloat);
  const uint32_t magnitude = bits & 0x7FFF;
  if (magnitude > format.infinity()) return NAN;
  const int exponent = std::max<int>(magnitude >> format.fractionBits, 1);
  const uint32_t significand = magnitude - ((exponent - 1) << format.fractionBits);
  const double value = magnitude == format.infinity()
                           ? INFINITY
                           : significand * powerOfTwo(exponent - format.bias - format.fractionBits);
  return bits != magnitude ? -value : value;
}

uint16_t narrowToHalf(double value, bool bfloat, Rounding rounding) {
  const HalfFormat format(bfloat);
  if (std::isnan(value)) return 0x7FFF;
  const bool negative = std::signbit(value);
  const uint32_t sign = negative ? 0x8000 : 0;
  if (std::isinf(value)) return sign | format.infinity();

  const int exponent = std::max(static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023, 1 - format.bias);
  const double scaled = std::fabs(value) * powerOfTwo(format.fractionBits - exponent);
  const auto whole = static_cast<uint32_t>(scaled);
  const double rest = scaled - whole;
  const bool away = rounding == (negative ? Rounding::kDown : Rounding::kUp);
  const bool nearest = rounding == Rounding::kNearest;
  const bool up = nearest ? rest > 0.5 || (rest == 0.5 && whole % 2 == 1) : away && rest > 0;
  // The leading bit of the significand, and a carry out of it, add to the exponent.
  const uint32_t magnitude = ((exponent + format.bias - 1) << format.fractionBits) + whole + (up ? 1 : 0);
  return sign | std::min(magnitude, format.infinity() - (nearest || away ? 0 : 1));
}

Slot emitWidenHalf(Decoder& d, Type type, Slot word, int part) {
  const Handler run = lanewise([](uint32_t a, uint32_t shift, bool bfloat) { return widenHalf(a >> shift, bfloat); });
  return d.compute(run, kF64, {word, d.constant(16 * part), d.constant(type.kind == Type::Kind::kBfloat ? 1 : 0)});
}

Slot emitNarrowToHalf(Decoder& d, Type type, Slot value, Rounding rounding) {
  const Handler run = lanewise(
      [](double a, bool bfloat, uint8_t mode) { return narrowToHalf(a, bfloat, static_cast<Rounding>(mode)); });
  return d.compute(
      run, kB16,
      {value, d.constant(type.kind == Type::Kind::kBfloat ? 1 : 0), d.constant(static_cast<uint32_t>(rounding))});
}

void emitPackHalves(Decoder& d, Slot out, Slot low, Slot high) {
  d.emit(lanewise([](uint16_t a, uint32_t b) { return a | b << 16; }), out, {low, high});
}

}  // namespace tornado::sim
