// What the runtime and the CUDA backend cost, beside the same work done with bare driver calls. Without a GPU, each is
// skipped.
#include <benchmark/benchmark.h>

#include <array>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "backends/cuda/backend.h"
#include "backends/cuda/buffer.h"
#include "backends/cuda/program.h"
#include "ir/text.h"
#include "runtime/device_queue.h"
#include "support/error.h"

namespace tornado::cuda {
namespace {

constexpr const char* kScale = R"(tornado-ir 1
memory @data argument f32
entry "task" () { return }
kernel "scale" (%n: i32) buffers (@data) loops 1 {
  parallel ^all %n (%i: i32) {
    %old: f32 = load @data %i
    %new: f32 = mul %old, f32 0.5
    store @data %i, %new
    continue ^all
  }
  return
})";

constexpr double kSeconds = 0.1;

enum class Way : uint8_t { Plain, Graph, Streams, GraphOfStreams };
enum class Host : uint8_t { Lockable, Pageable, Staged, Movable };

class Bytes final : public runtime::HostData {
 public:
  Bytes(size_t size, Host kind) : bytes_(size), kind_(kind) {}
  size_t bytes() const override { return bytes_.size(); }
  std::byte* stableAddress() override { return kind_ == Host::Movable ? nullptr : bytes_.data(); }
  runtime::Pinning* pinning() override { return kind_ == Host::Lockable ? &pinning_ : nullptr; }
  void read(size_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), &bytes_[offset], into.size());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::memcpy(&bytes_[offset], from.data(), from.size());
  }

 private:
  std::vector<std::byte> bytes_;
  Host kind_;
  runtime::Pinning pinning_;
};

// The first GPU, with the kernel compiled for it.
struct Rig final : runtime::TaskCode {
  Rig() : device(std::move(openBackend().front())) {
    module = ir::parse(kScale);
    program = device->compile(module, {});
  }
  void readScalars(std::span<ir::Bits> /*scalars*/) override {}
  void print(const ir::PrintSite& /*site*/, std::span<const ir::Bits> /*values*/) override {}

  void scale(runtime::DeviceQueue& queue, runtime::Buffer* buffer) {
    const std::array scalars{static_cast<ir::Bits>(buffer->bytes() / sizeof(float))};
    queue.launch({program.get(), 0, {scalars[0], 1, 1}, nullptr, {&buffer, 1}, scalars}, *this, nullptr);
  }

  std::unique_ptr<runtime::Device> device;
  std::shared_ptr<runtime::Program> program;
};

Rig* rigOrSkip(benchmark::State& state) {
  try {
    static Rig* const rig = new Rig;
    return rig;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
    state.SkipWithMessage("needs an NVIDIA GPU");
    return nullptr;
  }
}

// What a program that calls the driver itself has: a current context, a stream and a buffer.
struct Bare {
  Bare(const Rig& rig, size_t bytes) : buffer(rig.device->allocate(bytes)) {
    driver.check(driver.streamCreate(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
  }
  ~Bare() { driver.streamDestroy(stream); }
  Bare(const Bare&) = delete;
  Bare& operator=(const Bare&) = delete;

  void wait() const { driver.check(driver.streamSynchronize(stream), "wait"); }

  std::unique_ptr<runtime::Buffer> buffer;
  Context& context = static_cast<CudaBuffer&>(*buffer).context();
  CUdeviceptr address = static_cast<CudaBuffer&>(*buffer).address();
  const Driver& driver = context.driver();
  Context::Scope scope{context};
  CUstream stream = nullptr;
};

void bareLaunch(benchmark::State& state, int launches) {
  const Rig* rig = rigOrSkip(state);
  if (rig == nullptr) return;
  Bare bare(*rig, sizeof(float));
  CUfunction function = static_cast<const CudaProgram&>(*rig->program).kernel(0).function;
  int count = 1;
  std::array<void*, 2> arguments{&bare.address, &count};
  for ([[maybe_unused]] auto iteration : state) {
    for (int i = 0; i < launches; ++i) {
      bare.driver.check(
          bare.driver.launchKernel(function, 1, 1, 1, 32, 1, 1, 0, bare.stream, arguments.data(), nullptr), "launch");
    }
    bare.wait();
  }
}

// The launches take turns on `chains` buffers, so that many can run at once.
void launch(benchmark::State& state, int launches, size_t chains, Way way) {
  Rig* rig = rigOrSkip(state);
  if (rig == nullptr) return;
  Options options;
  options.cudaGraph = way == Way::Graph || way == Way::GraphOfStreams;
  options.concurrentTasks = way == Way::Streams || way == Way::GraphOfStreams;
  runtime::DeviceQueue queue({}, *rig->device, options, nullptr);
  std::vector<runtime::PooledBuffer> buffers(chains);
  for (runtime::PooledBuffer& buffer : buffers) buffer = queue.allocate(sizeof(float));
  const auto execute = [&] {
    for (int i = 0; i < launches; ++i) rig->scale(queue, buffers[i % chains].get());
    queue.finish();
  };
  execute();
  for ([[maybe_unused]] auto iteration : state) execute();
}

void bareCopy(benchmark::State& state, size_t bytes, bool isUpload) {
  const Rig* rig = rigOrSkip(state);
  if (rig == nullptr) return;
  const Bare bare(*rig, bytes);
  const Driver& driver = bare.driver;
  void* host = nullptr;
  driver.check(driver.memHostAlloc(&host, bytes, 0), "allocate page-locked memory");
  for ([[maybe_unused]] auto iteration : state) {
    driver.check(isUpload ? driver.memcpyHtoDAsync(bare.address, host, bytes, bare.stream)
                          : driver.memcpyDtoHAsync(host, bare.address, bytes, bare.stream),
                 "copy");
    bare.wait();
  }
  driver.memFreeHost(host);
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(bytes));
}

void copy(benchmark::State& state, size_t bytes, bool isUpload, Host host) {
  const Rig* rig = rigOrSkip(state);
  if (rig == nullptr) return;
  Options options;
  options.stagedTransfers = host == Host::Staged;
  Bytes data(bytes, host);
  runtime::DeviceQueue queue({}, *rig->device, options, nullptr);
  const runtime::PooledBuffer buffer = queue.allocate(bytes);
  for (int i = 0; i < 2; ++i) queue.upload(*buffer, data, 0, bytes);
  queue.finish();
  for ([[maybe_unused]] auto iteration : state) {
    if (isUpload) {
      queue.upload(*buffer, data, 0, bytes);
    } else {
      queue.download(*buffer, data, 0, bytes);
    }
    queue.finish();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(bytes));
}

void lockPages(benchmark::State& state, size_t bytes) {
  const Rig* rig = rigOrSkip(state);
  if (rig == nullptr) return;
  std::vector<std::byte> memory(bytes);
  for ([[maybe_unused]] auto iteration : state) {
    if (!rig->device->lockPages(memory)) state.SkipWithError("the driver refused");
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(bytes));
}

// An array goes to the GPU, is scaled and comes back, in eight batches.
void batches(benchmark::State& state, bool overlapping) {
  constexpr size_t kBatchBytes = 4 << 20;
  Rig* rig = rigOrSkip(state);
  if (rig == nullptr) return;
  Bytes data(8 * kBatchBytes, Host::Lockable);
  runtime::DeviceQueue queue({}, *rig->device);
  queue.setOverlapping(overlapping);
  const std::array buffers{queue.allocate(kBatchBytes), queue.allocate(kBatchBytes)};
  const auto execute = [&] {
    for (size_t offset = 0; offset < data.bytes(); offset += kBatchBytes) {
      runtime::Buffer& buffer = *buffers[offset / kBatchBytes % buffers.size()];
      queue.upload(buffer, 0, data, offset, kBatchBytes);
      rig->scale(queue, &buffer);
      queue.download(buffer, 0, data, offset, kBatchBytes);
    }
    queue.finish();
  };
  execute();
  for ([[maybe_unused]] auto iteration : state) execute();
}

template <typename... Args>
void add(const std::string& name, void (*function)(benchmark::State&, Args...), std::type_identity_t<Args>... args) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
  benchmark::RegisterBenchmark(name, function, args...)
      ->UseRealTime()
      ->MinTime(kSeconds)
      ->Unit(benchmark::kMicrosecond);
}

[[maybe_unused]] const bool kRegistered = [] {
  add("1 launch/bare", bareLaunch, 1);
  add("1 launch/plain", launch, 1, 1, Way::Plain);
  add("1 launch/graph", launch, 1, 1, Way::Graph);
  add("150 launches/bare", bareLaunch, 150);
  add("150 launches/plain", launch, 150, 1, Way::Plain);
  add("150 launches/graph", launch, 150, 1, Way::Graph);
  add("150 launches in 4 chains/streams", launch, 150, 4, Way::Streams);
  add("150 launches in 4 chains/graph of streams", launch, 150, 4, Way::GraphOfStreams);
  for (const bool isUpload : {true, false}) {
    const std::string small = isUpload ? "4 KiB up/" : "4 KiB down/";
    add(small + "bare page-locked", bareCopy, 4 << 10, isUpload);
    add(small + "native array", copy, 4 << 10, isUpload, Host::Lockable);
    add(small + "Java array", copy, 4 << 10, isUpload, Host::Movable);
    const std::string large = isUpload ? "64 MiB up/" : "64 MiB down/";
    add(large + "bare page-locked", bareCopy, 64 << 20, isUpload);
    add(large + "native array", copy, 64 << 20, isUpload, Host::Lockable);
    add(large + "Java array", copy, 64 << 20, isUpload, Host::Movable);
    add(large + "wrapped segment", copy, 64 << 20, isUpload, Host::Pageable);
    add(large + "wrapped segment, staged", copy, 64 << 20, isUpload, Host::Staged);
  }
  add("64 MiB locked and unlocked", lockPages, 64 << 20);
  add("8 batches/in turn", batches, false);
  add("8 batches/overlapping", batches, true);
  return true;
}();

}  // namespace
}  // namespace tornado::cuda
