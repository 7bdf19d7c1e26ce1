// Floating-point arithmetic. An .approx instruction is more accurate here than on a GPU, and within its stated error.
#include <cmath>
#include <limits>

#include "simulator/isa/rounding.h"

namespace tornado::sim {
namespace {

// The modifiers and operands that all arithmetic has. Half precision is computed in double, which has the bits to make
// the second rounding harmless.
class Arithmetic {
 public:
  explicit Arithmetic(Decoder& d)
      : d_(d), type_(d.takeType()), rounding_(takeRounding(d)), flush_(d.take("ftz")), saturate_(d.take("sat")) {
    if (type_.kind != Type::Kind::kFloat) Decoder::unsupported();
  }

  // The type to make a handler for.
  Type type() const { return isHalf() ? kF64 : type_; }

  void emit(Handler run, int operands) {
    std::array<Slot, 3> in;
    for (int i = 0; i < operands; ++i) {
      in[i] = d_.in(i + 1, type_);
      if (flush_) in[i] = d_.compute(flusher(type_), type_, {in[i]});
    }
    const Slot out = d_.out(0, type_);
    if (!isHalf()) {
      emitOnce(run, out, in);
    } else if (type_.paired) {
      const Slot low = emitHalf(run, in, operands, 0);
      emitPackHalves(d_, out, low, emitHalf(run, in, operands, 1));
    } else {
      d_.copy(out, emitHalf(run, in, operands, 0));
    }
    if (flush_) d_.emit(flusher(type_), out, {out});
  }

 private:
  bool isHalf() const { return type_.bytes == 2 || type_.paired; }

  void emitOnce(Handler run, Slot out, const std::array<Slot, 3>& in) {
    emitRounded(d_, rounding_, run, out, {in[0], in[1], in[2]});
    if (saturate_) d_.emit(saturator(type()), out, {out});
  }

  Slot emitHalf(Handler run, std::array<Slot, 3> in, int operands, int part) {
    for (int i = 0; i < operands; ++i) in[i] = emitWidenHalf(d_, type_, in[i], part);
    const Slot result = d_.temporary(kF64);
    emitOnce(run, result, in);
    return emitNarrowToHalf(d_, type_, result, rounding_);
  }

  Decoder& d_;
  Type type_;
  Rounding rounding_;
  bool flush_;
  bool saturate_;
};

template <typename Make>
void arithmetic(Decoder& d, int operands, Make make) {
  Arithmetic instruction(d);
  instruction.emit(byFloat(instruction.type(), make), operands);
}

void add(Decoder& d) {
  arithmetic(d, 2, []<typename T>(T) { return hotLanewise([](T a, T b) { return a + b; }); });
}

void sub(Decoder& d) {
  arithmetic(d, 2, []<typename T>(T) { return hotLanewise([](T a, T b) { return a - b; }); });
}

void mul(Decoder& d) {
  arithmetic(d, 2, []<typename T>(T) { return hotLanewise([](T a, T b) { return a * b; }); });
}

void fma(Decoder& d) {
  arithmetic(d, 3, []<typename T>(T) { return hotLanewise([](T a, T b, T c) { return std::fma(a, b, c); }); });
}

void div(Decoder& d) {
  if (d.has("f32") && d.take("approx")) {
    // It multiplies by a reciprocal that cannot be subnormal.
    return Arithmetic(d).emit(
        lanewise([](float a, float b) { return std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b; }), 2);
  }
  d.take("full");
  arithmetic(d, 2, []<typename T>(T) { return hotLanewise([](T a, T b) { return a / b; }); });
}

// The coarse double-precision approximations read and write only the upper word.
double upperWord(double value) {
  if (std::isnan(value)) return std::bit_cast<double>(uint64_t{kCanonicalNan} << 32);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) >> 32 << 32);
}

void rcp(Decoder& d) {
  if (d.take("approx") && d.has("f64")) {
    return Arithmetic(d).emit(lanewise([](double a) { return upperWord(1 / upperWord(a)); }), 1);
  }
  arithmetic(d, 1, []<typename T>(T) { return hotLanewise([](T a) { return 1 / a; }); });
}

void sqrt(Decoder& d) {
  d.take("approx");
  arithmetic(d, 1, []<typename T>(T) { return hotLanewise([](T a) { return std::sqrt(a); }); });
}

void rsqrt(Decoder& d) {
  d.takeOne({"approx"});
  if (d.has("f64") && d.has("ftz")) {
    return Arithmetic(d).emit(lanewise([](double a) { return upperWord(1 / std::sqrt(upperWord(a))); }), 1);
  }
  arithmetic(d, 1,
             []<typename T>(T) { return lanewise([](T a) { return static_cast<T>(1 / std::sqrt(double{a})); }); });
}

template <double (*kFunction)(double)>
void approximate(Decoder& d) {
  d.takeOne({"approx"});
  arithmetic(d, 1, []<typename T>(T) { return lanewise([](T a) { return static_cast<T>(kFunction(a)); }); });
}

void neg(Decoder& d) {
  arithmetic(d, 1, []<typename T>(T) { return lanewise([](T a) { return -a; }); });
}

void abs(Decoder& d) {
  arithmetic(d, 1, []<typename T>(T) { return lanewise([](T a) { return std::isnan(a) ? a : std::fabs(a); }); });
}

// A NaN loses to a number unless .NaN is given, and -0 is less than +0.
template <bool kMax, bool kKeepNan, typename T>
T extreme(T a, T b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == kKeepNan ? a : b;
  if (a != b) return (a > b) == kMax ? a : b;
  return std::signbit(a) == kMax ? b : a;
}

template <bool kMax>
void minOrMax(Decoder& d) {
  const bool keepNan = d.take("NaN");
  if (d.operandCount() == 4) {
    const auto make = []<bool kKeepNan>() {
      return lanewise(
          [](float a, float b, float c) { return extreme<kMax, kKeepNan>(extreme<kMax, kKeepNan>(a, b), c); });
    };
    if (!d.has("f32")) Decoder::unsupported();
    return Arithmetic(d).emit(keepNan ? make.template operator()<true>() : make.template operator()<false>(), 3);
  }
  arithmetic(d, 2, [&]<typename T>(T) {
    return keepNan ? lanewise([](T a, T b) { return extreme<kMax, true>(a, b); })
                   : lanewise([](T a, T b) { return extreme<kMax, false>(a, b); });
  });
}

// The sign of the first operand and the rest of the second.
void copysign(Decoder& d) {
  const Type type = d.takeType();
  const Handler run = byFloat(type, []<typename T>(T) {
    return lanewise([](Cell<T> sign, Cell<T> rest) {
      constexpr Cell<T> kMagnitude = ~Cell<T>{0} >> 1;
      return (sign & ~kMagnitude) | (rest & kMagnitude);
    });
  });
  d.emit(run, d.out(0, type), {d.in(1, type), d.in(2, type)});
}

void testp(Decoder& d) {
  // Zero counts as normal.
  enum Class : uint8_t { kNormal = 1, kSubnormal = 2, kInfinite = 4, kNan = 8 };
  constexpr std::array<uint32_t, 6> kClasses{
      kNormal | kSubnormal, kInfinite, kNormal | kSubnormal | kInfinite, kNan, kNormal, kSubnormal};
  const uint32_t classes = kClasses[d.takeOne({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})];
  const Type type = d.takeType();
  const Handler run = byFloat(type, []<typename T>(T) {
    return lanewise([](T a, uint32_t wanted) {
      const int kind = std::fpclassify(a);
      return (wanted & (kind == FP_NAN         ? kNan
                        : kind == FP_INFINITE  ? kInfinite
                        : kind == FP_SUBNORMAL ? kSubnormal
                                               : kNormal)) != 0;
    });
  });
  d.emit(run, d.out(0, kPred), {d.in(1, type), d.constant(classes)});
}

}  // namespace

std::span<const Opcode> floatOpcodes() {
  static constexpr Opcode kOpcodes[] = {
      {"add", add},
      {"sub", sub},
      {"mul", mul},
      {"fma", fma},
      {"mad", fma},
      {"div", div},
      {"rcp", rcp},
      {"sqrt", sqrt},
      {"rsqrt", rsqrt},
      {"sin", approximate<::sin>},
      {"cos", approximate<::cos>},
      {"tanh", approximate<::tanh>},
      {"lg2", approximate<::log2>},
      {"ex2", approximate<::exp2>},
      {"neg", neg},
      {"abs", abs},
      {"min", minOrMax<false>},
      {"max", minOrMax<true>},
      {"copysign", copysign},
      {"testp", testp},
  };
  return kOpcodes;
}

}  // namespace tornado::sim
