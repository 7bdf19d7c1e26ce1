// What the GPU's passes build their kernels from.
#pragma once

#include <string>
#include <vector>

#include "ir/builder.h"
#include "passes/specialize/version.h"

namespace tornado::passes {

inline constexpr int kWarpThreads = 32;
inline constexpr int kRun = 4;  // elements in one wide access

struct GpuTraits {
  int multiprocessors = 1;
  int sharedBytes = 48 << 10;
  int groupThreads = 1024;
};

// Index arithmetic that the caller knows not to overflow.
ir::Value* plus(ir::Builder& builder, ir::Value* a, ir::Value* b);
ir::Value* plus(ir::Builder& builder, ir::Value* a, int b);
ir::Value* times(ir::Builder& builder, ir::Value* a, ir::Value* b);
ir::Value* times(ir::Builder& builder, ir::Value* a, int b);
// Of a value that is not negative, by a power of two.
ir::Value* quotient(ir::Builder& builder, ir::Value* a, int divisor);
ir::Value* modulo(ir::Builder& builder, ir::Value* a, int divisor);
// Gives a computed value a name for the generated code.
ir::Value* named(ir::Value* value, std::string name);

// A loop from 0 to count - 1 that carries values.
class Fold {
 public:
  Fold(ir::Builder& outside, ir::Value* count, const std::vector<ir::Value*>& initial, int unroll = 0);
  // Gives the values after the loop.
  std::vector<ir::Value*> end(std::vector<ir::Value*> next);

  ir::Op* loop;
  ir::Builder body;
  ir::Value* counter;
  std::vector<ir::Value*> carried;
};

// An `if` whose else region only gives values.
class Guarded {
 public:
  Guarded(ir::Builder& outside, ir::Value* condition)
      : branch(outside.guard(condition)), body(outside.inside(branch)) {}
  // Gives `values` if the condition held, and else `otherwise`.
  std::vector<ir::Value*> end(const std::vector<ir::Value*>& values = {}, std::vector<ir::Value*> otherwise = {});

  ir::Op* branch;
  ir::Builder body;
};

// Makes the version's kernel one of fixed groups. Their count is a value on the host.
void runAsGroups(Version& version, int threads, ir::Value* groups);
bool fitsSharedMemory(const ir::Function& kernel, const GpuTraits& gpu);

}  // namespace tornado::passes
