// Where calls from Java enter. No C++ exception passes it.
#pragma once

#include <jni.h>

#include "jni/java_log.h"

namespace tornado::jni {

// From a catch block: makes the exception pending in Java.
void throwToJava() noexcept;

// Native<f>::call is `f` as a static native method.
template <auto Function>
struct Native;

template <typename Result, typename... Args, Result (*Function)(Args...)>
struct Native<Function> {
  static Result JNICALL call(JNIEnv* /*env*/, jclass /*type*/, Args... args) noexcept {
    try {
      const FlushOnExit flush;
      return Function(args...);
    } catch (...) {
      throwToJava();
      return Result();
    }
  }

 private:
  struct FlushOnExit {
    ~FlushOnExit() { flushLog(); }
  };
};

// An entry for RegisterNatives.
template <auto Function>
JNINativeMethod method(const char* name, const char* descriptor) {
  return {const_cast<char*>(name), const_cast<char*>(descriptor), reinterpret_cast<void*>(&Native<Function>::call)};
}

}  // namespace tornado::jni
