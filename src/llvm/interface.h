// All that libtornado-llvm.so exports. It knows nothing of kernels: the caller chooses the passes and the options.
#pragma once

#include <cstddef>

extern "C" {

struct TornadoLlvmJob {
  const char* text;  // LLVM IR that names no target
  size_t textBytes;
  const char* processor;  // LLVM's name for it, or "native"
  const char* passes;     // as for `opt -passes`
  bool wantsAssembly;     // and not a relocatable object
  // Is called once, with the result or else with the message.
  void (*deliver)(void* receiver, const char* bytes, size_t count);
  void* receiver;
};

// Tells builds of this library apart.
[[gnu::visibility("default")]] const char* tornadoLlvmIdentity();

// Call it first. Only the first call counts, as each class loader of a JVM makes one.
// `options` are as on the command line of `llc`; those that this LLVM lacks are ignored.
[[gnu::visibility("default")]] void tornadoLlvmStart(const char* const* options, int count);

// Any number of threads may be in it. Gives whether it succeeded.
[[gnu::visibility("default")]] bool tornadoLlvmCompile(const TornadoLlvmJob* job);
}
