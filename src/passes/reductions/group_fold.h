// Combines values over the threads of a group: within a warp by shuffles, and between warps through shared memory.
#pragma once

#include <span>
#include <vector>

#include "ir/builder.h"

namespace tornado::passes {

class GroupFold {
 public:
  struct Share {
    ir::Opcode combine;
    ir::Value* value;
  };

  // All the group's threads must come here. One barrier serves all the shares.
  GroupFold(ir::Builder& builder, int threads, std::vector<Share> shares);

  // Any thread may ask.
  ir::Value* total(ir::Builder& builder, size_t share) const;

 private:
  std::vector<Share> shares_;
  std::vector<ir::Memory*> warpTotals_;
};

// Whether this thread is a candidate, and no other has a position that comes before its own. A position is compared
// like a word, from its first number on. With Max for `pick`, the last comes first.
ir::Value* comesFirst(ir::Builder& builder, int threads, ir::Value* isCandidate, std::span<ir::Value* const> position,
                      ir::Opcode pick);

}  // namespace tornado::passes
