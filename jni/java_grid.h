// A grid from the sizes that Java gives.
#pragma once

#include <algorithm>
#include <optional>

#include "jni/jvm.h"
#include "runtime/device.h"

namespace tornado::jni {

inline runtime::Extent extentOf(jlongArray sizes) {
  runtime::Extent extent{1, 1, 1};
  env()->GetLongArrayRegion(sizes, 0, std::min<jsize>(env()->GetArrayLength(sizes), extent.size()), extent.data());
  return checked(extent);
}

// Takes null for no grid, or for no local size.
inline std::optional<runtime::Grid> gridOf(jlongArray global, jlongArray local) {
  if (global == nullptr) return std::nullopt;
  return runtime::Grid{extentOf(global), local != nullptr ? std::optional(extentOf(local)) : std::nullopt};
}

}  // namespace tornado::jni
