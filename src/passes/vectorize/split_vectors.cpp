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
  Splitter(Module& module, Region& body, Width width) : out_(module, body), width_(width) {}

  void split(Region& region) {
    Region* outer = std::exchange(out_.region, &region);
    region.arguments = defineParts(region.arguments);
    for (Op* op : std::exchange(region.ops, {})) split(*op);
    out_.region = outer;
  }

 private:
  int lanesIn(int bytes, bool isWide) const {
    return std::clamp(bytes / (isWide ? 8 : 4), std::min(kFewestLanes, width_.registerLanes), width_.registerLanes);
  }
  // Of a value that goes through a jump.
  int lanesOf(const Value* value) const { return lanesIn(width_.registerBytes, value->type.isWide()); }
  int lanesOf(const Op& op) const {
    const auto isWide = [](const Value* value) { return isVector(value) && value->type.isWide(); };
    return lanesIn(width_.registerBytes,
                   std::ranges::any_of(op.operands, isWide) || std::ranges::any_of(op.results, isWide));
  }
  int countOf(int lanes) const { return width_.lanes() / lanes; }
  static Type partOf(Type type, int lanes) { return {type.scalar, static_cast<uint8_t>(lanes)}; }

  // A scalar is the same in every part.
  Value* part(Value* value, int index, int lanes) {
    const Type type = partOf(value->type, lanes);
    if (value->isConstant()) return isVector(value) ? out_.module.constant(type, value->bits) : value;
    const auto found = parts_.find(value);
    if (found == parts_.end()) return value;
    const Value* any = found->second[0];
    if (!isVector(value) || any->type.lanes == lanes) return found->second[isVector(value) ? index : 0];
    if (const Op* splat = any->producer(Opcode::Splat)) return make(Opcode::Splat, type, splat->operands);
    const bool isHalf = any->type.lanes > lanes;
    Value* low = isHalf ? part(value, index / 2, 2 * lanes) : part(value, 2 * index, lanes / 2);
    Values operands{low, isHalf ? low : part(value, (2 * index) + 1, lanes / 2)};
    for (int lane = 0; lane < lanes; ++lane) operands.push_back(out_.i32(lane + (isHalf ? index % 2 * lanes : 0)));
    return make(Opcode::Permute, type, std::move(operands));
  }

  Values allParts(const Values& values) {
    Values all;
    for (Value* value : values) {
      const int lanes = lanesOf(value);
      for (int i = 0; i < (isVector(value) ? countOf(lanes) : 1); ++i) all.push_back(part(value, i, lanes));
    }
    return all;
  }

  Values defineParts(const Values& values) {
    for (Value* value : values) {
      const Type type = partOf(value->type, lanesOf(value));
      for (int i = 0; isVector(value) && i < countOf(type.lanes); ++i)
        parts_[value].push_back(out_.module.newValue(type, value->kind, value->op, value->name));
    }
    return allParts(values);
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
      for (int i = 0; i < countOf(lanesOf(op)); ++i) op.code == Opcode::Permute ? permute(op, i) : repeat(op, i);
      return;
    }
    op.operands = allParts(op.operands);
    op.results = defineParts(op.results);
    out_.region->ops.push_back(&op);
    for (Region& region : op.regions) split(region);
  }

  void repeat(const Op& whole, int index) {
    const Type type = partOf((whole.results.empty() ? whole.operands.back() : whole.result())->type, lanesOf(whole));
    const int firstLane = index * type.lanes;
    if (whole.code == Opcode::Splat && index > 0)
      return parts_[whole.result()].push_back(part(whole.result(), 0, type.lanes));
    Values operands;
    for (Value* operand : whole.operands) operands.push_back(part(operand, index, type.lanes));
    Op* op = out_.append(whole.code, std::move(operands));
    op->memory =
        whole.code == Opcode::Get || whole.code == Opcode::Set ? variable(whole.memory, index, type) : whole.memory;
    op->attributes = whole.attributes;
    if (auto* lanes = op->find<attr::Lanes>()) lanes->offset += firstLane;
    for (Value* result : whole.results) parts_[result].push_back(out_.module.addResult(*op, type, result->name));
  }

  // Takes lanes from one part after another. Precondition: all come from the first operand.
  void permute(const Op& whole, int index) {
    const Type type = partOf(whole.result()->type, lanesOf(whole));
    const auto sources = std::span(whole.operands).subspan(2 + (index * type.lanes), type.lanes);
    const auto partHolding = [&](const Value* source) { return static_cast<int>(source->bits / type.lanes); };
    Value* result = nullptr;
    for (int from = 0; from < countOf(type.lanes); ++from) {
      if (std::ranges::find(sources, from, partHolding) == sources.end()) continue;
      Value* source = part(whole.operands[0], from, type.lanes);
      Values operands{source, result ? result : source};
      for (int lane = 0; lane < type.lanes; ++lane) {
        const bool isHere = partHolding(sources[lane]) == from;
        operands.push_back(out_.i32(isHere ? static_cast<int>(sources[lane]->bits % type.lanes) : type.lanes + lane));
      }
      result = make(Opcode::Permute, type, std::move(operands));
    }
    parts_[whole.result()].push_back(result);
  }

  Memory* variable(const Memory* whole, int index, Type type) {
    Memory*& memory = variables_[{whole, index}];
    if (!memory) memory = out_.module.newMemory(whole->name, type, Space::Private);
    return memory;
  }

  // An op that makes a scalar from all lanes.
  Value* combine(const Op& op) {
    Value* vector = op.operands[0];
    const Type type = partOf(vector->type, vector->isConstant() ? lanesOf(vector) : parts_.at(vector)[0]->type.lanes);
    Value* result = nullptr;
    for (int i = 0; i < countOf(type.lanes); ++i) {
      Value* own = part(vector, i, type.lanes);
      Value* firstLane = out_.i32(i * type.lanes);
      if (op.code == Opcode::AnyLane) {
        result = i == 0 ? own : make(Opcode::Or, type, {result, own});
      } else if (op.code == Opcode::LaneBits) {
        Value* bits = out_.apply(Opcode::Shl, {make(op.code, kI32, {own}), firstLane});
        result = i == 0 ? bits : out_.apply(Opcode::Or, {result, bits});
      } else {
        Value* lane = part(op.operands[1], 0, type.lanes);
        Value* within = out_.apply(Opcode::And, {lane, out_.i32(type.lanes - 1)});
        Value* element = make(Opcode::Extract, op.result()->type, {own, within});
        result = i == 0 ? element : out_.select(out_.apply(Opcode::Ge, {lane, firstLane}), element, result);
      }
    }
    return op.code == Opcode::AnyLane ? make(op.code, kBool, {result}) : result;
  }

  Builder out_;
  Width width_;
  std::unordered_map<const Value*, Values> parts_;
  std::map<std::pair<const Memory*, int>, Memory*> variables_;
};

}  // namespace

void splitVectors(Module& module, Region& region, Width width) { Splitter(module, region, width).split(region); }

}  // namespace tornado::passes
