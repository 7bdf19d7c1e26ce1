// Builds the vector form of a kernel's straight-line ops, under the mask of the active lanes.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/builder.h"
#include "passes/analysis/divergence.h"

namespace tornado::passes {

// An "old" value is one of the scalar kernel. Its form is a vector if it is varying, and otherwise its first lane.
// A value from outside the code that is being translated is its own form.
class LaneBuilder : public ir::Builder {
 public:
  LaneBuilder(ir::Module& module, ir::Region& region, const Divergence& divergence, int lanes);

  ir::Type formType(const ir::Value* old) const;
  ir::Value* form(ir::Value* old) const;
  ir::Value* vector(ir::Value* old);
  // As the form that `receiver`, another old value, has.
  ir::Value* formFor(const ir::Value* receiver, ir::Value* old);
  ir::Value* extract(ir::Value* old, ir::Value* lane);
  // A scalar test that is true if the old condition may have this outcome in some lane; null if none is known.
  ir::Value* mayBe(const ir::Value* condition, bool outcome);
  // Computes a condition for which mayBe() is known again, so that it costs nothing where that is false.
  ir::Value* recompute(ir::Value* condition);
  void define(const ir::Value* old, ir::Value* form) { forms_[old] = form; }

  // An op with one result, not folded.
  ir::Value* make(ir::Opcode code, ir::Type type, std::vector<ir::Value*> operands, ir::Memory* memory = nullptr);
  ir::Value* blend(ir::Value* mask, ir::Value* ifSet, ir::Value* ifClear);
  ir::Value* both(ir::Value* a, ir::Value* b) { return a->is(1) ? b : make(ir::Opcode::And, a->type, {a, b}); }
  ir::Value* invert(ir::Value* mask) { return make(ir::Opcode::Not, mask->type, {mask}); }
  ir::Value* any(ir::Value* mask) { return make(ir::Opcode::AnyLane, ir::kBool, {mask}); }

  ir::Memory* variable(std::string name, ir::Value* initial);
  ir::Value* get(ir::Memory* variable) { return make(ir::Opcode::Get, variable->element, {}, variable); }
  void set(ir::Memory* variable, ir::Value* value) { append(ir::Opcode::Set, {value})->memory = variable; }

  ir::Type maskType() const { return widen(ir::kBool); }
  ir::Value* allLanes() { return module.constant(maskType(), 1); }
  ir::Value* mask() { return allActive_ ? allLanes() : get(mask_); }
  void setMask(ir::Value* mask);
  // Leaves only that many lanes active.
  void activateFirst(ir::Value* count);
  // Whether the mask is known to be full here. Where paths meet, the caller has to say.
  bool allActive() const { return allActive_; }
  void assumeAllActive(bool known) { allActive_ = known; }
  // The lanes are the threads of one warp, so a shuffle has nobody to wait for.
  void assumeWholeWarp() { isWholeWarp_ = true; }

  // Has `fill` build a region of `op`, then comes back.
  void fillRegion(ir::Op* op, int index, const std::function<void()>& fill);

  // Any op but a check, control or a terminator.
  void translate(const ir::Op& old);

 private:
  ir::Type widen(ir::Type type) const { return {type.scalar, static_cast<uint8_t>(lanes_)}; }
  ir::Value* splat(ir::Value* scalar);
  ir::Value* ramp(ir::Value* first, int32_t stride);
  void copy(const ir::Op& old);
  ir::Value* compute(const ir::Op& old);
  bool isOftenConsecutive(const ir::Value* old, int depth) const;
  int lanesPerElement(const ir::Value* old) const;
  void readFromWarp(const ir::Op& old);
  void readFromLanes(const ir::Op& old);
  void prefetch(const ir::Op& old);
  void accessRun(const ir::Op& old);
  void accessCommon(const ir::Op& old);
  void accessFields(const ir::Op& old, int32_t stride);
  void accessConsecutive(const ir::Op& old);
  void accessPerLane(const ir::Op& old);
  void accessByChoice(const ir::Op& old, ir::Memory* memory);
  void accessScattered(const ir::Op& old, ir::Memory* memory, std::vector<ir::Value*> place);
  void storeOwn(ir::Memory* memory, ir::Value* index, ir::Value* values);
  void clearOwn(ir::Memory* memory);

  const Divergence& divergence_;
  int lanes_;
  ir::Memory* mask_ = nullptr;
  bool allActive_ = true;
  bool isWholeWarp_ = false;
  std::unordered_map<const ir::Value*, ir::Value*> forms_;
  std::unordered_map<const ir::Memory*, ir::Memory*> interleaved_;
};

}  // namespace tornado::passes
