// A Java array of primitives with several dimensions, as one Array: its distinct rows, end to end.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "bytecode/host.h"
#include "jni/jvm.h"
#include "runtime/graph.h"

namespace tornado::jni {

// It keeps the rows that the matrix had when this was made.
class Matrix final : public runtime::Array {
 public:
  // `arrayOfRow` gives the Array that the plan has for a row.
  Matrix(jobject matrix, std::function<std::shared_ptr<Array>(jobject)> arrayOfRow);

  // False once a row or a plane has been replaced.
  bool isCurrent() const;
  // Whether the array is one of its rows or planes.
  bool holds(jobject array) const;
  bool sharesRowsWith(const Matrix& other) const { return holds(other.snapshot_.get()); }
  bytecode::MatrixShape shape() const;
  // As bytecode::MemorySource::Kind::RowTable describes it.
  std::vector<int32_t> table() const;

  size_t bytes() const override { return bytes_; }
  std::byte* stableAddress() override { return nullptr; }
  void read(size_t offset, std::span<std::byte> into) override;
  void write(size_t offset, std::span<const std::byte> from) override;
  bool isMatrix() const override { return true; }
  void split() override;
  std::span<const Part> parts() const override { return parts_; }

 private:
  void copy(size_t offset, std::span<std::byte> data, bool toRows);

  Ref snapshot_;  // a RowSnapshot
  std::function<std::shared_ptr<Array>(jobject)> arrayOfRow_;
  size_t bytes_ = 0;
  std::vector<Part> parts_;
};

}  // namespace tornado::jni
