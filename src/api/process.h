// The devices and options of the process. Java and C callers share the devices.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/backends.h"

namespace tornado::api {

// Opened at the first call.
const runtime::Backends& backends();

// The C API numbers the devices of all backends in one row. Throws Error(InvalidArgument) if there is no such one.
runtime::DeviceId deviceAt(int32_t index);
int32_t indexOf(runtime::DeviceId device);

// What tornado_set_option has set.
Settings processSettings();
// Throws Error(InvalidArgument) for a name that is no option, or a value that it cannot have.
void checkOption(const std::string& name, const std::string& value);

}  // namespace tornado::api
