#include "passes/lanes/access_builder.h"

#include <utility>

namespace tornado::passes {

using namespace ir;
using enum Opcode;
using Values = AccessBuilder::Values;

Value* AccessBuilder::make(Opcode code, Type type, Values operands) {
  return module.addResult(*append(code, std::move(operands)), type);
}

Value* AccessBuilder::splat(Value* scalar) {
  const Type type = vectorOf(scalar->type);
  return scalar->isConstant() ? module.constant(type, scalar->bits) : make(Splat, type, {scalar});
}

Value* AccessBuilder::laneIds() { return make(LaneId, vectorOf(kI32), {}); }

Value* AccessBuilder::anyLane(Value* vector) { return make(AnyLane, kBool, {vector}); }

Value* AccessBuilder::lane(Value* vector, Value* lane) { return make(Extract, {vector->type.scalar}, {vector, lane}); }

Value* AccessBuilder::permute(Values sources, int count, const std::function<int(int)>& from) {
  const Type type{sources[0]->type.scalar, static_cast<uint8_t>(count)};
  bool isFirstSource = type == sources[0]->type;
  for (int i = 0; i < count; i++) isFirstSource &= sources.emplace_back(i32(from(i)))->is(i);
  return isFirstSource ? sources[0] : make(Permute, type, std::move(sources));
}

Value* AccessBuilder::join(const Values& sources) {
  return permute(sources, static_cast<int>(sources.size()) * sources[0]->type.lanes, std::identity());
}

Value* AccessBuilder::widen(Value* elements) {
  return elements->type.isNarrow() ? make(Convert, elements->type.widened(), {elements}) : elements;
}

Value* AccessBuilder::narrow(Value* values) {
  const Type type = values->type.with(memory->element.scalar);
  return type == values->type ? values : make(Convert, type, {values});
}

Value* AccessBuilder::loadSpan(Value* index, int offset, int count, Value* wanted) {
  Op* op = access(LoadLanes, memory, {index});
  if (wanted != nullptr && !wanted->is(1)) op->operands.push_back(wanted);
  op->get<attr::Lanes>().offset = offset;
  return module.addResult(*op, {memory->element.scalar, static_cast<uint8_t>(count)});
}

void AccessBuilder::storeSpan(Value* index, int offset, Value* elements, Value* wanted) {
  Op* op = access(StoreLanes, memory, {index, elements});
  if (wanted != nullptr && !wanted->is(1)) op->operands.push_back(wanted);
  op->get<attr::Lanes>().offset = offset;
}

Values AccessBuilder::within(Region& inner, const Code& code) {
  Region* outer = std::exchange(region, &inner);
  Values values = code();
  region = outer;
  return values;
}

Values AccessBuilder::ifAll(Value* condition, const Code& usual, const Code& otherwise) {
  if (condition->is(1)) return usual();
  return ifRarely(anyLane(negate(condition)), otherwise, usual);
}

Values AccessBuilder::ifRarely(Value* condition, const Code& rare, const Code& usual) {
  Op* branch = append(If, {condition});
  branch->get<attr::If>().isRare = true;
  inside(branch, 0).breakTo(branch, within(branch->regions[0], rare));
  const Values values = within(branch->regions[1], usual);
  inside(branch, 1).breakTo(branch, values);
  for (const Value* value : values) module.addResult(*branch, value->type);
  return branch->results;
}

Values AccessBuilder::ifAllActive(const Code& whole, const Code& partial) {
  const auto unmasked = [&] {
    Value* own = std::exchange(mask, module.constant(mask->type, 1));
    Values values = whole();
    mask = own;
    return values;
  };
  return ifAll(mask, unmasked, partial);
}

Values AccessBuilder::loopOverLanes(const CodeForLane& code) {
  Op* loop = append(Loop, {make(LaneBits, kI32, {mask})});
  loop->get<attr::Loop>().unroll = 1;
  Value* waiting = module.addArgument(*loop, kI32, "lanes");
  within(loop->body(), [&] {
    Op* done = guard(apply(Eq, {waiting, i32(0)}));
    Value* own = apply(TrailingZeros, {waiting});
    Values next{apply(And, {waiting, sub(waiting, i32(1))})};
    Values gathered;
    for (Value* scalar : code(own)) {
      const Type type = vectorOf(scalar->type);
      loop->operands.push_back(zero(type));
      gathered.push_back(module.addArgument(*loop, type));
      module.addResult(*loop, type);
      Value* ids = laneIds();
      Value* isOwn = apply(Eq, {ids, splat(own)});
      next.push_back(select(isOwn, splat(scalar), gathered.back()));
    }
    inside(done).breakTo(loop, gathered);
    continueTo(loop, next);
    return next;
  });
  return loop->results;
}

Values AccessBuilder::forEachLane(const CodeForLane& code) {
  if (!allActive()) return loopOverLanes(code);
  std::vector<Values> scalars;
  for (int i = 0; i < lanes; i++) {
    const Values own = code(i32(i));
    scalars.resize(own.size());
    for (size_t j = 0; j < own.size(); j++) scalars[j].push_back(own[j]);
  }
  Values vectors;
  vectors.reserve(scalars.size());
  for (const Values& ofLanes : scalars) vectors.push_back(join(ofLanes));
  return vectors;
}

}  // namespace tornado::passes
