// Chrome's trace event format, which Perfetto opens. All plans of a process that name one file share it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tornado::runtime {

struct TraceEvent {
  std::string_view name;
  std::string_view category;
  int64_t start = 0;  // as nowInNanos()
  int64_t nanos = 0;
  int64_t bytes = 0;   // left out if 0
  std::string device;  // empty for the calling thread
  size_t lane = 0;
};

// The file is complete JSON after each call. If it cannot be written there is one warning.
void writeTrace(const std::string& path, const TraceEvent& event);

}  // namespace tornado::runtime
