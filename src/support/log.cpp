#include "support/log.h"

#include <atomic>
#include <cstdio>

namespace tornado {
namespace {

std::atomic<LogSink> currentSink{nullptr};

}  // namespace

void setLogSink(LogSink sink) { currentSink = sink; }

void writeLog(Stream stream, std::string_view text) {
  if (const LogSink sink = currentSink) {
    sink(stream, text);
    return;
  }
  std::FILE* file = stream == Stream::Output ? stdout : stderr;
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

}  // namespace tornado
