// The JVM's matrices: arrays of primitives with several dimensions. All the rows of one lie in one memory, so picking a
// row or a plane gives a slice of it, and the code does not grow with the data.
//
//   rectangular:  a[i][j]  is  load @a i * row_length + j
//   any other:    a[i][j]  is  load @a (load @a_rows 2 * i) + j,  and the row's length is the table's next int
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "bytecode/state.h"

namespace tornado::bytecode {

class Context;

// Apart, each plane is a matrix of its own, and picking one by a variable is a branch for each.
enum class Planes : uint8_t { Together, Apart };

class Matrices {
 public:
  explicit Matrices(Context& context) : context_(context) {}

  // Of an array of the JVM; the index is in bounds. Nothing if its elements are to be taken as separate objects.
  std::optional<Slot> element(const Object& array, ir::Value* index);
  // Of a plane that element() has given. `place` is the plane's offset plus the index.
  Slot elementOfPlane(const Object& plane, ir::Value* place);

  // Whether a row in one of these Argument memories and an array in the other may be one array though their places
  // differ, or two though their places are the same.
  bool mayConfuseRows(const ir::Memory& a, const ir::Memory& b);
  // A row is copied into its matrix's memory, so a write through another path to it would go unseen. `arrays` are all
  // that the kernel reaches.
  void refuseSharedRows(std::span<const Object* const> arrays);

 private:
  struct Matrix {
    MatrixShape shape;
    size_t dimensions = 0;
    ir::Memory* rows = nullptr;
    ir::Memory* table = nullptr;  // unless it is rectangular
  };

  bool keepsPlanesTogether(const Object& array, const MatrixShape& shape, const ir::Value* index);
  void takePlanesApart(ObjectId id);
  Slot partOf(ObjectId id, Class& holder, ir::Value* place);
  ObjectId ownerOf(const ir::Memory& memory) const;

  Context& context_;
  std::map<ObjectId, Matrix> matrices_;
};

}  // namespace tornado::bytecode
