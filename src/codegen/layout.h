// Decides which values become variables and which become subexpressions, and which loops read as `for`.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "ir/ir.h"
#include "ir/loops.h"

namespace tornado::codegen {

// `for (variable = start; condition; variable += step)`: the exit test and the increments are not statements.
struct ForLoop {
  size_t argument = 0;
  const ir::Op* increment = nullptr;
  const ir::Op* exitTest = nullptr;
  bool isUnsigned = false;  // the test takes the variable so, and the step may wrap
};

class Layout {
 public:
  explicit Layout(const ir::Function& function);

  bool isUsed(const ir::Value* value) const { return uses_.contains(value); }
  // Whether the value's op is spelled where the value is used.
  bool isInlined(const ir::Value* value) const { return inlined_.contains(value); }
  bool isStatement(const ir::Op& op) const;
  const ForLoop* forLoop(const ir::Op& loop) const;

 private:
  struct Uses {
    int count = 0;
    const ir::Op* user = nullptr;
  };

  void countUses(const ir::Region& region);
  void chooseInlined(const ir::Region& region);
  bool isDead(const ir::Op& op) const;

  std::unordered_map<const ir::Value*, Uses> uses_;
  std::unordered_set<const ir::Value*> inlined_;
  std::unordered_map<const ir::Op*, ForLoop> forLoops_;
  std::unordered_set<const ir::Op*> headParts_;  // they precede an unsigned loop, and give its bound or its step
};

}  // namespace tornado::codegen
