// Asks the device whether iterations meet, where that depends on the data, as in `v[k]` for `k < start[row + 1]`.
// Copies of the kernel compute only the indices: in the first, each iteration writes its number beside the elements
// that it would store to; the second looks for a read of another's element.
#pragma once

#include <span>

#include "ir/builder.h"

namespace tornado::passes {

// Gives whether iterations of the launch's outermost loop meet in these memories. Null, with nothing appended, if the
// indices depend on what the kernel writes. With `isChecked`, an index that the kernel may never use is safe to try.
ir::Value* appendTrial(ir::Builder& host, const ir::Op& launch, std::span<ir::Memory* const> memories, bool isChecked);

}  // namespace tornado::passes
