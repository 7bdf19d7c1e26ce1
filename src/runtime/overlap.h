// Different arrays get different buffers, which is wrong if they share bytes of the host's memory and one is written.
#pragma once

#include <vector>

#include "runtime/compiled_task.h"

namespace tornado::runtime {

// For the arrays of one task. Both functions throw Error(Unsupported), naming the two arrays.
class OverlapCheck {
 public:
  // Checks them against each other.
  explicit OverlapCheck(const CompiledTask& task);
  void against(const CompiledTask& other) const;

 private:
  struct Piece {
    HostRange range;
    const CompiledTask::Argument* argument = nullptr;
    size_t reach = 0;  // the furthest end among this piece and those of its object before it
  };

  std::vector<Piece> pieces_;  // sorted
};

}  // namespace tornado::runtime
