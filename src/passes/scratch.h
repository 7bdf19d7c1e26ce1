// Arrays that the kernel makes before a @Parallel loop and uses in it as scratch. Each iteration gets its own.
#pragma once

#include "passes/dependence.h"

namespace tornado::passes {

// Where the function's private arrays are used, before any loop is rewritten.
class PrivateArrays {
 public:
  explicit PrivateArrays(const ir::Function& function);

  bool isMadeIn(const ir::Memory& memory, const ir::Op& loop) const;
  // Whether each iteration writes the array before it reads it, and nothing reads what the loop leaves there.
  bool isScratch(const ir::Memory& memory, const ir::Op& loop, Dependences& dependences) const;
  // Gives the loop's iterations their own copy, made by `start`, which appends at the start of an iteration.
  void privatize(ir::Memory& memory, ir::Op& loop, ir::Builder& start);

 private:
  struct Span {
    size_t first = 0;
    size_t end = 0;
    bool holds(size_t position) const { return first <= position && position < end; }
  };
  struct Use {
    size_t position;
    ir::Opcode code;
    const ir::Op* parallelLoop;  // the innermost around it
  };

  void number(const ir::Region& region, const ir::Op* parallelLoop);

  size_t count_ = 0;
  std::unordered_map<const ir::Op*, Span> loops_;
  std::unordered_map<const ir::Memory*, std::vector<Use>> uses_;
};

}  // namespace tornado::passes
