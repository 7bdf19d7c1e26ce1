#include "jni/java_llvm.h"

#ifdef TORNADO_HAS_CPU
#include <future>
#include <string>

#include "backends/cpu/llvm_library.h"
#include "jni/jvm.h"
#include "support/error.h"

namespace tornado::jni {
namespace {

class Attachment {
 public:
  explicit Attachment(JavaVM* vm) : vm_(vm) {
    void* attached = nullptr;
    if (vm->AttachCurrentThreadAsDaemon(&attached, nullptr) != JNI_OK) {
      fail(ErrorKind::Unavailable, "the jar: the JVM takes no more threads");
    }
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() { vm_->DetachCurrentThread(); }

 private:
  JavaVM* vm_;
};

// Into the cache if `file` is empty. The JVM does not know the threads that compile, so this takes a new one.
std::string unpack(JavaVM* vm, const std::string& file) {
  const auto askJava = [&] {
    const Attachment attachment(vm);
    try {
      return fromBytes(Upcall<jobject(jobject)>("unpackLlvm", "([B)[B")(toBytes(file)));
    } catch (const JavaException& problem) {
      const Upcall<jobject(jobject)> describe("whyUnpackingFailed", "(Ljava/lang/Throwable;)[B");
      fail(ErrorKind::Unavailable, "{}", fromBytes(describe(problem.throwable.get())));
    }
  };
  return std::async(std::launch::async, askJava).get();
}

}  // namespace

void offerLlvmOfJar(JavaVM* vm) {
  cpu::offerPackedLlvm({[vm] { return unpack(vm, ""); }, [vm](const std::string& file) { unpack(vm, file); }});
}

}  // namespace tornado::jni
#else
void tornado::jni::offerLlvmOfJar(JavaVM* /*vm*/) {}
#endif
