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
  std::vector<const CompiledTask::Argument*> uses;  // for each array; one that writes, if any does
  std::unordered_map<const Array*, size_t> places;
  for (const CompiledTask* task : tasks) {
    for (const CompiledTask::Argument& argument : task->arguments()) {
      const auto [place, isNew] = places.try_emplace(argument.binding->array.get(), uses.size());
      if (isNew) uses.push_back(&argument);
      if (argument.written) uses[place->second] = &argument;
    }
  }
  std::vector<Piece> pieces;
  for (const CompiledTask::Argument* argument : uses) {
    for (const HostRange& range : argument->binding->array->ranges()) {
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
  // An accepted piece that is written overlaps no earlier one, so while it lasts it is the one that reaches furthest.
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
