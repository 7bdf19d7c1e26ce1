#include "backends/cuda/module_loader.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <vector>

#include "runtime/device_lost.h"
#include "runtime/kernel_cache.h"
#include "support/error.h"
#include "support/large_stack.h"
#include "support/log.h"

namespace tornado::cuda {
namespace {

// Options as the driver takes them, with room for its complaints.
class JitArguments {
 public:
  explicit JitArguments(const JitOptions& options) {
    names = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    values = {log_.data(), asValue(log_.size() - 1)};
    for (const auto& [name, number] : options) {
      names.push_back(name);
      values.push_back(asValue(number));
    }
  }
  JitArguments(const JitArguments&) = delete;
  JitArguments& operator=(const JitArguments&) = delete;

  void check(const Driver& driver, CUresult result, std::string_view what) const {
    if (result == CUDA_SUCCESS) return;
    driver.raise(result,
                 log_[0] == '\0' ? fmt::format("load {}", what) : fmt::format("load {} ({})", what, log_.data()));
  }

  std::vector<CUjit_option> names;
  std::vector<void*> values;

 private:
  // The driver takes an option's number in the place of a pointer.
  static void* asValue(size_t number) { return reinterpret_cast<void*>(number); }

  std::array<char, 4096> log_{};
};

// The driver hands out its machine code only through its linker.
std::string assemble(const std::shared_ptr<Context>& context, std::string ptx, const JitOptions& options,
                     std::string_view what) {
  const Driver& driver = context->driver();
  std::string cubin;
  runOnLargeStack([&] {
    const Context::Scope scope(*context);
    const Context::OutsideCaptures outside(*context);
    JitArguments jit(options);  // in use for as long as the link is
    OwnedLink link(context);
    const auto create = [&](CUlinkState* made) {
      return driver.linkCreate(jit.names.size(), jit.names.data(), jit.values.data(), made);
    };
    jit.check(driver, link.create(create), what);
    jit.check(
        driver,
        driver.linkAddData(link.get(), CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "kernel.ptx", 0, nullptr, nullptr),
        what);
    void* image = nullptr;
    size_t bytes = 0;
    jit.check(driver, driver.linkComplete(link.get(), &image, &bytes), what);
    cubin.assign(static_cast<const char*>(image), bytes);
  });
  return cubin;
}

// The file's own name has the driver's release, as in libcuda.so.580.65.06.
std::string buildOf(const Driver& driver) {
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::canonical(driver.path, ignored);
  return fmt::format("{} for CUDA {}, of {} bytes", file.filename().string(), driver.version.text(),
                     std::filesystem::file_size(file, ignored));
}

}  // namespace

std::unique_ptr<OwnedModule> loadModule(const std::shared_ptr<Context>& context, const std::string& image,
                                        const JitOptions& options, std::string_view what) {
  const Driver& driver = context->driver();
  auto module = std::make_unique<OwnedModule>(context);
  // Given PTX, the driver runs a compiler of its own on the caller's stack.
  runOnLargeStack([&] {
    const Context::Scope scope(*context);
    JitArguments jit(options);
    const auto load = [&](CUmodule* made) {
      return driver.moduleLoadDataEx(made, image.c_str(), jit.names.size(), jit.names.data(), jit.values.data());
    };
    jit.check(driver, module->create(load), what);
  });
  return module;
}

std::unique_ptr<OwnedModule> loadPtx(const std::shared_ptr<Context>& context, int architecture, const std::string& ptx,
                                     const JitOptions& options, std::string_view what) {
  std::string settings = fmt::format("{}, sm_{}", buildOf(context->driver()), architecture);
  for (const auto& [name, number] : options) settings += fmt::format(", {}={}", static_cast<int>(name), number);
  try {
    const std::string cubin = runtime::KernelCache::standard().obtain(
        runtime::KernelCache::key({settings, ptx}), [&] { return assemble(context, ptx, options, what); });
    return loadModule(context, cubin, options, what);
  } catch (const runtime::DeviceLost&) {
    throw;
  } catch (const Error& error) {
    // The cache must not be why a kernel fails. If the PTX is at fault, the driver says so again.
    if (Options::current().debug)
      note("The driver is given PTX, as it did not take the way of the cache. {}", error.what());
    return loadModule(context, ptx, options, what);
  }
}

}  // namespace tornado::cuda
