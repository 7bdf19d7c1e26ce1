// Who looks at a module between its passes.
#pragma once

#include <functional>
#include <string_view>

#include "ir/ir.h"

namespace tornado::passes {

struct Observer {
  bool verifiesEachPass = false;  // the result of a stage is always verified
  std::function<void(std::string_view pass, const ir::Module&)> afterPass;

  void run(ir::Module& module, std::string_view name, const std::function<void(ir::Module&)>& pass) const;
};

}  // namespace tornado::passes
