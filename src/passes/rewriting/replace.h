#pragma once

#include <utility>

#include "ir/builder.h"

namespace tornado::passes {

// Calls `replace(Builder&, Op&)` on each op, with a builder that stands just before it. If that returns true the op
// goes, and otherwise those nested in it are visited too.
template <typename Replace>
void replaceOps(ir::Module& module, ir::Region& region, const Replace& replace) {
  for (ir::Op* op : std::exchange(region.ops, {})) {
    ir::Builder builder(module, region, op->location);
    if (replace(builder, *op)) continue;
    for (ir::Region& nested : op->regions) replaceOps(module, nested, replace);
    region.ops.push_back(op);
  }
}

}  // namespace tornado::passes
