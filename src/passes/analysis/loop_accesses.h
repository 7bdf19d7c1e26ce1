// The accesses of a parallel loop, with their subscripts as polynomials in the number of the iteration.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "passes/analysis/paths.h"
#include "passes/analysis/subscripts.h"
#include "passes/analysis/uniformity.h"

namespace tornado::passes {

// start + stride * iteration. Other variables than the iteration may still vary.
struct Progression {
  Polynomial start;
  Polynomial stride;
};

// An access's index in one dimension of a matrix.
struct Dimension : Progression {
  ir::Value* value = nullptr;         // null for a constant
  const ir::Value* origin = nullptr;  // unless null, `value` counts from here
};

struct LoopAccess {
  const ir::Op* op = nullptr;
  const Path* path = nullptr;
  // Outermost first, and as many for all the accesses to a memory. Two of them meet only if they agree in each.
  std::vector<Dimension> dimensions;
  // In a ragged matrix of two dimensions whose rows are distinct: the load of the row's offset.
  const ir::Op* row = nullptr;

  bool stores() const { return op->code == ir::Opcode::Store; }
};

class LoopAccesses {
 public:
  // `loop` is a parallel op, or a loop whose arguments all step evenly. `paths` includes it.
  LoopAccesses(const ir::Op& loop, Paths& paths);

  // In the order of the text.
  const std::vector<LoopAccess>& to(const ir::Memory& memory);
  std::vector<const ir::Memory*> memories() const;
  // The low 32 bits of an integer, where `kIteration` stands for the iteration.
  Polynomial polynomialOf(ir::Value* value);
  bool isFixed(Polynomial::Variable variable) const;
  bool isFixed(const Polynomial& polynomial) const;
  // Whether the test holds for each step of the access's path that lies inside the loop.
  template <typename Test>
  bool allSteps(const LoopAccess& access, const Test& test) const {
    for (const Path* step = access.path; step != &paths.into(loop); step = step->before) {
      if (!test(*step)) return false;
    }
    return true;
  }

  static constexpr Polynomial::Variable kIteration = UINT32_MAX;

  const ir::Op& loop;
  Paths& paths;
  Uniformity uniformity;
  Subscripts subscripts;

 private:
  struct Group {
    const ir::Memory* memory = nullptr;
    std::vector<LoopAccess> accesses;
    bool hasSubscripts = false;
  };

  // A row's number, and a place in that row.
  using Cut = std::pair<Dimension, Dimension>;

  void findDimensions(std::vector<LoopAccess>& accesses);
  Dimension dimensionOf(ir::Value* value);
  bool isWithin(const LoopAccess& access, const ir::Value* column, const ir::Value* length) const;
  const ir::Value* rowLengthIn(const LoopAccess& access) const;
  std::optional<Cut> cutAtLength(const LoopAccess& access, const ir::Value* length);
  std::optional<Cut> cutAtTable(const LoopAccess& access);

  std::map<uint32_t, Group> groups_;  // by Memory::id
  std::map<Polynomial::Variable, Polynomial> counters_;
};

}  // namespace tornado::passes
