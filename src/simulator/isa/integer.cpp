// Integer arithmetic.
#include <algorithm>

#include "simulator/isa/lanewise.h"

namespace tornado::sim {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// Holds the product of two Ts.
template <typename T>
using Product = std::conditional_t<
    std::is_signed_v<T>,
    std::conditional_t<sizeof(T) == 8, Int128, std::conditional_t<sizeof(T) == 4, int64_t, int32_t>>,
    std::conditional_t<sizeof(T) == 8, Uint128, std::conditional_t<sizeof(T) == 4, uint64_t, uint32_t>>>;

constexpr Slot kCarrySlot{kCarry, Bank::kWarp};

Type takeIntegerType(Decoder& d) {
  const Type type = d.takeType();
  if (!type.isInteger() || type.bytes < 2) Decoder::unsupported();
  return type;
}

int32_t saturate(int64_t value) { return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX)); }

// The sum or difference with a carry in or out. For a difference the carry flag is the borrow.
void emitWithCarry(Decoder& d, Type type, bool subtract, bool carryIn, Slot a, Slot b) {
  if (type.bytes < 4) Decoder::unsupported();
  const Slot carry = carryIn ? kCarrySlot : d.constant(0);
  const Slot minus = d.constant(subtract ? 1 : 0);
  const Handler sum = byWidth(type, []<typename T>(T) {
    return lanewise([](T x, T y, bool c, bool negate) -> T { return negate ? x - y - T{c} : x + y + T{c}; });
  });
  const Slot result = d.compute(sum, type, {a, b, carry, minus});
  if (d.take("cc")) {
    const Handler carryOut = byWidth(type, []<typename T>(T) {
      return lanewise([](T x, T y, bool c, bool negate) {
        const T room = negate ? x : ~x;
        return y > room || (c && y == room);
      });
    });
    d.emit(carryOut, kCarrySlot, {a, b, carry, minus});
  }
  d.copy(d.out(0, type), result);
}

// Element `index` of a word of `bits`-wide elements.
uint32_t element(uint32_t word, int index, int bits, bool isSigned) {
  const uint32_t top = word << (32 - bits * (index + 1));
  return isSigned ? static_cast<int32_t>(top) >> (32 - bits) : top >> (32 - bits);
}

// Decodes add, min or max if it works on two 16-bit halves, or has .relu, which replaces a negative result by 0.
bool decodePackedOrRelu(Decoder& d) {
  if (!d.has("u16x2") && !d.has("s16x2") && !d.has("relu")) return false;
  if (d.opcode() != "add" && d.opcode() != "min" && d.opcode() != "max") Decoder::unsupported();
  enum Form : uint8_t { kSigned = 1, kWhole = 2, kRelu = 4, kAdd = 8, kMax = 16 };
  const uint32_t form = std::array<uint32_t, 3>{0, kSigned, kSigned | kWhole}[d.takeOne({"u16x2", "s16x2", "s32"})] |
                        (d.take("relu") ? kRelu : 0) | (d.opcode() == "add" ? kAdd : 0) |
                        (d.opcode() == "max" ? kMax : 0);
  const Handler run = lanewise([](uint32_t a, uint32_t b, uint32_t how) {
    const int bits = (how & kWhole) != 0 ? 32 : 16;
    uint32_t result = 0;
    for (int i = 0; i * bits < 32; ++i) {
      const int64_t x = static_cast<int32_t>(element(a, i, bits, (how & kSigned) != 0));
      const int64_t y = static_cast<int32_t>(element(b, i, bits, (how & kSigned) != 0));
      const int64_t value = (how & kAdd) != 0 ? x + y : (how & kMax) != 0 ? std::max(x, y) : std::min(x, y);
      if (value > 0 || (how & kRelu) == 0) result |= (value & UINT32_MAX >> (32 - bits)) << i * bits;
    }
    return result;
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), d.constant(form)});
  return true;
}

void addOrSubtract(Decoder& d) {
  if (decodePackedOrRelu(d)) return;
  const Type type = takeIntegerType(d);
  const bool subtract = d.opcode().starts_with("sub");
  const bool carryIn = d.opcode().ends_with('c');
  const Slot a = d.in(1, type);
  const Slot b = d.in(2, type);
  if (carryIn || d.has("cc")) return emitWithCarry(d, type, subtract, carryIn, a, b);
  Handler run = adder(type);
  if (type == kS32 && d.take("sat")) {
    run = subtract ? lanewise([](int32_t x, int32_t y) { return saturate(int64_t{x} - y); })
                   : lanewise([](int32_t x, int32_t y) { return saturate(int64_t{x} + y); });
  } else if (subtract) {
    run = byWidth(type, []<typename T>(T) { return hotLanewise([](T x, T y) -> T { return x - y; }); });
  }
  d.emit(run, d.out(0, type), {a, b});
}

enum Part : uint8_t { kLow, kHigh, kWide };

Handler multiplier(Type type, int part) {
  if (part == kLow) {
    return byWidth(type, []<typename T>(T) { return hotLanewise([](T a, T b) -> T { return a * b; }); });
  }
  return byInteger(type, [&]<typename T>(T) -> Handler {
    if (part == kHigh) return lanewise([](T a, T b) { return static_cast<T>(Product<T>{a} * b >> (8 * sizeof(T))); });
    if constexpr (sizeof(T) < 8) return hotLanewise([](T a, T b) { return Product<T>{a} * b; });
    Decoder::unsupported();
  });
}

Handler multiplier24(Type type, int part) {
  if (type.bytes != 4 || part == kWide) Decoder::unsupported();
  const auto make = [&]<typename T>(T) {
    static constexpr auto kProduct = [](T a, T b) { return Product<T>{a << 8 >> 8} * (b << 8 >> 8); };
    return part == kLow ? lanewise([](T a, T b) { return static_cast<T>(kProduct(a, b)); })
                        : lanewise([](T a, T b) { return static_cast<T>(kProduct(a, b) >> 16); });
  };
  return type.isSigned() ? make(int32_t{}) : make(uint32_t{});
}

// mul, mad, madc, mul24 and mad24.
void multiply(Decoder& d) {
  const int part = d.takeOne({"lo", "hi", "wide"});
  const Type type = takeIntegerType(d);
  const Type result{type.kind, static_cast<uint8_t>(part == kWide ? 2 * type.bytes : type.bytes)};
  const Handler run = d.opcode().ends_with("24") ? multiplier24(type, part) : multiplier(type, part);
  const Slot a = d.in(1, type);
  const Slot b = d.in(2, type);
  if (d.opcode().starts_with("mul")) {
    d.emit(run, d.out(0, result), {a, b});
    return;
  }
  const Slot product = d.compute(run, result, {a, b});
  const Slot c = d.in(3, result);
  if (d.opcode() == "madc" || d.has("cc")) return emitWithCarry(d, result, false, d.opcode() == "madc", product, c);
  const bool saturating = part == kHigh && type == kS32 && d.take("sat");
  d.emit(saturating ? lanewise([](int32_t x, int32_t y) { return saturate(int64_t{x} + y); }) : adder(result),
         d.out(0, result), {product, c});
}

// Division by zero gives an unspecified value and does not trap.
template <typename T>
T divide(T a, T b) {
  if (b == 0) return static_cast<T>(kPoison);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(-static_cast<uint64_t>(a));
  return static_cast<T>(a / b);
}

template <typename T>
T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(kPoison);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : static_cast<T>(a % b);
}

template <typename Make>
void binary(Decoder& d, Make make) {
  const Type type = takeIntegerType(d);
  d.emit(byInteger(type, make), d.out(0, type), {d.in(1, type), d.in(2, type)});
}

void div(Decoder& d) {
  binary(d, []<typename T>(T) { return lanewise([](T a, T b) { return divide(a, b); }); });
}

void rem(Decoder& d) {
  binary(d, []<typename T>(T) { return lanewise([](T a, T b) { return remainder(a, b); }); });
}

void min(Decoder& d) {
  if (decodePackedOrRelu(d)) return;
  binary(d, []<typename T>(T) { return lanewise([](T a, T b) { return a < b ? a : b; }); });
}

void max(Decoder& d) {
  if (decodePackedOrRelu(d)) return;
  binary(d, []<typename T>(T) { return lanewise([](T a, T b) { return a > b ? a : b; }); });
}

Handler distance(Type type) {
  return byInteger(type, []<typename T>(T) {
    return lanewise([](T a, T b) -> Cell<T> { return a < b ? toCell(b) - toCell(a) : toCell(a) - toCell(b); });
  });
}

void abs(Decoder& d) {
  const Type type = takeIntegerType(d);
  d.emit(distance(type), d.out(0, type), {d.in(1, type), d.constant(0, type)});
}

void sad(Decoder& d) {
  const Type type = takeIntegerType(d);
  const Slot difference = d.compute(distance(type), type, {d.in(1, type), d.in(2, type)});
  d.emit(adder(type), d.out(0, type), {difference, d.in(3, type)});
}

void neg(Decoder& d) {
  const Type type = takeIntegerType(d);
  d.emit(byWidth(type, []<typename T>(T) { return lanewise([](T a) -> T { return -a; }); }), d.out(0, type),
         {d.in(1, type)});
}

// dp4a and dp2a.
void dotProduct(Decoder& d) {
  const bool four = d.opcode() == "dp4a";
  const uint32_t high = four ? 0 : d.takeOne({"lo", "hi"});
  const uint32_t signedA = takeIntegerType(d).isSigned() ? 1 : 0;
  const uint32_t signedB = takeIntegerType(d).isSigned() ? 2 : 0;
  const Handler dp4a = hotLanewise([](uint32_t a, uint32_t b, uint32_t sum, uint32_t form) {
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) sum += element(a, i, 8, (form & 1) != 0) * element(b, i, 8, (form & 2) != 0);
    return sum;
  });
  const Handler dp2a = lanewise([](uint32_t a, uint32_t b, uint32_t sum, uint32_t form) {
    b >>= (form & 4) * 4;
    for (int i = 0; i < 2; ++i) sum += element(a, i, 16, (form & 1) != 0) * element(b, i, 8, (form & 2) != 0);
    return sum;
  });
  d.emit(four ? dp4a : dp2a, d.out(0, kB32),
         {d.in(1, kB32), d.in(2, kB32), d.in(3, kB32), d.constant(signedA | signedB | high << 2)});
}

// The one video instruction that current GPUs have, for unsigned bytes.
void vabsdiff4(Decoder& d) {
  for (int i = 0; i < 3; ++i) d.takeOne({"u32"});
  const Handler run = lanewise([](uint32_t a, uint32_t b, uint32_t c, bool sum) {
    uint32_t result = sum ? c : 0;
    for (int i = 0; i < 4; ++i) {
      const auto [low, high] = std::minmax({element(a, i, 8, false), element(b, i, 8, false)});
      result += (high - low) << (sum ? 0 : 8 * i);
    }
    return result;
  });
  d.emit(run, d.out(0, kB32), {d.in(1, kB32), d.in(2, kB32), d.in(3, kB32), d.constant(d.take("add") ? 1 : 0)});
}

}  // namespace

std::span<const Opcode> integerOpcodes() {
  static constexpr Opcode kOpcodes[] = {
      {"add", addOrSubtract},
      {"addc", addOrSubtract},
      {"sub", addOrSubtract},
      {"subc", addOrSubtract},
      {"mul", multiply},
      {"mad", multiply},
      {"madc", multiply},
      {"mul24", multiply},
      {"mad24", multiply},
      {"div", div},
      {"rem", rem},
      {"min", min},
      {"max", max},
      {"abs", abs},
      {"sad", sad},
      {"neg", neg},
      {"dp4a", dotProduct},
      {"dp2a", dotProduct},
      {"vabsdiff4", vabsdiff4},
  };
  return kOpcodes;
}

}  // namespace tornado::sim
