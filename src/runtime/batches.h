// Runs a graph on a part of its arrays at a time. Those arrays live on the host, and the device has two sets of
// buffers for them, so that one batch is copied while another is computed.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "passes/outline/batches.h"
#include "runtime/compiled_task.h"
#include "runtime/graph_arrays.h"

namespace tornado::runtime {

class Batches {
 public:
  struct NamedCode {
    std::string name;
    std::shared_ptr<TaskCode> code;
  };

  static bool areNeeded(std::span<const NamedCode> tasks, size_t batchBytes);

  // Replaces each task's code by one that runs a batch. Throws Error(Unsupported) with the obstacle.
  Batches(std::span<NamedCode> tasks, size_t batchBytes, DeviceQueue& queue, MemoryBudget& budget);

  // Gets the buffers, unless it has them already.
  void reserve();
  void releaseBuffers();
  // Between GraphArrays::begin() and end(). The queues must be idle, and are so on return.
  void run(PlanArrays& planArrays, GraphArrays& graphArrays, std::span<CompiledTask* const> tasks);

 private:
  // With each batch of the tasks that are running.
  struct Moves {
    bool in = false;
    bool out = false;
  };

  struct Part {
    passes::Slice slice;
    std::shared_ptr<Array> array;
    std::string role;
    bool isInPlace = false;  // the device works on the host's memory
    MemoryBudget::Charge charge;
    std::array<PooledBuffer, 2> sets;
    std::vector<std::unique_ptr<Buffer>> aliases;
    Buffer* current = nullptr;
    Moves moves;
  };

  int64_t count() const;
  passes::Interval iterationsOf(int64_t batch) const;
  // In bytes.
  passes::Interval windowOf(const Part& part, int64_t batch) const;
  void reserve(Part& part);
  Part& partOf(const CompiledTask::Argument& argument);
  bool mayFault(std::span<CompiledTask* const> tasks);
  void runOnEachBatch(GraphArrays& graphArrays, std::span<CompiledTask* const> tasks, size_t firstIndex);
  void upload(int64_t batch);
  void setScalars(int64_t batch);
  void select(int64_t batch);
  void download(int64_t batch);

  DeviceQueue& queue_;
  MemoryBudget& budget_;
  passes::Batching batching_;
  std::vector<Part> parts_;
  std::shared_ptr<std::vector<ir::Bits>> scalars_;  // those that splitIntoBatches() added, for the selected batch
};

}  // namespace tornado::runtime
