#include "passes/vectorize/lane_builder.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "ir/fold.h"
#include "passes/analysis/known_values.h"
#include "passes/vectorize/neighbours.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::passes {

using namespace ir;

LaneBuilder::LaneBuilder(Module& module, Region& region, const Divergence& divergence, int lanes)
    : Builder(module, region), divergence_(divergence), lanes_(lanes) {
  if (lanes > 1) mask_ = variable("active", allLanes());
}

void LaneBuilder::setMask(Value* mask) {
  set(mask_, mask);
  allActive_ = mask == allLanes();
}

void LaneBuilder::activateFirst(Value* count) {
  Value* lanes = make(Opcode::LaneId, widen(kI32), {});
  setMask(make(Opcode::Lt, maskType(), {lanes, splat(count)}));
}

Type LaneBuilder::formType(const Value* old) const {
  return divergence_.shape(old).isVarying() ? widen(old->type) : old->type;
}

Value* LaneBuilder::form(Value* old) const {
  const auto found = forms_.find(old);
  return found == forms_.end() ? old : found->second;
}

Value* LaneBuilder::vector(Value* old) {
  const Shape shape = divergence_.shape(old);
  return shape.isVarying() ? form(old) : ramp(form(old), *shape.stride);
}

Value* LaneBuilder::formFor(const Value* receiver, Value* old) {
  return divergence_.shape(receiver).isVarying() ? vector(old) : form(old);
}

Value* LaneBuilder::extract(Value* old, Value* lane) {
  const Shape shape = divergence_.shape(old);
  if (shape.isVarying()) return make(Opcode::Extract, old->type, {form(old), lane});
  return shape.isUniform() ? form(old) : add(form(old), mul(lane, i32(*shape.stride)));
}

// Knows rising indices that may reach a limit. If the last lane is below it without having wrapped, all are.
Value* LaneBuilder::mayBe(const Value* condition, bool outcome) {
  if (const Op* negation = condition->producer(Opcode::Not)) return mayBe(negation->operands[0], !outcome);
  if (condition->kind != Value::Kind::Result || info(condition->op->code).signature != Signature::Compare)
    return nullptr;
  const Op& test = *condition->op;
  const int32_t stride = divergence_.shape(test.operands[0]).stride.value_or(0);
  if (stride <= 0 || !divergence_.shape(test.operands[1]).isUniform()) return nullptr;
  const bool isUnsigned = test.code == Opcode::ULt;
  if (isUnsigned && outcome) return nullptr;
  const Opcode reaches = isUnsigned ? Opcode::Ge : outcome ? test.code : inverted(test.code);
  if (reaches != Opcode::Ge && reaches != Opcode::Gt) return nullptr;
  const auto widened = [&](Value* old) {
    Value* wide = convert(form(old), kI64);
    return isUnsigned ? apply(Opcode::And, {wide, i64(UINT32_MAX)}) : wide;
  };
  Value* last = add(widened(test.operands[0]), i64(int64_t{stride} * (lanes_ - 1)));
  return apply(reaches, {last, widened(test.operands[1])});
}

Value* LaneBuilder::recompute(Value* condition) {
  const Op& test = *condition->op;
  return test.code == Opcode::Not ? invert(recompute(test.operands[0])) : compute(test);
}

Value* LaneBuilder::make(Opcode code, Type type, std::vector<Value*> operands, Memory* memory) {
  Op* op = append(code, std::move(operands));
  op->memory = memory;
  return module.addResult(*op, type);
}

Value* LaneBuilder::blend(Value* mask, Value* ifSet, Value* ifClear) {
  return mask->is(1) ? ifSet : make(Opcode::Select, ifSet->type, {mask, ifSet, ifClear});
}

Memory* LaneBuilder::variable(std::string name, Value* initial) {
  Memory* memory = module.newMemory(std::move(name), initial->type, Space::Private);
  set(memory, initial);
  return memory;
}

void LaneBuilder::fillRegion(Op* op, int index, const std::function<void()>& fill) {
  Region* outer = std::exchange(region, &op->regions[index]);
  fill();
  region = outer;
}

Value* LaneBuilder::splat(Value* scalar) {
  const Type type = widen(scalar->type);
  return scalar->isConstant() ? module.constant(type, scalar->bits) : make(Opcode::Splat, type, {scalar});
}

Value* LaneBuilder::ramp(Value* first, int32_t stride) {
  if (stride == 0) return splat(first);
  const Type type = widen(kI32);
  Value* steps = make(Opcode::LaneId, type, {});
  if (stride != 1) steps = make(Opcode::Mul, type, {steps, splat(i32(stride))});
  return make(Opcode::Add, type, {splat(first), steps});
}

void LaneBuilder::translate(const Op& old) {
  if (old.code == Opcode::LaneId) return define(old.result(), i32(0));
  if (old.code == Opcode::LaneCount) return define(old.result(), i32(lanes_));
  if (old.code == Opcode::WarpRead && isWholeWarp_) return readFromLanes(old);
  if (old.code == Opcode::WarpRead || old.code == Opcode::WarpDown) return readFromWarp(old);
  if (old.code == Opcode::LoadRun || old.code == Opcode::StoreRun) return accessRun(old);
  if (old.code == Opcode::Prefetch) return prefetch(old);
  if (divergence_.isVarying(old.memory)) return accessPerLane(old);
  if (old.memory && lanes_ > 1) return accessCommon(old);
  if (old.results.empty() || !divergence_.shape(old.result()).isVarying()) return copy(old);
  Value* result = compute(old);
  result->name = old.result()->name;
  define(old.result(), result);
  if (old.results.size() == 2)
    define(old.results[1], module.addResult(*result->op, result->type, old.results[1]->name));
}

void LaneBuilder::copy(const Op& old) {
  std::vector<Value*> operands;
  operands.reserve(old.operands.size());
  for (Value* operand : old.operands) operands.push_back(form(operand));
  if (old.code == Opcode::Add && old.result()->type == kI32 && operands[1]->is(0)) {
    return define(old.result(), operands[0]);
  }
  Op* op = append(old.code, std::move(operands));
  op->attributes = old.attributes;
  op->memory = old.memory;
  // What is proven of a thread that gets here need not hold for an inactive first lane.
  if (op->hasGuardedFacts() && !allActive_ &&
      !(divergence_.shape(old.operands.front()).isUniform() && divergence_.shape(old.operands.back()).isUniform())) {
    op->forgetGuardedFacts();
  }
  for (const Value* result : old.results) define(result, module.addResult(*op, result->type, result->name));
}

Value* LaneBuilder::compute(const Op& old) {
  const Type type = formType(old.result());
  std::vector<Value*> operands;
  for (Value* operand : old.operands) {
    Value* lanes = vector(operand);
    // Math functions are slow on unusual arguments, and an inactive lane may hold anything.
    if (isInexactFunction(old.code) && !operand->isConstant()) {
      lanes = blend(mask(), lanes, module.constant(type, type.isWide() ? bitsOf(0.5) : bitsOf(0.5F)));
    }
    operands.push_back(lanes);
  }
  return make(old.code, type, std::move(operands));
}

void LaneBuilder::readFromWarp(const Op& old) {
  Memory* warp = module.newMemory("warp", old.result()->type, Space::Private, kWarpSize);
  const bool scalar = lanes_ == 1;
  access(scalar ? Opcode::Store : Opcode::StoreLanes, warp, {i32(0), formFor(old.result(), old.operands[0])});
  if (old.code == Opcode::WarpDown) {
    access(Opcode::WarpShift, warp, {})->attributes = old.attributes;
    return define(old.result(),
                  make(scalar ? Opcode::Load : Opcode::LoadLanes, formType(old.result()), {i32(0)}, warp));
  }
  access(Opcode::WarpExchange, warp, {});
  Value* lane = formFor(old.result(), old.operands[1]);
  define(old.result(), scalar ? load(warp, lane) : make(Opcode::Gather, formType(old.result()), {lane, mask()}, warp));
}

void LaneBuilder::readFromLanes(const Op& old) {
  const Type type = formType(old.result());
  Value* values = vector(old.operands[0]);
  Value* source = old.operands[1];
  std::vector<Value*> operands{values, values};
  for (int lane = 0; lane < lanes_; ++lane) {
    const std::optional<Bits> from = smallValueGiven(*source, [&](const Value* value) {
      return value->producer(Opcode::LaneId) ? std::optional<Bits>(lane) : std::nullopt;
    });
    if (!from) break;
    operands.push_back(i32(static_cast<int32_t>(*from)));
  }
  if (std::ssize(operands) == 2 + lanes_) return define(old.result(), make(Opcode::Permute, type, std::move(operands)));
  Memory* warp = module.newMemory("warp", old.result()->type, Space::Private, kWarpSize);
  access(Opcode::StoreLanes, warp, {i32(0), values});
  define(old.result(), divergence_.shape(source).isUniform()
                           ? splat(load(warp, form(source)))
                           : make(Opcode::Gather, type, {vector(source), mask()}, warp));
}

// An index that is linear except at edges, as in a[row + min(x + 1, last)] or a[k * n + i % n].
bool LaneBuilder::isOftenConsecutive(const Value* old, int depth) const {
  constexpr int kDeepest = 6;
  if (!divergence_.shape(old).isVarying()) return divergence_.shape(old).stride == 1;
  if (depth == kDeepest) return false;
  const auto from = [&](int operand) { return isOftenConsecutive(old->op->operands[operand], depth + 1); };
  switch (old->op->code) {
    case Opcode::Add:
    case Opcode::Min:
    case Opcode::Max: return from(0) || from(1);
    case Opcode::Sub:
    case Opcode::Rem: return from(0);
    case Opcode::Select: return from(1) || from(2);
    // A counter that lanes have taken out of a loop at different times.
    case Opcode::Block:
    case Opcode::Loop: {
      const bool isArgument = old->kind == Value::Kind::Argument;
      const std::vector<Value*>& receivers = isArgument ? old->op->body().arguments : old->op->results;
      const size_t place = std::ranges::find(receivers, old) - receivers.begin();
      if (isArgument) return from(static_cast<int>(place));
      const std::vector<Op*> breaks = jumpsTo(*old->op, Opcode::Break);
      return !breaks.empty() && isOftenConsecutive(breaks.front()->operands[place], depth + 1);
    }
    default: return false;
  }
}

// For an index such as row + i / 2, as of packed values: how many neighbouring lanes mostly share an element. Else 0.
int LaneBuilder::lanesPerElement(const Value* old) const {
  if (old->kind != Value::Kind::Result || !old->op->isPure() || old->op->operands.size() != 2) return 0;
  const Op& op = *old->op;
  for (const int side : {0, 1}) {
    if (op.code == Opcode::Add && divergence_.shape(op.operands[side]).isUniform())
      return lanesPerElement(op.operands[1 - side]);
  }
  if (divergence_.shape(op.operands[0]).stride != 1) return 0;
  const bool shifts = op.code == Opcode::Shr || op.code == Opcode::UShr;
  for (const int bits : {1, 2}) {
    if (shifts ? op.operands[1]->is(bits) : op.code == Opcode::Div && op.operands[1]->is(1 << bits)) return 1 << bits;
  }
  return 0;
}

// An access to a memory of which all lanes see the same elements.
void LaneBuilder::accessCommon(const Op& old) {
  if (old.code == Opcode::Clear) return copy(old);
  Value* index = old.operands.front();
  const Shape shape = divergence_.shape(index);
  if (!isAtomic(old.code) && shape.isUniform() && divergence_.shape(old.operands.back()).isUniform()) return copy(old);
  if (isAtomic(old.code)) return accessScattered(old, old.memory, {vector(index)});
  if (shape.stride == 1) return accessConsecutive(old);
  const int64_t stride = shape.stride.value_or(0);
  const bool isJoint = old.results.size() > 1 || old.operands.size() > 2;
  if (stride != 0 && std::abs(stride) <= kLargestStride) return accessFields(old, *shape.stride);
  if (old.results.size() == kMostFields) {
    Op* run = access(Opcode::LoadRun, old.memory, {vector(index), i32(0), mask()});
    for (const Value* result : old.results) define(result, module.addResult(*run, formType(result), result->name));
    return;
  }
  std::vector<Value*> place{vector(index)};
  if (shape.isVarying() && !isJoint) {
    const int sharing = old.code == Opcode::Load ? lanesPerElement(index) : 0;
    if (sharing != 0 || isOftenConsecutive(index, 0)) place.push_back(i32(std::max(sharing, 1)));
  }
  accessScattered(old, old.memory, std::move(place));
}

void LaneBuilder::accessConsecutive(const Op& old) {
  const bool loads = old.code == Opcode::Load;
  std::vector<Value*> operands{form(old.operands.front())};
  if (!loads) operands.push_back(vector(old.operands[1]));
  if (!allActive_) operands.push_back(mask());
  Op* op = access(loads ? Opcode::LoadLanes : Opcode::StoreLanes, old.memory, std::move(operands));
  if (loads) define(old.result(), module.addResult(*op, formType(old.result()), old.result()->name));
}

void LaneBuilder::accessFields(const Op& old, int32_t stride) {
  std::vector<Value*> operands{form(old.operands.front()), i32(stride)};
  for (size_t i = 1; i < old.operands.size(); ++i) operands.push_back(vector(old.operands[i]));
  if (!allActive_) operands.push_back(mask());
  Op* op = access(old.code == Opcode::Load ? Opcode::LoadFields : Opcode::StoreFields, old.memory, std::move(operands));
  for (const Value* result : old.results) define(result, module.addResult(*op, formType(result), result->name));
}

// Each cache line that lanes with a small stride span, or else the first lane's.
void LaneBuilder::prefetch(const Op& old) {
  constexpr int kCacheLine = 64;
  Value* first = extract(old.operands[0], i32(0));
  const int perLine = kCacheLine / old.memory->element.bytes();
  const int32_t stride = divergence_.shape(old.operands[0]).stride.value_or(0);
  const int span = stride > 0 && stride <= kMostFields ? stride * lanes_ : 1;
  for (int offset = 0; offset < span; offset += perLine)
    access(Opcode::Prefetch, old.memory, {add(first, i32(offset))});
}

void LaneBuilder::accessRun(const Op& old) {
  std::vector<Value*> operands{vector(old.operands[0]), form(old.operands[1])};
  for (size_t i = 2; i < old.operands.size(); ++i) operands.push_back(vector(old.operands[i]));
  operands.push_back(mask());
  Op* op = access(old.code, old.memory, std::move(operands));
  for (const Value* result : old.results) define(result, module.addResult(*op, formType(result)));
}

// The lanes' copies of a private array are interleaved, so that the same element of all of them is one vector.
void LaneBuilder::accessPerLane(const Op& old) {
  Memory*& memory = interleaved_[old.memory];
  if (!memory)
    memory = module.newMemory(old.memory->name, old.memory->element, Space::Private, old.memory->length * lanes_);
  if (old.code == Opcode::Clear) return clearOwn(memory);
  Value* index = old.operands.front();
  constexpr int kMostChoices = 8;
  if (!isAtomic(old.code) && !divergence_.shape(index).isUniform() && old.memory->length <= kMostChoices)
    return accessByChoice(old, memory);
  if (isAtomic(old.code) || !divergence_.shape(index).isUniform()) {
    const Type type = widen(kI32);
    Value* rows = make(Opcode::Mul, type, {vector(index), splat(i32(lanes_))});
    return accessScattered(old, memory, {make(Opcode::Add, type, {rows, make(Opcode::LaneId, type, {})})});
  }
  Value* row = mul(form(index), i32(lanes_));
  if (Op* product = row->producer(Opcode::Mul)) product->markSafe();
  if (old.code == Opcode::Store) return storeOwn(memory, row, vector(old.operands[1]));
  define(old.result(), make(Opcode::LoadLanes, formType(old.result()), {row}, memory));
}

// Each element of a short array is offered to all lanes, which is faster than a gather and lets it live in a register.
void LaneBuilder::accessByChoice(const Op& old, Memory* memory) {
  Value* index = vector(old.operands.front());
  const Type type = widen(memory->element.widened());
  Value* loaded = nullptr;
  for (int element = 0; element < old.memory->length; ++element) {
    Value* row = i32(element * lanes_);
    Value* isIt = make(Opcode::Eq, maskType(), {index, splat(i32(element))});
    Value* values = make(Opcode::LoadLanes, type, {row}, memory);
    if (old.code == Opcode::Store) {
      access(Opcode::StoreLanes, memory, {row, blend(both(mask(), isIt), vector(old.operands[1]), values)});
    } else {
      loaded = element == 0 ? values : blend(isIt, values, loaded);
    }
  }
  if (old.code == Opcode::Load) define(old.result(), loaded != nullptr ? loaded : zero(type));
}

void LaneBuilder::accessScattered(const Op& old, Memory* memory, std::vector<Value*> place) {
  const bool loads = old.code == Opcode::Load;
  if (!loads) place.push_back(vector(old.operands[1]));
  place.push_back(mask());
  Op* op = append(loads ? Opcode::Gather : isAtomic(old.code) ? Opcode::ScatterAdd : Opcode::Scatter, std::move(place));
  op->memory = memory;
  for (const Value* result : old.results) define(result, module.addResult(*op, formType(result), result->name));
}

// No other thread sees the memory, so inactive lanes may be written back. That lets small arrays live in registers.
void LaneBuilder::storeOwn(Memory* memory, Value* index, Value* values) {
  Value* before = make(Opcode::LoadLanes, values->type, {index}, memory);
  append(Opcode::StoreLanes, {index, blend(mask(), values, before)})->memory = memory;
}

void LaneBuilder::clearOwn(Memory* memory) {
  Op* loop = append(Opcode::Loop, {i32(0)});
  Value* index = module.addArgument(*loop, kI32);
  fillRegion(loop, 0, [&] {
    inside(guard(apply(Opcode::Ge, {index, i32(memory->length)}))).breakTo(loop);
    storeOwn(memory, index, zero(widen(memory->element.widened())));
    continueTo(loop, {add(index, i32(lanes_))});
  });
}

}  // namespace tornado::passes
