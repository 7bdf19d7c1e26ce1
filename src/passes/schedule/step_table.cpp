#include "passes/schedule/step_table.h"

#include "passes/schedule/steps/bind.h"
#include "passes/schedule/steps/collapse.h"
#include "passes/schedule/steps/jam.h"
#include "passes/schedule/steps/pack.h"
#include "passes/schedule/steps/reorder.h"
#include "passes/schedule/steps/split.h"
#include "passes/schedule/steps/unroll.h"

namespace tornado::passes {

std::span<const StepKind> stepKinds() {
  static constexpr StepKind kKinds[] = {
      {"bind", "LOOP grid|groups|threads|lanes [x|y|z]", steps::bind},
      {"collapse", "LOOP LOOP", steps::collapse},
      {"jam", "LOOP...", steps::jam},
      {"pack", "ARRAY LOOP", steps::pack},
      {"reorder", "LOOP LOOP...", steps::reorder},
      {"split", "LOOP NAME NUMBER exact|short|guard|clamp|peel|branch", steps::split},
      {"unroll", "LOOP [NUMBER]", steps::unroll},
  };
  return kKinds;
}

}  // namespace tornado::passes
