// Finds iterations of a @Parallel loop that meet in memory. What it cannot see, the annotation vouches for.
#pragma once

#include <string>

#include "passes/iteration_space.h"
#include "passes/polynomial.h"

namespace tornado::passes {

class Dependences {
 public:
  // Precondition: the space has no obstacle.
  Dependences(ir::Module& module, const IterationSpace& space);

  // Why the loop's accesses to the memory must keep their order, as the end of a sentence. Empty if they need not.
  std::string conflictIn(const ir::Memory& memory);
  // Whether the loop stores to the memory at a subscript that steps with its counter.
  bool storesByIteration(const ir::Memory& memory);

 private:
  struct Access {
    const ir::Op* op = nullptr;
    bool inOneIteration = false;  // under a test such as `i == 0`
    // The tests around it that come out the same in every iteration, and how.
    std::vector<std::pair<const ir::Value*, bool>> conditions;
  };

  void findVarying();
  void collect(const ir::Region& region, Access context);
  Access under(Access context, const ir::Value* condition, bool holds);
  bool isUniform(const ir::Value* value, int depth = 4) const;
  bool mustRepeat(const ir::Value* index) const;
  bool singlesOutIteration(const ir::Value* condition, bool holds);
  const Polynomial& polynomialOf(const ir::Value* value);
  Polynomial expand(const ir::Value* value);
  bool meet(const Access& store, const Access& other);

  const IterationSpace& space_;
  int64_t maxCount_;
  ValueSet varying_;  // may differ between iterations
  std::vector<Access> accesses_;
  std::unordered_map<const ir::Value*, Polynomial> polynomials_;
};

}  // namespace tornado::passes
