#include "backends/cuda/kernel_source.h"

#include "backends/cuda/target.h"
#include "codegen/cuda.h"
#include "codegen/ptx/ptx.h"
#include "passes/legalize/group_flags.h"
#include "passes/pipeline/legalize.h"
#include "runtime/cuda_kernels.h"
#include "runtime/pass_settings.h"
#include "support/error.h"

namespace tornado::cuda {
namespace {

constexpr int64_t kMostPrivateBytes = 512 << 10;

// NVRTC notices these only when it makes a cubin, and the driver's word for them is "invalid value".
void checkMemoryFits(const ir::Function& kernel, int64_t sharedBytes) {
  const bool hasFlags = passes::needsGroupFlags(kernel);
  const int64_t room = sharedBytes - (hasFlags ? codegen::kArrayAlignment : 0);
  if (const int64_t bytes = codegen::bytesIn(ir::Space::Shared, kernel); bytes > room) {
    fail(ErrorKind::Unsupported, "Kernel {} has {} bytes of local arrays, and a group may have {}{}. Use smaller tiles",
         kernel.name, bytes, room, hasFlags ? fmt::format(" ({} without checks)", sharedBytes) : "");
  }
  if (const int64_t bytes = codegen::bytesIn(ir::Space::Private, kernel); bytes > kMostPrivateBytes) {
    fail(ErrorKind::Unsupported,
         "Kernel {} creates {} bytes of arrays in each thread, and a thread may have {}. Pass them as arguments",
         kernel.name, bytes, kMostPrivateBytes);
  }
}

}  // namespace

codegen::Source sourceOf(ir::Module& module, const runtime::DeviceInfo& device, int architecture,
                         const runtime::CompileOptions& options, std::optional<Version> driver) {
  if (!module.openClSource.empty()) {
    fail(ErrorKind::Unsupported, "It is written in OpenCL C, which a CUDA device cannot run. Give it an OpenCL device");
  }
  if (!module.cudaSource.empty()) {
    codegen::Source given{.text = module.cudaSource};
    if (driver && runtime::isBarePtx(given.text)) {
      const int version = newestPtxOf(*driver);
      given.text.insert(0, fmt::format(".version {}.{}\n.target sm_{}\n.address_size 64\n", version / 10, version % 10,
                                       architecture));
    }
    for (const ir::Function& kernel : module.kernels) given.symbols.push_back(kernel.name);
    return given;
  }
  for (const ir::Function& kernel : module.kernels) checkMemoryFits(kernel, device.sharedMemoryBytes);
  ir::Target target = runtime::targetOf(device);
  target.architecture = architecture;
  passes::legalize(module, target, {.fusesMultiplyAdds = options.fuseMultiplyAdd, .observer = options.observer});
  if (!device.emitsPtx) return codegen::generateCuda(module);
  return codegen::ptx::generate(module,
                                {.architecture = architecture, .newestVersion = driver ? newestPtxOf(*driver) : 0});
}

}  // namespace tornado::cuda
