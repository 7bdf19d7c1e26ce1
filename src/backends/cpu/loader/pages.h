// Memory for machine code, which is never writable and executable at once.
#pragma once

#include <cstddef>
#include <span>

namespace tornado::cpu {

class Pages {
 public:
  static size_t pageBytes();

  // Zeroed and writable. Throws Error(OutOfMemory).
  explicit Pages(size_t bytes);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  std::span<std::byte> memory() const { return memory_; }

  // The first `bytes` can then be read and run, but not written. Throws Error(Device) if the system forbids it.
  void makeExecutable(size_t bytes);
  // The destructor will free the memory, but nothing else will ever get its addresses.
  void retireAddresses() { retiresAddresses_ = true; }

 private:
  std::span<std::byte> memory_;
  bool retiresAddresses_ = false;
};

}  // namespace tornado::cpu
