#include "jni/java_matrix.h"

#include <algorithm>
#include <utility>

#include "jni/field.h"
#include "support/error.h"

namespace tornado::jni {
namespace {

// The garbage collector waits for the copy of a row's piece to finish.
constexpr size_t kChunkBytes = size_t{1} << 20;

std::vector<int32_t> intsIn(jobject snapshot, const char* field) {
  const LocalFrame frame;
  auto* array = static_cast<jintArray>(Field(snapshot, field, "[I").readReference());
  std::vector<int32_t> values(env()->GetArrayLength(array));
  env()->GetIntArrayRegion(array, 0, static_cast<jsize>(values.size()), values.data());
  return values;
}

}  // namespace

Matrix::Matrix(jobject matrix, std::function<std::shared_ptr<Array>(jobject)> arrayOfRow)
    : arrayOfRow_(std::move(arrayOfRow)) {
  static const Upcall<jobject(jobject)> snapshotRows("snapshotRows", "(Ljava/lang/Object;)Ljava/lang/Object;");
  const LocalFrame frame;
  snapshot_ = Ref(snapshotRows(matrix));
  bytes_ = Field(snapshot_.get(), "bytes", "J").readPrimitive();
}

bool Matrix::isCurrent() const {
  static const Upcall<bool(jobject)> rowsAreCurrent("rowsAreCurrent", "(Ljava/lang/Object;)Z");
  return rowsAreCurrent(snapshot_.get());
}

bool Matrix::holds(jobject array) const {
  static const Upcall<bool(jobject, jobject)> sharesRows("sharesRows", "(Ljava/lang/Object;Ljava/lang/Object;)Z");
  return sharesRows(snapshot_.get(), array);
}

bytecode::MatrixShape Matrix::shape() const {
  const LocalFrame frame;
  return {.lengths = intsIn(snapshot_.get(), "lengths"),
          .bytes = bytes_,
          .repeatsRows = Field(snapshot_.get(), "repeatsRows", "Z").readPrimitive() != 0,
          .hasSeveralEmptyRows = Field(snapshot_.get(), "emptyRows", "I").readPrimitive() > 1};
}

std::vector<int32_t> Matrix::table() const { return intsIn(snapshot_.get(), "table"); }

void Matrix::read(size_t offset, std::span<std::byte> into) { copy(offset, into, false); }

void Matrix::write(size_t offset, std::span<const std::byte> from) {
  // JNI has no buffers that are only read.
  copy(offset, {const_cast<std::byte*>(from.data()), from.size()}, true);
}

void Matrix::copy(size_t offset, std::span<std::byte> data, bool toRows) {
  if (env() == nullptr) fail(ErrorKind::Internal, "A Java array was copied on the wrong thread");
  static const Upcall<void(jobject, jlong, jobject, jboolean)> copyRows("copyRows",
                                                                        "(Ljava/lang/Object;JLjava/nio/ByteBuffer;Z)V");
  for (size_t done = 0; done < data.size(); done += kChunkBytes) {
    const LocalFrame frame;
    const auto bytes = static_cast<jlong>(std::min(kChunkBytes, data.size() - done));
    copyRows(snapshot_.get(), static_cast<jlong>(offset + done),
             checked(env()->NewDirectByteBuffer(&data[done], bytes)), toRows ? JNI_TRUE : JNI_FALSE);
  }
}

void Matrix::split() {
  if (!parts_.empty()) return;
  const LocalFrame frame;
  std::vector<Part> parts;
  size_t offset = 0;
  forEachElement(Field(snapshot_.get(), "rows", "[Ljava/lang/Object;").readReference(),
                 [&](jobject row) { offset += parts.emplace_back(offset, arrayOfRow_(row)).array->bytes(); });
  parts_ = std::move(parts);
}

}  // namespace tornado::jni
