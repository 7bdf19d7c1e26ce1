// The values of a kernel that is being built, and their operators. Using one records an operation; nothing is computed.
// Operands are promoted as in C++. Results are Java's: integers wrap, and shift counts are taken modulo the width.
// Operands are taken by value, so that a lambda need not capture a constexpr number.
#pragma once

#include <concepts>
#include <initializer_list>
#include <source_location>
#include <tornado/core.hpp>

// NOLINTBEGIN(google-explicit-constructor, misc-unconventional-assign-operator): these types imitate numbers
namespace tornado::inline v1 {

template <typename T>
class Value;

namespace detail {

using Where = std::source_location;

// Default visibility, so that a device function from another shared library builds into the same kernel.
[[gnu::visibility("default")]] inline thread_local tornado_builder* currentBuilder = nullptr;

inline tornado_builder* builder() {
  if (currentBuilder != nullptr) return currentBuilder;
  throw Error(TORNADO_INVALID_ARGUMENT, "A kernel's values exist only while its body runs, in Kernel's constructor");
}

inline void locate(const Where& where) {
  check(tornado_builder_locate(builder(), where.file_name(), static_cast<int32_t>(where.line())));
}

inline tornado_value emit(const char* operation, std::initializer_list<tornado_value> operands = {}) {
  tornado_value result = 0;
  check(tornado_builder_apply(builder(), operation, operands.begin(), operands.size(), &result));
  return result;
}

// Tells a C handle from a number.
struct Handle {
  tornado_value id;
};

template <typename T>
concept Scalar = std::same_as<T, bool> || std::same_as<T, int32_t> || std::same_as<T, int64_t> ||
                 std::same_as<T, float> || std::same_as<T, double>;

template <typename T>
concept Expression = requires { typename T::KernelValueType; };

template <typename T>
concept Operand = Expression<T> || std::is_arithmetic_v<T> || std::same_as<T, Half>;

// The type that a kernel computes with, for an expression, a C++ number or an array element.
template <Operand T>
constexpr auto computed() {
  if constexpr (Expression<T>) {
    return typename T::KernelValueType{};
  } else if constexpr (Scalar<T>) {
    return T{};
  } else if constexpr (std::is_integral_v<T>) {
    return std::conditional_t<(sizeof(T) > 4), int64_t, int32_t>{};
  } else {
    return std::conditional_t<(sizeof(T) > 4), double, float>{};
  }
}

template <Operand T>
using TypeOf = decltype(computed<T>());

template <typename... T>
using Promoted = std::common_type_t<int32_t, TypeOf<T>...>;

// Integers go to double, as for <cmath>, unless a float is among the operands.
template <typename... T>
using Floating = std::conditional_t<std::is_integral_v<Promoted<T...>>, double, Promoted<T...>>;

template <typename... T>
using Common = std::common_type_t<TypeOf<T>...>;

template <typename... T>
concept Operands = (Operand<T> && ...) && (Expression<T> || ...);

template <typename... T>
concept IntegerOperands = Operands<T...> && (std::is_integral_v<TypeOf<T>> && ...);

// What may be converted without cast(): an expression only to a type that is no narrower.
template <typename From, typename To>
concept Fits = Operand<From> && (std::same_as<To, bool> == std::same_as<TypeOf<From>, bool>) &&
               (Expression<From> ? std::same_as<std::common_type_t<TypeOf<From>, To>, To>
                                 : std::is_floating_point_v<To> || std::is_integral_v<From>);

template <Scalar T, Operand From>
tornado_value as(const From& operand) {
  if constexpr (!Expression<From>) {
    const auto value = static_cast<T>(operand);
    tornado_value result = 0;
    check(tornado_builder_constant(builder(), typeOf<T>(), &value, &result));
    return result;
  } else if constexpr (std::same_as<TypeOf<From>, T>) {
    return operand.handle();
  } else if constexpr (std::is_floating_point_v<T>) {
    return emit(sizeof(T) == 4 ? "to_f32" : "to_f64", {operand.handle()});
  } else {
    return emit(sizeof(T) == 1 ? "to_bool" : sizeof(T) == 4 ? "to_i32" : "to_i64", {operand.handle()});
  }
}

template <typename Result, typename T = Result>
Value<Result> apply(const char* operation, const auto&... operands) {
  return Value<Result>(Handle{emit(operation, {as<T>(operands)...})});
}

}  // namespace detail

/// A bool, int32_t, int64_t, float or double in a kernel. It never changes, and is visible in the region that made it.
template <typename T>
class Value {
  static_assert(detail::Scalar<T>, "A kernel computes with bool, int32_t, int64_t, float and double");

 public:
  using KernelValueType = T;

  template <detail::Fits<T> From>
  Value(From from) : handle_(detail::as<T>(from)) {}
  explicit Value(detail::Handle handle) : handle_(handle.id) {}
  Value(const Value&) = default;
  ~Value() = default;
  Value& operator=(const Value&) = delete;  // use a Var

  tornado_value handle() const { return handle_; }

 private:
  tornado_value handle_;
};

template <detail::Operand From>
Value(From) -> Value<detail::TypeOf<From>>;

/// Converts as a Java cast does: a float saturates, and NaN gives 0.
template <detail::Scalar T>
Value<T> cast(detail::Operand auto operand) {
  return Value<T>(detail::Handle{detail::as<T>(operand)});
}

namespace detail {

// An operand that also gives the line of an operator, which can have no default argument of its own.
template <typename T, bool kConverts = false>
struct Located : Value<T> {
  template <Fits<T> From>
    requires(kConverts || std::same_as<TypeOf<From>, T>)
  Located(From from, const Where& at = Where::current()) : Value<T>(from), where(at) {}
  Where where;
};

// Not Half, whose division by an integer is the host's.
template <typename T>
concept Dividend = Expression<T> || std::is_arithmetic_v<T>;

template <typename A, typename T, bool kConverts>
Value<Promoted<A, T>> divide(const char* operation, const A& a, const Located<T, kConverts>& b) {
  locate(b.where);
  return apply<Promoted<A, T>>(operation, a, b);
}

// The left side of && or ||, which opens the branch in which the right side is then evaluated.
template <bool kGoesOn>
struct ShortCircuit {
  template <Fits<bool> From>
  ShortCircuit(From from) : result(emit("variable", {as<bool>(from)})) {
    const tornado_value condition = emit("get", {result});
    emit("if", {kGoesOn ? condition : emit("not", {condition})});
  }

  Value<bool> finish(const Value<bool>& right) const {
    emit("set", {result, right.handle()});
    emit("end");
    return Value<bool>(Handle{emit("get", {result})});
  }

  tornado_value result;
};

}  // namespace detail

#define TORNADO_BINARY(name, operation, Constraint, Result, OperandType)      \
  template <typename A, typename B>                                           \
    requires detail::Constraint<A, B>                                         \
  auto name(A a, B b) {                                                       \
    return detail::apply<Result, detail::OperandType<A, B>>(operation, a, b); \
  }
#define TORNADO_CLOSED(name, operation, Constraint, Type)      \
  template <typename A, typename B>                            \
    requires detail::Constraint<A, B>                          \
  auto name(A a, B b) {                                        \
    return detail::apply<detail::Type<A, B>>(operation, a, b); \
  }
#define TORNADO_DIVISION(name, operation)                                                                           \
  template <typename A, typename B>                                                                                 \
    requires detail::Operands<A, B> && std::is_floating_point_v<detail::TypeOf<B>>                                  \
  auto name(A a, B b) {                                                                                             \
    return detail::apply<detail::Promoted<A, B>>(operation, a, b);                                                  \
  }                                                                                                                 \
  auto name(detail::Dividend auto a, const detail::Located<int32_t>& b) { return detail::divide(operation, a, b); } \
  auto name(detail::Dividend auto a, const detail::Located<int64_t>& b) { return detail::divide(operation, a, b); }
#define TORNADO_SHIFT(name, operation)                                                                    \
  template <typename A, typename B>                                                                       \
    requires detail::IntegerOperands<A, B>                                                                \
  auto name(A a, B b) {                                                                                   \
    using T = detail::Promoted<A>;                                                                        \
    return Value<T>(detail::Handle{detail::emit(operation, {detail::as<T>(a), detail::as<int32_t>(b)})}); \
  }
#define TORNADO_MATH(name)                               \
  template <detail::Expression A>                        \
  auto name(const A& a) {                                \
    return detail::apply<detail::Floating<A>>(#name, a); \
  }

// clang-format off
TORNADO_CLOSED(operator+, "add", Operands, Promoted)
TORNADO_CLOSED(operator-, "sub", Operands, Promoted)
TORNADO_CLOSED(operator*, "mul", Operands, Promoted)
TORNADO_DIVISION(operator/, "div")
TORNADO_DIVISION(operator%, "rem")
TORNADO_CLOSED(operator&, "and", IntegerOperands, Common)
TORNADO_CLOSED(operator|, "or", IntegerOperands, Common)
TORNADO_CLOSED(operator^, "xor", IntegerOperands, Common)
TORNADO_SHIFT(operator<<, "shl")
TORNADO_SHIFT(operator>>, "shr")
TORNADO_SHIFT(unsignedShiftRight, "ushr")
TORNADO_BINARY(operator==, "eq", Operands, bool, Promoted)
TORNADO_BINARY(operator!=, "ne", Operands, bool, Promoted)
TORNADO_BINARY(operator<, "lt", Operands, bool, Promoted)
TORNADO_BINARY(operator<=, "le", Operands, bool, Promoted)
TORNADO_BINARY(operator>, "gt", Operands, bool, Promoted)
TORNADO_BINARY(operator>=, "ge", Operands, bool, Promoted)
TORNADO_CLOSED(min, "min", Operands, Promoted)
TORNADO_CLOSED(max, "max", Operands, Promoted)
TORNADO_CLOSED(pow, "pow", Operands, Floating)
TORNADO_CLOSED(atan2, "atan2", Operands, Floating)
TORNADO_CLOSED(hypot, "hypot", Operands, Floating)
TORNADO_CLOSED(remainder, "remainder", Operands, Floating)
TORNADO_MATH(sqrt) TORNADO_MATH(cbrt) TORNADO_MATH(floor) TORNADO_MATH(ceil) TORNADO_MATH(rint)
TORNADO_MATH(sin) TORNADO_MATH(cos) TORNADO_MATH(tan) TORNADO_MATH(sinpi) TORNADO_MATH(cospi)
TORNADO_MATH(asin) TORNADO_MATH(acos) TORNADO_MATH(atan)
TORNADO_MATH(sinh) TORNADO_MATH(cosh) TORNADO_MATH(tanh) TORNADO_MATH(asinh) TORNADO_MATH(acosh)
TORNADO_MATH(exp) TORNADO_MATH(expm1) TORNADO_MATH(log) TORNADO_MATH(log2) TORNADO_MATH(log10) TORNADO_MATH(log1p)
#undef TORNADO_BINARY
#undef TORNADO_CLOSED
#undef TORNADO_DIVISION
#undef TORNADO_SHIFT
#undef TORNADO_MATH

template <detail::Expression A> auto operator-(const A& a) { return detail::apply<detail::Promoted<A>>("neg", a); }
template <detail::Expression A> auto abs(const A& a) { return detail::apply<detail::Promoted<A>>("abs", a); }
template <detail::Expression A> auto operator!(const A& a) { return detail::apply<bool>("not", a); }
template <detail::IntegerOperands A> auto operator~(const A& a) { return detail::apply<detail::Promoted<A>>("not", a); }
// clang-format on

template <detail::IntegerOperands A>
Value<int32_t> popcount(const A& a) {
  return detail::apply<int32_t, detail::Promoted<A>>("popcount", a);
}

template <typename A, typename B, typename C>
  requires detail::Operands<A, B, C>
auto fma(A a, B b, C c) {
  return detail::apply<detail::Floating<A, B, C>>("fma", a, b, c);
}

/// Between an integer and the floating-point type of its size.
template <detail::Scalar T, detail::Expression A>
  requires(sizeof(T) == sizeof(detail::TypeOf<A>) && std::is_integral_v<T> != std::is_integral_v<detail::TypeOf<A>>)
Value<T> bitCast(const A& a) {
  return detail::apply<T, detail::TypeOf<A>>("bitcast", a);
}

/// As in C++, the right side is evaluated only if it is needed: `i < n && x[i] > 0` reads no element beyond n.
inline Value<bool> operator&&(detail::ShortCircuit<true> left, const Value<bool>& right) { return left.finish(right); }
inline Value<bool> operator||(detail::ShortCircuit<false> left, const Value<bool>& right) { return left.finish(right); }

/// `condition ? a : b`, but both are evaluated.
template <detail::Operand A, detail::Operand B>
auto select(const Value<bool>& condition, A a, B b) {
  using T = detail::Common<A, B>;
  return Value<T>(detail::Handle{detail::emit("select", {condition.handle(), detail::as<T>(a), detail::as<T>(b)})});
}

}  // namespace tornado::inline v1
// NOLINTEND(google-explicit-constructor, misc-unconventional-assign-operator)
