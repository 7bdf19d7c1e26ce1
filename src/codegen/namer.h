// Turns the user's names, which may be any text, into unique identifiers that no C dialect reserves.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace tornado::codegen {

class Namer {
 public:
  // "sum", then "sum_2"; for an empty hint, "t1", "t2".
  std::string fresh(std::string_view hint);

 private:
  std::unordered_map<std::string, int> taken_;
  int unnamed_ = 0;
};

}  // namespace tornado::codegen
