// Scripts written for TornadoVM pass many options that have no meaning here. They are accepted.
#pragma once

#include "support/options.h"

namespace tornado {

// With tornado.debug, says of each such setting that it is ignored: once in a process.
void noteIgnoredSettings(const Settings& settings);

}  // namespace tornado
