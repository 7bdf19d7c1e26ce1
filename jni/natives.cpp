// Registers the native methods of uk.ac.manchester.tornado.internal.Natives, which documents them.
#include "jni/boundary.h"
#include "jni/class_history.h"
#include "jni/java_cuda.h"
#include "jni/java_library.h"
#include "jni/java_llvm.h"
#include "jni/jvm.h"
#include "jni/plan_natives.h"
#include "jni/process_natives.h"
#include "jni/tool_natives.h"

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  using namespace tornado::jni;
  try {
    connect(vm);
    recordClassFiles(vm);
    jclass natives = checked(env()->FindClass("uk/ac/manchester/tornado/internal/Natives"));
    registerProcessNatives(natives);
    registerPlanNatives(natives);
    registerCudaNatives(natives);
    registerLibraryNatives(natives);
    registerToolNatives(natives);
    offerLlvmOfJar(vm);
    tornado::setLogSink(logToJava);
  } catch (...) {
    throwToJava();  // System.load throws it
  }
  return JNI_VERSION_10;
}
