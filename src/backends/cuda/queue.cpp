#include "backends/cuda/queue.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "backends/cuda/buffer.h"
#include "backends/cuda/program.h"
#include "backends/cuda/staging.h"
#include "codegen/cuda.h"
#include "support/error.h"

namespace tornado::cuda {
namespace {

using codegen::CudaFaultRecord;

CUdeviceptr addressOf(const runtime::Buffer& buffer) { return static_cast<const CudaBuffer&>(buffer).address(); }

void checkRange(size_t offset, size_t bytes, size_t size) {
  if (offset > size || bytes > size - offset) {
    fail(ErrorKind::InvalidArgument, "{} bytes at offset {} do not lie within an array of {} bytes", bytes, offset,
         size);
  }
}

class CudaQueue final : public runtime::Queue {
 public:
  // The context must be current.
  explicit CudaQueue(Gpu gpu) : gpu_(std::move(gpu)), faultRecord_(gpu_.faultRecords->borrow()) {
    // Non-blocking, so that other libraries' work on the default stream neither waits for ours nor holds it up.
    driver_.check(stream_.create([&](CUstream* made) { return driver_.streamCreate(made, CU_STREAM_NON_BLOCKING); }),
                  "create a stream");
    staging_.emplace(driver_, *gpu_.stagingBlocks, stream_.get());
    takeFaultRecord();
  }

  // The pinned blocks must not go back to their pools while the GPU uses them.
  ~CudaQueue() override {
    gpu_.context->cleanUp([this] { driver_.streamSynchronize(stream_.get()); });
  }

  void upload(runtime::Buffer& buffer, runtime::HostData& data, size_t offset, size_t bytes) override {
    checkRange(offset, bytes, std::min(buffer.bytes(), data.bytes()));
    if (bytes == 0) return;
    const Context::Scope scope(*gpu_.context);
    if (const std::byte* host = data.stableAddress()) {
      driver_.check(driver_.memcpyHtoDAsync(addressOf(buffer) + offset, host + offset, bytes, stream_.get()),
                    "copy to the GPU");
    } else {
      staging_->upload(addressOf(buffer), data, offset, bytes);
    }
  }

  void download(runtime::Buffer& buffer, runtime::HostData& data, size_t offset, size_t bytes) override {
    checkRange(offset, bytes, std::min(buffer.bytes(), data.bytes()));
    if (bytes == 0) return;
    const Context::Scope scope(*gpu_.context);
    if (std::byte* host = data.stableAddress()) {
      driver_.check(driver_.memcpyDtoHAsync(host + offset, addressOf(buffer) + offset, bytes, stream_.get()),
                    "copy from the GPU");
    } else {
      staging_->download(addressOf(buffer), data, offset, bytes);
    }
  }

  void clear(runtime::Buffer& buffer, size_t offset, size_t bytes) override {
    checkRange(offset, bytes, buffer.bytes());
    if (bytes == 0) return;
    const Context::Scope scope(*gpu_.context);
    driver_.check(driver_.memsetD8Async(addressOf(buffer) + offset, 0, bytes, stream_.get()), "clear a buffer");
  }

  runtime::LaunchShape launch(const runtime::Launch& launch) override {
    const auto& program = static_cast<const CudaProgram&>(*launch.program);
    const CudaProgram::Kernel& kernel = program.kernel(launch.kernel);
    const runtime::LaunchShape shape = chooseShape(kernel.traits, launch.extent, launch.grid, gpu_.limits);
    if (kernel.traits.schedule == ir::Schedule::Loops && launch.grid != nullptr && launch.grid->local) {
      if (const auto objection = objectionToBlock(*launch.grid->local, gpu_.limits)) {
        program.warnOfIgnoredBlock(kernel, *objection);
      }
    }
    const auto& [groups, size] = shape;
    if (std::ranges::min(groups) > 0) {  // the driver refuses an empty grid
      const Context::Scope scope(*gpu_.context);
      const CUresult result =
          driver_.launchKernel(program.functionFor(kernel, volume(size)), groups[0], groups[1], groups[2], size[0],
                               size[1], size[2], 0, stream_.get(), packArguments(launch, kernel), nullptr);
      if (result != CUDA_SUCCESS) {
        driver_.raise(result, fmt::format("launch kernel {} as {} groups of {} threads", kernel.traits.name,
                                          fmt::join(groups, " x "), fmt::join(size, " x ")));
      }
    }
    ++launches_;
    return shape;
  }

  std::optional<runtime::Fault> finish() override {
    const Context::Scope scope(*gpu_.context);
    const CUresult result = driver_.streamSynchronize(stream_.get());
    const CudaFaultRecord record = takeFaultRecord();
    launches_ = 0;
    if (result != CUDA_SUCCESS) {
      staging_->abandon();
      driver_.raise(result, "finish the GPU's work");
    }
    staging_->finish();
    if (record.launch == 0) return std::nullopt;
    // The upper half of each word only ranked the threads.
    return runtime::Fault{record.launch - 1, static_cast<int32_t>(record.site), static_cast<int32_t>(record.first),
                          static_cast<int32_t>(record.second)};
  }

 private:
  // Only while the stream is idle.
  CudaFaultRecord takeFaultRecord() {
    return std::exchange(*reinterpret_cast<CudaFaultRecord*>(faultRecord_->host()), CudaFaultRecord{});
  }

  // The driver reads as many bytes as each parameter has, and those of a narrow value come first in its word.
  void** packArguments(const runtime::Launch& launch, const CudaProgram::Kernel& kernel) {
    static_assert(std::endian::native == std::endian::little);
    words_.clear();
    for (const runtime::Buffer* buffer : launch.buffers) words_.push_back(addressOf(*buffer));
    words_.insert(words_.end(), launch.scalars.begin(), launch.scalars.end());
    if (kernel.canFault) words_.insert(words_.end(), {faultRecord_->mapped(), launches_ + 1});
    pointers_.clear();
    for (const int index : kernel.signature) pointers_.push_back(&words_[index]);
    if (kernel.signature.empty()) {
      for (uint64_t& word : words_) pointers_.push_back(&word);
    }
    return pointers_.empty() ? nullptr : pointers_.data();
  }

  Gpu gpu_;
  const Driver& driver_ = gpu_.context->driver();
  OwnedStream stream_{gpu_.context};
  PinnedPool::Loan faultRecord_;
  std::optional<Staging> staging_;
  uint64_t launches_ = 0;  // since the last finish()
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
