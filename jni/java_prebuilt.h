// uk.ac.manchester.tornado.internal.PrebuiltKernel as the runtime's task.
#pragma once

#include <memory>

#include "jni/java_arrays.h"
#include "runtime/graph.h"

namespace tornado::jni {

// Whether a task's code is such a kernel, and not a lambda.
bool isPrebuilt(jobject code);
std::shared_ptr<runtime::TaskCode> translatePrebuilt(jobject code, ArrayTable& arrays);

}  // namespace tornado::jni
