// NVIDIA's run-time compiler, bound at run time. It serves many threads at once.
#pragma once

#include <nvrtc.h>

#include <span>
#include <string>
#include <vector>

#include "backends/cuda/target.h"
#include "support/shared_library.h"

namespace tornado::cuda {

class Nvrtc {
 public:
  // `place` is a path, or a file name for the system's loader. Throws Error(Unavailable).
  explicit Nvrtc(const std::string& place);

  const std::string& path() const { return library_.path(); }
  Version version() const { return version_; }
  std::span<const int> architectures() const { return architectures_; }

  // A cubin or PTX, from the kernel cache if it is there. Throws Error(Device) with the compiler's messages.
  std::string compile(const std::string& source, const Target& target, const std::vector<std::string>& flags) const;

 private:
  std::vector<std::string> commandLine(const Target& target, const std::vector<std::string>& flags) const;
  std::string run(const std::string& source, const Target& target, const std::vector<std::string>& arguments) const;
  void check(nvrtcResult result) const;

  SharedLibrary library_;
  Version version_;
  std::string build_;  // tells apart the releases that report one version
  std::vector<int> architectures_;

#define TORNADO_NVRTC_ENTRY(name) decltype(&::name) name = library_.require<decltype(::name)>(#name)
  TORNADO_NVRTC_ENTRY(nvrtcVersion);
  TORNADO_NVRTC_ENTRY(nvrtcGetErrorString);
  TORNADO_NVRTC_ENTRY(nvrtcGetNumSupportedArchs);
  TORNADO_NVRTC_ENTRY(nvrtcGetSupportedArchs);
  TORNADO_NVRTC_ENTRY(nvrtcCreateProgram);
  TORNADO_NVRTC_ENTRY(nvrtcDestroyProgram);
  TORNADO_NVRTC_ENTRY(nvrtcCompileProgram);
  TORNADO_NVRTC_ENTRY(nvrtcGetProgramLogSize);
  TORNADO_NVRTC_ENTRY(nvrtcGetProgramLog);
  TORNADO_NVRTC_ENTRY(nvrtcGetPTXSize);
  TORNADO_NVRTC_ENTRY(nvrtcGetPTX);
  TORNADO_NVRTC_ENTRY(nvrtcGetCUBINSize);
  TORNADO_NVRTC_ENTRY(nvrtcGetCUBIN);
#undef TORNADO_NVRTC_ENTRY
};

}  // namespace tornado::cuda
