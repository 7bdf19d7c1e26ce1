// Finds iterations of a @Parallel loop that meet in memory. What it cannot see, the annotation vouches for.
#pragma once

#include <string>

#include "passes/iteration_space.h"
#include "passes/polynomial.h"

namespace tornado::passes {

class Dependences {
 public:
  // Precondition: the space has no obstacle.
  explicit Dependences(const IterationSpace& space);

  // Why the loop's accesses to the memory must keep their order, as the end of a sentence. Empty if they need not.
  std::string conflictIn(const ir::Memory& memory);
  // Whether the loop stores to the memory at a subscript that steps with its counter.
  bool storesByIteration(const ir::Memory& memory);

 private:
  struct Access {
    const ir::Op* op;
    bool inOneIteration;  // under a test such as `i == 0`
  };

  void findVarying();
  void collect(const ir::Region& region, bool inOneIteration);
  bool singlesOutIteration(const ir::Value* condition, bool holds);
  const Polynomial& polynomialOf(const ir::Value* value);
  Polynomial expand(const ir::Value* value);
  bool meet(const Access& store, const Access& other);

  const IterationSpace& space_;
  ValueSet varying_;  // may differ between iterations
  std::vector<Access> accesses_;
  std::unordered_map<const ir::Value*, Polynomial> polynomials_;
};

}  // namespace tornado::passes
