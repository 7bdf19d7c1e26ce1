#include "passes/schedule/step_table.h"

#include "passes/schedule/steps/align.h"
#include "passes/schedule/steps/bind.h"
#include "passes/schedule/steps/buffer.h"
#include "passes/schedule/steps/cap.h"
#include "passes/schedule/steps/carry.h"
#include "passes/schedule/steps/collapse.h"
#include "passes/schedule/steps/deal.h"
#include "passes/schedule/steps/distribute.h"
#include "passes/schedule/steps/hoist.h"
#include "passes/schedule/steps/jam.h"
#include "passes/schedule/steps/keep.h"
#include "passes/schedule/steps/narrow.h"
#include "passes/schedule/steps/occupy.h"
#include "passes/schedule/steps/pack.h"
#include "passes/schedule/steps/pad.h"
#include "passes/schedule/steps/partition.h"
#include "passes/schedule/steps/peel.h"
#include "passes/schedule/steps/pipeline.h"
#include "passes/schedule/steps/postpone.h"
#include "passes/schedule/steps/preload.h"
#include "passes/schedule/steps/reorder.h"
#include "passes/schedule/steps/segments.h"
#include "passes/schedule/steps/shape.h"
#include "passes/schedule/steps/sink.h"
#include "passes/schedule/steps/skip.h"
#include "passes/schedule/steps/speculate.h"
#include "passes/schedule/steps/split.h"
#include "passes/schedule/steps/stage.h"
#include "passes/schedule/steps/team.h"
#include "passes/schedule/steps/unroll.h"
#include "passes/schedule/steps/unswitch.h"
#include "passes/schedule/steps/unwind.h"

namespace tornado::passes {

std::span<const StepKind> stepKinds() {
  static constexpr StepKind kKinds[] = {
      {"align", "", steps::align},
      {"bind", "LOOP grid|groups|threads|lanes [x|y|z]", steps::bind},
      {"buffer", "LOOP NAME LOOP common|own [padded]", steps::buffer},
      {"cap", "LOOP [NUMBER]", steps::cap},
      {"carry", "LOOP", steps::carry},
      {"collapse", "LOOP LOOP", steps::collapse},
      {"deal", "LOOP NAME NUMBER NUMBER NUMBER", steps::deal},
      {"distribute", "LOOP NAME NAME", steps::distribute},
      {"hoist", "LOOP", steps::hoist},
      {"jam", "LOOP...", steps::jam},
      {"keep", "LOOP LOOP...", steps::keep},
      {"narrow", "", steps::narrow},
      {"occupy", "NUMBER", steps::occupy},
      {"pack", "ARRAY LOOP", steps::pack},
      {"pad", "LOOP [LOOP...]", steps::pad},
      {"partition", "LOOP LOOP NAME NAME", steps::partition},
      {"peel", "LOOP NAME NUMBER any|0|1 [LOOP NAME NUMBER any|0|1]", steps::peel},
      {"pipeline", "LOOP", steps::pipeline},
      {"postpone", "LOOP", steps::postpone},
      {"preload", "LOOP", steps::preload},
      {"reorder", "LOOP LOOP...", steps::reorder},
      {"segments", "LOOP LOOP", steps::segments},
      {"shape", "NUMBER always|ungridded|exact", steps::shape},
      {"sink", "LOOP LOOP", steps::sink},
      {"skip", "LOOP", steps::skip},
      {"speculate", "LOOP", steps::speculate},
      {"split", "LOOP NAME NUMBER exact|short|guard|clamp|peel|branch|shift", steps::split},
      {"stage", "LOOP ARRAY...", steps::stage},
      {"team", "LOOP NUMBER NUMBER along|across|once LOOP...", steps::team},
      {"unroll", "LOOP [NUMBER]", steps::unroll},
      {"unswitch", "LOOP", steps::unswitch},
      {"unwind", "NUMBER", steps::unwind},
  };
  return kKinds;
}

}  // namespace tornado::passes
