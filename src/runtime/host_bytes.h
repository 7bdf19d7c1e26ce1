// The runtime's own end of a transfer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "runtime/device.h"

namespace tornado::runtime {

// Stands for the bytes of an array from `offset` on. It owns nothing.
class HostBytes final : public HostData {
 public:
  explicit HostBytes(std::span<std::byte> storage, size_t offset = 0) : storage_(storage), offset_(offset) {}

  size_t bytes() const override { return offset_ + storage_.size(); }
  std::byte* stableAddress() override { return nullptr; }
  void read(size_t offset, std::span<std::byte> into) override {
    std::ranges::copy(storage_.subspan(offset - offset_, into.size()), into.begin());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::ranges::copy(from, storage_.subspan(offset - offset_).begin());
  }

 private:
  std::span<std::byte> storage_;
  size_t offset_;
};

}  // namespace tornado::runtime
