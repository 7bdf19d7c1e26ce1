// Arrays that the kernel makes before a @Parallel loop and uses in it as scratch. Each iteration gets its own.
#pragma once

#include <map>

#include "passes/analysis/paths.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// Where the function's private arrays are used, before any loop is rewritten.
class PrivateArrays {
 public:
  explicit PrivateArrays(const ir::Function& function);

  bool isMadeIn(const ir::Memory& memory, const ir::Op& loop) const;
  // Whether no iteration reads what another has written to the array, and nothing reads what the loop leaves there.
  bool isScratch(const ir::Memory& memory, ir::Op& loop, Paths& paths);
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
    ir::Op* parallelLoop;  // the innermost around it
  };

  void number(const ir::Region& region, ir::Op* parallelLoop);
  // Whether each iteration writes every element that it reads. The answer outlasts the loop's conversion.
  bool startsAfresh(const ir::Memory& memory, ir::Op& loop);

  size_t count_ = 0;
  std::unordered_map<const ir::Op*, Span> loops_;
  std::unordered_map<const ir::Memory*, std::vector<Use>> uses_;
  std::map<std::pair<const ir::Memory*, const ir::Op*>, bool> startsAfresh_;
};

}  // namespace tornado::passes
