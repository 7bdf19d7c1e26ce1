// Which methods a kernel may inline, and what to tell the user about the rest.
#pragma once

#include "bytecode/context.h"

namespace tornado::bytecode {

void refuseUnlessInlinable(Context& context, Method& method);

}  // namespace tornado::bytecode
