// A device that defers its work, poisons new memory and counts what it is asked. Its kernels are C++ functions.
#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "runtime/device.h"
#include "support/error.h"

namespace tornado::runtime {

using Ints = std::vector<int32_t>;

struct FakeLaunch {
  std::string kernel;
  Extent extent;
  std::optional<Grid> grid;
  std::vector<std::span<int32_t>> buffers;
  std::vector<ir::Bits> scalars;
  size_t ops = 0;  // of the kernel
};

using FakeKernel = std::function<std::optional<Fault>(const FakeLaunch&)>;

struct Traffic {
  int allocations = 0;
  int uploads = 0;
  int downloads = 0;
  int compilations = 0;
};

class FakeDevice final : public Device {
 public:
  std::map<std::string, FakeKernel> kernels;  // by name; others do nothing
  bool sharesHostMemory = false;
  bool compilerFails = false;
  std::function<void()> beforeCompiling;              // on several threads at once
  std::function<int64_t(const FakeLaunch&)> nanosOf;  // if set, queues have a clock, which only launches move
  DeviceInfo description{.name = "fake", .maxGroupThreads = 1024, .maxGroupSize = {1024, 1024, 64}};
  Traffic traffic;
  std::vector<FakeLaunch> launches;
  CompileOptions lastOptions;

  const DeviceInfo& info() const override { return description; }

  std::unique_ptr<Buffer> allocate(size_t bytes) override {
    ++traffic.allocations;
    auto buffer = std::make_unique<FakeBuffer>();
    buffer->storage.assign(bytes, std::byte{0x55});
    buffer->data = buffer->storage;
    return buffer;
  }

  std::unique_ptr<Buffer> alias(std::span<std::byte> memory) override {
    if (!sharesHostMemory) return nullptr;
    auto buffer = std::make_unique<FakeBuffer>();
    buffer->data = memory;
    return buffer;
  }

  std::shared_ptr<Program> compile(ir::Module& module, const CompileOptions& options) override {
    if (beforeCompiling) beforeCompiling();
    const std::scoped_lock lock(compiler_);
    ++traffic.compilations;
    lastOptions = options;
    auto program = std::make_shared<FakeProgram>();
    for (const ir::Function& kernel : module.kernels) {
      program->names.push_back(kernel.name);
      ir::walk(kernel.body, [&ops = program->ops.emplace_back()](const ir::Op&) { ++ops; });
    }
    options.onSource(program->source(), program->sourceExtension());
    if (compilerFails) fail(ErrorKind::Device, "the fake compiler failed");
    return program;
  }

  std::unique_ptr<Queue> createQueue() override { return std::make_unique<FakeQueue>(*this); }

 private:
  struct FakeBuffer final : Buffer {
    size_t bytes() const override { return data.size(); }
    std::vector<std::byte> storage;
    std::span<std::byte> data;
  };

  struct FakeProgram final : Program {
    const std::string& source() const override { return text; }
    std::string_view sourceExtension() const override { return "fake"; }
    std::string text = "the fake source";
    std::vector<std::string> names;
    std::vector<size_t> ops;
  };

  class FakeQueue final : public Queue {
   public:
    explicit FakeQueue(FakeDevice& device) : device_(device) {}

    void upload(Buffer& buffer, HostData& data, size_t offset, size_t bytes) override {
      ++device_.traffic.uploads;
      work_.emplace_back([=, &buffer, &data] { data.read(offset, dataOf(buffer).subspan(offset, bytes)); });
    }
    void download(Buffer& buffer, HostData& data, size_t offset, size_t bytes) override {
      ++device_.traffic.downloads;
      work_.emplace_back([=, &buffer, &data] { data.write(offset, dataOf(buffer).subspan(offset, bytes)); });
    }
    void clear(Buffer& buffer, size_t offset, size_t bytes) override {
      work_.emplace_back([=, &buffer] { std::memset(dataOf(buffer).data() + offset, 0, bytes); });
    }

    LaunchShape launch(const Launch& launch) override {
      const auto& program = dynamic_cast<const FakeProgram&>(*launch.program);
      FakeLaunch call{
          .kernel = program.names[launch.kernel], .extent = launch.extent, .ops = program.ops[launch.kernel]};
      if (launch.grid != nullptr) call.grid = *launch.grid;
      call.scalars.assign(launch.scalars.begin(), launch.scalars.end());
      for (Buffer* buffer : launch.buffers) {
        call.buffers.emplace_back(reinterpret_cast<int32_t*>(dataOf(*buffer).data()), buffer->bytes() / 4);
      }
      device_.launches.push_back(call);
      if (device_.nanosOf) clock_ += device_.nanosOf(call);
      work_.emplace_back([this, call, index = launchCount_++] {
        const FakeKernel& kernel = device_.kernels[call.kernel];
        if (!kernel || fault_) return;
        fault_ = kernel(call);
        if (fault_) fault_->launch = index;
      });
      return {.groups = {3, 1, 1}, .groupSize = {32, 1, 1}};
    }

    std::optional<Fault> finish() override {
      for (const auto& step : std::exchange(work_, {})) step();
      launchCount_ = 0;
      return std::exchange(fault_, std::nullopt);
    }

    Abilities abilities() const override { return {.hasClock = device_.nanosOf != nullptr}; }
    Event mark(bool /*timed*/) override { return static_cast<Event>(clock_); }
    int64_t nanosBetween(Event first, Event second) override { return second - first; }

   private:
    static std::span<std::byte> dataOf(Buffer& buffer) { return dynamic_cast<FakeBuffer&>(buffer).data; }

    FakeDevice& device_;
    std::vector<std::function<void()>> work_;
    size_t launchCount_ = 0;
    int64_t clock_ = 0;
    std::optional<Fault> fault_;
  };

  std::mutex compiler_;
};

}  // namespace tornado::runtime
