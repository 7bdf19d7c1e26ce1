// A relocatable object, linked into this process's memory for as long as the MachineCode lives.
#pragma once

#include <memory>
#include <string_view>

namespace tornado::cpu {

class MachineCode {
 public:
  // Throws Error(Device) if the object is malformed or cannot be mapped, and Error(OutOfMemory).
  explicit MachineCode(std::string_view object);
  ~MachineCode();

  // A function or variable with external linkage. Null if the code defines none of this name.
  template <typename T = void>
  T* find(std::string_view symbol) const {
    return reinterpret_cast<T*>(address(symbol));
  }

 private:
  struct Image;

  void* address(std::string_view symbol) const;

  std::unique_ptr<Image> image_;
};

}  // namespace tornado::cpu
