// Facts about the processor and the memory that this process has.
#pragma once

#include <cstdint>
#include <string>

namespace tornado::cpu {

std::string processorName();
int clockMegahertz();  // 0 if unknown
int64_t physicalMemoryBytes();
// Those that the affinity mask and a container's quota leave.
int usableCores();

}  // namespace tornado::cpu
