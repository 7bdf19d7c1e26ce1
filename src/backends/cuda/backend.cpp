#include "backends/cuda/backend.h"

#include <array>
#include <string>

#include "backends/cuda/buffer.h"
#include "backends/cuda/gpu.h"
#include "backends/cuda/nvrtc_search.h"
#include "backends/cuda/power_meter.h"
#include "backends/cuda/program.h"
#include "backends/cuda/queue.h"
#include "backends/cuda/staging.h"
#include "backends/cuda/user_code.h"
#include "runtime/buffer_pool.h"
#include "runtime/fault_record.h"
#include "support/error.h"
#include "support/log.h"

namespace tornado::cuda {
namespace {

// What the driver says of a device, which needs no context.
struct Properties {
  const Driver& driver;
  CUdevice device;

  int operator[](CUdevice_attribute which) const {
    int value = 0;
    driver.check(driver.deviceGetAttribute(&value, which, device), "read the GPU's attributes");
    return value;
  }

  std::string name() const {
    std::array<char, 256> text{};
    driver.check(driver.deviceGetName(text.data(), text.size() - 1, device), "read the GPU's name");
    return text.data();
  }

  int64_t memoryBytes() const {
    size_t bytes = 0;
    driver.check(driver.deviceTotalMem(&bytes, device), "read the size of the GPU's memory");
    return static_cast<int64_t>(bytes);
  }
};

Limits limitsOf(const Properties& properties) {
  return {
      .multiprocessors = properties[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT],
      .blockThreads = properties[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK],
      .blockSize = {properties[CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X], properties[CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y],
                    properties[CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z]},
      .gridSize = {properties[CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X], properties[CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y],
                   properties[CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z]},
      .blockRegisters = properties[CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK],
      .sharedMemoryBytes = properties[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK],
  };
}

// To have no toolkit is ordinary. A setting that leads to no NVRTC may be a mistake.
void explainPtx(std::string_view cause, const Options& options) {
  static std::atomic_flag said;
  if (options.debug) {
    note("Kernels become PTX. {}", cause);
  } else if (!options.cudaNvrtc.empty() && !refusesNvrtc(options.cudaNvrtc) && !said.test_and_set()) {
    warn("tornado.cuda.nvrtc ({}) names no usable NVRTC, so kernels become PTX. `tornado doctor` says more.",
         options.cudaNvrtc);
  }
}

class CudaDevice final : public runtime::Device {
 public:
  CudaDevice(const std::shared_ptr<const Driver>& driver, CUdevice device, Backend backend, const Options& options) {
    const Properties properties{*driver, device};
    const Machine machine{.architecture = properties[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] * 10 +
                                          properties[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR],
                          .driver = driver->version,
                          .loadsCubins = !driver->simulated()};
    gpu_.backend = backend;
    gpu_.architecture = machine.architecture;
    gpu_.nvrtc = std::make_shared<GpuNvrtc>(machine, options);
    const std::shared_ptr<const Nvrtc> nvrtc = chooseCompiler(machine, options);
    gpu_.limits = limitsOf(properties);
    gpu_.mostSharedBytes = properties[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN];
    gpu_.context = std::make_shared<Context>(driver, device);
    gpu_.stagingBlocks = std::make_shared<PinnedPool>(gpu_.context, Staging::kBlockBytes);
    gpu_.faultRecords = std::make_shared<PinnedPool>(gpu_.context, kLanes * sizeof(runtime::FaultRecord));
    // Not a share in the pools, which have one in the context.
    const std::array pools{std::weak_ptr(gpu_.stagingBlocks), std::weak_ptr(gpu_.faultRecords)};
    gpu_.context->freeIdleMemory = [this, pools] {
      runtime::BufferPool::emptyAll(*this);
      for (const auto& pool : pools) {
        if (const auto blocks = pool.lock()) blocks->empty();
      }
    };
    if (!driver->simulated()) {
      power_.emplace(fmt::format("{:08X}:{:02X}:{:02X}.0", properties[CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID],
                                 properties[CU_DEVICE_ATTRIBUTE_PCI_BUS_ID],
                                 properties[CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID]));
    }

    info_ = {
        .name = properties.name(),
        .platform = backend == Backend::Cuda ? "NVIDIA CUDA" : "NVIDIA PTX",
        .description = fmt::format("sm_{}, driver for CUDA {}, {} for {}", machine.architecture, driver->version.text(),
                                   nvrtc ? fmt::format("NVRTC {} compiling", nvrtc->version().text()) : "emitting PTX",
                                   gpu_.target.name()),
        .kind = runtime::DeviceKind::Gpu,
        .computeUnits = gpu_.limits.multiprocessors,
        .clockMegahertz = properties[CU_DEVICE_ATTRIBUTE_CLOCK_RATE] / 1000,
        .memoryBytes = properties.memoryBytes(),
        .sharedMemoryBytes = gpu_.limits.sharedMemoryBytes,
        .constantMemoryBytes = properties[CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY],
        .maxGroupThreads = gpu_.limits.blockThreads,
        .maxGroupSize = gpu_.limits.blockSize,
        .ordinal = device,
        .sanitizes = driver->sanitizes(),
        .cudaArchitecture = machine.architecture,
        .simulated = driver->simulated(),
        .emitsPtx = nvrtc == nullptr};
    if (options.debug) {
      note("{} is sm_{}, with the driver {} and {}", info_.name, machine.architecture, driver->path,
           nvrtc ? "NVRTC " + nvrtc->path() : "no NVRTC");
    }
  }

  const runtime::DeviceInfo& info() const override { return info_; }
  const Gpu& gpu() const { return gpu_; }

  std::unique_ptr<runtime::Buffer> allocate(size_t bytes) override {
    return std::make_unique<CudaBuffer>(gpu_.context, bytes);
  }

  std::unique_ptr<runtime::Buffer> adopt(std::span<std::byte> memory) override {
    return std::make_unique<CudaBuffer>(gpu_.context, memory);
  }

  std::shared_ptr<runtime::CudaCode> loadCuda(const runtime::CudaSource& source) override {
    return loadUserCode(gpu_, source);
  }

  std::shared_ptr<runtime::Program> compile(ir::Module& module, const runtime::CompileOptions& options) override {
    return std::make_shared<CudaProgram>(gpu_, info_, module, options);
  }

  std::unique_ptr<runtime::Queue> createQueue() override { return cuda::createQueue(gpu_); }

  std::unique_ptr<runtime::PageLock> lockPages(std::span<std::byte> memory) override {
    return cuda::lockPages(gpu_.context, memory);
  }

  void withContext(const std::function<void()>& work) override {
    const Context::Scope scope(*gpu_.context);
    const Context::OutsideCaptures outside(*gpu_.context);
    work();
  }

  std::optional<int64_t> powerMilliwatts() override { return power_ ? power_->milliwatts() : std::nullopt; }

 private:
  // Sets the target. Gives null if kernels are to become PTX.
  std::shared_ptr<const Nvrtc> chooseCompiler(const Machine& machine, const Options& options) {
    std::string withoutNvrtc;
    if (gpu_.backend == Backend::Cuda) {
      try {
        const GpuNvrtc::Found found = gpu_.nvrtc->find();
        gpu_.target = found.target;
        return found.nvrtc;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Unavailable) throw;
        withoutNvrtc = error.what();
      }
    }
    try {
      gpu_.target = choosePtxTarget(machine, options.cudaArch);
    } catch (const Error& error) {
      if (withoutNvrtc.empty()) throw;
      fail(error.kind(), "{} {}", error.what(), withoutNvrtc);
    }
    if (!withoutNvrtc.empty()) explainPtx(withoutNvrtc, options);
    return nullptr;
  }

  Gpu gpu_;
  std::optional<PowerMeter> power_;
  runtime::DeviceInfo info_;
};

std::vector<std::unique_ptr<runtime::Device>> openDevices(Backend backend) {
  const Options options = Options::current();
  const std::shared_ptr<const Driver> driver = Driver::open(options);
  int count = 0;
  driver->check(driver->deviceGetCount(&count), "count the GPUs");
  if (count == 0) fail(ErrorKind::Unavailable, "The NVIDIA driver reports no GPU");

  std::vector<std::unique_ptr<runtime::Device>> devices;
  std::vector<std::string> refusals;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    driver->check(driver->deviceGet(&device, ordinal), "open a GPU");
    try {
      devices.push_back(std::make_unique<CudaDevice>(driver, device, backend, options));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Unavailable) throw;
      refusals.push_back(fmt::format("{} cannot be used. {}", Properties{*driver, device}.name(), error.what()));
    }
  }
  // Not Unavailable, which the runtime passes over in silence: whoever has a GPU wants to know why it is idle.
  if (devices.empty()) fail(ErrorKind::Device, "{}", refusals.front());
  for (const std::string& refusal : refusals) warn("{}", refusal);
  return devices;
}

}  // namespace

const Gpu& gpuOf(const runtime::Device& device) { return dynamic_cast<const CudaDevice&>(device).gpu(); }

std::vector<std::unique_ptr<runtime::Device>> openBackend() { return openDevices(Backend::Cuda); }

std::vector<std::unique_ptr<runtime::Device>> openPtxBackend() { return openDevices(Backend::Ptx); }

}  // namespace tornado::cuda
