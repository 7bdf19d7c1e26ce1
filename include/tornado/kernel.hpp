// Kernels of every origin, their arguments and their grids.
#pragma once

#include <functional>
#include <optional>
#include <tornado/builder.hpp>
#include <tornado/device_array.hpp>
#include <tuple>

namespace tornado::inline v1 {

// NOLINTBEGIN(google-explicit-constructor): a call's arguments convert to it
/// What a kernel is given. An array that is const is only read.
class Argument {
 public:
  /// A span, vector or array of the host's, which outlives the plans that use it.
  template <std::ranges::contiguous_range Range>
    requires std::ranges::borrowed_range<Range>
  Argument(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): an Argument is no range
      : Argument(TORNADO_HOST_ARRAY, std::ranges::data(range), std::ranges::size(range)) {}

  template <typename T>
  Argument(DeviceArray<T>& array) : Argument(array, false) {}
  template <typename T>
  Argument(DeviceArray<T>&& array) : Argument(array, false) {}
  template <typename T>
  Argument(const DeviceArray<T>& array) : Argument(array, true) {}

  /// A number; for a hand-written kernel also a struct or a device pointer.
  template <typename T>
    requires(std::is_trivially_copyable_v<T> && !std::ranges::range<T>)
  Argument(const T& value) : Argument(std::make_shared<T>(value)) {}

  /// `std::ref(value)`, which is read at each execution.
  template <typename T>
  Argument(std::reference_wrapper<T> value) : Argument(TORNADO_REFERENCE, &value.get(), 1) {}

  const tornado_argument& raw() const { return raw_; }

 private:
  template <typename T>
  Argument(tornado_argument_kind kind, T* data, size_t length)
      : raw_{sizeof(raw_),      kind, detail::typeOf<std::remove_const_t<T>>(), data, length, sizeof(T),
             std::is_const_v<T>} {}

  template <typename T>
  explicit Argument(std::shared_ptr<T> value) : Argument(TORNADO_VALUE, value.get(), 1) {
    owner_ = std::move(value);
  }

  template <typename T>
  Argument(const DeviceArray<T>& array, bool readOnly)
      : raw_{sizeof(raw_), TORNADO_DEVICE_ARRAY, detail::typeOf<T>(), array.handle(), 0, sizeof(T), readOnly},
        owner_(std::make_shared<DeviceArray<T>>(array)) {}

  tornado_argument raw_;
  std::shared_ptr<const void> owner_;
};

/// For a list of arguments that is known only at run time.
using Arguments = std::vector<Argument>;

struct Size3 {
  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Size3(X width, Y height = 1, Z depth = 1)
      : x(static_cast<int64_t>(width)), y(static_cast<int64_t>(height)), z(static_cast<int64_t>(depth)) {}
  int64_t x, y, z;
};
// NOLINTEND(google-explicit-constructor)

/// The threads that run a task. Whole groups run, so a kernel tests its index unless `local` divides `global`.
struct Grid {
  Size3 global = int{TORNADO_DEFAULT};  ///< by default, a thread for each element of the task's longest array
  Size3 local = int{TORNADO_DEFAULT};   ///< by default, rows of up to 256 threads
  size_t sharedBytes = 0;               ///< a hand-written kernel's dynamic shared memory

  /// As CUDA's <<<blocks, threads, sharedBytes>>>.
  static constexpr Grid ofBlocks(Size3 blocks, Size3 threads, size_t sharedBytes = 0) {
    return {{blocks.x * threads.x, blocks.y * threads.y, blocks.z * threads.z}, threads, sharedBytes};
  }

  tornado_grid raw() const {
    return {sizeof(tornado_grid), {global.x, global.y, global.z}, {local.x, local.y, local.z}, sharedBytes};
  }
};

namespace detail {

// The arguments of a call: perhaps a Grid, and then the kernel's own, one by one or as Arguments.
class Call {
 public:
  template <typename... Given>
  explicit Call(std::in_place_t /*tag*/, Given&&... given) {
    (add(std::forward<Given>(given)), ...);
    for (const Argument& argument : arguments_) raw_.push_back(argument.raw());
  }

  const tornado_argument* arguments() const { return raw_.data(); }
  size_t count() const { return raw_.size(); }
  const tornado_grid* grid() const { return grid_ ? &*grid_ : nullptr; }

 private:
  template <typename Given>
  void add(Given&& given) {
    if constexpr (std::same_as<std::remove_cvref_t<Given>, Grid>) {
      grid_ = given.raw();
    } else if constexpr (std::same_as<std::remove_cvref_t<Given>, Arguments>) {
      arguments_.insert(arguments_.end(), given.begin(), given.end());
    } else {
      static_assert(std::convertible_to<Given, Argument>,
                    "An argument is a number, a struct, a DeviceArray, or contiguous memory that is not a temporary");
      arguments_.push_back(std::forward<Given>(given));
    }
  }

  Arguments arguments_;
  std::vector<tornado_argument> raw_;
  std::optional<tornado_grid> grid_;
};

// Makes a builder this thread's current one, for as long as it lives.
class Building {
 public:
  explicit Building(tornado_builder* builder) : outer_(std::exchange(currentBuilder, builder)) {}
  Building(const Building&) = delete;
  Building& operator=(const Building&) = delete;
  ~Building() { currentBuilder = outer_; }

 private:
  tornado_builder* outer_;
};

template <typename... Parameter>
void runBody(const std::function<void(Parameter...)>& body) {
  // Braces, so that the parameters are declared from left to right.
  std::tuple<std::remove_cvref_t<Parameter>...> parameters{parameter<std::remove_cvref_t<Parameter>>()...};
  std::apply(body, parameters);
}

}  // namespace detail

/// Code that can run as a task. It never changes, and copies share it.
class Kernel {
 public:
  /// Builds a kernel by running `body` once. Its parameters are of the types Value, Array and Reduce.
  template <typename Body>
  Kernel(const std::string& name, Body body, const detail::Where& where = detail::Where::current()) {
    const auto builder = detail::create<tornado_builder, tornado_builder_release>(tornado_builder_create, name.c_str());
    const detail::Building building(builder.get());
    detail::locate(where);
    detail::runBody(std::function(std::move(body)));
    detail::locate(where);
    handle_ = make(tornado_builder_finish, builder.get()).handle_;
  }

  /// Takes over a handle from the C API.
  explicit Kernel(detail::Owner<tornado_kernel, tornado_kernel_release> handle) : handle_(std::move(handle)) {}

  /// It takes an array for each `argument` memory, and then a value for each parameter but <memory>_length.
  static Kernel fromIr(const std::string& text) { return make(tornado_kernel_from_ir, text.c_str()); }

  /// A static Java method, as "a.b.Class#method", from folders and jars separated by colons. No JVM is needed.
  static Kernel fromClass(const std::string& classPath, const std::string& method) {
    return make(tornado_kernel_from_class, classPath.c_str(), method.c_str());
  }

  /// Of a kernel that was built, or read from IR.
  std::string ir() const {
    const char* text = nullptr;
    detail::check(tornado_kernel_ir(handle(), &text));
    return text;
  }

  /// Runs it once and waits, with a Grid before the arguments if it needs one. Host arrays are copied both ways. The
  /// first DeviceArray chooses the device and the stream. To run it often, make an ExecutionPlan.
  template <typename... Given>
  void operator()(Given&&... given) const {
    const detail::Call call(std::in_place, given...);
    detail::check(tornado_kernel_run(handle(), call.arguments(), call.count(), call.grid()));
  }

  tornado_kernel* handle() const { return handle_.get(); }

 private:
  template <typename Function, typename... Inputs>
  static Kernel make(Function function, Inputs... inputs) {
    return Kernel(detail::create<tornado_kernel, tornado_kernel_release>(function, inputs...));
  }

  std::shared_ptr<tornado_kernel> handle_;
};

}  // namespace tornado::inline v1
