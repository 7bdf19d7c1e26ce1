// The loops that can be unrolled, tiled or shared among threads: an int counter rises by a constant step to a bound
// that the host knows, and nothing else ends the loop or an iteration.
#pragma once

#include <optional>
#include <vector>

#include "passes/specialize/version.h"

namespace tornado::passes {

struct SimpleLoop {
  // An argument of the loop, other than its counter.
  struct Carried {
    ir::Value* initial;
    ir::Value* argument;
    ir::Value* next;
  };

  ir::Op* op = nullptr;
  ir::Value* counter = nullptr;
  ir::Value* start = nullptr;  // this and the count are values on the host
  ir::Value* count = nullptr;  // an i64, which may be below zero
  int32_t step = 1;
  std::vector<Carried> carried;
  std::vector<ir::Op*> body;          // without the exit and the `continue`
  std::vector<size_t> resultSources;  // for each result of the loop, the carried value that it is

  // Requires of the version that the loop runs, and that its counter does not overflow. Then gives the count as an
  // i32 on the host, otherwise null.
  ir::Value* assumeItRuns(Version& version) const;
};

std::optional<SimpleLoop> matchSimpleLoop(Version& version, ir::Op& op);

}  // namespace tornado::passes
