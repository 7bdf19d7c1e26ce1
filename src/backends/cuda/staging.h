// Copies between the GPU and host data that may move, through a ring of page-locked blocks. Small copies share a
// block. In a large one the host fills or empties one block while the GPU works on the others.
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "backends/cuda/pinned_pool.h"
#include "runtime/device.h"

namespace tornado::cuda {

// The context must be current in every call.
class Staging {
 public:
  static constexpr size_t kBlockBytes = size_t{1} << 20;
  static constexpr size_t kBlocks = 4;

  Staging(const Driver& driver, PinnedPool& pool, CUstream stream) : driver_(driver), pool_(pool), stream_(stream) {}

  // `device` is the address of the data's byte 0.
  void upload(CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes);
  void download(CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes);

  // Once the stream is idle: hands the downloads to the host, and gives the blocks back.
  void finish();
  // The same, but the downloads are dropped.
  void abandon();

 private:
  struct Download {
    runtime::HostData* data;
    size_t offset;
    std::span<const std::byte> bytes;
  };
  struct Slot {
    PinnedPool::Loan block;
    size_t used = 0;
    std::vector<Download> downloads;
  };

  std::span<std::byte> reserve(size_t bytes);
  void deliverAll();
  static void deliver(Slot& slot);

  const Driver& driver_;
  PinnedPool& pool_;
  CUstream stream_;
  std::array<Slot, kBlocks> ring_;
  size_t current_ = 0;
};

// One core copies at a fraction of the bus's speed, so a long copy is shared among threads, each with its own ring.
class StagingTeam {
 public:
  static constexpr size_t kFewestBytesEach = size_t{8} << 20;

  StagingTeam(Context& context, PinnedPool& pool, CUstream stream) : context_(context), pool_(pool), stream_(stream) {}

  // All as in Staging.
  void upload(CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes) {
    share(&Staging::upload, device, data, offset, bytes);
  }
  void download(CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes) {
    share(&Staging::download, device, data, offset, bytes);
  }
  void finish();
  void abandon();

 private:
  void share(decltype(&Staging::upload) copy, CUdeviceptr device, runtime::HostData& data, size_t offset, size_t bytes);

  Context& context_;
  PinnedPool& pool_;
  CUstream stream_;
  std::deque<Staging> rings_;
};

}  // namespace tornado::cuda
