#include "backends/cuda/target.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "codegen/ptx/ptx.h"
#include "support/error.h"
#include "support/options.h"

namespace tornado::cuda {
namespace {

// These are numbered among the others, but machine code passes neither between them, nor to or from the others.
bool isTegra(int architecture) {
  constexpr std::array kTegras{32, 53, 62, 72, 87, 88, 101, 110};
  return std::ranges::find(kTegras, architecture) != kTegras.end();
}

// `architecture` is no newer than the GPU.
bool runsMachineCodeFor(int architecture, const Machine& machine) {
  if (isTegra(architecture) || isTegra(machine.architecture)) return architecture == machine.architecture;
  return architecture / 10 == machine.architecture / 10;
}

Target runnableTarget(const Machine& machine, std::string_view wish) {
  Target target = Target::parse(wish);
  const bool sameFamily = runsMachineCodeFor(target.architecture, machine);
  if (target.architecture > machine.architecture || (target.variant == "f" && !sameFamily) ||
      (target.variant == "a" && target.architecture != machine.architecture)) {
    fail(ErrorKind::InvalidArgument, "tornado.cuda.arch is {}, which an sm_{} GPU cannot run", wish,
         machine.architecture);
  }
  return target;
}

Target wishedTarget(const Machine& machine, std::span<const int> known, std::string_view wish) {
  Target target = runnableTarget(machine, wish);
  if (std::ranges::find(known, target.architecture) == known.end()) {
    fail(ErrorKind::Unavailable, "it cannot compile for {}, which tornado.cuda.arch asks for", wish);
  }
  return target;
}

Target newestTarget(const Machine& machine, std::span<const int> known) {
  Target target;
  for (const int architecture : known) {
    if (isTegra(architecture) && architecture != machine.architecture) continue;
    if (architecture <= machine.architecture) target.architecture = std::max(target.architecture, architecture);
  }
  if (target.architecture == 0) {
    fail(ErrorKind::Unavailable, "it cannot compile for a GPU as old as sm_{}", machine.architecture);
  }
  return target;
}

}  // namespace

std::string Target::name() const {
  return fmt::format("{}_{}{}", format == Format::Cubin ? "sm" : "compute", architecture, variant);
}

Target Target::parse(std::string_view text) {
  const std::string name = toLowerCase(text);
  const bool isPtx = name.starts_with("compute_");
  if (isPtx || name.starts_with("sm_")) {
    Target target{.format = isPtx ? Format::Ptx : Format::Cubin};
    const char* end = name.data() + name.size();
    target.variant.assign(std::from_chars(&name[name.find('_')] + 1, end, target.architecture).ptr, end);
    if (target.architecture >= 10 && (target.variant.empty() || target.variant == "a" || target.variant == "f")) {
      return target;
    }
  }
  fail(ErrorKind::InvalidArgument, "tornado.cuda.arch is '{}', but must be like sm_90, sm_90a or compute_80", text);
}

Target chooseTarget(const Machine& machine, Version nvrtc, std::span<const int> nvrtcArchitectures,
                    std::string_view wish) {
  Target target =
      wish.empty() ? newestTarget(machine, nvrtcArchitectures) : wishedTarget(machine, nvrtcArchitectures, wish);
  if (!machine.loadsCubins || !runsMachineCodeFor(target.architecture, machine)) {
    target.format = Target::Format::Ptx;
  }
  if (nvrtc.major > machine.driver.major) {
    fail(ErrorKind::Unavailable, "it is version {}, and the driver supports only CUDA {}", nvrtc.text(),
         machine.driver.text());
  }
  if (target.format == Target::Format::Ptx && nvrtc > machine.driver) {
    fail(ErrorKind::Unavailable, "it is version {}, whose PTX ({}) is too new for a driver of CUDA {}", nvrtc.text(),
         target.name(), machine.driver.text());
  }
  return target;
}

Target choosePtxTarget(const Machine& machine, std::string_view wish) {
  using codegen::ptx::kOldestArchitecture;
  constexpr Version kOldestDriver{11, 0};
  if (machine.architecture < kOldestArchitecture) {
    fail(ErrorKind::Unavailable,
         "PTX is emitted for sm_{} and later, so an sm_{} GPU needs the CUDA backend and NVRTC 12.",
         kOldestArchitecture, machine.architecture);
  }
  if (machine.driver < kOldestDriver) {
    fail(ErrorKind::Unavailable, "The driver supports only CUDA {}. Update it to one for CUDA {} or later.",
         machine.driver.text(), kOldestDriver.text());
  }
  const int architecture = wish.empty() ? machine.architecture : runnableTarget(machine, wish).architecture;
  if (architecture < kOldestArchitecture) {
    fail(ErrorKind::InvalidArgument, "tornado.cuda.arch is {}, and PTX is emitted for sm_{} and later.", wish,
         kOldestArchitecture);
  }
  return {architecture, Target::Format::Ptx};
}

// CUDA 11.0 brought PTX 7.0, and each release the next, except that 12.6 brought none.
int newestPtxOf(Version driver) {
  const int minor = std::min(driver.minor, 9) - (driver.major == 12 && driver.minor >= 6 ? 1 : 0);
  return (driver.major - 4) * 10 + minor;
}

}  // namespace tornado::cuda
