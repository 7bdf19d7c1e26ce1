#include "bytecode/matrices.h"

#include <set>

#include "bytecode/context.h"
#include "bytecode/names.h"

namespace tornado::bytecode {
namespace {

using ir::Value;

// Zero unless the elements are primitives in the end.
size_t dimensionsOf(const Class& array) { return array.name.ends_with(';') ? 0 : array.name.size() - 1; }

bool fitsOneMemory(const Class& type, const MatrixShape& shape) {
  return shape.bytes / storageType(type.name.back()).bytes() <= INT32_MAX;
}

}  // namespace

// The planes of a ragged array are often rectangular by themselves, as a network's layers are.
bool Matrices::keepsPlanesTogether(const Object& array, const MatrixShape& shape, const Value* index) {
  std::map<ObjectId, Planes>& decided = context_.decisions.planes;
  if (const auto found = decided.find(array.host); found != decided.end()) return found->second == Planes::Together;
  if (!fitsOneMemory(*array.type, shape)) takePlanesApart(array.host);
  if (!shape.lengths.empty()) return true;
  if (index->isConstant()) return false;
  decided[array.host] = Planes::Together;
  throw Restart();
}

void Matrices::takePlanesApart(ObjectId id) {
  context_.decisions.planes[id] = Planes::Apart;
  throw Restart();
}

std::optional<Slot> Matrices::element(const Object& array, Value* index) {
  const size_t dimensions = dimensionsOf(*array.type);
  if (dimensions < 2) return std::nullopt;
  if (matrices_.contains(array.host)) return partOf(array.host, *array.type, index);
  const MatrixShape shape = context_.classes.host.shapeOf(array.host);
  if (dimensions > 2 && !keepsPlanesTogether(array, shape, index)) return std::nullopt;
  if (!fitsOneMemory(*array.type, shape)) {
    context_.refuse(fmt::format("The rows of '{}' have more elements in all than an int can count", array.name),
                    "Split it into several arrays");
  }
  const auto addMemory = [&](const std::string& name, ir::Type element, MemorySource::Kind kind) {
    return context_.hostObjects.addMemory(name, element, {kind, array.host, {}, array.isAmbient});
  };
  Matrix& matrix = matrices_[array.host] = {shape, dimensions};
  matrix.rows = addMemory(array.name, storageType(array.type->name.back()), MemorySource::Kind::Rows);
  if (shape.lengths.empty()) {
    matrix.table = addMemory(array.name + "_rows", ir::kI32, MemorySource::Kind::RowTable);
    matrix.table->rowTable = shape.repeatsRows ? ir::RowTable::Shared : ir::RowTable::Distinct;
  }
  return partOf(array.host, *array.type, index);
}

Slot Matrices::elementOfPlane(const Object& plane, Value* place) {
  return partOf(ownerOf(*plane.memory), *plane.type, place);
}

Slot Matrices::partOf(ObjectId id, Class& holder, Value* place) {
  const Matrix& matrix = matrices_.at(id);
  Class& type = holder.find(holder.name.substr(1));
  ir::Builder& b = context_.builder;
  const auto slice = [&](Value* offset, Value* length) {
    return context_.flow.create({.kind = Object::Kind::Slice, .type = &type, .memory = matrix.rows}, {offset, length});
  };
  if (matrix.table == nullptr) {
    const size_t depth = matrix.dimensions - dimensionsOf(type);
    Value* length = context_.hostObjects.rowLength(id, depth, matrix.shape.lengths[depth]);
    Value* offset = b.mul(place, length);
    // That and the check of the next index are how the analysis finds the two subscripts again.
    if (offset != place && offset->producer(ir::Opcode::Mul) != nullptr) offset->op->markSafe();
    return slice(offset, length);
  }
  Value* entry = b.mul(place, b.i32(2));
  Value* offset = b.load(matrix.table, entry);
  Value* length = b.load(matrix.table, b.add(entry, b.i32(1)));
  return context_.flow.select(b.apply(ir::Opcode::Lt, {length, b.i32(0)}), context_.null, slice(offset, length));
}

ObjectId Matrices::ownerOf(const ir::Memory& memory) const {
  return context_.translation.memories.at(memory.id).object;
}

bool Matrices::mayConfuseRows(const ir::Memory& a, const ir::Memory& b) {
  for (const auto& [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const auto found = matrices_.find(ownerOf(*own));
    if (found == matrices_.end()) continue;
    const auto& [id, matrix] = *found;
    if (own == other ? !matrix.shape.hasSeveralEmptyRows : !context_.classes.host.sharesRows(id, ownerOf(*other)))
      continue;
    if (matrix.dimensions > 2) takePlanesApart(id);
    return true;
  }
  return false;
}

void Matrices::refuseSharedRows(std::span<const Object* const> arrays) {
  std::set<const ir::Memory*> written;
  ir::walk(context_.translation.module.entry.body, [&](const ir::Op& op) {
    if (op.effect() == ir::Effect::Write) written.insert(op.memory);
  });
  for (const bool hasPlanes : {true, false}) {
    for (const auto& [id, matrix] : matrices_) {
      if ((matrix.dimensions > 2) != hasPlanes) continue;
      for (const Object* array : arrays) {
        if (array->host == id || !context_.classes.host.sharesRows(id, array->host)) continue;
        if (hasPlanes) takePlanesApart(id);
        const ir::Memory* home = matrices_.contains(array->host) ? matrices_.at(array->host).rows : array->memory;
        if (home == nullptr || (!written.contains(home) && !written.contains(matrix.rows))) continue;
        context_.refuse(fmt::format("A row of {} is also reached as {}, and the kernel writes to one of them",
                                    matrix.rows->name, home->name),
                        "Reach the row in one way only, or pass a copy");
      }
    }
  }
}

}  // namespace tornado::bytecode
