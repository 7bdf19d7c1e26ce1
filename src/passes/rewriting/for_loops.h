// Looks at and builds `for` ops whose only `continue` is at their end.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

inline const std::string& nameOf(const ir::Op& loop) { return ir::counterOf(loop)->name; }
// Independent, and carries nothing.
inline bool isParallel(const ir::Op& loop) { return loop.is(&attr::For::isIndependent) && loop.results.empty(); }
inline ir::Binding bindingOf(const ir::Op& loop) { return loop.get<attr::For>().binding; }
// The body without its `continue`.
inline std::span<ir::Op* const> workOf(const ir::Op& loop) {
  return std::span(loop.body().ops).first(loop.body().ops.size() - 1);
}
// What an iteration gives the next.
inline std::vector<ir::Value*>& nextValuesOf(const ir::Op& loop) { return loop.body().terminator()->operands; }
std::optional<int64_t> constantCountOf(const ir::Op& loop);

// Each before those inside it.
std::vector<ir::Op*> loopsIn(const ir::Region& region);
// The `for` that ends the region, if all before it may run any number of times: it only computes, and loads what the
// region does not write. Two loops so related are perfectly nested.
ir::Op* soleLoopIn(const ir::Region& region);
// Moves those ops into that loop, except for what its bounds and initial values need.
void sinkIntoSoleLoop(ir::Module& module, ir::Region& region);

// Appends a `for`. The caller fills `body` and calls end().
class ForLoop {
 public:
  ForLoop(ir::Builder& outside, std::string name, ir::Value* begin, ir::Value* end,
          std::span<ir::Value* const> initial = {}, attr::For attributes = {});

  // Gives the values after the loop.
  std::vector<ir::Value*> end(std::vector<ir::Value*> next = {});

  ir::Op* op;
  ir::Builder body;
  ir::Value* counter;
  std::vector<ir::Value*> carried;
};

// Appends a copy of one iteration, and gives what that passes on.
std::vector<ir::Value*> appendIteration(ir::Builder& builder, const ir::Op& loop, ir::Value* counter,
                                        std::span<ir::Value* const> carried);

// Roughly the instructions that the ops compile to.
int weightOf(std::span<ir::Op* const> ops);

}  // namespace tornado::passes
