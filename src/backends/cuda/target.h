// Which code is made, given the GPU, the driver and NVRTC's own age.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "backends/cuda/version.h"

namespace tornado::cuda {

struct Target {
  enum class Format { Cubin, Ptx };

  int architecture = 0;  // 90 for sm_90
  Format format = Format::Cubin;
  std::string variant;  // the "a" of sm_90a

  bool operator==(const Target&) const = default;
  // "sm_90" for a cubin, "compute_90" for PTX.
  std::string name() const;
  // The inverse of name(). Throws Error(InvalidArgument).
  static Target parse(std::string_view text);
};

// What will load the code.
struct Machine {
  int architecture = 0;
  Version driver;
  bool loadsCubins = true;
};

// A cubin where the machine can load one, since that needs no second compilation and suits any driver of NVRTC's major
// version; else PTX. `wish` is tornado.cuda.arch, or empty. Throws Error(InvalidArgument) for a wish that the machine
// cannot run, and Error(Unavailable), with a reason that reads after a library's name, if this NVRTC is of no use.
Target chooseTarget(const Machine& machine, Version nvrtc, std::span<const int> nvrtcArchitectures,
                    std::string_view wish);

// For the PTX that we emit. Throws Error(InvalidArgument) as above, and Error(Unavailable) if the GPU or the driver is
// too old.
Target choosePtxTarget(const Machine& machine, std::string_view wish);

// The newest PTX that a driver reads: 84 for 8.4.
int newestPtxOf(Version driver);

}  // namespace tornado::cuda
