// A class file put together from a loaded class, for lambdas and for loaders that serve none.
#pragma once

#include <string>

#include "jni/jvm.h"

namespace tornado::jni {

// The class is linked. JVMTI has no annotations, exception tables or bootstrap methods to give.
std::string reconstructClassFile(jclass type);

}  // namespace tornado::jni
