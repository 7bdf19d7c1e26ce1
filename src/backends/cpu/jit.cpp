#include "backends/cpu/jit.h"

#include <map>
#include <mutex>
#include <vector>

#include "backends/cpu/llvm_library.h"
#include "backends/cpu/llvm_recipe.h"
#include "runtime/kernel_cache.h"

namespace tornado::cpu {
namespace {

std::string keyOf(std::string_view llvmIr, const Processor& processor) {
  std::vector<std::string_view> parts{llvmIr, processor.identity, LlvmLibrary::identity(), kLlvmPasses};
  parts.insert(parts.end(), kLlvmOptions.begin(), kLlvmOptions.end());
  return runtime::KernelCache::key(parts);
}

// Tasks with the same code, such as the layers of a network, share one copy of it, which then stays in the caches.
class LoadedCode {
 public:
  std::shared_ptr<const MachineCode> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = byKey_.find(key);
    return found != byKey_.end() ? found->second.lock() : nullptr;
  }

  // Gives the copy that another thread has added meanwhile, if there is one.
  std::shared_ptr<const MachineCode> add(const std::string& key, std::shared_ptr<const MachineCode> code) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(byKey_, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<const MachineCode>& entry = byKey_[key];
    if (auto earlier = entry.lock()) return earlier;
    entry = code;
    return code;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const MachineCode>> byKey_;
};

}  // namespace

std::shared_ptr<const MachineCode> compile(std::string_view llvmIr, const Processor& processor) {
  static auto* const loaded = new LoadedCode;
  const std::string key = keyOf(llvmIr, processor);
  if (auto code = loaded->find(key)) return code;
  const std::string object = runtime::KernelCache::standard().obtain(
      key, [&] { return LlvmLibrary::instance().compile(llvmIr, processor.architecture, false); });
  return loaded->add(key, std::make_shared<const MachineCode>(object));
}

std::string assemblyOf(std::string_view llvmIr, const Processor& processor) {
  return LlvmLibrary::instance().compile(llvmIr, processor.architecture, true);
}

}  // namespace tornado::cpu
