// Modules and their kernels.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "simulator/driver/driver.h"
#include "simulator/ptx/parser.h"

using namespace tornado::sim;

namespace {

// The options that matter here. A value that is a number is held in the pointer itself.
class JitOptions {
 public:
  JitOptions(unsigned count, const CUjit_option* names, void** values) : count_(count), names_(names), values_(values) {
    if (count != 0 && (names == nullptr || values == nullptr)) fail(CUDA_ERROR_INVALID_VALUE, "the options are null");
  }

  uint32_t maxRegisters() const {
    const uint32_t limit = number(CU_JIT_MAX_REGISTERS);
    return limit != 0 ? std::clamp(limit, 16U, 255U) : 255;
  }

  void log(const char* errors) const {
    write(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    write(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors);
  }

 private:
  void** find(CUjit_option name) const {
    const CUjit_option* found = std::find(names_, names_ + count_, name);
    return found != names_ + count_ ? values_ + (found - names_) : nullptr;
  }

  uint32_t number(CUjit_option name) const {
    return find(name) != nullptr ? reinterpret_cast<uintptr_t>(*find(name)) : 0;
  }

  void write(CUjit_option buffer, CUjit_option size, const char* message) const {
    if (find(buffer) == nullptr || *find(buffer) == nullptr || number(size) == 0) return;
    char* const out = static_cast<char*>(*find(buffer));
    std::snprintf(out, number(size), "%s", message);
    *find(size) = reinterpret_cast<void*>(std::strlen(out));
  }

  unsigned count_;
  const CUjit_option* names_;
  void** values_;
};

std::string_view ptxOf(const void* image) {
  const std::string_view ptx = &required(static_cast<const char*>(image));
  constexpr std::string_view kElf = "\177ELF";
  constexpr std::string_view kFatBinary = "\x50\xED\x55\xBA";
  if (ptx.starts_with(kElf) || ptx.starts_with(kFatBinary)) {
    fail(CUDA_ERROR_NO_BINARY_FOR_GPU, "the simulator loads PTX only");
  }
  if (ptx.find(".version") == std::string_view::npos) fail(CUDA_ERROR_INVALID_IMAGE, "the image is not PTX");
  return ptx;
}

CUresult load(const char* function, CUmodule* handle, const void* image, unsigned count, const CUjit_option* names,
              void** values) {
  return entry(function, [&](Driver& driver) {
    Context& context = driver.current();
    CUmodule& result = required(handle);
    const JitOptions options(count, names, values);
    const std::shared_ptr<LoadedModule> module(new LoadedModule, [&driver](LoadedModule* unloaded) {
      for (const auto& [name, variable] : unloaded->code.globals) driver.memory.release(variable.address);
      delete unloaded;
    });
    module->code.sanitized = driver.sanitizer != nullptr;
    try {
      const Target target{context.device, driver.hardware->architecture, Hardware::ptxVersion()};
      parseModule(ptxOf(image), target, driver.memory, module->code);
    } catch (const Error& error) {
      options.log(error.what());
      throw;
    }
    options.log("");
    for (Function& kernel : module->code.functions) {
      if (!kernel.isKernel || kernel.blocks.empty()) continue;
      kernel.registers = std::min(kernel.registers, options.maxRegisters());
      const int dynamicBytes = std::max(0, Hardware::kSharedBytesPerBlock - static_cast<int>(kernel.sharedBytes));
      module->kernels[kernel.name] =
          context.kernels.add(std::make_shared<Kernel>(Kernel{module, kernel, dynamicBytes}));
    }
    result = context.modules.add(module);
  });
}

int attributeOf(const Kernel& kernel, CUfunction_attribute attribute, const Hardware& hardware) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return Hardware::maxThreadsPerBlock(kernel.code);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_cast<int>(kernel.code.sharedBytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(kernel.code.localBytes);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return static_cast<int>(kernel.code.registers);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return kernel.module->code.target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return hardware.architecture;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return kernel.maxDynamicSharedBytes;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return CU_SHAREDMEM_CARVEOUT_DEFAULT;
    default:
      if (attribute >= CU_FUNC_ATTRIBUTE_MAX) {
        fail(CUDA_ERROR_INVALID_VALUE, "there is no function attribute {}", static_cast<int>(attribute));
      }
      return 0;
  }
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return load(__func__, module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* names, void** values) {
  return load(__func__, module, image, count, names, values);
}

// The simulator's machine code is PTX, so a link of one input gives that back. It is read when it is loaded.
CUresult cuLinkCreate(unsigned count, CUjit_option* names, void** values, CUlinkState* link) {
  return entry(__func__, [&](Driver& driver) {
    JitOptions(count, names, values).log("");
    CUlinkState& result = required(link);
    result = driver.current().links.add(std::make_shared<std::string>());
  });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t size, const char* /*name*/,
                       unsigned /*numOptions*/, CUjit_option* /*options*/, void** /*optionValues*/) {
  return entry(__func__, [&](Driver& driver) {
    std::string& ptx = *driver.current().links[link];
    if (type != CU_JIT_INPUT_PTX || !ptx.empty())
      fail(CUDA_ERROR_NOT_SUPPORTED, "the simulator links one input, of PTX");
    const std::string_view text(&required(static_cast<const char*>(data)), size);
    if (!text.ends_with('\0')) fail(CUDA_ERROR_INVALID_VALUE, "PTX must end in NUL");
    ptx = text;
  });
}

CUresult cuLinkComplete(CUlinkState link, void** image, size_t* bytes) {
  return entry(__func__, [&](Driver& driver) {
    std::string& ptx = *driver.current().links[link];
    required(image) = ptx.data();
    if (bytes != nullptr) *bytes = ptx.size();
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return entry(__func__, [&](Driver& driver) { driver.current().links.remove(link); });
}

CUresult cuModuleUnload(CUmodule handle) {
  return entry(__func__, [&](Driver& driver) {
    Context& context = driver.current();
    const auto module = context.modules.remove(handle);
    for (const auto& [name, kernel] : module->kernels) context.kernels.remove(kernel);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return entry(__func__, [&](Driver& driver) {
    const auto& kernels = driver.current().modules[module]->kernels;
    const auto found = kernels.find(&required(name));
    if (found == kernels.end()) fail(CUDA_ERROR_NOT_FOUND, "the module has no kernel {}", name);
    required(function) = found->second;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return entry(__func__, [&](Driver& driver) {
    const auto& globals = driver.current().modules[module]->code.globals;
    const auto found = globals.find(&required(name));
    if (found == globals.end()) fail(CUDA_ERROR_NOT_FOUND, "the module has no variable {}", name);
    if (address != nullptr) *address = found->second.address;
    if (bytes != nullptr) *bytes = found->second.bytes;
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return entry(__func__, [&](Driver& driver) {
    const Kernel& kernel = *driver.current().kernels[function];
    required(value) = attributeOf(kernel, attribute, *driver.hardware);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return entry(__func__, [&](Driver& driver) {
    Kernel& kernel = *driver.current().kernels[function];
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && value >= -1 && value <= 100) return;
    const int limit = driver.hardware->optInSharedBytes - static_cast<int>(kernel.code.sharedBytes);
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 || value > limit) {
      fail(CUDA_ERROR_INVALID_VALUE, "attribute {} cannot be set to {}", static_cast<int>(attribute), value);
    }
    kernel.maxDynamicSharedBytes = value;
  });
}
