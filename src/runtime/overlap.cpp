#include "runtime/overlap.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tornado::runtime {
namespace {

constexpr auto kStart = [](const auto& piece) { return std::pair(piece.range.object, piece.range.begin); };

void refuseIfWritten(const CompiledTask::Argument& first, const CompiledTask::Argument& second) {
  if (first.binding->array == second.binding->array || (!first.written && !second.written)) return;
  fail(ErrorKind::Unsupported,
       "The arrays '{}' and '{}' are different objects that share memory, and one of them is written. Pass one array "
       "and an offset, or copy one of them.",
       first.memory->name, second.memory->name);
}

}  // namespace

OverlapCheck::OverlapCheck(const CompiledTask& task) {
  for (const CompiledTask::Argument& argument : task.arguments()) {
    for (const HostRange& range : argument.ranges) {
      if (range.begin < range.end) pieces_.push_back({range, &argument, range.end});
    }
  }
  std::ranges::sort(pieces_, {}, kStart);
  for (size_t i = 1; i < pieces_.size(); ++i) {
    const Piece& before = pieces_[i - 1];
    if (before.range.object == pieces_[i].range.object) pieces_[i].reach = std::max(pieces_[i].reach, before.reach);
  }
  against(task);
}

void OverlapCheck::against(const CompiledTask& other) const {
  for (const CompiledTask::Argument& argument : other.arguments()) {
    for (const HostRange& range : argument.ranges) {
      if (range.begin == range.end) continue;
      const auto beyond = std::ranges::lower_bound(pieces_, std::pair(range.object, range.end), {}, kStart);
      for (auto piece = std::reverse_iterator(beyond); piece != pieces_.rend(); ++piece) {
        if (piece->range.object != range.object || piece->reach <= range.begin) break;
        if (piece->range.end > range.begin) refuseIfWritten(argument, *piece->argument);
      }
    }
  }
}

}  // namespace tornado::runtime
