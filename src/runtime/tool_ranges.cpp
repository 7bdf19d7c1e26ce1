#include "runtime/tool_ranges.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

void tornado::runtime::beginToolRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
void tornado::runtime::endToolRange() { nvtxRangePop(); }

#else

void tornado::runtime::beginToolRange(const std::string& /*name*/) {}
void tornado::runtime::endToolRange() {}

#endif
