#include "backends/cpu/backend.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "backends/cpu/launch.h"
#include "backends/cpu/machine.h"
#include "backends/cpu/processor.h"
#include "backends/cpu/program.h"
#include "backends/cpu/thread_pool.h"
#include "runtime/pass_settings.h"
#include "runtime/stream_call.h"
#include "support/error.h"

namespace tornado::cpu {
namespace {

using runtime::HostData;

class Buffer final : public runtime::Buffer {
 public:
  explicit Buffer(std::span<std::byte> hostMemory) : memory_(hostMemory) {
    // A lane that is masked out may read an array's first elements, even if it has none.
    alignas(64) static std::array<std::byte, 64> nothing;
    if (memory_.empty()) memory_ = {nothing.data(), 0};
  }

  explicit Buffer(size_t bytes) {
    constexpr size_t kCacheLine = 64;
    constexpr size_t kHugePage = 2 << 20;
    const bool large = bytes >= 2 * kHugePage;
    void* start = nullptr;
    if (posix_memalign(&start, large ? kHugePage : kCacheLine, std::max<size_t>(bytes, 1)) != 0) {
      fail(ErrorKind::OutOfMemory, "The CPU device cannot allocate {} bytes.", bytes);
    }
    // Gathers and strided walks otherwise spend much of their time translating addresses.
    if (large) madvise(start, bytes, MADV_HUGEPAGE);
    owned_.reset(start);
    memory_ = {static_cast<std::byte*>(start), bytes};
  }

  size_t bytes() const override { return memory_.size(); }
  void* pointer() const override { return memory_.data(); }
  static std::span<std::byte> memoryOf(runtime::Buffer& buffer) { return static_cast<Buffer&>(buffer).memory_; }

 private:
  struct Free {
    void operator()(void* start) const { std::free(start); }
  };

  std::unique_ptr<void, Free> owned_;
  std::span<std::byte> memory_;
};

// One core cannot use all of the memory's bandwidth.
void copyInParallel(std::byte* to, const std::byte* from, size_t bytes) {
  constexpr size_t kPiece = 1 << 20;
  if (to == from) return;
  ThreadPool::standard().run((bytes + kPiece - 1) / kPiece, [&](size_t piece) {
    const size_t offset = piece * kPiece;
    std::memcpy(to + offset, from + offset, std::min(kPiece, bytes - offset));
  });
}

// Does all work before the call returns.
class Queue final : public runtime::Queue {
 public:
  void upload(runtime::Buffer& buffer, HostData& data, size_t offset, size_t bytes) override {
    const auto part = Buffer::memoryOf(buffer).subspan(offset, bytes);
    if (const std::byte* host = data.stableAddress()) return copyInParallel(part.data(), host + offset, bytes);
    data.read(offset, part);
  }

  void download(runtime::Buffer& buffer, HostData& data, size_t offset, size_t bytes) override {
    const auto part = Buffer::memoryOf(buffer).subspan(offset, bytes);
    if (std::byte* host = data.stableAddress()) return copyInParallel(host + offset, part.data(), bytes);
    data.write(offset, part);
  }

  void clear(runtime::Buffer& buffer, size_t offset, size_t bytes) override {
    std::ranges::fill(Buffer::memoryOf(buffer).subspan(offset, bytes), std::byte{});
  }

  runtime::LaunchShape launch(const runtime::Launch& launch) override {
    if (const runtime::StreamCall* call = launch.program->asStreamCall()) {
      ++launches_;
      if (!fault_) call->enqueue(nullptr, launch.buffers);
      return {};
    }
    const Kernel& kernel = static_cast<const Program*>(launch.program)->kernel(launch.kernel);
    const runtime::LaunchShape shape = shapeOf(kernel, launch);
    const size_t number = launches_++;
    if (fault_) return shape;  // its inputs may be anything by now
    addresses_.clear();
    for (runtime::Buffer* buffer : launch.buffers) addresses_.push_back(Buffer::memoryOf(*buffer).data());
    fault_ = run(kernel, shape, addresses_, launch.scalars);
    if (fault_) fault_->launch = number;
    return shape;
  }

  std::optional<runtime::Fault> finish() override {
    launches_ = 0;
    return std::exchange(fault_, std::nullopt);
  }

 private:
  std::vector<std::byte*> addresses_;
  size_t launches_ = 0;
  std::optional<runtime::Fault> fault_;
};

class Device final : public runtime::Device {
 public:
  Device() {
    info_.name = processorName();
    info_.platform = "CPU";
    info_.description = "x86-64, through LLVM";
    info_.kind = runtime::DeviceKind::Cpu;
    info_.vectorBytes = processor_.vectorBytes;
    info_.hasFma = processor_.hasFma;
    info_.computeUnits = ThreadPool::standard().threads();
    info_.clockMegahertz = clockMegahertz();
    info_.memoryBytes = physicalMemoryBytes();
    // These two are only what programs should size their tiles for: more works too.
    info_.sharedMemoryBytes = 48 << 10;
    info_.constantMemoryBytes = 64 << 10;
    info_.maxGroupThreads = kMaxGroupThreads;
    info_.maxGroupSize.fill(kMaxGroupThreads);
  }

  const runtime::DeviceInfo& info() const override { return info_; }
  std::unique_ptr<runtime::Buffer> allocate(size_t bytes) override { return std::make_unique<Buffer>(bytes); }
  std::unique_ptr<runtime::Buffer> alias(std::span<std::byte> memory) override {
    return std::make_unique<Buffer>(memory);
  }
  std::shared_ptr<runtime::Program> compile(ir::Module& module, const runtime::CompileOptions& options) override {
    if (!module.openClSource.empty()) {
      fail(ErrorKind::Unsupported,
           "It is written in OpenCL C, which the CPU device cannot run. Give it an OpenCL device");
    }
    if (!module.cudaSource.empty()) {
      fail(ErrorKind::Unsupported,
           "It is written in CUDA C, which the CPU device cannot run. Give it a GPU, or use the simulator: "
           "`tornado --simulate`, or TORNADO_SIMULATE=sm_90");
    }
    return std::make_shared<Program>(module, options, runtime::targetOf(info_), processor_);
  }
  std::unique_ptr<runtime::Queue> createQueue() override { return std::make_unique<Queue>(); }

 private:
  Processor processor_ = Processor::current();
  runtime::DeviceInfo info_;
};

}  // namespace

std::vector<std::unique_ptr<runtime::Device>> openBackend() {
  std::vector<std::unique_ptr<runtime::Device>> devices;
  devices.push_back(std::make_unique<Device>());
  return devices;
}

}  // namespace tornado::cpu
