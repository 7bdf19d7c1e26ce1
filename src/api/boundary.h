// What every function of the C API does at its edge: it checks what it is given, and lets no exception out.
#pragma once

#include <tornado/tornado.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "ir/ir.h"
#include "support/error.h"

namespace tornado::api {

// A mistake at a line of the caller's kernel. The message starts with that place.
class LocatedError : public Error {
 public:
  LocatedError(const ir::Location* location, const std::string& message);
  const ir::Location* location() const { return location_.get(); }

 private:
  std::shared_ptr<const ir::Location> location_;
};

// Records the exception that is being handled as this thread's latest failure.
tornado_status statusOfCurrentException() noexcept;

template <typename Work>
tornado_status guarded(const Work& work) noexcept {
  try {
    work();
    return TORNADO_OK;
  } catch (...) {
    return statusOfCurrentException();
  }
}

template <typename T>
T& required(T* pointer, std::string_view what) {
  if (pointer == nullptr) fail(ErrorKind::InvalidArgument, "The {} is null", what);
  return *pointer;
}

inline std::string requiredText(const char* text, std::string_view what) { return &required(text, what); }

// Each struct is still in its first version, so none may be smaller than ours.
template <typename Struct>
size_t sizeOf(const Struct* given, std::string_view what) {
  constexpr size_t kImplausible = 4096;
  const size_t size = required(given, what).struct_size;
  if (size < sizeof(Struct) || size > kImplausible || size % alignof(Struct) != 0) {
    fail(ErrorKind::InvalidArgument, "The struct_size of the {} is {}. Set it to the struct's sizeof", what, size);
  }
  return size;
}

// A program built against a later version may pass a larger struct, as long as it leaves the new fields zero.
template <typename Struct>
const Struct& input(const Struct* given, std::string_view what) {
  const size_t size = sizeOf(given, what);
  const std::span newer(reinterpret_cast<const char*>(given + 1), size - sizeof(Struct));
  if (std::ranges::any_of(newer, [](char byte) { return byte != 0; })) {
    fail(ErrorKind::Unsupported, "The {} uses fields that are newer than this library", what);
  }
  return *given;
}

template <typename Struct>
void output(Struct* into, Struct value, std::string_view what) {
  value.struct_size = sizeOf(into, what);
  std::memset(into, 0, value.struct_size);
  *into = value;
}

// As java.util.Formatter would, for the common conversions.
std::string formatMessage(const ir::Message& message, std::span<const ir::Bits> values);

}  // namespace tornado::api
