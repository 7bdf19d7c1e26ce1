// What the CUDA backend itself costs: launches, waits and copies. Without a GPU, each is skipped.
#include <benchmark/benchmark.h>

#include <array>
#include <cstring>
#include <vector>

#include "backends/cuda/backend.h"
#include "ir/text.h"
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

class Bytes final : public runtime::HostData {
 public:
  Bytes(size_t size, bool movable) : bytes_(size), movable_(movable) {}
  size_t bytes() const override { return bytes_.size(); }
  std::byte* stableAddress() override { return movable_ ? nullptr : bytes_.data(); }
  void read(size_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), &bytes_[offset], into.size());
  }
  void write(size_t offset, std::span<const std::byte> from) override {
    std::memcpy(&bytes_[offset], from.data(), from.size());
  }

 private:
  std::vector<std::byte> bytes_;
  bool movable_;
};

runtime::Device* deviceOrSkip(benchmark::State& state) {
  try {
    static const auto devices = openBackend();
    return devices.front().get();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unavailable) throw;
    state.SkipWithMessage("needs an NVIDIA GPU");
    return nullptr;
  }
}

void launch(benchmark::State& state) {
  runtime::Device* device = deviceOrSkip(state);
  if (device == nullptr) return;
  const int64_t elements = state.range(0);
  const int64_t launches = state.range(1);
  ir::Module module = ir::parse(kScale);
  const auto program = device->compile(module, {});
  const auto buffer = device->allocate(elements * sizeof(float));
  const auto queue = device->createQueue();
  queue->clear(*buffer, 0, buffer->bytes());
  queue->finish();
  const std::array buffers = {buffer.get()};
  const std::array scalars = {ir::Bits{elements}};
  for ([[maybe_unused]] auto iteration : state) {
    for (int64_t i = 0; i < launches; ++i)
      queue->launch({program.get(), 0, {elements, 1, 1}, nullptr, buffers, scalars});
    queue->finish();
  }
  state.SetItemsProcessed(state.iterations() * launches);
  state.SetBytesProcessed(state.iterations() * launches * 2 * static_cast<int64_t>(buffer->bytes()));
}
BENCHMARK(launch)->ArgNames({"elements", "launches"})->Args({1, 1})->Args({1, 200})->Args({1 << 25, 4})->UseRealTime();

void copy(benchmark::State& state) {
  runtime::Device* device = deviceOrSkip(state);
  if (device == nullptr) return;
  Bytes data(state.range(0), state.range(1) != 0);
  const auto direction = state.range(2) != 0 ? &runtime::Queue::upload : &runtime::Queue::download;
  const auto buffer = device->allocate(data.bytes());
  const auto queue = device->createQueue();
  queue->upload(*buffer, data, 0, data.bytes());
  queue->finish();
  for ([[maybe_unused]] auto iteration : state) {
    (*queue.*direction)(*buffer, data, 0, data.bytes());
    queue->finish();
  }
  state.SetBytesProcessed(state.iterations() * state.range(0));
}
BENCHMARK(copy)
    ->ArgNames({"bytes", "movable", "upload"})
    ->ArgsProduct({{4 << 10, 64 << 20}, {0, 1}, {1, 0}})
    ->UseRealTime();

}  // namespace
}  // namespace tornado::cuda
