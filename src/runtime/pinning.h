// Which host arrays are page-locked.
#pragma once

#include "runtime/device.h"

namespace tornado::runtime {

// Call before copying `bytes` of the data. Returns whether it is page-locked. Locking costs about as much as a copy,
// so it waits until the data is being copied for the second time, unless `now`.
bool pinForTransfer(Device& device, HostData& data, size_t bytes, bool now);

}  // namespace tornado::runtime
