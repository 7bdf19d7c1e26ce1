// `occupy 2` asks the device's compiler to use so few registers that this many groups fit a multiprocessor together.
#pragma once

#include "passes/schedule/arguments.h"

namespace tornado::passes::steps {

void occupy(LoopNest& nest, const Arguments& arguments);

}  // namespace tornado::passes::steps
