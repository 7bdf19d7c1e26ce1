// A Java lambda and its arguments as the runtime's Task.
#pragma once

#include "jni/java_arrays.h"
#include "runtime/graph.h"
#include "runtime/kernel_fault.h"

namespace tornado::jni {

// From a uk.ac.manchester.tornado.internal.JavaTask. `arrays` outlives the result.
runtime::Task makeTask(jobject task, ArrayTable& arrays);

// The exception that the JVM would have thrown, for a fault of one of those tasks.
jthrowable exceptionFor(const runtime::KernelFault& fault);

}  // namespace tornado::jni
