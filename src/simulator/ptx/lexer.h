#pragma once

#include <cstdint>
#include <string_view>

#include "simulator/error.h"

namespace tornado::sim {

struct Literal {
  enum class Kind : uint8_t { kInteger, kFloat, kDouble };
  Kind kind = Kind::kInteger;
  uint64_t bits = 0;
};

// A token is a word (a name, number, directive, or opcode with its modifiers), a quoted string, or one other character.
// At the end of the text it is empty.
class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) { next(); }

  std::string_view peek() const { return token_; }
  uint32_t line() const { return line_; }
  bool atNumber() const { return !token_.empty() && (token_[0] == '-' || (token_[0] >= '0' && token_[0] <= '9')); }

  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void skipPast(std::string_view token);
  std::string_view word();
  Literal literal();
  int64_t integer();
  // An integer that is not negative and is small enough to be a size.
  uint32_t count();

  [[noreturn]] void unexpected(std::string_view wanted) const;

 private:
  void skipBlanks();

  std::string_view source_;
  std::string_view token_;
  size_t at_ = 0;
  uint32_t line_ = 1;
};

template <typename... Args>
[[noreturn]] void invalidPtx(fmt::format_string<Args...> format, Args&&... args) {
  fail(CUDA_ERROR_INVALID_PTX, format, std::forward<Args>(args)...);
}

}  // namespace tornado::sim
