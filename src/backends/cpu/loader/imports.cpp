#include "backends/cpu/loader/imports.h"

#include <cmath>
#include <cstring>
#include <utility>

namespace tornado::cpu {
namespace {

template <typename Function>
const void* addressOf(Function* function) {
  return reinterpret_cast<const void*>(function);
}

template <typename To, typename From>
To convert(From value) {
  return static_cast<To>(value);
}

}  // namespace

const void* findImport(std::string_view name) {
  using Unary = double(double);
  using Binary = double(double, double);
  // Each has one exact result, so no kernel depends on the C library's version.
  const std::pair<std::string_view, const void*> imports[] = {
      {"memcpy", addressOf(::memcpy)},
      {"memmove", addressOf(::memmove)},
      {"memset", addressOf(::memset)},
      {"floorf", addressOf(::floorf)},
      {"floor", addressOf<Unary>(::floor)},
      {"ceilf", addressOf(::ceilf)},
      {"ceil", addressOf<Unary>(::ceil)},
      {"truncf", addressOf(::truncf)},
      {"trunc", addressOf<Unary>(::trunc)},
      {"roundf", addressOf(::roundf)},
      {"round", addressOf<Unary>(::round)},
      {"rintf", addressOf(::rintf)},
      {"rint", addressOf<Unary>(::rint)},
      {"nearbyintf", addressOf(::nearbyintf)},
      {"nearbyint", addressOf<Unary>(::nearbyint)},
      {"roundevenf", addressOf(::roundevenf)},
      {"roundeven", addressOf<Unary>(::roundeven)},
      {"fmaf", addressOf(::fmaf)},
      {"fma", addressOf<double(double, double, double)>(::fma)},
      {"fmodf", addressOf(::fmodf)},
      {"fmod", addressOf<Binary>(::fmod)},
      {"fminf", addressOf(::fminf)},
      {"fmin", addressOf<Binary>(::fmin)},
      {"fmaxf", addressOf(::fmaxf)},
      {"fmax", addressOf<Binary>(::fmax)},
      {"ldexpf", addressOf(::ldexpf)},
      {"ldexp", addressOf<double(double, int)>(::ldexp)},
      {"__extendhfsf2", addressOf(convert<float, _Float16>)},
      {"__extendhfdf2", addressOf(convert<double, _Float16>)},
      {"__truncsfhf2", addressOf(convert<_Float16, float>)},
      {"__truncdfhf2", addressOf(convert<_Float16, double>)},
  };
  for (const auto& [known, address] : imports) {
    if (known == name) return address;
  }
  return nullptr;
}

}  // namespace tornado::cpu
