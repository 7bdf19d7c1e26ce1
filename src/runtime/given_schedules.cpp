#include "runtime/given_schedules.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "support/error.h"
#include "support/text.h"

namespace tornado::runtime {
namespace {

bool names(std::string_view name, std::string_view whole) {
  return name == whole || (whole.ends_with(name) && whole[whole.size() - name.size() - 1] == '.');
}

// Nothing if the label is for another task.
std::optional<int> nestOf(std::string_view label, std::string_view task, std::string_view method) {
  const size_t mark = std::min(label.rfind('#'), label.size());
  int nest = 0;
  if (mark < label.size()) {
    const auto [end, error] = std::from_chars(label.data() + mark + 1, label.data() + label.size(), nest);
    if (error != std::errc{} || end != label.data() + label.size() || nest < 0)
      fail(ErrorKind::InvalidArgument, "In tornado.schedule, a label must be TASK or TASK#NEST, not '{}'", label);
  }
  const std::string_view name = trimmed(label.substr(0, mark));
  return name.empty() || names(name, task) || names(name, method) ? std::optional(nest) : std::nullopt;
}

}  // namespace

std::map<int, passes::Schedule> schedulesGivenFor(std::string_view option, std::string_view task,
                                                  std::string_view method) {
  std::map<int, passes::Schedule> given;
  std::optional<int> nest = 0;
  for (size_t start = 0; start < option.size();) {
    const size_t end = std::min(option.find_first_of(";\n", start), option.size());
    std::string_view part = option.substr(start, end - start);
    start = end + 1;
    if (const size_t colon = part.rfind(':'); colon != std::string_view::npos) {
      nest = nestOf(trimmed(part.substr(0, colon)), task, method);
      if (nest) given[*nest].clear();
      part.remove_prefix(colon + 1);
    }
    if (!nest) continue;
    for (passes::Step& step : passes::parseSchedule(part)) given[*nest].push_back(std::move(step));
  }
  return given;
}

}  // namespace tornado::runtime
