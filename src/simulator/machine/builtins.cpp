#include "simulator/machine/builtins.h"

#include <cstdio>

#include "simulator/machine/access.h"

namespace tornado::sim {
namespace {

// One thread's call of a built-in function.
struct Call {
  Warp& warp;
  const Op& op;
  int lane;

  std::byte* place(Extent extent) const { return warp.local(lane) + warp.frame().localBase + extent.offset; }

  uint64_t argument(size_t index) const {
    const Extent extent = warp.frame().function->parameters[index];
    uint64_t value = 0;
    std::memcpy(&value, place(extent), std::min<size_t>(extent.bytes, sizeof value));
    return value;
  }

  template <typename T>
  T load(uint64_t address) const {
    T value;
    std::memcpy(&value, resolveLoad(warp, op, lane, address, sizeof value), sizeof value);
    return value;
  }

  std::string string(uint64_t address) const {
    if (address == 0) return "(null)";
    std::string result;
    while (const char c = load<char>(address++)) result += c;
    return result;
  }
};

// The arguments of printf are packed at their natural alignment.
class Printer {
 public:
  explicit Printer(const Call& call) : call_(call), next_(call.argument(1)) {}

  int print() {
    const std::string format = call_.string(call_.argument(0));
    for (size_t at = 0; at < format.size();) {
      const size_t end = format[at] == '%' ? format.find_first_not_of("#0- +.*123456789hl", at + 1) : std::string::npos;
      if (end == std::string::npos) {
        std::putchar(format[at++]);
      } else {
        convert(format.substr(at, end + 1 - at));
        at = end + 1;
      }
    }
    std::fflush(stdout);
    return count_;
  }

 private:
  template <typename T>
  T take() {
    next_ = (next_ + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    ++count_;
    return call_.load<T>(next_ - sizeof(T));
  }

  void convert(std::string spec) {
    for (size_t star = spec.find('*'); star != std::string::npos; star = spec.find('*')) {
      spec.replace(star, 1, std::to_string(take<int32_t>()));
    }
    const char kind = spec.back();
    const bool isLong = spec.find('l') != std::string::npos;
    const auto isOneOf = [&](std::string_view kinds) { return kinds.find(kind) != std::string_view::npos; };
    if (kind == 'p' || (isOneOf("diouxX") && isLong)) {
      std::printf(spec.c_str(), take<uint64_t>());
    } else if (isOneOf("cdiouxX")) {
      std::printf(spec.c_str(), take<uint32_t>());
    } else if (isOneOf("aAeEfFgG")) {
      std::printf(spec.c_str(), take<double>());
    } else if (kind == 's' && !isLong) {
      std::printf(spec.c_str(), call_.string(take<uint64_t>()).c_str());
    } else {
      std::fputs(kind == '%' ? "%" : spec.c_str(), stdout);
    }
  }

  const Call& call_;
  uint64_t next_;
  int count_ = 0;
};

void print(Warp& warp, const Op& op) {
  for (const int lane : LanesOf(warp.active())) {
    const Call call{warp, op, lane};
    const int count = Printer(call).print();
    for (const Extent result : warp.frame().function->results) {
      std::memcpy(call.place(result), &count, std::min<size_t>(result.bytes, sizeof count));
    }
  }
}

void failAssertion(Warp& warp, const Op& op) {
  const Call call{warp, op, std::countr_zero(warp.active())};
  warp.fault(CUDA_ERROR_ASSERT, op, call.lane, text("assertion `{}` failed", call.string(call.argument(0))));
}

}  // namespace

void defineBuiltin(Function& function) {
  if (function.name == "vprintf" && function.parameters.size() == 2) {
    function.ops = {{.run = print}};
  } else if (function.name == "__assertfail" && !function.parameters.empty()) {
    function.ops = {{.run = failAssertion}};
  } else {
    return;
  }
  function.blocks = {{.endOp = 1, .exit = Exit::kReturn}};
}

}  // namespace tornado::sim
