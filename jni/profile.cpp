#include "jni/profile.h"

#include <algorithm>
#include <array>
#include <functional>

#include "jni/jvm.h"
#include "runtime/trace.h"

namespace tornado::jni {

jlongArray figuresOf(const runtime::Profiler& profiler, jint first, jint end) {
  std::array<int64_t, 11> figures{};
  for (jint graph = first; graph < end; ++graph) {
    const runtime::GraphProfile* profile = profiler.profileOf(graph);
    if (profile == nullptr) continue;
    const runtime::CompileTimes compilation = profile->compilation();
    const std::array summands{profile->totalNanos,
                              compilation.translation + compilation.passes + compilation.generation,
                              compilation.driver,
                              profile->in.nanos,
                              profile->out.nanos + profile->onDemand.nanos,
                              profile->transferDispatchNanos,
                              profile->kernelDispatchNanos,
                              profile->kernelNanos(),
                              profile->in.bytes,
                              profile->out.bytes + profile->onDemand.bytes};
    std::ranges::transform(summands, figures, figures.begin(), std::plus());
    // Graphs share their buffers, so each has counted the whole plan's.
    figures.back() = std::max(figures.back(), profile->deviceBytes);
  }
  return toLongs(figures);
}

jbyteArray logOf(const runtime::Profiler& profiler, jint first, jint end, bool onlyLatest) {
  std::string log;
  for (jint graph = first; graph < end; ++graph) {
    const runtime::GraphProfile* profile = profiler.profileOf(graph);
    if (profile != nullptr) log += onlyLatest ? profiler.json(*profile) : profile->log;
  }
  return toBytes(log);
}

void trace(jobject name, jobject category, jlong start, jlong end, jlong bytes) {
  runtime::writeTrace(Options::current().chromeTraceFile,
                      {fromBytes(name), fromBytes(category), start, end - start, bytes});
}

}  // namespace tornado::jni
