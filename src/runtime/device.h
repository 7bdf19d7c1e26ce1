// What a backend implements. Scheduling, transfer policy and caching are the runtime's, so they are the same
// everywhere. Failures are thrown as Error. A Device and its Programs serve many threads at once; a Queue serves one at
// a time.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/ir.h"
#include "passes/pipeline/observer.h"

namespace tornado::runtime {

class CudaCode;
struct CudaSource;
class StreamCall;

using Extent = std::array<int64_t, 3>;

// Tells an object from every other, also from a later one at the same address.
class Unique {
 public:
  uint64_t serial() const { return serial_; }

 private:
  static inline std::atomic<uint64_t> count_ = 0;
  uint64_t serial_ = ++count_;
};

// Keeps host memory page-locked, so that devices copy it without the processor's help.
class PageLock {
 public:
  virtual ~PageLock() = default;
};

// What the runtime remembers of host data that it may page-lock.
struct Pinning {
  std::shared_ptr<PageLock> lock;
  size_t bytesMoved = 0;
  bool refused = false;
};

// An array on the host. It is not simply a pointer, because the JVM moves its heap arrays.
class HostData {
 public:
  virtual ~HostData() = default;
  virtual size_t bytes() const = 0;
  // Null unless the data stays in place until the queue has finished.
  virtual std::byte* stableAddress() = 0;
  // Whether any thread may read and write. If not, only the one that called into the library.
  virtual bool servesAnyThread() { return false; }
  virtual void read(size_t offset, std::span<std::byte> into) = 0;
  virtual void write(size_t offset, std::span<const std::byte> from) = 0;
  // Null unless this object keeps the memory at stableAddress() allocated for as long as it keeps the Pinning. A device
  // would go on using the old pages of memory that was freed while locked.
  virtual Pinning* pinning() { return nullptr; }
};

// Device memory. It is destroyed only when no queue has unfinished work on it.
class Buffer : public Unique {
 public:
  virtual ~Buffer() = default;
  virtual size_t bytes() const = 0;
  // As the device's kernels see it, for other libraries.
  virtual void* pointer() const { return nullptr; }
  // It is about to serve another array, so a sanitizer should take it as never written.
  virtual void forgetContents() {}
};

// A module's kernels, compiled and loaded.
class Program : public Unique {
 public:
  virtual ~Program() = default;
  virtual const std::string& source() const = 0;
  virtual std::string_view sourceExtension() const = 0;  // "cu", "ptx", "ll", "cl"
  // Null for kernels.
  virtual const StreamCall* asStreamCall() const { return nullptr; }
};

struct CompileOptions {
  bool fuseMultiplyAdd = true;
  std::vector<std::string> compilerFlags;
  passes::Observer observer;
  // Called with the generated text before the device's compiler sees it, so that it can be shown even if that fails.
  std::function<void(std::string_view source, std::string_view extension)> onSource;
};

// A WorkerGrid, in threads.
struct Grid {
  Extent global{1, 1, 1};
  std::optional<Extent> local;
  bool operator==(const Grid&) const = default;
};

struct Launch {
  const Program* program = nullptr;
  size_t kernel = 0;       // in Module::kernels
  Extent extent{1, 1, 1};  // as ir::Mapping says, each at least 1
  // Always given, with `local`, for a UserGrid kernel: ceil(global / local) whole groups run. For a Loops kernel it is
  // the user's wish, if any: every iteration runs exactly once whatever it says.
  const Grid* grid = nullptr;
  std::span<Buffer* const> buffers;   // for Function::buffers
  std::span<const ir::Bits> scalars;  // for Function::parameters
  uint64_t readOnly = 0;              // bit i says that buffers[i] is not written
  bool canFault = false;
  bool heedsFaults = false;  // the last buffer is the queue's fault flag: see ir/fault_flag.h
};

// What a launch was given in the end, for --threadInfo and messages.
struct LaunchShape {
  Extent groups{1, 1, 1};
  Extent groupSize{1, 1, 1};
};

struct Fault {
  size_t launch = 0;  // counts the queue's launches since the last finish(), from 0
  int site = 0;       // in that launch's Module::faultSites
  int32_t first = 0;
  int32_t second = 0;
};

// What a queue can do beyond running its work in order. The runtime asks for nothing else.
struct Abilities {
  size_t lanes = 1;
  bool hasClock = false;  // if not, work is taken to be done within its call, and timed by the host
  bool records = false;
  bool pinsMemory = false;  // copies are fastest from page-locked memory, through which unstable data goes too
};

// A point in a queue's work. It lasts until the first work after the next finish().
using Event = uint32_t;

// Launches, clears and copies within the device, which can be started again with one call. It may be destroyed while it
// runs, or after its buffers and programs.
class Recording {
 public:
  virtual ~Recording() = default;
};

// Work runs in the order given, but possibly only after the call has returned. Offsets and sizes are in bytes, and
// the same on both sides of a copy. `data` outlives the next finish().
class Queue {
 public:
  virtual ~Queue() = default;
  virtual void upload(Buffer& buffer, HostData& data, size_t offset, size_t bytes) = 0;
  virtual void download(Buffer& buffer, HostData& data, size_t offset, size_t bytes) = 0;
  virtual void clear(Buffer& buffer, size_t offset, size_t bytes) = 0;
  virtual LaunchShape launch(const Launch& launch) = 0;
  // Waits for all the work. Gives the fault of the first launch that had one, and forgets it.
  virtual std::optional<Fault> finish() = 0;

  virtual Abilities abilities() const { return {}; }

  // `from` may belong to any device. The two ranges of a copy do not overlap.
  virtual bool canCopyFrom(const Buffer& /*from*/) const { return false; }
  virtual void copy(Buffer& /*to*/, size_t /*toOffset*/, Buffer& /*from*/, size_t /*fromOffset*/, size_t /*bytes*/) {}

  // With lanes or a recording, work is put off. This makes the checks of launch() and gives its result beforehand.
  virtual LaunchShape prepare(const Launch& /*launch*/) { return {}; }

  // Makes lane 0 a stream of the caller's, after whose earlier work all lanes run. Only while idle.
  virtual void useStream(void* /*stream*/) {}
  // Work goes to the lane that was last chosen, 0 after finish(). Only waitFor() orders the work of different lanes.
  virtual void useLane(size_t /*lane*/) {}
  virtual Event mark(bool /*timed*/) { return 0; }
  virtual void waitFor(Event /*event*/) {}
  // Of timed events, after finish().
  virtual int64_t nanosBetween(Event /*first*/, Event /*second*/) { return 0; }

  // The work between these two is recorded and not run. It begins and ends in lane 0, which has waited for the others.
  // If the device could not record it, endRecording() throws or gives null. Either way the recording has ended.
  virtual void beginRecording() {}
  virtual std::unique_ptr<Recording> endRecording() { return nullptr; }
  // Its launches have the numbers in Fault::launch that they had when recorded.
  virtual void replay(Recording& /*recording*/) {}
  // Gives a recording's launch other scalars or sizes, for later replays. False if it must be recorded again.
  virtual bool amend(Recording& /*recording*/, size_t /*index*/, const Launch& /*launch*/) { return false; }
};

enum class DeviceKind : uint8_t { Gpu, Cpu, Accelerator };

struct DeviceInfo {
  std::string name;
  std::string platform;
  std::string description;  // architecture, driver and compiler
  DeviceKind kind = DeviceKind::Gpu;
  int computeUnits = 0;
  int clockMegahertz = 0;
  int64_t memoryBytes = 0;
  int64_t sharedMemoryBytes = 0;
  int64_t constantMemoryBytes = 0;
  int maxGroupThreads = 0;
  Extent maxGroupSize{1, 1, 1};
  int ordinal = 0;  // as the driver numbers its devices
  // It looks for races between threads and for reads of what none wrote.
  bool sanitizes = false;
  int cudaArchitecture = 0;  // 90 for sm_90; 0 on other backends
  bool simulated = false;
  std::string openClVersion;       // "OpenCL C 1.2"; empty on other backends
  int platformIndex = 0;           // among the backend's platforms
  int64_t maxAllocationBytes = 0;  // 0 if only the memory limits a buffer
  size_t bufferAlignment = 16;     // of adopted memory that kernels can work on
  bool emitsPtx = false;           // a CUDA device that does without NVRTC
  int vectorBytes = 32;            // of the CPU device's SIMD registers
  bool hasFma = true;
  bool hasSubnormals = true;  // of floats
  bool hasDoubles = true;
  bool hasWideAtomics = true;  // on longs and doubles

  bool isCuda() const { return kind == DeviceKind::Gpu && !isOpenCl(); }
  bool isOpenCl() const { return !openClVersion.empty(); }
  // Whether it is the CPU device, and not a CPU that OpenCL drives.
  bool isHost() const { return kind == DeviceKind::Cpu && !isOpenCl(); }
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  virtual std::unique_ptr<Buffer> allocate(size_t bytes) = 0;  // also of 0 bytes
  // A buffer that is the host's own memory, of any alignment; null if the device cannot work on that.
  virtual std::unique_ptr<Buffer> alias(std::span<std::byte> /*memory*/) { return nullptr; }
  // A buffer that is someone else's memory on this device.
  virtual std::unique_ptr<Buffer> adopt(std::span<std::byte> memory) { return alias(memory); }
  // Null if the device does not run CUDA code.
  virtual std::shared_ptr<CudaCode> loadCuda(const CudaSource& /*source*/) { return nullptr; }
  // Takes a lowered module, and may rewrite its kernels' bodies. The Program does not refer to it afterwards.
  virtual std::shared_ptr<Program> compile(ir::Module& module, const CompileOptions& options) = 0;
  virtual std::unique_ptr<Queue> createQueue() = 0;
  // For all the backend's devices. Null if that is refused.
  virtual std::unique_ptr<PageLock> lockPages(std::span<std::byte> /*memory*/) { return nullptr; }
  // Runs another library's code as that expects to be called: with the CUDA context current.
  virtual void withContext(const std::function<void()>& work) { work(); }
  virtual std::optional<int64_t> powerMilliwatts() { return std::nullopt; }
};

// Each backend has one such function. It gives at least one device, or throws Error(Unavailable) saying what is
// missing and where it looked.
using OpenBackend = std::vector<std::unique_ptr<Device>> (*)();

}  // namespace tornado::runtime
