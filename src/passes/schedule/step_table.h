// Every step that a schedule can have.
#pragma once

#include <span>
#include <string_view>

#include "passes/schedule/arguments.h"

namespace tornado::passes {

struct StepKind {
  std::string_view name;
  // Its words: LOOP, NAME (of a new loop), ARRAY, NUMBER, or a|b for keywords. [x] is optional, and x... repeats.
  std::string_view usage;
  void (*apply)(LoopNest& nest, const Arguments& arguments);
};

std::span<const StepKind> stepKinds();

}  // namespace tornado::passes
