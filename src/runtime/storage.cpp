#include "runtime/storage.h"

#include <utility>

namespace tornado::runtime {

Buffer& Storage::buffer() {
  if (!allocation) allocation = queue->allocate(layout->bytes());
  return *allocation;
}

TransferRuns::~TransferRuns() {
  try {
    flush();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the queue has noted it
  }
}

void TransferRuns::add(const Run& next) {
  const bool sourceGoesOn =
      next.source == run_.source && (next.source == nullptr || next.sourceOffset == run_.sourceOffset + run_.bytes);
  if (next.storage == run_.storage && next.isUpload == run_.isUpload && next.offset == run_.offset + run_.bytes &&
      sourceGoesOn) {
    run_.bytes += next.bytes;
    return;
  }
  flush();
  run_ = next;
}

void TransferRuns::flush() {
  const auto [storage, isUpload, offset, bytes, source, sourceOffset] = std::exchange(run_, {});
  if (storage == nullptr) return;
  if (source != nullptr) {
    storage->queue->copy(storage->buffer(), offset, *source->queue, source->buffer(), sourceOffset, bytes);
  } else if (isUpload) {
    storage->queue->upload(storage->buffer(), *storage->layout, offset, bytes);
  } else {
    storage->queue->download(storage->buffer(), *storage->layout, offset, bytes);
  }
}

}  // namespace tornado::runtime
