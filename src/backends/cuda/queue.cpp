#include "backends/cuda/queue.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "backends/cuda/argument_table.h"
#include "backends/cuda/buffer.h"
#include "backends/cuda/events.h"
#include "backends/cuda/program.h"
#include "backends/cuda/staging.h"
#include "runtime/device_lost.h"
#include "runtime/fault_record.h"
#include "runtime/stream_call.h"
#include "support/error.h"

namespace tornado::cuda {
namespace {

using runtime::FaultRecord;

// What the driver says of a copy that runs into, or out of, memory that someone has page-locked.
constexpr CUresult kPartlyLocked = CUDA_ERROR_INVALID_VALUE;

CUdeviceptr addressOf(const runtime::Buffer& buffer) { return static_cast<const CudaBuffer&>(buffer).address(); }

void checkRange(size_t offset, size_t bytes, size_t size) {
  if (offset > size || bytes > size - offset) {
    fail(ErrorKind::InvalidArgument, "{} bytes at offset {} do not lie within an array of {} bytes", bytes, offset,
         size);
  }
}

// The context must be current.
struct Lane {
  explicit Lane(const Gpu& gpu, CUstream callers = nullptr)
      : owned(gpu.context),
        stream(callers != nullptr ? callers : open(gpu)),
        staging(*gpu.context, *gpu.stagingBlocks, stream) {}

  CUstream open(const Gpu& gpu) {
    const Driver& driver = gpu.context->driver();
    // Non-blocking, so that other libraries' work on the default stream neither waits for ours nor holds it up.
    driver.check(owned.create([&](CUstream* made) { return driver.streamCreate(made, CU_STREAM_NON_BLOCKING); }),
                 "create a stream");
    return owned.get();
  }

  OwnedStream owned;
  CUstream stream;
  StagingTeam staging;
  std::shared_ptr<ArgumentTable> table;  // which its launches use in turn
};

struct Graph final : runtime::Recording {
  struct Launch {
    CUgraphNode node = nullptr;  // null if it had no threads
    size_t lane = 0;
    std::shared_ptr<ArgumentTable> table;  // its own, so that a replay need not send it again
  };

  Graph(const std::shared_ptr<Context>& context, uint64_t firstLaunch)
      : nodes(context), executable(context), firstLaunch(firstLaunch) {}

  OwnedGraph nodes;  // by which the executable's are named
  OwnedGraphExec executable;
  uint64_t firstLaunch;
  std::vector<Launch> launches;
};

class CudaQueue final : public runtime::Queue {
 public:
  // The context must be current.
  explicit CudaQueue(Gpu gpu) : gpu_(std::move(gpu)), faultRecords_(gpu_.faultRecords->borrow()) {
    lanes_.emplace_back(gpu_);
    std::fill_n(faultRecords(), kLanes, FaultRecord{});
  }

  // The pinned blocks must not go back to their pools while the GPU uses them.
  ~CudaQueue() override {
    busyLanes_.set();
    busyLanes_[0] = !usesCallersStream();  // a caller's stream may be gone by now
    if (waitForLanes() != CUDA_SUCCESS) waitForLanes();
  }

  runtime::Abilities abilities() const override {
    return {.lanes = kLanes, .hasClock = true, .records = driver_.hasGraphs, .pinsMemory = true};
  }

  void upload(runtime::Buffer& buffer, runtime::HostData& data, size_t offset, size_t bytes) override {
    checkRange(offset, bytes, std::min(buffer.bytes(), data.bytes()));
    if (bytes == 0) return;
    const Context::Scope scope(*gpu_.context);
    if (const std::byte* host = data.stableAddress()) {
      const CUresult result = driver_.memcpyHtoDAsync(addressOf(buffer) + offset, host + offset, bytes, stream());
      if (result != kPartlyLocked) return driver_.check(result, "copy to the GPU");
    }
    currentLane().staging.upload(addressOf(buffer), data, offset, bytes);
  }

  void download(runtime::Buffer& buffer, runtime::HostData& data, size_t offset, size_t bytes) override {
    checkRange(offset, bytes, std::min(buffer.bytes(), data.bytes()));
    if (bytes == 0) return;
    const Context::Scope scope(*gpu_.context);
    if (std::byte* host = data.stableAddress()) {
      const CUresult result = driver_.memcpyDtoHAsync(host + offset, addressOf(buffer) + offset, bytes, stream());
      if (result != kPartlyLocked) return driver_.check(result, "copy from the GPU");
    }
    currentLane().staging.download(addressOf(buffer), data, offset, bytes);
  }

  void clear(runtime::Buffer& buffer, size_t offset, size_t bytes) override {
    checkRange(offset, bytes, buffer.bytes());
    if (bytes == 0) return;
    const Context::Scope scope(*gpu_.context);
    driver_.check(driver_.memsetD8Async(addressOf(buffer) + offset, 0, bytes, stream()), "clear a buffer");
  }

  bool canCopyFrom(const runtime::Buffer& from) const override {
    return dynamic_cast<const CudaBuffer*>(&from) != nullptr;
  }

  void copy(runtime::Buffer& to, size_t toOffset, runtime::Buffer& from, size_t fromOffset, size_t bytes) override {
    const Context::Scope scope(*gpu_.context);
    Context& source = static_cast<CudaBuffer&>(from).context();
    const CUdeviceptr target = addressOf(to) + toOffset;
    const CUdeviceptr origin = addressOf(from) + fromOffset;
    if (&source == gpu_.context.get()) {
      driver_.check(driver_.memcpyDtoDAsync(target, origin, bytes, stream()), "copy within the GPU");
    } else {
      driver_.check(driver_.memcpyPeerAsync(target, gpu_.context->handle(), origin, source.handle(), bytes, stream()),
                    "copy from another GPU");
    }
  }

  runtime::LaunchShape prepare(const runtime::Launch& launch) override { return resolve(launch).shape; }

  runtime::LaunchShape launch(const runtime::Launch& launch) override {
    if (const runtime::StreamCall* foreign = launch.program->asStreamCall()) {
      const Context::Scope scope(*gpu_.context);
      foreign->enqueue(stream(), launch.buffers);
    }
    const Call call = resolve(launch);
    CUgraphNode node = nullptr;
    std::shared_ptr<ArgumentTable> table;
    if (call.function != nullptr) {
      const Context::Scope scope(*gpu_.context);
      table = tableFor(*call.kernel);
      void** arguments = packArguments(launch, *call.kernel, lane_, launches_, table.get());
      if (table && !graph_) table->send(currentLane().staging);
      // The driver allocates the threads' own arrays now, and may load the kernel only now.
      const CUresult result = gpu_.context->withRoom([&] {
        const auto& [groups, size] = call.shape;
        return driver_.launchKernel(call.function, groups[0], groups[1], groups[2], size[0], size[1], size[2],
                                    call.kernel->sharedBytes, stream(), arguments, nullptr);
      });
      if (result != CUDA_SUCCESS) {
        driver_.raise(result, fmt::format("launch kernel {} as {} groups of {} threads", call.kernel->traits.name,
                                          fmt::join(call.shape.groups, " x "), fmt::join(call.shape.groupSize, " x ")));
      }
      if (graph_) node = lastCapturedNode();
    }
    if (graph_) graph_->launches.push_back({node, lane_, std::move(table)});
    ++launches_;
    return call.shape;
  }

  void useStream(void* stream) override {
    const Context::Scope scope(*gpu_.context);
    if (!captureLane_) captureLane_.emplace(gpu_);
    lanes_.pop_front();
    lanes_.emplace_front(gpu_, stream != nullptr ? static_cast<CUstream>(stream) : CU_STREAM_LEGACY);
    mayBeCaptured_ = true;
  }

  void useLane(size_t lane) override {
    while (lanes_.size() <= lane) {
      const Context::Scope scope(*gpu_.context);
      lanes_.emplace_back(gpu_);
    }
    if (mayBeCaptured_) refuseCallersCapture();
    if (!graph_ && lane != 0 && !busyLanes_[lane] && usesCallersStream()) {
      lane_ = 0;
      const runtime::Event callersWork = mark(false);
      lane_ = lane;
      waitFor(callersWork);
    }
    lane_ = lane;
    if (!graph_) busyLanes_.set(lane);
  }

  runtime::Event mark(bool timed) override {
    const Context::Scope scope(*gpu_.context);
    return events_.record(stream(), timed);
  }

  void waitFor(runtime::Event event) override {
    const Context::Scope scope(*gpu_.context);
    driver_.check(driver_.streamWaitEvent(stream(), events_[event], 0), "make a stream wait for another");
  }

  int64_t nanosBetween(runtime::Event first, runtime::Event second) override {
    const Context::Scope scope(*gpu_.context);
    float milliseconds = 0;
    driver_.check(driver_.eventElapsedTime(&milliseconds, events_[first], events_[second]), "read the GPU's clock");
    return std::llround(milliseconds * 1e6);
  }

  void beginRecording() override {
    const Context::Scope scope(*gpu_.context);
    auto graph = std::make_unique<Graph>(gpu_.context, launches_);
    // Any other mode would make other threads' allocations, or our own loading of a kernel, an error.
    driver_.check(driver_.streamBeginCapture(captureStream(), CU_STREAM_CAPTURE_MODE_RELAXED), "begin a CUDA graph");
    graph_ = std::move(graph);
  }

  std::unique_ptr<runtime::Recording> endRecording() override {
    std::unique_ptr<Graph> graph = std::move(graph_);
    driver_.check(endCapture(*graph), "end a CUDA graph");
    const Context::Scope scope(*gpu_.context);
    const auto instantiate = [&](CUgraphExec* made) { return driver_.graphInstantiate(made, graph->nodes.get(), 0); };
    driver_.check(graph->executable.create(instantiate), "instantiate a CUDA graph");
    return graph;
  }

  void replay(runtime::Recording& recording) override {
    const auto& graph = static_cast<Graph&>(recording);
    const Context::Scope scope(*gpu_.context);
    for (const Graph::Launch& launch : graph.launches) {
      if (launch.table) tablesInUse_.emplace_back(launch.table)->send(currentLane().staging);
    }
    const auto start = [&] { return driver_.graphLaunch(graph.executable.get(), stream()); };
    driver_.check(gpu_.context->withRoom(start), "launch a CUDA graph");
    launches_ += graph.launches.size();
  }

  bool amend(runtime::Recording& recording, size_t index, const runtime::Launch& launch) override {
    const auto& graph = static_cast<Graph&>(recording);
    const auto& [node, lane, table] = graph.launches[index];
    const Call call = resolve(launch);
    if (node == nullptr || call.function == nullptr) return node == nullptr && call.function == nullptr;
    const auto group = [&](size_t axis) { return static_cast<unsigned>(call.shape.groups[axis]); };
    const auto size = [&](size_t axis) { return static_cast<unsigned>(call.shape.groupSize[axis]); };
    void** arguments = packArguments(launch, *call.kernel, lane, graph.firstLaunch + index, table.get());
    const CUDA_KERNEL_NODE_PARAMS_v1 parameters{call.function, group(0), group(1), group(2),
                                                size(0),       size(1),  size(2),  call.kernel->sharedBytes,
                                                arguments,     nullptr};
    const Context::Scope scope(*gpu_.context);
    return driver_.graphExecKernelNodeSetParams(graph.executable.get(), node, &parameters) == CUDA_SUCCESS;
  }

  std::optional<runtime::Fault> finish() override {
    if (graph_) endCapture(*std::exchange(graph_, nullptr));
    if (mayBeCaptured_) refuseCallersCapture();
    mayBeCaptured_ = usesCallersStream();
    busyLanes_.set(0);
    const CUresult result = waitForLanes();
    // Even after an error, the caller goes on to free what the work uses.
    const CUresult again = result == CUDA_SUCCESS || isSticky(result) ? result : waitForLanes();
    const std::optional<runtime::Fault> fault = runtime::takeFirstFault({faultRecords(), lanes_.size()});
    launches_ = lane_ = 0;
    busyLanes_.reset();
    events_.recycle();
    tablesInUse_.clear();
    try {
      if (again != CUDA_SUCCESS) loseContext(again);
      driver_.check(result, "finish the GPU's work");
      for (Lane& lane : lanes_) lane.staging.finish();
    } catch (...) {
      for (Lane& lane : lanes_) lane.staging.abandon();
      throw;
    }
    return fault;
  }

 private:
  struct Call {
    const CudaProgram::Kernel* kernel = nullptr;
    runtime::LaunchShape shape;
    CUfunction function = nullptr;  // null for a StreamCall, and if there are no threads, which the driver refuses
  };

  CUstream captureStream() const { return captureLane_ ? captureLane_->stream : lanes_[0].stream; }
  CUstream stream() { return graph_ && lane_ == 0 ? captureStream() : currentLane().stream; }
  bool usesCallersStream() const { return lanes_[0].owned.get() == nullptr; }
  FaultRecord* faultRecords() const { return reinterpret_cast<FaultRecord*>(faultRecords_->host()); }

  // For work that is about to be queued.
  Lane& currentLane() {
    if (mayBeCaptured_) refuseCallersCapture();
    mayBeCaptured_ = false;
    return lanes_[lane_];
  }

  // Work on a stream that is being captured does not run, and waiting for it would spoil the caller's graph.
  void refuseCallersCapture() const {
    const Context::Scope scope(*gpu_.context);
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = driver_.streamIsCapturing(lanes_[0].stream, &status);
    const bool waitsForCaptured = result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    if (!waitsForCaptured && (result != CUDA_SUCCESS || status == CU_STREAM_CAPTURE_STATUS_NONE)) return;
    fail(ErrorKind::InvalidArgument,
         "{} is being captured into a CUDA graph, and this call has to wait for its work there. Make the call outside "
         "the capture. A plan can capture a graph of its own: see withCudaGraph()",
         waitsForCaptured ? "A stream that the legacy default stream waits for" : "The caller's stream");
  }

  // Asking to be left out of other captures takes two calls, so it is not done unless one is in the way.
  CUresult synchronize(const Lane& lane) const noexcept {
    const CUresult result = driver_.streamSynchronize(lane.stream);
    if (result != CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) return result;
    const Context::OutsideCaptures outside(*gpu_.context);
    return driver_.streamSynchronize(lane.stream);
  }

  CUresult waitForLanes() noexcept {
    return gpu_.context->attempt([this] {
      CUresult first = CUDA_SUCCESS;
      for (size_t lane = 0; lane < lanes_.size(); ++lane) {
        const CUresult own = busyLanes_[lane] ? synchronize(lanes_[lane]) : CUDA_SUCCESS;
        if (first == CUDA_SUCCESS) first = own;
      }
      return first;
    });
  }

  [[noreturn]] void loseContext(CUresult result) const {
    std::string why = "Could not finish the GPU's work: " + driver_.explain(result);
    if (!isSticky(result)) {
      why += " That work may still be running, so the context counts as lost until the process restarts.";
    }
    gpu_.context->lose(why);
    throw runtime::DeviceLost(why);
  }

  // A stream that is left in a capture runs nothing, so this asks twice. A capture that was spoilt ends at the first.
  CUresult endCapture(Graph& graph) {
    launches_ = graph.firstLaunch;
    lane_ = 0;
    const auto end = [&] {
      return graph.nodes.createOnce([&](CUgraph* made) { return driver_.streamEndCapture(captureStream(), made); });
    };
    const CUresult result = gpu_.context->attempt(end);
    return result == CUDA_SUCCESS || gpu_.context->attempt(end) == CUDA_SUCCESS ? CUDA_SUCCESS : result;
  }

  Call resolve(const runtime::Launch& launch) const {
    if (launch.program->asStreamCall() != nullptr) return {};
    const auto& program = static_cast<const CudaProgram&>(*launch.program);
    const CudaProgram::Kernel& kernel = program.kernel(launch.kernel);
    const runtime::LaunchShape shape =
        chooseShape(kernel.traits, launch.extent, kernel.ignoresGrid ? nullptr : launch.grid, gpu_.limits);
    if (kernel.traits.mapping == ir::Mapping::Loops && launch.grid != nullptr && launch.grid->local) {
      if (const auto objection = objectionToBlock(*launch.grid->local, gpu_.limits)) {
        program.warnOfIgnoredBlock(kernel, *objection);
      }
    }
    if (std::ranges::min(shape.groups) <= 0) return {&kernel, shape};
    const int64_t threads = volume(shape.groupSize);
    if (threads <= kernel.mostThreads) return {&kernel, shape, kernel.function};
    const Context::Scope scope(*gpu_.context);
    return {&kernel, shape, program.functionFor(kernel, threads)};
  }

  CUgraphNode lastCapturedNode() {
    CUstreamCaptureStatus status{};
    const CUgraphNode* nodes = nullptr;
    size_t count = 0;
    driver_.check(driver_.streamGetCaptureInfo(stream(), &status, nullptr, nullptr, &nodes, &count),
                  "add a launch to a CUDA graph");
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE || count != 1) fail(ErrorKind::Device, "A CUDA graph was spoilt");
    return nodes[0];
  }

  // Null if the kernel has a parameter for every argument.
  std::shared_ptr<ArgumentTable> tableFor(const CudaProgram::Kernel& kernel) {
    const size_t words = kernel.layout.spilled.size();
    if (words == 0) return nullptr;
    if (graph_) return std::make_shared<ArgumentTable>(gpu_.context, words);
    std::shared_ptr<ArgumentTable>& table = lanes_[lane_].table;
    if (!table || table->capacity() < words) {
      tablesInUse_.push_back(std::exchange(table, std::make_shared<ArgumentTable>(gpu_.context, words)));
    }
    return table;
  }

  // The driver reads as many bytes as each parameter has, and those of a narrow value come first in its word.
  void** packArguments(const runtime::Launch& launch, const CudaProgram::Kernel& kernel, size_t lane, uint64_t number,
                       ArgumentTable* table) {
    static_assert(std::endian::native == std::endian::little);
    words_.clear();
    for (const runtime::Buffer* buffer : launch.buffers) words_.push_back(addressOf(*buffer));
    words_.insert(words_.end(), launch.scalars.begin(), launch.scalars.end());
    if (table != nullptr) {
      table->fill(kernel.layout, words_);
      std::ranges::transform(kernel.layout.passed, words_.begin(), [&](size_t index) { return words_[index]; });
      words_.resize(kernel.layout.passed.size());
      words_.push_back(table->address());
    }
    if (kernel.canFault) {
      words_.insert(words_.end(), {faultRecords_->mapped() + lane * sizeof(FaultRecord), number + 1});
    }
    pointers_.clear();
    for (const int index : kernel.signature) pointers_.push_back(&words_[index]);
    if (kernel.signature.empty()) {
      for (uint64_t& word : words_) pointers_.push_back(&word);
    }
    return pointers_.empty() ? nullptr : pointers_.data();
  }

  Gpu gpu_;
  const Driver& driver_ = gpu_.context->driver();
  PinnedPool::Loan faultRecords_;
  std::deque<Lane> lanes_;           // made when first used
  std::optional<Lane> captureLane_;  // stands in for a caller's stream, which may be one that cannot be captured
  bool mayBeCaptured_ = false;       // lane 0 is the caller's, and has had no work of ours since the last finish()
  size_t lane_ = 0;
  std::bitset<kLanes> busyLanes_;
  Events events_{gpu_.context};
  std::unique_ptr<Graph> graph_;                             // while it is being captured
  uint64_t launches_ = 0;                                    // since the last finish()
  std::vector<std::shared_ptr<ArgumentTable>> tablesInUse_;  // whose owners may go before the next finish()
  // Kept between launches, so that a launch allocates nothing.
  std::vector<uint64_t> words_;
  std::vector<void*> pointers_;
};

}  // namespace

std::unique_ptr<runtime::Queue> createQueue(const Gpu& gpu) {
  const Context::Scope scope(*gpu.context);
  return std::make_unique<CudaQueue>(gpu);
}

}  // namespace tornado::cuda
