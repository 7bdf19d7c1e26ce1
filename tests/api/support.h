// What the tests of the public API share. They run on the default device, whichever that is.
#pragma once

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <functional>
#include <numeric>
#include <string>
#include <tornado/tornado.hpp>
#include <vector>

namespace tornado::test {

using Ints = std::vector<int32_t>;
using Floats = std::vector<float>;
using Int = Value<int32_t>;

template <typename T>
std::vector<T> countingFrom(T first, size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline testing::AssertionResult fails(tornado_status status, const std::vector<std::string>& parts,
                                      const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.status() != status) return testing::AssertionFailure() << "status " << error.status() << ": " << message;
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos)
        return testing::AssertionFailure() << part << " is not in: " << message;
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

inline testing::AssertionResult isRefused(const std::string& part, const std::function<void()>& action) {
  return fails(TORNADO_INVALID_ARGUMENT, {part}, action);
}

// out = a * in + 1
inline const Kernel& affine() {
  static const Kernel kernel("affine", [](const Int& a, const Array<int32_t>& in, const Array<int32_t>& out) {
    parallelFor(out.length(), [&](const Int& i) { out[i] = a * in[i] + 1; });
  });
  return kernel;
}

}  // namespace tornado::test
