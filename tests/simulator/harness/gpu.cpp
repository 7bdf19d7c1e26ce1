#include "simulator/harness/gpu.h"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#define NVRTC(name) reinterpret_cast<decltype(&(name))>(symbolIn(nvrtcLibrary(), #name))

namespace gpu {
namespace {

void* openLibrary(const char* variable, const char* fallback) {
  const char* path = std::getenv(variable);
  void* library = dlopen(path != nullptr && *path != '\0' ? path : fallback, RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(std::string(dlerror()) + "; set " + variable);
  return library;
}

void* symbolIn(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(std::string("there is no symbol ") + name);
  return symbol;
}

void* driverLibrary() {
  static void* const kLibrary = [] {
    void* library = openLibrary("TORNADO_TEST_DRIVER", DEFAULT_DRIVER);
    if (void* configure = dlsym(library, "tornadoSimConfigure")) {
      reinterpret_cast<decltype(&tornadoSimConfigure)>(configure)(defaultArchitecture());
    }
    return library;
  }();
  return kLibrary;
}

// NVRTC may miss the built-ins library that lies beside it.
void* nvrtcLibrary() {
  static void* const kLibrary = [] {
    void* library = openLibrary("TORNADO_TEST_NVRTC", DEFAULT_NVRTC);
    const auto version = reinterpret_cast<decltype(&nvrtcVersion)>(symbolIn(library, "nvrtcVersion"));
    int major = 0;
    int minor = 0;
    version(&major, &minor);
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(version), &info);
    const std::string name = "libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor);
    dlopen(std::filesystem::path(info.dli_fname).replace_filename(name).c_str(), RTLD_NOW);
    return library;
  }();
  return kLibrary;
}

std::string compile(const std::string& source, const std::vector<std::string>& options, bool cubin) {
  std::vector<const char*> arguments{"-DKERNEL=extern \"C\" __global__ void"};
  for (const std::string& option : options) arguments.push_back(option.c_str());
  nvrtcProgram program = nullptr;
  NVRTC(nvrtcCreateProgram)(&program, source.c_str(), "test.cu", 0, nullptr, nullptr);
  const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()), arguments.data());
  const auto fetch = [&](auto getSize, auto get) {
    size_t size = 0;
    getSize(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    NVRTC(nvrtcDestroyProgram)(&program);
    return bytes;
  };
  if (result != NVRTC_SUCCESS) {
    throw std::runtime_error(fetch(NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog)));
  }
  return cubin ? fetch(NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN))
               : fetch(NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX));
}

}  // namespace

void* driverSymbol(const char* name) { return symbolIn(driverLibrary(), name); }

bool isSimulator() { return dlsym(driverLibrary(), "tornadoSimConfigure") != nullptr; }

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const std::string why = isSimulator() ? DRIVER(tornadoSimLastError)() : "";
  throw std::runtime_error("CUDA error " + std::to_string(result) + " " + why);
}

CUcontext bind() {
  CUcontext context = nullptr;
  check(DRIVER(cuInit)(0));
  check(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
  check(DRIVER(cuCtxSetCurrent)(context));
  return context;
}

const char* defaultArchitecture() {
  static const std::string kName = [] {
    const char* name = std::getenv("TORNADO_SIMULATE");
    return name != nullptr && *name != '\0' ? name : "sm_90";
  }();
  return kName.c_str();
}

void restart(const char* architecture) {
  DRIVER(tornadoSimReset)();
  DRIVER(tornadoSimConfigure)(architecture);
}

int architecture() {
  int major = 0;
  int minor = 0;
  check(DRIVER(cuDeviceGetAttribute)(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
  check(DRIVER(cuDeviceGetAttribute)(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  return major * 10 + minor;
}

std::string compileToPtx(const std::string& source, std::vector<std::string> options) {
  if (std::ranges::none_of(options, [](const std::string& option) { return option.starts_with("-arch"); })) {
    options.push_back("-arch=compute_" + std::to_string(architecture()));
  }
  return compile(source, options, false);
}

std::string compileToCubin(const std::string& source) {
  return compile(source, {"-arch=sm_" + std::to_string(architecture())}, true);
}

Program::Program(const std::string& source, const std::vector<std::string>& options) {
  const std::string ptx = source.find(".version") != std::string::npos ? source : compileToPtx(source, options);
  check(DRIVER(cuModuleLoadData)(&module_, ptx.c_str()));
}

CUfunction Program::kernel(const std::string& name) const {
  CUfunction function = nullptr;
  check(DRIVER(cuModuleGetFunction)(&function, module_, name.c_str()));
  return function;
}

}  // namespace gpu
