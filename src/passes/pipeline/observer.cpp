#include "passes/pipeline/observer.h"

#include "ir/verifier.h"

namespace tornado::passes {

void Observer::run(ir::Module& module, std::string_view name, const std::function<void(ir::Module&)>& pass) const {
  pass(module);
  if (afterPass) afterPass(name, module);
  if (verifiesEachPass) ir::verify(module, name);
}

}  // namespace tornado::passes
