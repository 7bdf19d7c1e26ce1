// Makes a handler out of a lambda that says what one lane does.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "simulator/isa/decoder.h"
#include "simulator/machine/warp.h"

namespace tornado::sim {

// How a register holds a T. The bits above a narrower value mean nothing when it is read.
template <typename T>
using Cell = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <typename T>
T fromCell(Cell<T> cell) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(cell);
  } else {
    return static_cast<T>(cell);
  }
}

// Every single-precision operation of a GPU returns this NaN, whatever its operands. Those that move bits use integers.
constexpr uint32_t kCanonicalNan = 0x7FFFFFFF;

template <typename T>
Cell<T> toCell(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::isnan(value) ? kCanonicalNan : std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return -static_cast<uint32_t>(value);
  } else {
    return static_cast<Cell<T>>(static_cast<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(value));
  }
}

namespace detail {

template <typename Signature>
struct LaneLoop;

template <typename Lambda, typename Result, typename... Args>
struct LaneLoop<Result (Lambda::*)(Args...) const> {
  // Inactive lanes are computed too, from whatever they hold, so no lambda may trap.
  template <size_t... kIndex>
  [[gnu::always_inline]] static void run(Warp& warp, const Op& op, std::index_sequence<kIndex...> /*unused*/) {
    const std::array<const void*, sizeof...(Args)> in{warp.read<void>(op.in[kIndex])...};
    alignas(32) std::array<Cell<Result>, kWarpSize> out;
#pragma omp simd
    for (int lane = 0; lane < kWarpSize; ++lane) {
      out[lane] = toCell<Result>(Lambda{}(fromCell<Args>(static_cast<const Cell<Args>*>(in[kIndex])[lane])...));
    }
    warp.write(op.out, out);
  }

  [[gnu::flatten]] static void portable(Warp& warp, const Op& op) { run(warp, op, std::index_sequence_for<Args...>{}); }

#if defined(__x86_64__)
  [[gnu::flatten, gnu::target("avx2,fma")]] static void vectorised(Warp& warp, const Op& op) {
    run(warp, op, std::index_sequence_for<Args...>{});
  }
#endif
};

}  // namespace detail

template <typename Lambda>
Handler lanewise(Lambda /*unused*/) {
  return detail::LaneLoop<decltype(&Lambda::operator())>::portable;
}

// Whether the processor has AVX2 and FMA, and TORNADO_SIMULATE_PORTABLE is not set.
bool useAvx2();

// For operations that are frequent and that need more than SSE2 to be fast. It compiles the loop twice.
template <typename Lambda>
Handler hotLanewise(Lambda lambda) {
#if defined(__x86_64__)
  if (useAvx2()) return detail::LaneLoop<decltype(&Lambda::operator())>::vectorised;
#endif
  return lanewise(lambda);
}

// These call `make` with a value of the C++ type that stands for `type`.

// For operations whose low bits depend only on their operands' low bits.
template <typename Make>
Handler byWidth(Type type, Make make) {
  return type.wide() ? make(uint64_t{}) : make(uint32_t{});
}

template <typename Make>
Handler byInteger(Type type, Make make) {
  if (!type.isInteger()) Decoder::unsupported();
  switch (type.bytes) {
    case 2: return type.isSigned() ? make(int16_t{}) : make(uint16_t{});
    case 4: return type.isSigned() ? make(int32_t{}) : make(uint32_t{});
    case 8: return type.isSigned() ? make(int64_t{}) : make(uint64_t{});
    default: Decoder::unsupported();
  }
}

template <typename Make>
Handler byFloat(Type type, Make make) {
  if (type != kF32 && type != kF64) Decoder::unsupported();
  return type.wide() ? make(double{}) : make(float{});
}

Handler adder(Type type);

}  // namespace tornado::sim
