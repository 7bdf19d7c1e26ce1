// Turns the blocks and jumps that bytecode gives into the `if`, `loop` and `select` that the source had.
#pragma once

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// Appends control ops to a region in their simplest form. Values that it does away with are entered in `replaced`.
class Restructurer {
 public:
  Restructurer(ir::Module& module, ValueMap& replaced) : module_(module), replaced_(replaced) {}

  // The op's regions are simplified already. The region ends in a terminator afterwards if nothing can follow the op.
  void append(ir::Region& region, ir::Op& op);
  // Joins the region's guards that go to the same place.
  void joinGuards(ir::Region& region, const ir::Op* owner);
  // Drops the arguments that never change.
  void removeConstantArguments(ir::Op& loop);

  bool changed = false;

 private:
  void removeCommonResults(ir::Op& op, const std::vector<ir::Op*>& breaks);
  void appendBlock(ir::Region& region, ir::Op& block);
  void appendIf(ir::Region& region, ir::Op& branch);
  void splice(ir::Region& region, ir::Op& op, ir::Region& body);
  void mergeIntoFirst(ir::Op& block);
  bool nestRestInFirst(ir::Op& block);

  ir::Module& module_;
  ValueMap& replaced_;
};

}  // namespace tornado::passes
