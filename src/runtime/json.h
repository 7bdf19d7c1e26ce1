// Text in JSON.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace tornado::runtime {

// Takes and gives UTF-8.
inline std::string jsonString(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      result += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

}  // namespace tornado::runtime
