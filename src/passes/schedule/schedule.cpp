#include "passes/schedule/schedule.h"

#include <algorithm>
#include <iterator>
#include <sstream>

namespace tornado::passes {

std::string toString(const Step& step) {
  std::string text = step.name;
  for (const std::string& word : step.words) text += ' ' + word;
  return text;
}

std::string toString(const Schedule& schedule) {
  std::string text;
  for (const Step& step : schedule) text += (text.empty() ? "" : "; ") + toString(step);
  return text;
}

Schedule parseSchedule(std::string_view text) {
  std::string separated(text);
  std::ranges::replace(separated, ';', '\n');
  std::istringstream lines(separated);
  Schedule schedule;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Step step;
    if (!(words >> step.name)) continue;
    step.words.assign(std::istream_iterator<std::string>(words), {});
    schedule.push_back(std::move(step));
  }
  return schedule;
}

}  // namespace tornado::passes
