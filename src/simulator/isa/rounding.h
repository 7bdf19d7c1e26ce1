// What floating-point instructions share: rounding modes, flushing, saturation and the 16-bit formats.
#pragma once

#include "simulator/isa/lanewise.h"

namespace tornado::sim {

enum class Rounding : uint8_t { kNearest, kZero, kDown, kUp };

// Takes .rn, .rz, .rm or .rp. With none, rounding is to nearest.
Rounding takeRounding(Decoder& d);

// Emits an op that runs in the given rounding mode.
void emitRounded(Decoder& d, Rounding rounding, Handler run, Slot out, std::initializer_list<Slot> in);

// Handlers for .ftz and .sat.
Handler flusher(Type type);
Handler saturator(Type type);

inline uint32_t flushSubnormal(uint32_t bits) { return (bits & 0x7F800000) == 0 ? bits & 0x80000000 : bits; }

// Between a double and .f16, or .bf16 if `bfloat`.
double widenHalf(uint16_t bits, bool bfloat);
uint16_t narrowToHalf(double value, bool bfloat, Rounding rounding);

// Half `part` of a word of the type, as a double.
Slot emitWidenHalf(Decoder& d, Type type, Slot word, int part);
Slot emitNarrowToHalf(Decoder& d, Type type, Slot value, Rounding rounding);
void emitPackHalves(Decoder& d, Slot out, Slot low, Slot high);

}  // namespace tornado::sim
