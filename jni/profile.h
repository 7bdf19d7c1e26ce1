// A plan's profile, for Java.
#pragma once

#include <jni.h>

#include "runtime/profiler.h"

namespace tornado::jni {

// Of the graphs from `first` up to `end`, in the order of ProfileFigure.
jlongArray figuresOf(const runtime::Profiler& profiler, jint first, jint end);
jbyteArray logOf(const runtime::Profiler& profiler, jint first, jint end, bool onlyLatest);

void trace(jobject name, jobject category, jlong start, jlong end, jlong bytes);

}  // namespace tornado::jni
