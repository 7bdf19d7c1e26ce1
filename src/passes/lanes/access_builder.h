// The parts that an access of a vector of lanes is put together from.
#pragma once

#include <functional>
#include <vector>

#include "ir/builder.h"
#include "ir/target.h"

namespace tornado::passes {

// "Elements" have the memory's own type, though that be narrow, and "values" the type that a `load` gives.
class AccessBuilder : public ir::Builder {
 public:
  using Values = std::vector<ir::Value*>;
  using Code = std::function<Values()>;
  using CodeForLane = std::function<Values(ir::Value* lane)>;

  AccessBuilder(const ir::Builder& at, const ir::Target& target, ir::Memory* memory, ir::Value* mask)
      : Builder(at), target(target), memory(memory), lanes(mask->type.lanes), mask(mask) {}

  bool allActive() const { return mask->is(1); }
  // Whether a mask costs nothing, whatever the element.
  bool hasMaskRegisters() const { return target.vectorBytes >= 64; }
  // Whether there are masked loads, masked stores and gathers of this memory's elements.
  bool hasMaskedMoves() const { return hasMaskRegisters() || hasGathers(); }
  bool hasGathers() const { return target.vectorBytes >= 32 && !memory->element.isNarrow(); }

  ir::Value* make(ir::Opcode code, ir::Type type, Values operands);
  ir::Value* splat(ir::Value* scalar);
  ir::Value* laneIds();
  ir::Value* anyLane(ir::Value* vector);
  ir::Value* lane(ir::Value* vector, ir::Value* lane);
  // Lane i of the result is lane `from(i)` of the sources, counted through one after another.
  ir::Value* permute(Values sources, int count, const std::function<int(int)>& from);
  ir::Value* join(const Values& sources);
  ir::Value* widen(ir::Value* elements);
  ir::Value* narrow(ir::Value* values);

  // Consecutive elements from index + offset on.
  ir::Value* loadSpan(ir::Value* index, int offset, int count, ir::Value* wanted = nullptr);
  void storeSpan(ir::Value* index, int offset, ir::Value* elements, ir::Value* wanted = nullptr);

  Values ifRarely(ir::Value* condition, const Code& rare, const Code& usual);
  // `usual` is for when the condition holds in every lane.
  Values ifAll(ir::Value* condition, const Code& usual, const Code& otherwise);
  // `whole` is built as if there were no mask.
  Values ifAllActive(const Code& whole, const Code& partial);
  // These run scalar code for each active lane, the lowest first, and make vectors of what it gives. The first is a
  // loop, and the second is unrolled if there is no mask.
  Values loopOverLanes(const CodeForLane& code);
  Values forEachLane(const CodeForLane& code);

  const ir::Target& target;
  ir::Memory* const memory;
  const int lanes;
  ir::Value* mask;

 private:
  ir::Type vectorOf(ir::Type type) const { return {type.scalar, static_cast<uint8_t>(lanes)}; }
  Values within(ir::Region& inner, const Code& code);
};

}  // namespace tornado::passes
