// Gives each group its own copy, in shared memory, of a small array that the launch updates by key:
//
//                                   copy[0 .. length) = 0
//   reduce add @h key, x     ->     reduce add @copy key, x             in every iteration
//                                   reduce add @h k, copy[k]            once for each element that the group changed
#pragma once

#include <vector>

#include "passes/reductions/workload.h"

namespace tornado::passes {

class Copies {
 public:
  // Passes the windows to the launch's kernel.
  Copies(ir::Module& module, ir::Op& launch, const std::vector<KeyWindow>& windows);

  // The whole group runs these three, in this order.
  void begin(ir::Builder& builder, const Partition& partition);
  void awaitUpdates(ir::Builder& builder) const;
  void merge(ir::Builder& builder) const;

 private:
  struct Copy : KeyWindow {  // with the kernel's values
    ir::Memory* own;
  };

  int threads_ = 1;
  std::vector<Copy> copies_;
};

}  // namespace tornado::passes
