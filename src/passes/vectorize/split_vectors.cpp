#include "passes/vectorize/split_vectors.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "ir/builder.h"

namespace tornado::passes {
namespace {

using namespace ir;
using Values = std::vector<Value*>;

bool isVector(const Value* value) { return value->type.isVector(); }

class Splitter {
 public:
  Splitter(Module& module, Region& body, int parts) : out_(module, body), count_(parts) {}

  void split(Region& region) {
    Region* outer = std::exchange(out_.region, &region);
    region.arguments = defineParts(region.arguments);
    for (Op* op : std::exchange(region.ops, {})) split(*op);
    out_.region = outer;
  }

 private:
  Type partOf(Type type) const { return {type.scalar, static_cast<uint8_t>(type.lanes / count_)}; }

  // A scalar is the same in every part.
  Value* part(Value* value, int index) {
    if (value->isConstant()) return isVector(value) ? out_.module.constant(partOf(value->type), value->bits) : value;
    const auto found = parts_.find(value);
    return found == parts_.end() ? value : found->second[isVector(value) ? index : 0];
  }

  Values defineParts(const Values& values) {
    Values all;
    for (Value* value : values) {
      for (int i = 0; isVector(value) && i < count_; ++i) {
        parts_[value].push_back(out_.module.newValue(partOf(value->type), value->kind, value->op, value->name));
      }
      for (int i = 0; i < (isVector(value) ? count_ : 1); ++i) all.push_back(part(value, i));
    }
    return all;
  }

  Value* make(Opcode code, Type type, Values operands) {
    return out_.module.addResult(*out_.append(code, std::move(operands)), type);
  }

  void split(Op& op) {
    out_.location = op.location;
    const bool onVectors = std::ranges::any_of(op.operands, isVector) || std::ranges::any_of(op.results, isVector);
    if (onVectors && op.regions.empty() && !op.isTerminator()) {
      if (!op.results.empty() && !isVector(op.result())) {
        parts_[op.result()] = {combine(op)};
        return;
      }
      for (int i = 0; i < count_; ++i) op.code == Opcode::Permute ? permute(op, i) : repeat(op, i);
      return;
    }
    for (Value* operand : std::exchange(op.operands, {})) {
      for (int i = 0; i < (isVector(operand) ? count_ : 1); ++i) op.operands.push_back(part(operand, i));
    }
    op.results = defineParts(op.results);
    out_.region->ops.push_back(&op);
    for (Region& region : op.regions) split(region);
  }

  void repeat(const Op& whole, int index) {
    const Type type = partOf((whole.results.empty() ? whole.operands.back() : whole.result())->type);
    const int firstLane = index * type.lanes;
    if (whole.code == Opcode::Splat && index > 0) return parts_[whole.result()].push_back(part(whole.result(), 0));
    Values operands;
    for (Value* operand : whole.operands) operands.push_back(part(operand, index));
    Op* op = out_.append(whole.code, std::move(operands));
    op->memory = whole.code == Opcode::Get || whole.code == Opcode::Set ? variable(whole.memory, index) : whole.memory;
    op->attributes = whole.attributes;
    if (auto* lanes = op->find<attr::Lanes>()) lanes->offset += firstLane;
    for (Value* result : whole.results) parts_[result].push_back(out_.module.addResult(*op, type, result->name));
  }

  // Takes lanes from one part after another. Precondition: all come from the first operand.
  void permute(const Op& whole, int index) {
    const Type type = partOf(whole.result()->type);
    const auto sources = std::span(whole.operands).subspan(2 + (index * type.lanes), type.lanes);
    const auto partHolding = [&](const Value* source) { return static_cast<int>(source->bits / type.lanes); };
    Value* result = nullptr;
    for (int from = 0; from < count_; ++from) {
      if (std::ranges::find(sources, from, partHolding) == sources.end()) continue;
      Values operands{part(whole.operands[0], from), result ? result : part(whole.operands[0], from)};
      for (int lane = 0; lane < type.lanes; ++lane) {
        const bool isHere = partHolding(sources[lane]) == from;
        operands.push_back(out_.i32(isHere ? static_cast<int>(sources[lane]->bits % type.lanes) : type.lanes + lane));
      }
      result = make(Opcode::Permute, type, std::move(operands));
    }
    parts_[whole.result()].push_back(result);
  }

  Memory* variable(const Memory* whole, int index) {
    Memory*& memory = variables_[{whole, index}];
    if (!memory) memory = out_.module.newMemory(whole->name, partOf(whole->element), Space::Private);
    return memory;
  }

  // An op that makes a scalar from all lanes.
  Value* combine(const Op& op) {
    Value* vector = op.operands[0];
    const Type type = partOf(vector->type);
    Value* result = nullptr;
    for (int i = 0; i < count_; ++i) {
      Value* firstLane = out_.i32(i * type.lanes);
      if (op.code == Opcode::AnyLane) {
        result = i == 0 ? part(vector, i) : make(Opcode::Or, type, {result, part(vector, i)});
      } else if (op.code == Opcode::LaneBits) {
        Value* bits = out_.apply(Opcode::Shl, {make(op.code, kI32, {part(vector, i)}), firstLane});
        result = i == 0 ? bits : out_.apply(Opcode::Or, {result, bits});
      } else {
        Value* lane = part(op.operands[1], 0);
        Value* within = out_.apply(Opcode::And, {lane, out_.i32(type.lanes - 1)});
        Value* element = make(Opcode::Extract, op.result()->type, {part(vector, i), within});
        result = i == 0 ? element : out_.select(out_.apply(Opcode::Ge, {lane, firstLane}), element, result);
      }
    }
    return op.code == Opcode::AnyLane ? make(op.code, kBool, {result}) : result;
  }

  Builder out_;
  int count_;
  std::unordered_map<const Value*, Values> parts_;
  std::map<std::pair<const Memory*, int>, Memory*> variables_;
};

}  // namespace

void splitVectors(Module& module, Region& region, int parts) { Splitter(module, region, parts).split(region); }

}  // namespace tornado::passes
