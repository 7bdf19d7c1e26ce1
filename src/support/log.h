// Everything that the library prints goes through here, so that under Java it reaches System.out and System.err.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace tornado {

enum class Stream { Output, Error };

// Takes UTF-8, on any thread.
using LogSink = void (*)(Stream stream, std::string_view text);

// Null restores the default, which writes to the process's standard streams.
void setLogSink(LogSink sink);

// Adds no newline.
void writeLog(Stream stream, std::string_view text);

template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  writeLog(Stream::Error, fmt::format("[tornado] warning: {}\n", fmt::format(format, std::forward<Args>(args)...)));
}

// For what tornado.debug asks to see; the caller tests the option.
template <typename... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  writeLog(Stream::Error, fmt::format("[tornado] {}\n", fmt::format(format, std::forward<Args>(args)...)));
}

}  // namespace tornado
