// Hand-written CUDA from Java: its programs, and the tasks that launch their kernels.
#pragma once

#include "jni/java_arrays.h"
#include "runtime/graph.h"

namespace tornado::jni {

void registerCudaNatives(jclass natives);

// Whether a task's code is a uk.ac.manchester.tornado.internal.CudaLaunch, and not a lambda.
bool isCudaLaunch(jobject code);
std::shared_ptr<runtime::TaskCode> translateCudaLaunch(jobject launch, ArrayTable& arrays);

}  // namespace tornado::jni
