// From LLVM IR, as text, to functions that this process can call.
//
// The text names no target triple, data layout or processor: they come from `processor`. It may use LLVM's intrinsics,
// but no function or variable of the process, so callbacks reach a kernel as pointers.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "backends/cpu/machine_code.h"
#include "backends/cpu/processor.h"

namespace tornado::cpu {

// Through the kernel cache: LLVM is loaded only on a miss. Callers with the same text share one copy of the code.
// Throws Error(Unavailable) if LLVM's library is missing, or Error(Device) with LLVM's message.
std::shared_ptr<const MachineCode> compile(std::string_view llvmIr, const Processor& processor);

// The same code as assembly text.
std::string assemblyOf(std::string_view llvmIr, const Processor& processor);

}  // namespace tornado::cpu
