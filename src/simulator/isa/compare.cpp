// Comparison and selection.
#include "simulator/isa/rounding.h"

namespace tornado::sim {
namespace {

// A comparison is the set of these outcomes for which it holds.
enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <typename T>
Handler comparer() {
  return hotLanewise([](T a, T b, uint32_t outcomes) {
    uint32_t outcome = (a < b ? kLess : 0) | (a == b ? kEqual : 0) | (a > b ? kGreater : 0);
    if constexpr (std::is_floating_point_v<T>) outcome |= outcome == 0 ? kUnordered : 0;
    return (outcome & outcomes) != 0;
  });
}

Slot comparand(Decoder& d, Slot slot, Type type, bool flush) {
  if (flush) slot = d.compute(flusher(type), type, {slot});
  return type.isFloat() && type.bytes == 2 ? emitWidenHalf(d, type, slot, 0) : slot;
}

void emitComparison(Decoder& d, Slot out, Type type, uint32_t outcomes, Slot a, Slot b) {
  if (type.paired) Decoder::unsupported();
  const bool flush = type.isFloat() && d.take("ftz");
  const auto make = []<typename T>(T) { return comparer<T>(); };
  const Handler run = type.isFloat() ? byFloat(type.bytes == 2 ? kF64 : type, make) : byInteger(type, make);
  d.emit(run, out, {comparand(d, a, type, flush), comparand(d, b, type, flush), d.constant(outcomes)});
}

uint32_t takeComparison(Decoder& d) {
  // In this order, the place of a name is its set of outcomes.
  const int outcomes =
      d.takeAny({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  if (outcomes >= 0) return outcomes + 1;
  constexpr std::array<uint32_t, 4> kUnsigned{kLess, kLess | kEqual, kGreater, kGreater | kEqual};
  return kUnsigned[d.takeOne({"lo", "ls", "hi", "hs"})];
}

// Takes .and, .or or .xor, which combine the comparison with a last operand.
Handler takeCombiner(Decoder& d) {
  switch (d.takeAny({"and", "or", "xor"})) {
    case 0: return lanewise([](uint32_t a, uint32_t b) { return a & b; });
    case 1: return lanewise([](uint32_t a, uint32_t b) { return a | b; });
    case 2: return lanewise([](uint32_t a, uint32_t b) { return a ^ b; });
    default: return nullptr;
  }
}

Handler selector(Type type) {
  return byWidth(type, []<typename T>(T) { return hotLanewise([](T a, T b, bool first) { return first ? a : b; }); });
}

void setp(Decoder& d) {
  const uint32_t outcomes = takeComparison(d);
  const Handler combine = takeCombiner(d);
  const Type type = d.takeType();
  const Operand& target = d.operand(0);
  if (combine == nullptr && target.kind != Operand::Kind::kList) {
    return emitComparison(d, d.out(target, kPred), type, outcomes, d.in(1, type), d.in(2, type));
  }
  std::array results{d.temporary(kPred), d.temporary(kPred)};
  emitComparison(d, results[0], type, outcomes, d.in(1, type), d.in(2, type));
  d.emit(lanewise([](uint32_t a) { return ~a; }), results[1], {results[0]});
  if (combine != nullptr) {
    for (const Slot result : results) d.emit(combine, result, {result, d.in(3, kPred)});
  }
  if (target.kind != Operand::Kind::kList) return d.copy(d.out(target, kPred), results[0]);
  if (target.items.size() != results.size()) Decoder::unsupported();
  for (size_t i = 0; i < results.size(); ++i) d.copy(d.out(target.items[i], kPred), results[i]);
}

void set(Decoder& d) {
  const uint32_t outcomes = takeComparison(d);
  const Handler combine = takeCombiner(d);
  const Type result = d.takeType();
  const Type type = d.takeType();
  if (result.wide() || (result.isFloat() && result != kF32 && result != kF16)) Decoder::unsupported();
  const Slot holds = d.temporary(kPred);
  emitComparison(d, holds, type, outcomes, d.in(1, type), d.in(2, type));
  if (combine != nullptr) d.emit(combine, holds, {holds, d.in(3, kPred)});
  const uint32_t truth = result == kF32 ? std::bit_cast<uint32_t>(1.0F) : result == kF16 ? 0x3C00 : UINT32_MAX;
  d.emit(selector(result), d.out(0, result), {d.constant(truth), d.constant(0), holds});
}

void selp(Decoder& d) {
  const Type type = d.takeType();
  d.emit(selector(type), d.out(0, type), {d.in(1, type), d.in(2, type), d.in(3, kPred)});
}

void slct(Decoder& d) {
  const Type type = d.takeType();
  const Type condition = d.takeType();
  const Slot holds = d.temporary(kPred);
  emitComparison(d, holds, condition, kGreater | kEqual, d.in(3, condition), d.constant(0, condition));
  d.emit(selector(type), d.out(0, type), {d.in(1, type), d.in(2, type), holds});
}

}  // namespace

std::span<const Opcode> compareOpcodes() {
  static constexpr Opcode kOpcodes[] = {{"setp", setp}, {"set", set}, {"selp", selp}, {"slct", slct}};
  return kOpcodes;
}

}  // namespace tornado::sim
