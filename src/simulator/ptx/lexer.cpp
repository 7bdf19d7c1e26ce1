#include "simulator/ptx/lexer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace tornado::sim {
namespace {

bool isWordCharacter(char c) {
  static constexpr auto kTable = [] {
    std::array<bool, 256> table{};
    for (int i = 0; i < 26; ++i) table['a' + i] = table['A' + i] = true;
    for (const unsigned char other : std::string_view("0123456789_$%.")) table[other] = true;
    return table;
  }();
  return kTable[static_cast<unsigned char>(c)];
}

template <typename T, typename... Base>
bool parseWhole(std::string_view digits, T& value, Base... base) {
  const char* const last = std::to_address(digits.end());
  const auto [end, error] = std::from_chars(std::to_address(digits.begin()), last, value, base...);
  return error == std::errc() && end == last;
}

bool parseLiteral(std::string_view digits, Literal& literal) {
  const char prefix = digits.size() > 2 && digits[0] == '0' ? static_cast<char>(digits[1] | ' ') : '\0';
  if (prefix == 'f' || prefix == 'd') {
    literal.kind = prefix == 'f' ? Literal::Kind::kFloat : Literal::Kind::kDouble;
    return parseWhole(digits.substr(2), literal.bits, 16);
  }
  if (digits.find('.') != std::string_view::npos) {
    double value = 0;
    const bool valid = parseWhole(digits, value);
    literal = {Literal::Kind::kDouble, std::bit_cast<uint64_t>(value)};
    return valid;
  }
  if (digits.ends_with('U')) digits.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b') return parseWhole(digits.substr(2), literal.bits, prefix == 'x' ? 16 : 2);
  return parseWhole(digits, literal.bits, digits.starts_with('0') ? 8 : 10);
}

}  // namespace

void Lexer::skipBlanks() {
  while (at_ < source_.size()) {
    const char c = source_[at_];
    if (static_cast<unsigned char>(c) <= ' ') {
      line_ += c == '\n' ? 1 : 0;
      ++at_;
    } else if (c == '/' && source_.substr(at_, 2) == "//") {
      at_ = std::min(source_.find('\n', at_), source_.size());
    } else if (c == '/' && source_.substr(at_, 2) == "/*") {
      const size_t end = std::min(source_.find("*/", at_ + 2), source_.size() - 2) + 2;
      line_ += std::count(source_.begin() + at_, source_.begin() + end, '\n');
      at_ = end;
    } else {
      return;
    }
  }
}

std::string_view Lexer::next() {
  const std::string_view current = token_;
  skipBlanks();
  const size_t start = at_;
  if (at_ < source_.size() && source_[at_] == '"') {
    for (++at_; at_ < source_.size() && source_[at_] != '"';) at_ += source_[at_] == '\\' ? 2 : 1;
    ++at_;
  } else {
    for (;;) {
      while (at_ < source_.size() && isWordCharacter(source_[at_])) ++at_;
      if (source_.substr(at_, 2) != "::") break;
      at_ += 2;
    }
    if (at_ == start) ++at_;
  }
  at_ = std::min(at_, source_.size());
  token_ = source_.substr(start, at_ - start);
  return current;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  next();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) unexpected(text("'{}'", token));
}

void Lexer::skipPast(std::string_view token) {
  while (!token_.empty() && token_ != token) next();
  expect(token);
}

std::string_view Lexer::word() {
  if (token_.empty() || !isWordCharacter(token_[0])) unexpected("a name");
  return next();
}

Literal Lexer::literal() {
  const bool negative = accept("-");
  Literal literal;
  if (!parseLiteral(token_, literal)) unexpected("a number");
  next();
  if (!negative) return literal;
  if (literal.kind == Literal::Kind::kInteger) return {literal.kind, -literal.bits};
  return {literal.kind, literal.bits ^ (uint64_t{1} << (literal.kind == Literal::Kind::kFloat ? 31 : 63))};
}

int64_t Lexer::integer() {
  const Literal value = literal();
  if (value.kind != Literal::Kind::kInteger) invalidPtx("expected an integer");
  return static_cast<int64_t>(value.bits);
}

uint32_t Lexer::count() {
  const int64_t value = integer();
  if (value < 0 || value > INT32_MAX) invalidPtx("{} is out of range", value);
  return static_cast<uint32_t>(value);
}

void Lexer::unexpected(std::string_view wanted) const {
  invalidPtx("expected {} but found {}", wanted, token_.empty() ? "the end" : text("'{}'", token_.substr(0, 40)));
}

}  // namespace tornado::sim
