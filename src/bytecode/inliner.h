// Translates one call by walking the method's blocks in their structured order.
#pragma once

#include "bytecode/context.h"

namespace tornado::bytecode {

// Takes the arguments from the stack, and pushes the result.
void inlineMethod(Context& context, Method& method);

}  // namespace tornado::bytecode
