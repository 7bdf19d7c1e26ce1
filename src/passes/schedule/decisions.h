// The numbers that the rules took from Scheduler::choose(), in order. They say which of a nest's schedules is meant.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tornado::passes {

struct Decision {
  std::vector<int> options;  // the default first
  int taken = 0;
  bool operator==(const Decision&) const = default;
};

using Decisions = std::vector<Decision>;

// Gives one of the options. An empty one stands for the defaults.
using Chooser = std::function<int(std::span<const int> options)>;

// Decides as before wherever the same question comes at the same place, and by default elsewhere.
Chooser repeat(Decisions earlier);

bool areDefaults(const Decisions& decisions);

// A line for each: "4 of 8 4 2".
std::string toString(const Decisions& decisions);
// Nothing if the text is not of that form.
std::optional<Decisions> parseDecisions(std::string_view text);

}  // namespace tornado::passes
