#include "backends/cpu/llvm_library.h"

#include <sys/mman.h>

#include <cerrno>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "backends/cpu/llvm_recipe.h"
#include "support/error.h"
#include "support/file.h"
#include "support/large_stack.h"
#include "support/shared_library.h"

namespace tornado::cpu {
namespace {

constexpr const char* kFileName = "libtornado-llvm.so";

std::optional<PackedLlvm>& packedCopy() {
  static std::optional<PackedLlvm> packed;
  return packed;
}

struct Output {
  static void receive(void* self, const char* bytes, size_t count) noexcept {
    try {
      static_cast<Output*>(self)->bytes.emplace(bytes, count);
    } catch (const std::bad_alloc&) {
      static_cast<Output*>(self)->bytes.reset();  // no exception may cross into a library with its own C++ runtime
    }
  }

  std::optional<std::string> bytes;
};

}  // namespace

void offerPackedLlvm(PackedLlvm packed) { packedCopy() = std::move(packed); }

std::string_view LlvmLibrary::identity() { return TORNADO_LLVM_IDENTITY; }

const LlvmLibrary& LlvmLibrary::instance() {
  static std::mutex mutex;
  static const LlvmLibrary* loaded = nullptr;
  const std::scoped_lock lock(mutex);
  if (loaded == nullptr) loaded = new LlvmLibrary(find());
  return *loaded;
}

LlvmLibrary LlvmLibrary::find() {
  const auto beside = [] { return LlvmLibrary(ownFolder() + "/" + kFileName); };
  const auto fromCache = [] { return LlvmLibrary(packedCopy()->unpackIntoCache()); };
  // This needs no folder that can be written to or executed from, and leaves nothing behind.
  const auto fromMemory = [] {
    File file(memfd_create(kFileName, MFD_CLOEXEC));
    if (!file) fail(ErrorKind::Unavailable, "{}", std::generic_category().message(errno));
    const std::string path = fmt::format("/proc/self/fd/{}", file.descriptor());
    packedCopy()->unpackInto(path);
    LlvmLibrary library(path);
    library.place_ = "memory";
    file.release();  // or the loader would mistake a later file of this number for this one
    return library;
  };

  std::string attempts;
  for (const auto& [place, load] : {std::pair("beside libtornado-cuda.so", +beside),
                                    {"in the cache's folder", +fromCache},
                                    {"in memory", +fromMemory}}) {
    try {
      return load();
    } catch (const Error& error) {
      attempts += fmt::format("\n  {}: {}", place, error.what());
    }
    if (!packedCopy()) break;
  }
  fail(ErrorKind::Unavailable, "The CPU device compiles kernels with {}, which cannot be loaded. Tried:{}", kFileName,
       attempts);
}

LlvmLibrary::LlvmLibrary(const std::string& file) : place_(file) {
  const SharedLibrary library(file, SharedLibrary::Lifetime::Process);
  const std::string_view found = library.require<decltype(tornadoLlvmIdentity)>("tornadoLlvmIdentity")();
  if (found != identity()) fail(ErrorKind::Unavailable, "{}: it is version {}, not {}", file, found, identity());
  compile_ = library.require<decltype(tornadoLlvmCompile)>("tornadoLlvmCompile");
  library.require<decltype(tornadoLlvmStart)>("tornadoLlvmStart")(kLlvmOptions.data(), kLlvmOptions.size());
}

std::string LlvmLibrary::compile(std::string_view llvmIr, const std::string& processor, bool wantsAssembly) const {
  Output output;
  const TornadoLlvmJob job{llvmIr.data(),   llvmIr.size(), processor.c_str(), kLlvmPasses, wantsAssembly,
                           Output::receive, &output};
  bool succeeded = false;
  runOnLargeStack([&] { succeeded = compile_(&job); });
  if (!output.bytes) throw std::bad_alloc();
  if (!succeeded) fail(ErrorKind::Device, "LLVM failed on a kernel: {}", *output.bytes);
  return std::move(*output.bytes);
}

}  // namespace tornado::cpu
