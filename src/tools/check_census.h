// What became of each of a task's checks: whether a kernel makes it, or the host, or nobody needs to.
#pragma once

#include <string>
#include <vector>

#include "ir/ir.h"

namespace tornado::tools {

class CheckCensus {
 public:
  // Before lowering. Gives each site a Location of its own, by which it is known after passes have renumbered it.
  explicit CheckCensus(ir::Module& module);

  // After lowering; `likely` is by place in Module::kernels. The totals, then the source lines of those that are left.
  std::string report(const ir::Module& module, const std::vector<bool>& likely) const;

 private:
  std::vector<ir::FaultSite> sites_;
};

}  // namespace tornado::tools
