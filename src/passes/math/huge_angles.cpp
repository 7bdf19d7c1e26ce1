// Payne and Hanek's reduction. An angle is an integer m times 2^e, and so m 2^e / (2 pi) turns. Of 2^e / (2 pi), the
// bits before the point only add whole turns, and those far behind it add too little. So m is multiplied by a window
// of a few words, whose place depends on e.
#include <array>
#include <bit>

#include "passes/math/functions.h"

namespace tornado::passes::math {
namespace {

using ir::Scalar;

// 2 / pi, whose point is after the first word.
constexpr std::array<uint64_t, 20> kTwoOverPi{
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

// `count` words of kTwoOverPi from bit `start` on, which is at most `lastStart`. Each bit of the first word's number
// moves the table along or does not, so that no lane needs memory.
std::vector<Int> windowAt(Int start, unsigned lastStart, size_t count) {
  const Int zero(start.code, start.code->builder.zero(start.value->type.with(Scalar::I64)));
  std::vector<Int> words;
  for (size_t i = 0; i <= lastStart / 64 + count; i++) words.push_back(zero + static_cast<int64_t>(kTwoOverPi[i]));
  for (size_t step = std::bit_floor(lastStart / 64); step > 0; step /= 2) {
    const Mask moves = hasAny(start, static_cast<int64_t>(64 * step));
    for (size_t i = 0; i < step + count && i + step < words.size(); i++)
      words[i] = select(moves, words[i + step], words[i]);
  }
  const Int places = start & 63;
  const Int others = places ^ 63;
  std::vector<Int> window;
  for (size_t i = 0; i < count; i++) {
    const Int upper = words[i] << places;
    window.push_back(upper | ((words[i + 1] >> 1) >> others));
  }
  return window;
}

// The upper half of the product, for an `a` of at most 62 bits.
Int upperProduct(Int a, Int b) {
  constexpr int64_t kLow = 0xffffffff;
  const Int aLow = a & kLow;
  const Int aHigh = a >> 32;
  const Int bLow = b & kLow;
  const Int bHigh = b >> 32;
  const Int lowest = (aLow * bLow) >> 32;
  const Int cross = aLow * bHigh + lowest;
  const Int crossLow = cross & kLow;
  const Int carried = (aHigh * bLow + crossLow) >> 32;
  const Int sum = (cross >> 32) + carried;
  return aHigh * bHigh + sum;
}

// A fraction of a turn, and what is left of it after the nearest number of quarters.
struct Turn {
  Int upper;  // the first 64 bits after the point
  Sum rest;
};

Turn turnOfFloat(Int m, const std::vector<Int>& window) {
  const Int carried = (m * (window[1] >> 32)) >> 32;
  const Int upper = m * window[0] + carried;
  const Real rest = toDouble(upper << 2) * (kHalfPi.high * 0x1p-64);
  const Real high = convert(rest, Scalar::F32);
  return {upper, {high, convert(rest - convert(high, Scalar::F64), Scalar::F32)}};
}

Turn turnOfDouble(Int m, const std::vector<Int>& window) {
  const Int middle = m * window[1];
  const Int last = upperProduct(m, window[2]);
  const Int lower = middle + last;
  const Int carry = (middle & (lower ^ -1)) >> 63;  // `last` is too short to set the top bit
  const Int first = upperProduct(m, window[1]) + carry;
  const Int upper = m * window[0] + first;
  // Up to 61 leading bits cancel, so the rest is put together from pieces that doubles hold exactly.
  const Real top = toDouble(shiftWithSign(upper << 2, 13)) * 0x1p-51;
  const Int between = (upper & 0x7ff) << 32;
  const Sum start = add(top, toDouble(between | (lower >> 32)) * 0x1p-94);
  const Sum quarters{start.high, fma(toDouble(lower & 0xffffffff), 0x1p-126, start.low)};
  const Sum rest = multiply(quarters, kHalfPi.like(top));
  return {upper, add(rest.high, rest.low)};
}

}  // namespace

Angle reduceHugeAngle(Real x) {
  const Format format = formatOf(x);
  const Int bits = bitsOf(x);
  const int64_t one = int64_t{1} << format.fractionBits;
  const Int m = convert((bits & (one - 1)) | one, Scalar::I64);
  // The point of 2^e / (2 pi) is e - 2 bits after that of 2 / pi.
  const int offset = 64 - 2 - format.bias - format.fractionBits;
  const Int start = convert(bitsOf(abs(x)) >> format.fractionBits, Scalar::I32) + offset;
  const std::vector<Int> window = windowAt(start, 2 * format.bias + offset, x.isWide() ? 3 : 2);
  const auto [upper, rest] = x.isWide() ? turnOfDouble(m, window) : turnOfFloat(m, window);
  const Int quarters = convert(((upper >> 61) + 1) >> 1, bits.value->type.scalar);
  const Real nanIfInfinite = x * 0;
  return {fromBits(select(x < 0, 0 - quarters, quarters)),
          {flipSign(rest.high, bits) + nanIfInfinite, flipSign(rest.low, bits)}};
}

}  // namespace tornado::passes::math
