// A schedule says how a nest of loops is to run, as plain data that can be printed, parsed, cached and searched:
//
//   split i ii 6 clamp; reorder i j ii; jam ii; bind i grid y; bind j grid x
//
// No schedule changes a result. docs/schedules.md lists the steps.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tornado::passes {

struct Step {
  std::string name;
  std::vector<std::string> words;  // names of loops and memories, numbers and keywords
  bool operator==(const Step&) const = default;
};

using Schedule = std::vector<Step>;

std::string toString(const Step& step);
std::string toString(const Schedule& schedule);

// Semicolons or line breaks end steps. Whether a step exists, and fits a nest, shows when it is applied.
Schedule parseSchedule(std::string_view text);

}  // namespace tornado::passes
