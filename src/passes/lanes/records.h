// Moves a record of up to four consecutive elements for each lane, to or from a vector for each field.
#pragma once

#include "passes/lanes/access_builder.h"

namespace tornado::passes {

// Lane i's record starts at index + offset + i * stride. Nothing behind the last field of the last active lane is
// touched, since the array may end there.
struct EvenRecords {
  ir::Value* index;
  int offset;
  int stride;
};

// Lane i's record starts at its own index + offset. Element 0 + offset starts a record too.
struct ScatteredRecords {
  ir::Value* indices;
  ir::Value* offset;
};

AccessBuilder::Values loadRecords(AccessBuilder& b, EvenRecords records, int fields);
AccessBuilder::Values loadRecords(AccessBuilder& b, ScatteredRecords records, int fields);
void storeRecords(AccessBuilder& b, EvenRecords records, const AccessBuilder::Values& fields);
void storeRecords(AccessBuilder& b, ScatteredRecords records, const AccessBuilder::Values& fields);

}  // namespace tornado::passes
