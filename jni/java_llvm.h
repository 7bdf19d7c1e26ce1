// The copy of the CPU device's compiler that the jar holds.
#pragma once

#include <jni.h>

namespace tornado::jni {

// Does nothing in a build without the CPU device.
void offerLlvmOfJar(JavaVM* vm);

}  // namespace tornado::jni
