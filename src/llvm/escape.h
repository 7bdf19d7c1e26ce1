// LLVM ends the process when it meets something that it cannot compile, or runs out of memory. This returns instead.
#pragma once

#include <functional>

namespace tornado::llvm {

// Call it once, before LLVM does any work.
void interceptFatalErrors();

// Gives null, or LLVM's last words if it tried to end the process. Then no destructor in `work` has run: what it
// allocated may be half built, and is abandoned. The text lasts until this thread's next call.
const char* runOrEscape(const std::function<void()>& work);

}  // namespace tornado::llvm
