// Java objects as keys.
#pragma once

#include <cstddef>
#include <optional>

#include "jni/jvm.h"

namespace tornado::jni {

// The elements of a TornadoNativeArray.
struct NativeData {
  std::byte* address = nullptr;
  int32_t length = 0;
  bool operator==(const NativeData&) const = default;
};

// Empty for any other object.
std::optional<NativeData> nativeDataOf(jobject object);

// Equal for the same object, and for native arrays of one class over the same bytes.
class Identity {
 public:
  struct Hash {
    size_t operator()(const Identity& identity) const { return identity.hash_; }
  };

  explicit Identity(Ref object);  // not null
  explicit Identity(jobject object) : Identity(Ref(object)) {}

  const Ref& object() const { return object_; }
  bool matches(jobject other) const;
  bool operator==(const Identity& other) const { return hash_ == other.hash_ && matches(other.object_.get()); }

 private:
  Ref object_;
  std::optional<NativeData> data_;
  size_t hash_ = 0;
};

}  // namespace tornado::jni
