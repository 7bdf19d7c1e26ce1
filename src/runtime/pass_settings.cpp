#include "runtime/pass_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/text.h"
#include "support/log.h"

namespace tornado::runtime {

ir::Target targetOf(const DeviceInfo& device) {
  using Threads = ir::Target::Threads;
  constexpr int kScheduledGroupThreads = 256;
  // Where there are no warps, their shuffles take shared memory too.
  constexpr int kBytesForWarps = 4 << 10;
  ir::Target target = device.isCuda() ? ir::Target::cuda(device.computeUnits) : ir::Target{};
  target.processors = device.computeUnits;
  target.architecture = device.cudaArchitecture;
  target.emitsPtx = device.emitsPtx;
  target.vectorBytes = device.vectorBytes;
  target.vectorRegisters = device.vectorBytes == 64 ? 32 : 16;
  target.hasFma = device.hasFma;
  target.hasSubnormals = device.hasSubnormals;
  target.hasDoubles = device.hasDoubles;
  target.hasWideAtomics = device.hasWideAtomics;
  target.isSanitized = device.sanitizes;
  if (device.isOpenCl()) {
    const bool sharesWork = device.kind == DeviceKind::Gpu && device.maxGroupThreads >= kScheduledGroupThreads;
    target.backend = ir::Target::Backend::OpenCl;
    target.threads = sharesWork ? Threads::Groups : Threads::Plain;
    target.groupThreads = device.maxGroupThreads;
    target.sharedBytes =
        static_cast<int>(std::min<int64_t>(target.sharedBytes, device.sharedMemoryBytes - kBytesForWarps));
  }
  return target;
}

passes::Observer observerFor(std::string_view task, const Options& options) {
  passes::Observer observer{.verifiesEachPass = options.verifyIr};
  if (options.printIr) {
    observer.afterPass = [task](std::string_view pass, const ir::Module& result) {
      writeLog(Stream::Output, fmt::format("// {} after {}\n{}\n", task, pass, ir::print(result)));
    };
  }
  return observer;
}

}  // namespace tornado::runtime
