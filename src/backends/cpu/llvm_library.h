// libtornado-llvm.so, which is looked for and loaded when a kernel is first missing from the cache.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "llvm/interface.h"

namespace tornado::cpu {

// A packed copy of the library, as the jar has. Both functions throw Error(Unavailable) with the reason.
struct PackedLlvm {
  std::function<std::string()> unpackIntoCache;  // gives the file's path
  std::function<void(const std::string& file)> unpackInto;
};

// For when the library is not beside this one. Call it before any kernel is compiled.
void offerPackedLlvm(PackedLlvm packed);

class LlvmLibrary {
 public:
  // Loads it if need be. Throws Error(Unavailable), saying where it looked.
  static const LlvmLibrary& instance();
  // LLVM's version, a plus sign, and a hash of our own part. It loads nothing.
  static std::string_view identity();

  const std::string& place() const { return place_; }

  // Gives a relocatable object, or assembly text. Throws Error(Device) with LLVM's message.
  std::string compile(std::string_view llvmIr, const std::string& processor, bool wantsAssembly) const;

 private:
  explicit LlvmLibrary(const std::string& file);
  static LlvmLibrary find();

  std::string place_;
  decltype(&tornadoLlvmCompile) compile_;
};

}  // namespace tornado::cpu
