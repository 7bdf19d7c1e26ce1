// The spellings that the IR's printer and parser share.
#pragma once

#include <array>
#include <cctype>
#include <string_view>

namespace tornado::ir::syntax {

// In the order of their enums.
inline constexpr std::array<std::string_view, 4> kSpaces = {"argument", "temporary", "shared", "private"};
inline constexpr std::array<std::string_view, 3> kMappings = {"loops", "user_grid", "fixed_groups"};
inline constexpr std::array<std::string_view, 3> kFaultKinds = {"index", "divisor", "throw"};

inline bool isNameCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_' || c == '$';
}

}  // namespace tornado::ir::syntax
