// Big-endian reading that cannot run off the end of its bytes.
#pragma once

#include <cstdint>
#include <span>

#include "support/error.h"

namespace tornado::bytecode {

class ByteReader {
 public:
  explicit ByteReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  size_t position() const { return position_; }
  bool atEnd() const { return position_ == bytes_.size(); }

  std::span<const uint8_t> take(size_t count) {
    if (count > bytes_.size() - position_) fail(ErrorKind::Unsupported, "a class file is truncated");
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }

  uint8_t u1() { return take(1)[0]; }
  uint16_t u2() { return static_cast<uint16_t>(number(2)); }
  uint32_t u4() { return static_cast<uint32_t>(number(4)); }
  uint64_t u8() { return number(8); }
  int32_t s1() { return (u1() ^ 0x80) - 0x80; }
  int32_t s2() { return static_cast<int16_t>(u2()); }
  int32_t s4() { return static_cast<int32_t>(u4()); }

 private:
  uint64_t number(size_t count) {
    uint64_t value = 0;
    for (const uint8_t byte : take(count)) value = value << 8 | byte;
    return value;
  }

  std::span<const uint8_t> bytes_;
  size_t position_ = 0;
};

}  // namespace tornado::bytecode
