#include "runtime/overlap.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace tornado::runtime {
namespace {

struct Piece {
  HostRange range;
  const CompiledTask::Argument* argument = nullptr;
};

std::vector<Piece> sortedPieces(std::span<const CompiledTask* const> tasks) {
  std::unordered_map<const Array*, const CompiledTask::Argument*> uses;  // one that writes, if any does
  for (const CompiledTask* task : tasks) {
    for (const CompiledTask::Argument& argument : task->arguments()) {
      const auto*& use = uses[argument.binding->array.get()];
      if (use == nullptr || argument.written) use = &argument;
    }
  }
  std::vector<Piece> pieces;
  for (const auto& [array, argument] : uses) {
    for (const HostRange& range : array->ranges()) {
      if (range.begin < range.end) pieces.push_back({range, argument});
    }
  }
  std::ranges::sort(pieces, {}, [](const Piece& piece) { return std::tie(piece.range.object, piece.range.begin); });
  return pieces;
}

bool reaches(const Piece* earlier, const Piece& later) {
  return earlier != nullptr && earlier->range.object == later.range.object && earlier->range.end > later.range.begin;
}

}  // namespace

void refuseOverlaps(std::span<const CompiledTask* const> tasks) {
  // A written piece that has passed overlaps nothing before it, so it is the one that reaches furthest.
  const Piece* furthest = nullptr;
  const std::vector<Piece> pieces = sortedPieces(tasks);
  for (const Piece& piece : pieces) {
    const bool overlaps = reaches(furthest, piece);
    if (overlaps && (piece.argument->written || furthest->argument->written)) {
      fail(ErrorKind::Unsupported,
           "The arrays '{}' and '{}' are different objects that share memory, and one of them is written. Pass one "
           "array and an offset, or copy one of them.",
           furthest->argument->memory->name, piece.argument->memory->name);
    }
    if (!overlaps || piece.range.end > furthest->range.end) furthest = &piece;
  }
}

}  // namespace tornado::runtime
