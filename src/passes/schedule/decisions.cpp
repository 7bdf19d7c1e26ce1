#include "passes/schedule/decisions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace tornado::passes {

Chooser repeat(Decisions earlier) {
  return [earlier = std::move(earlier), next = size_t{0}](std::span<const int> options) mutable {
    const size_t place = next++;
    const bool isSame = place < earlier.size() && std::ranges::equal(earlier[place].options, options);
    return isSame ? earlier[place].taken : options.front();
  };
}

bool areDefaults(const Decisions& decisions) {
  return std::ranges::all_of(decisions, [](const Decision& each) { return each.taken == each.options.front(); });
}

std::string toString(const Decisions& decisions) {
  std::string text;
  for (const Decision& each : decisions) text += fmt::format("{} of {}\n", each.taken, fmt::join(each.options, " "));
  return text;
}

std::optional<Decisions> parseDecisions(std::string_view text) {
  Decisions decisions;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    Decision& decision = decisions.emplace_back();
    std::string of;
    words >> decision.taken >> of;
    decision.options.assign(std::istream_iterator<int>(words), {});
    if (std::ranges::count(decision.options, decision.taken) == 0) return std::nullopt;
  }
  return toString(decisions) == text ? std::optional(decisions) : std::nullopt;
}

}  // namespace tornado::passes
