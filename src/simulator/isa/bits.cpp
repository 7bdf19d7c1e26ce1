// Logic, shifts and bit fields.
#include <algorithm>
#include <functional>

#include "simulator/isa/lanewise.h"

namespace tornado::sim {
namespace {

template <typename T>
constexpr uint32_t kBits = 8 * sizeof(T);

// The lowest `count` bits, for any count.
template <typename T>
T lowBits(uint32_t count) {
  return count >= kBits<T> ? ~T{0} : (T{1} << count) - 1;
}

Type takeWordType(Decoder& d) {
  const Type type = d.takeType();
  if (!type.isInteger() || type.bytes < 4) Decoder::unsupported();
  return type;
}

template <typename Operation>
void logic(Decoder& d) {
  const Type type = d.takeType();
  d.emit(byWidth(type, []<typename T>(T) { return hotLanewise([](T a, T b) -> T { return Operation{}(a, b); }); }),
         d.out(0, type), {d.in(1, type), d.in(2, type)});
}

void bitwiseNot(Decoder& d) {
  const Type type = d.takeType();
  d.emit(byWidth(type, []<typename T>(T) { return lanewise([](T a) -> T { return ~a; }); }), d.out(0, type),
         {d.in(1, type)});
}

void cnot(Decoder& d) {
  const Type type = d.takeType();
  d.emit(byInteger(type, []<typename T>(T) { return lanewise([](T a) -> T { return a == 0 ? 1 : 0; }); }),
         d.out(0, type), {d.in(1, type)});
}

void lop3(Decoder& d) {
  d.takeOne({"b32"});
  const Handler run = lanewise([](uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    uint32_t result = 0;
    for (int row = 0; row < 8; ++row) {
      result |= -(table >> row & 1) & ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
    }
    return result;
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), d.in(3, kB32), d.in(4, kB32)});
}

// Counts beyond the width are clamped to it.
void shl(Decoder& d) {
  const Type type = d.takeType();
  const Handler run = byWidth(type, []<typename T>(T) {
    return hotLanewise([](T a, uint32_t n) -> T { return (a << (n % kBits<T>)) & -static_cast<T>(n < kBits<T>); });
  });
  d.emit(run, d.out(0, type), {d.in(1, type), d.in(2, kB32)});
}

void shr(Decoder& d) {
  const Type type = d.takeType();
  const Handler run = byInteger(type, []<typename T>(T) {
    return hotLanewise([](T a, uint32_t n) -> T {
      const auto shifted = static_cast<T>(a >> std::min(n, kBits<T> - 1));
      return std::is_signed_v<T> || n < kBits<T> ? shifted : 0;
    });
  });
  d.emit(run, d.out(0, type), {d.in(1, type), d.in(2, kB32)});
}

void funnelShift(Decoder& d) {
  const bool left = d.takeOne({"r", "l"}) == 1;
  const bool clamp = d.takeOne({"wrap", "clamp"}) == 1;
  d.takeOne({"b32"});
  const Slot count = d.compute(
      clamp ? lanewise([](uint32_t n) { return std::min(n, 32U); }) : lanewise([](uint32_t n) { return n & 31; }), kB32,
      {d.in(3, kB32)});
  const Handler run = hotLanewise([](uint32_t low, uint32_t high, uint32_t n, bool toLeft) {
    return static_cast<uint32_t>((uint64_t{high} << 32 | low) >> ((toLeft ? 32 - n : n) & 63));
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), count, d.constant(left ? 1 : 0)});
}

void popc(Decoder& d) {
  const Type type = takeWordType(d);
  d.emit(byWidth(type, []<typename T>(T) { return hotLanewise([](T a) { return std::popcount(a); }); }), d.out(0, kB32),
         {d.in(1, type)});
}

void clz(Decoder& d) {
  const Type type = takeWordType(d);
  d.emit(byWidth(type, []<typename T>(T) { return lanewise([](T a) { return std::countl_zero(a); }); }), d.out(0, kB32),
         {d.in(1, type)});
}

// The highest bit that differs from the sign, or -1.
void bfind(Decoder& d) {
  const bool asShift = d.take("shiftamt");
  const Type type = takeWordType(d);
  const Handler run = byWidth(type, []<typename T>(T) {
    return lanewise([](T a, bool isSigned, bool fromTop) -> uint32_t {
      if (isSigned && a >> (kBits<T> - 1) != 0) a = ~a;
      if (a == 0) return UINT32_MAX;
      return fromTop ? std::countl_zero(a) : std::bit_width(a) - 1;
    });
  });
  d.emit(run, d.out(0, kB32), {d.in(1, type), d.constant(type.isSigned() ? 1 : 0), d.constant(asShift ? 1 : 0)});
}

// The nth set bit from a start, upwards or, for a negative n, downwards.
void fns(Decoder& d) {
  d.takeOne({"b32"});
  const Handler run = lanewise([](uint32_t mask, uint32_t start, int32_t n) -> uint32_t {
    const int32_t step = n < 0 ? -1 : 1;
    for (uint32_t bit = start; bit < 32; bit += step) {
      const bool set = (mask >> bit & 1) != 0;
      if (set && n != 0) n -= step;
      if (n == 0) return set ? bit : UINT32_MAX;
    }
    return UINT32_MAX;
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), d.in(3, kB32)});
}

void brev(Decoder& d) {
  const Type type = takeWordType(d);
  const Handler run = byWidth(type, []<typename T>(T) {
    return lanewise([](T a) {
      T mask = ~T{0};
      for (uint32_t step = kBits<T> / 2; step != 0; step /= 2) {
        mask ^= mask << step;
        a = (a >> step & mask) | (a << step & ~mask);
      }
      return a;
    });
  });
  d.emit(run, d.out(0, type), {d.in(1, type)});
}

void bfe(Decoder& d) {
  const Type type = takeWordType(d);
  const Handler run = byWidth(type, []<typename T>(T) {
    return lanewise([](T a, uint8_t start, uint8_t length, bool isSigned) -> T {
      if (length == 0) return 0;
      const uint32_t end = std::min<uint32_t>(start + length, kBits<T>);
      const T sign = isSigned ? -(a >> (end - 1) & 1) : 0;
      if (start >= end) return sign;
      const T mask = lowBits<T>(end - start);
      return (a >> start & mask) | (sign & ~mask);
    });
  });
  d.emit(run, d.out(0, type), {d.in(1, type), d.in(2, kB32), d.in(3, kB32), d.constant(type.isSigned() ? 1 : 0)});
}

void bfi(Decoder& d) {
  const Type type = takeWordType(d);
  const Handler run = byWidth(type, []<typename T>(T) {
    return lanewise([](T field, T into, uint8_t start, uint8_t length) -> T {
      if (start >= kBits<T>) return into;
      const T mask = lowBits<T>(length) << start;
      return (into & ~mask) | (field << start & mask);
    });
  });
  d.emit(run, d.out(0, type), {d.in(1, type), d.in(2, type), d.in(3, kB32), d.in(4, kB32)});
}

void bmsk(Decoder& d) {
  const bool clamp = d.takeOne({"wrap", "clamp"}) == 1;
  d.takeOne({"b32"});
  const Handler run = lanewise([](uint32_t start, uint32_t length, uint32_t kept) -> uint32_t {
    return (start & kept) < 32 ? lowBits<uint32_t>(length & kept) << (start & kept) : 0;
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), d.constant(clamp ? UINT32_MAX : 31)});
}

void szext(Decoder& d) {
  const bool clamp = d.takeOne({"wrap", "clamp"}) == 1;
  const bool isSigned = d.takeOne({"u32", "s32"}) == 1;
  const Handler run = lanewise([](uint32_t a, uint32_t length, uint32_t kept, bool extendSign) {
    const auto mask = lowBits<uint32_t>(length & kept);
    return extendSign && (a & mask & ~(mask >> 1)) != 0 ? a | ~mask : a & mask;
  });
  d.emit(run, d.out(0, kB32),
         {d.in(1, kB32), d.in(2, kB32), d.constant(clamp ? UINT32_MAX : 31), d.constant(isSigned ? 1 : 0)});
}

void prmt(Decoder& d) {
  // Each named mode is four fixed selectors, of which the low two bits of the operand pick one.
  constexpr std::array<uint64_t, 6> kModes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                           0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  d.takeOne({"b32"});
  Slot selector = d.in(3, kB32);
  if (const int mode = d.takeAny({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}); mode >= 0) {
    const Handler pick = lanewise([](uint64_t all, uint32_t c) { return static_cast<uint16_t>(all >> (c & 3) * 16); });
    selector = d.compute(pick, kB32, {d.constant(kModes[mode], kB64), selector});
  }
  const Handler run = lanewise([](uint32_t a, uint32_t b, uint32_t nibbles) {
    uint32_t result = 0;
    for (int i = 0; i < 4; ++i, nibbles >>= 4) {
      const uint32_t byte = (uint64_t{b} << 32 | a) >> (nibbles & 7) * 8 & 0xFF;
      result |= ((nibbles & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), selector});
}

}  // namespace

std::span<const Opcode> bitOpcodes() {
  static constexpr Opcode kOpcodes[] = {
      {"and", logic<std::bit_and<>>},
      {"or", logic<std::bit_or<>>},
      {"xor", logic<std::bit_xor<>>},
      {"not", bitwiseNot},
      {"cnot", cnot},
      {"lop3", lop3},
      {"shl", shl},
      {"shr", shr},
      {"shf", funnelShift},
      {"popc", popc},
      {"clz", clz},
      {"bfind", bfind},
      {"fns", fns},
      {"brev", brev},
      {"bfe", bfe},
      {"bfi", bfi},
      {"bmsk", bmsk},
      {"szext", szext},
      {"prmt", prmt},
  };
  return kOpcodes;
}

}  // namespace tornado::sim
