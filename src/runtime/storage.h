// A plan's buffers for the user's arrays, and the copies between them and the host.
#pragma once

#include <memory>

#include "runtime/device_queue.h"
#include "runtime/graph.h"
#include "runtime/memory_budget.h"

namespace tornado::runtime {

// Room on one device for the bytes of `layout`: one array, or the rows of a matrix.
struct Storage {
  Buffer& buffer();

  std::shared_ptr<Array> layout;
  DeviceQueue* queue = nullptr;
  MemoryBudget::Charge charge;
  PooledBuffer allocation;  // null until it is needed
  bool isRetired = false;   // no task uses it any more
};

// Joins the transfers of adjacent ranges, so that a split matrix moves in one piece although each row is asked by
// itself.
class TransferRuns {
 public:
  TransferRuns() = default;
  // The arrays already count on what was asked for, so it is queued even on the way out of a failure.
  ~TransferRuns();
  TransferRuns(const TransferRuns&) = delete;
  TransferRuns& operator=(const TransferRuns&) = delete;

  void upload(Storage& storage, size_t offset, size_t bytes) { add({&storage, true, offset, bytes}); }
  void download(Storage& storage, size_t offset, size_t bytes) { add({&storage, false, offset, bytes}); }
  void copy(Storage& to, size_t offset, Storage& from, size_t sourceOffset, size_t bytes) {
    add({&to, true, offset, bytes, &from, sourceOffset});
  }
  // Queues the last of them.
  void flush();

 private:
  struct Run {
    Storage* storage = nullptr;
    bool isUpload = false;
    size_t offset = 0;
    size_t bytes = 0;
    Storage* source = nullptr;  // in place of the host
    size_t sourceOffset = 0;
  };

  void add(const Run& next);

  Run run_;
};

}  // namespace tornado::runtime
