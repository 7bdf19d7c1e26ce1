// Reads tornado.schedule: steps, among which a label says for which task and nest the following ones are.
//
//   s0.product: split i ii 4 clamp; reorder i j ii; jam ii; s0.solve#2: unroll k 8
#pragma once

#include <map>
#include <string_view>

#include "passes/schedule/schedule.h"

namespace tornado::runtime {

// By nest. A label names `task`, which is "graph.task", in full or by its last part, or `method`; without a name it is
// for every task, and without a number for nest 0. Throws Error(InvalidArgument) for a malformed label.
std::map<int, passes::Schedule> schedulesGivenFor(std::string_view option, std::string_view task,
                                                  std::string_view method);

}  // namespace tornado::runtime
