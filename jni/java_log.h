// Sends the library's output to System.out and System.err.
#pragma once

#include <string_view>

#include "support/log.h"

namespace tornado::jni {

// A LogSink. What threads unknown to the JVM write waits for the next flushLog().
void logToJava(Stream stream, std::string_view text);

void flushLog() noexcept;

}  // namespace tornado::jni
