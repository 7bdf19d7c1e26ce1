// cvt.
#include <algorithm>
#include <cmath>

#include "simulator/isa/rounding.h"

namespace tornado::sim {
namespace {

template <typename Make>
Handler byAnyInteger(Type type, Make make) {
  if (type.isInteger() && type.bytes == 1) return type.isSigned() ? make(int8_t{}) : make(uint8_t{});
  return byInteger(type, make);
}

uint64_t maxOf(Type type) { return UINT64_MAX >> (64 - 8 * type.bytes + (type.isSigned() ? 1 : 0)); }
uint64_t minOf(Type type) { return type.isSigned() ? ~maxOf(type) : 0; }

// Sign- or zero-extends to 64 bits.
Handler extender(Type type) {
  return byAnyInteger(type, []<typename T>(T) {
    return hotLanewise([](T a) -> std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t> { return +a; });
  });
}

// Cuts 64 bits down to the type, and extends that to the register.
Handler truncator(Type type) {
  return byAnyInteger(type, []<typename T>(T) { return hotLanewise([](uint64_t a) { return static_cast<T>(a); }); });
}

void integerToInteger(Decoder& d, Type to, Type from) {
  Slot value = d.in(1, from);
  const bool saturate = d.take("sat");
  if (to.wide() && !saturate) {
    d.emit(extender(from), d.out(0, to), {value});
    return;
  }
  if (!from.wide()) value = d.compute(extender(from), kB64, {value});
  if (saturate) {
    const Handler clamp = lanewise([](uint64_t a, bool isSigned, int64_t low, uint64_t high) -> uint64_t {
      return isSigned && static_cast<int64_t>(a) < 0 ? std::max(static_cast<int64_t>(a), low) : std::min(a, high);
    });
    value = d.compute(
        clamp, kB64,
        {value, d.constant(from.isSigned() ? 1 : 0), d.constant(minOf(to), kB64), d.constant(maxOf(to), kB64)});
  }
  d.emit(truncator(to), d.out(0, to), {value});
}

// Applies .rni, .rzi, .rmi or .rpi.
Handler integralRounder(Type type, Rounding rounding) {
  return byFloat(type, [&]<typename T>(T) {
    switch (rounding) {
      case Rounding::kZero: return hotLanewise([](T a) { return std::trunc(a); });
      case Rounding::kDown: return hotLanewise([](T a) { return std::floor(a); });
      case Rounding::kUp: return hotLanewise([](T a) { return std::ceil(a); });
      default: return hotLanewise([](T a) { return std::nearbyint(a); });
    }
  });
}

// The source as an .f32 or .f64, flushed and rounded to an integer if the instruction says so.
struct FloatSource {
  Slot slot;
  Type type;

  FloatSource(Decoder& d, size_t operand, Type from, bool flush, int integral) : slot(d.in(operand, from)), type(from) {
    if (from.paired) Decoder::unsupported();
    if (flush && from == kF32) slot = d.compute(flusher(from), from, {slot});
    if (from.bytes == 2) {
      slot = emitWidenHalf(d, from, slot, 0);
      type = kF64;
    }
    if (integral >= 0) slot = d.compute(integralRounder(type, static_cast<Rounding>(integral)), type, {slot});
  }

  Slot asDouble(Decoder& d) const {
    return type.wide() ? slot : d.compute(hotLanewise([](float a) -> double { return a; }), kF64, {slot});
  }
};

int takeIntegralRounding(Decoder& d) { return d.takeAny({"rni", "rzi", "rmi", "rpi"}); }

// It saturates. NaN gives 0, or the sign bit alone if either type has 64 bits.
void floatToInteger(Decoder& d, Type to, Type from) {
  const int integral = takeIntegralRounding(d);
  if (integral < 0) Decoder::unsupported();
  d.take("sat");
  const FloatSource source(d, 1, from, d.take("ftz"), integral);
  const Handler run = byAnyInteger(to, []<typename T>(T) {
    return lanewise([](double a, T ifNan) -> T {
      constexpr T kMin = std::numeric_limits<T>::min();
      constexpr T kMax = std::numeric_limits<T>::max();
      if (std::isnan(a)) return ifNan;
      return a <= static_cast<double>(kMin) ? kMin : a >= static_cast<double>(kMax) ? kMax : static_cast<T>(a);
    });
  });
  const uint64_t ifNan = from.wide() || to.wide() ? uint64_t{1} << (8 * to.bytes - 1) : 0;
  d.emit(run, d.out(0, to), {source.asDouble(d), d.constant(ifNan, to)});
}

// A double that rounds to 16 bits as the integer would: if bits are lost, the last one kept is set.
double roundToOdd(uint64_t value, bool isSigned) {
  const bool negative = isSigned && static_cast<int64_t>(value) < 0;
  uint64_t magnitude = negative ? -value : value;
  if (magnitude >> 53 != 0) magnitude = (magnitude | ((magnitude & 0x7FF) + 0x7FF)) & ~uint64_t{0x7FF};
  return negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

void integerToFloat(Decoder& d, Type to, Type from) {
  const Rounding rounding = takeRounding(d);
  d.take("ftz");
  const Slot out = d.out(0, to);
  Slot value = d.in(1, from);
  if (from != kS32 || to.bytes == 2) value = d.compute(extender(from), kB64, {value});
  if (to.bytes == 2) {
    value = d.compute(lanewise([](uint64_t a, bool isSigned) { return roundToOdd(a, isSigned); }), kF64,
                      {value, d.constant(from.isSigned() ? 1 : 0)});
    return d.copy(out, emitNarrowToHalf(d, to, value, rounding));
  }
  const Handler run = byFloat(to, [&]<typename T>(T) {
    if (from == kS32) return hotLanewise([](int32_t a) { return static_cast<T>(a); });
    if (from.isSigned() || !from.wide()) return lanewise([](int64_t a) { return static_cast<T>(a); });
    // Some sequences for this conversion make -0 of 0 when rounding down.
    return lanewise([](uint64_t a) { return std::fabs(static_cast<T>(a)); });
  });
  emitRounded(d, rounding, run, out, {value});
  if (d.take("sat")) d.emit(saturator(to), out, {out});
}

void floatToFloat(Decoder& d, Type to, Type from) {
  const int integral = takeIntegralRounding(d);
  const Rounding rounding = takeRounding(d);
  const bool flush = d.take("ftz");
  const bool saturate = d.take("sat");
  const auto read = [&](size_t operand) {
    FloatSource source(d, operand, from, flush, integral);
    if (saturate) source.slot = d.compute(saturator(source.type), source.type, {source.slot});
    return source;
  };
  const auto half = [&](size_t operand) { return emitNarrowToHalf(d, to, read(operand).asDouble(d), rounding); };

  const Slot out = d.out(0, to);
  if (to.paired) {
    const Slot high = half(1);
    return emitPackHalves(d, out, half(2), high);
  }
  if (to.bytes == 2) return d.copy(out, half(1));
  const FloatSource source = read(1);
  if (to == kF64) return d.copy(out, source.asDouble(d));
  if (source.type == kF32) {
    d.copy(out, source.slot);
  } else if (from == kF64) {
    // Unlike arithmetic, this keeps the sign and payload of a NaN.
    emitRounded(d, rounding, hotLanewise([](double a) { return std::bit_cast<uint32_t>(static_cast<float>(a)); }), out,
                {source.slot});
  } else {
    d.emit(lanewise([](double a) { return static_cast<float>(a); }), out, {source.slot});
  }
  if (flush) d.emit(flusher(to), out, {out});
}

void cvt(Decoder& d) {
  const Type to = d.takeType();
  const Type from = d.takeType();
  if (from.isFloat()) return to.isFloat() ? floatToFloat(d, to, from) : floatToInteger(d, to, from);
  return to.isFloat() ? integerToFloat(d, to, from) : integerToInteger(d, to, from);
}

}  // namespace

std::span<const Opcode> convertOpcodes() {
  static constexpr Opcode kOpcodes[] = {{"cvt", cvt}};
  return kOpcodes;
}

}  // namespace tornado::sim
