// Where a GPU's kernels report a failed check.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "runtime/device.h"

namespace tornado::runtime {

// The first launch to fault puts its number in `launch`. Each faulting thread of that launch then lowers the other
// words to (its rank in iteration or global id order << 32 | a value), so all three end up from the earliest thread,
// without a lock. passes/legalize/fault_routines.cpp has that code.
struct FaultRecord {
  uint32_t launch = 0;  // numbers start at 1
  uint32_t padding = 0;
  int64_t site = INT64_MAX;
  int64_t first = INT64_MAX;
  int64_t second = INT64_MAX;
};

// Clears the records. Each lane runs in order and keeps its first fault, so the first of all is among them.
inline std::optional<Fault> takeFirstFault(std::span<FaultRecord> lanes) {
  std::optional<Fault> first;
  for (FaultRecord& lane : lanes) {
    if (lane.launch == 0) continue;
    const FaultRecord record = std::exchange(lane, {});
    if (first && first->launch < record.launch) continue;
    // The upper half of each word only ranked the threads.
    first = {record.launch - 1, static_cast<int32_t>(record.site), static_cast<int32_t>(record.first),
             static_cast<int32_t>(record.second)};
  }
  return first;
}

}  // namespace tornado::runtime
