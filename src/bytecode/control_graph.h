// A method's basic blocks, and where each goes in structured code. After Ramsey, "Beyond Relooper" (2022): the
// dominator tree gives the nesting, and a block that needs a label follows the construct that jumps to it.
#pragma once

#include <vector>

#include "bytecode/class_file.h"
#include "bytecode/instruction.h"

namespace tornado::bytecode {

using LocalSet = std::vector<bool>;

struct Block {
  size_t first = 0;  // instructions, up to `end`
  size_t end = 0;
  std::vector<int> successors;
  std::vector<int> predecessors;

  bool isFollower = false;
  std::vector<int> followers;  // come after this block's branch, in order

  bool isLoopHeader = false;
  bool isParallel = false;
  std::vector<int> loopFollowers;  // come after this block's loop, in order
  LocalSet storedInLoop;
};

class ControlGraph {
 public:
  // Exception handlers are left out: a fault ends the task. Throws Error(Unsupported) for irreducible flow.
  explicit ControlGraph(const MethodCode& code);

  int blockAt(int pc) const { return blockOf_[indexAt(pc)]; }
  const LocalSet& liveBefore(size_t instruction) const { return live_[instruction]; }

  std::vector<Instruction> instructions;
  std::vector<Block> blocks;  // in reverse postorder, so a jump to the same or a lower number repeats a loop

 private:
  size_t indexAt(int pc) const;
  std::vector<size_t> successorsOf(size_t instruction) const;
  void findBlocks();
  void findLiveLocals(int maxLocals);

  std::vector<int> blockOf_;
  std::vector<LocalSet> live_;
};

}  // namespace tornado::bytecode
