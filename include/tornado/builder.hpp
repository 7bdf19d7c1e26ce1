// The statements of a kernel that is being built: variables, arrays, loops, branches and groups of threads.
// A device function is a C++ function that takes and gives these types; each call is inlined.
#pragma once

#include <tornado/value.hpp>

// NOLINTBEGIN(google-explicit-constructor, misc-unconventional-assign-operator): these types imitate numbers
namespace tornado::inline v1 {

#define TORNADO_UPDATES(update) update(+) update(-) update(*) update(&) update(|) update(^) update(<<) update(>>)

/// A variable in a kernel. It is visible in the region that made it.
template <typename T>
class Var {
 public:
  using KernelValueType = T;

  Var() : Var(T{}) {}
  template <detail::Fits<T> From>
  Var(From from) : variable_(detail::emit("variable", {detail::as<T>(from)})) {}
  Var(const Var& other) : variable_(detail::emit("variable", {other.handle()})) {}
  ~Var() = default;

  template <detail::Fits<T> From>
  Var& operator=(From from) {
    detail::emit("set", {variable_, detail::as<T>(from)});
    return *this;
  }
  Var& operator=(const Var& other) { return *this = Value<T>(other); }

#define TORNADO_UPDATE(op) \
  Var& operator op## = (detail::Operand auto operand) { return *this = *this op operand; }
  TORNADO_UPDATES(TORNADO_UPDATE)
#undef TORNADO_UPDATE
  Var& operator/=(const detail::Located<T, true>& divisor) { return *this = detail::divide("div", *this, divisor); }
  Var& operator%=(const detail::Located<T, true>& divisor) { return *this = detail::divide("rem", *this, divisor); }
  Var& operator++() { return *this += 1; }
  Var& operator--() { return *this -= 1; }
  Value<T> operator++(int) { return step(1); }
  Value<T> operator--(int) { return step(-1); }

  /// Of its present value.
  tornado_value handle() const { return detail::emit("get", {variable_}); }

 private:
  Value<T> step(int by) {
    const Value<T> before = *this;
    *this += by;
    return before;
  }

  tornado_value variable_;
};

template <detail::Operand From>
Var(From) -> Var<detail::TypeOf<From>>;

namespace detail {

// An int32_t operand and the line that uses it. A C++ integer of any type will do, if it fits.
struct Index : Value<int32_t> {
  template <Fits<int32_t> From>
  Index(From from, const Where& at = Where::current()) : Value(checked(from, at)), where(at) {}

  template <typename From>
  static const From& checked(const From& from, const Where& at) {
    locate(at);
    if constexpr (std::is_integral_v<From>) {
      if (!std::in_range<int32_t>(+from)) {
        throw Error(TORNADO_INVALID_ARGUMENT, std::to_string(from) + " is too large for an index or a loop's bound",
                    at.file_name(), static_cast<int>(at.line()));
      }
    }
    return from;
  }

  Where where;
};

}  // namespace detail

/// What `array[index]` held when it was evaluated. Only that expression itself can be assigned to, not a copy of it.
template <typename T>
class Element : public Value<T> {
 public:
  Element(tornado_value array, const detail::Index& index)
      : Value<T>(detail::Handle{detail::emit("load", {array, index.handle()})}), array_(array), index_(index) {}
  Element(const Element&) = default;
  ~Element() = default;

  template <detail::Fits<T> From>
  void operator=(From from) && {
    detail::locate(index_.where);
    detail::emit("store", {array_, index_.handle(), detail::as<T>(from)});
  }
  void operator=(const Element& other) && { std::move(*this) = Value<T>(other); }

#define TORNADO_UPDATE(op) \
  void operator op## = (detail::Operand auto operand) && { std::move(*this) = *this op operand; }
  TORNADO_UPDATES(TORNADO_UPDATE)
#undef TORNADO_UPDATE
  void operator/=(const detail::Located<T, true>& by) && { std::move(*this) = detail::divide("div", *this, by); }
  void operator%=(const detail::Located<T, true>& by) && { std::move(*this) = detail::divide("rem", *this, by); }

 private:
  tornado_value array_;
  detail::Index index_;
};

#undef TORNADO_UPDATES

/// An array in a kernel, of bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, int64_t, Half, float or double. Narrow
/// integers are computed with as int32_t, and Half as float. Every index is checked.
template <typename T>
class Array {
 public:
  using Computed = detail::TypeOf<T>;

  explicit Array(tornado_space space = TORNADO_ARGUMENT, int32_t length = 0) {
    detail::check(tornado_builder_array(detail::builder(), space, detail::typeOf<T>(), length, &handle_));
  }
  Array(const Array&) = default;
  ~Array() = default;
  Array& operator=(const Array&) = delete;

  Value<int32_t> length() const { return Value<int32_t>(detail::Handle{detail::emit("length", {handle_})}); }
  Element<Computed> operator[](const detail::Index& index) const { return {handle_, index}; }

  /// Each gives the element's old value.
  Value<Computed> atomicAdd(const detail::Index& index, const Value<Computed>& value) const {
    return atomic("atomic_add", index, value);
  }
  Value<Computed> atomicExchange(const detail::Index& index, const Value<Computed>& value) const {
    return atomic("atomic_exchange", index, value);
  }
  Value<Computed> atomicCompareExchange(const detail::Index& index, const Value<Computed>& expected,
                                        const Value<Computed>& value) const {
    return atomic("atomic_cas", index, expected, value);
  }

  tornado_value handle() const { return handle_; }

 private:
  Value<Computed> atomic(const char* operation, const detail::Index& index, const auto&... values) const {
    detail::locate(index.where);
    return Value<Computed>(detail::Handle{detail::emit(operation, {handle_, index.handle(), values.handle()...})});
  }

  tornado_value handle_ = 0;
};

/// An array parameter in whose elements a parallel loop may accumulate, as in `sum[0] += x[i]`. It is Java's @Reduce.
template <typename T>
class Reduce : public Array<T> {
 public:
  Reduce() : Array<T>(TORNADO_REDUCTION) {}
};

/// Adds a Value, Array or Reduce to the kernel's parameters, for a kernel whose parameters are known only at run time.
template <typename Parameter>
Parameter parameter() {
  if constexpr (detail::Expression<Parameter>) {
    tornado_value result = 0;
    detail::check(tornado_builder_parameter(detail::builder(), detail::typeOf<detail::TypeOf<Parameter>>(), &result));
    return Value<detail::TypeOf<Parameter>>(detail::Handle{result});
  } else {
    return Parameter();
  }
}

/// An array that the threads of a group share.
template <typename T>
Array<T> localArray(int32_t length, const detail::Where& where = detail::Where::current()) {
  detail::locate(where);
  return Array<T>(TORNADO_LOCAL, length);
}

/// An array of zeroes that is a thread's, or an iteration's, own.
template <typename T>
Array<T> privateArray(int32_t length, const detail::Where& where = detail::Where::current()) {
  detail::locate(where);
  return Array<T>(TORNADO_PRIVATE, length);
}

namespace detail {

inline void statement(const Where& where, const char* operation, std::initializer_list<tornado_value> operands = {}) {
  locate(where);
  emit(operation, operands);
}

void countedLoop(const char* kind, const Index& begin, const Index& end, const Index& step, const auto& body) {
  locate(end.where);
  body(Value<int32_t>(Handle{emit(kind, {begin.handle(), end.handle(), step.handle()})}));
  statement(end.where, "end");
}

inline Value<int32_t> threadIndex(const char* operation, int axis) { return apply<int32_t>(operation, axis); }

}  // namespace detail

using LoopBound = const detail::Index&;

/// Independent iterations of `body(i)`, as with Java's @Parallel. Up to three may be nested.
void parallelFor(LoopBound begin, LoopBound end, LoopBound step, const std::invocable<Value<int32_t>> auto& body) {
  detail::countedLoop("parallel_for", begin, end, step, body);
}
void parallelFor(LoopBound begin, LoopBound end, const auto& body) { parallelFor(begin, end, 1, body); }
void parallelFor(LoopBound end, const auto& body) { parallelFor(0, end, 1, body); }

/// `for (i = begin; i < end; i += step) body(i)`. A step that is a negative C++ number counts down while `i > end`.
void serialFor(LoopBound begin, LoopBound end, LoopBound step, const std::invocable<Value<int32_t>> auto& body) {
  detail::countedLoop("for", begin, end, step, body);
}
void serialFor(LoopBound begin, LoopBound end, const auto& body) { serialFor(begin, end, 1, body); }
void serialFor(LoopBound end, const auto& body) { serialFor(0, end, 1, body); }

/// These two concern the innermost loop.
inline void breakIf(const Value<bool>& condition, const detail::Where& where = detail::Where::current()) {
  detail::statement(where, "break_if", {condition.handle()});
}
inline void continueIf(const Value<bool>& condition, const detail::Where& where = detail::Where::current()) {
  detail::statement(where, "continue_if", {condition.handle()});
}
inline void returnIf(const Value<bool>& condition, const detail::Where& where = detail::Where::current()) {
  detail::statement(where, "return_if", {condition.handle()});
}

/// `while (condition()) body()`.
void whileLoop(const std::invocable auto& condition, const std::invocable auto& body,
               const detail::Where& where = detail::Where::current()) {
  detail::statement(where, "loop");
  breakIf(!Value<bool>(condition()), where);
  body();
  detail::statement(where, "end");
}

/// `if (condition) then()`.
void when(const Value<bool>& condition, const std::invocable auto& then,
          const detail::Where& where = detail::Where::current()) {
  detail::statement(where, "if", {condition.handle()});
  then();
  detail::statement(where, "end");
}

/// `if (condition) then(); else otherwise()`.
void when(const Value<bool>& condition, const std::invocable auto& then, const std::invocable auto& otherwise,
          const detail::Where& where = detail::Where::current()) {
  detail::statement(where, "if", {condition.handle()});
  then();
  detail::statement(where, "else");
  otherwise();
  detail::statement(where, "end");
}

/// A kernel that uses any of the following runs as groups of threads, on its task's Grid. An axis is 0, 1 or 2.
inline Value<int32_t> globalId(int axis = 0) { return detail::threadIndex("global_id", axis); }
inline Value<int32_t> localId(int axis = 0) { return detail::threadIndex("local_id", axis); }
inline Value<int32_t> groupId(int axis = 0) { return detail::threadIndex("group_id", axis); }
inline Value<int32_t> groupSize(int axis = 0) { return detail::threadIndex("group_size", axis); }
inline Value<int32_t> groupCount(int axis = 0) { return detail::threadIndex("group_count", axis); }

/// Waits for the group's threads, and orders their accesses.
inline void barrier(const detail::Where& where = detail::Where::current()) { detail::statement(where, "barrier"); }

/// The value from another of a warp's 32 threads, all of which take part: that lane, or the one that many lanes up.
template <detail::Expression A>
auto shuffle(const A& value, const Value<int32_t>& lane) {
  return Value<detail::TypeOf<A>>(detail::Handle{detail::emit("shuffle", {value.handle(), lane.handle()})});
}
template <detail::Expression A>
auto shuffleDown(const A& value, const Value<int32_t>& lanes) {
  return Value<detail::TypeOf<A>>(detail::Handle{detail::emit("shuffle_down", {value.handle(), lanes.handle()})});
}

}  // namespace tornado::inline v1
// NOLINTEND(google-explicit-constructor, misc-unconventional-assign-operator)
