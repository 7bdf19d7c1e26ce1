#include "backends/cuda/offline_gpu.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "backends/cuda/kernel_source.h"
#include "backends/cuda/nvrtc_search.h"
#include "backends/cuda/program.h"
#include "backends/cuda/tensor_support.h"
#include "codegen/ptx/ptx.h"
#include "support/error.h"

namespace tornado::cuda {
namespace {

class SourceOnly final : public runtime::Program {
 public:
  SourceOnly(std::string source, std::string_view extension) : source_(std::move(source)), extension_(extension) {}
  const std::string& source() const override { return source_; }
  std::string_view sourceExtension() const override { return extension_; }

 private:
  std::string source_;
  std::string_view extension_;
};

int typicalMultiprocessors(int architecture) {
  switch (architecture) {
    case 75: return 40;    // T4
    case 80: return 108;   // A100
    case 86: return 72;    // A10
    case 89: return 58;    // L4
    case 90: return 132;   // H100
    case 100: return 148;  // B200
    default: return 80;
  }
}

Target cubinTarget(const std::string& architecture) {
  try {
    Target target = Target::parse(architecture);
    target.format = Target::Format::Cubin;
    return target;
  } catch (const Error&) {
    fail(ErrorKind::InvalidArgument, "The architecture must be like sm_90 or sm_90a, or cpu, not '{}'", architecture);
  }
}

std::shared_ptr<const Nvrtc> nvrtcFor(const Target& target, const Options& options) {
  return findNvrtc(options.cudaNvrtc, [&](const Nvrtc& candidate) {
    if (std::ranges::count(candidate.architectures(), target.architecture) != 0) return;
    fail(ErrorKind::Unavailable, "it cannot compile for {}, only for sm_{}", target.name(),
         fmt::join(candidate.architectures(), ", sm_"));
  });
}

// The assembler leaves out a figure that is 0.
int numberBefore(std::string_view text, std::string_view unit) {
  const size_t end = text.find(unit);
  if (end == std::string_view::npos) return 0;
  int number = 0;
  std::from_chars(&text[text.find_last_not_of("0123456789", end - 1) + 1], &text[end], number);
  return number;
}

OfflineGpu::Resources resourcesIn(std::string_view log, const std::string& symbol) {
  constexpr std::string_view kHeading = "Compiling entry function";
  const size_t start = log.find(fmt::format("{} '{}'", kHeading, symbol));
  if (start == std::string_view::npos) fail(ErrorKind::Device, "NVRTC's log says nothing of {}:\n{}", symbol, log);
  const std::string_view own = log.substr(start, log.find(kHeading, start + 1) - start);
  return {.symbol = symbol,
          .registers = numberBefore(own, " registers"),
          .sharedBytes = numberBefore(own, " bytes smem"),
          .stackBytes = numberBefore(own, " bytes stack frame"),
          .spilledBytes = numberBefore(own, " bytes spill stores")};
}

}  // namespace

OfflineGpu::OfflineGpu(const std::string& architecture, int multiprocessors, bool emitsPtx)
    : target_(cubinTarget(architecture)) {
  if (emitsPtx && target_.architecture < codegen::ptx::kOldestArchitecture) {
    fail(ErrorKind::InvalidArgument, "PTX is emitted for sm_{} and later, not for {}",
         codegen::ptx::kOldestArchitecture, architecture);
  }
  info_.emitsPtx = emitsPtx;
  info_.cudaArchitecture = target_.architecture;
  info_.computeUnits = multiprocessors > 0 ? multiprocessors : typicalMultiprocessors(target_.architecture);
  info_.name = fmt::format("{} with {} multiprocessors", target_.name(), info_.computeUnits);
  const Limits limits;
  info_.sharedMemoryBytes = limits.sharedMemoryBytes;
  info_.maxGroupThreads = limits.blockThreads;
  info_.maxGroupSize = limits.blockSize;
}

std::shared_ptr<runtime::Program> OfflineGpu::compile(ir::Module& module, const runtime::CompileOptions& options) {
  checkTensorSupport(module, target_);
  codegen::Source generated = sourceOf(module, info_, target_.architecture, options);
  source_ = std::move(generated.text);
  symbols_ = std::move(generated.symbols);
  const std::string_view extension = info_.emitsPtx ? "ptx" : "cu";
  if (options.onSource) options.onSource(source_, extension);
  return std::make_shared<SourceOnly>(source_, extension);
}

bool OfflineGpu::hasNvrtc(const Options& options) const {
  try {
    return nvrtcFor(target_, options) != nullptr;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
    return false;
  }
}

OfflineGpu::Binary OfflineGpu::assemble(const Options& options) const {
  const std::shared_ptr<const Nvrtc> nvrtc = nvrtcFor(target_, options);
  Words flags = options.cudaCompilerFlags;
  forbidContraction(flags);
  if (options.cudaLineInfo) flags.emplace_back("--generate-line-info");
  flags.emplace_back("--ptxas-options=--verbose");

  Nvrtc::Output output = nvrtc->compileUserCode("kernel.cu", source_, target_, nvrtc->commandLine(target_, flags), {});
  Binary binary{.ptx = output.ptx.substr(0, output.ptx.find('\0')), .cubin = std::move(output.image)};
  for (const std::string& symbol : symbols_) binary.kernels.push_back(resourcesIn(output.log, symbol));
  return binary;
}

std::unique_ptr<runtime::Buffer> OfflineGpu::allocate(size_t /*bytes*/) {
  fail(ErrorKind::Internal, "An offline GPU has no memory");
}

std::unique_ptr<runtime::Queue> OfflineGpu::createQueue() { fail(ErrorKind::Internal, "An offline GPU runs nothing"); }

}  // namespace tornado::cuda
