// The native methods behind `tornado compile` and `tornado doctor`.
#pragma once

#include <jni.h>

namespace tornado::jni {

void registerToolNatives(jclass natives);

}  // namespace tornado::jni
