#include "passes/rewriting/emit.h"

#include <bit>
#include <utility>

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Value;
using enum ir::Opcode;

Value* exactly(Builder& builder, ir::Opcode code, Value* a, Value* b) {
  const uint32_t firstNew = builder.module.valueCount();
  Value* result = builder.apply(code, {a, b});
  if (result->id >= firstNew && result->op != nullptr) result->op->markSafe();
  return result;
}

}  // namespace

Value* plus(Builder& builder, Value* a, Value* b) { return exactly(builder, Add, a, b); }
Value* plus(Builder& builder, Value* a, int b) { return plus(builder, a, builder.i32(b)); }
Value* times(Builder& builder, Value* a, Value* b) { return exactly(builder, Mul, a, b); }
Value* times(Builder& builder, Value* a, int b) { return times(builder, a, builder.i32(b)); }

Value* quotient(Builder& builder, Value* a, int divisor) {
  return builder.apply(Shr, {a, builder.i32(std::countr_zero(static_cast<unsigned>(divisor)))});
}

Value* modulo(Builder& builder, Value* a, int divisor) { return builder.apply(And, {a, builder.i32(divisor - 1)}); }

Value* named(Value* value, std::string name) {
  if (value->kind == Value::Kind::Result) value->name = std::move(name);
  return value;
}

Fold::Fold(Builder& outside, Value* count, const std::vector<Value*>& initial, int unroll)
    : loop(outside.append(Loop, {outside.i32(0)})),
      body(outside.inside(loop)),
      counter(outside.module.addArgument(*loop, ir::kI32, "step")) {
  loop->get<attr::Loop>().unroll = unroll;
  for (Value* value : initial) {
    loop->operands.push_back(value);
    carried.push_back(body.module.addArgument(*loop, value->type, value->name));
    body.module.addResult(*loop, value->type, value->name);
  }
  body.inside(body.guard(body.apply(Ge, {counter, count}))).breakTo(loop, carried);
}

std::vector<Value*> Fold::end(std::vector<Value*> next) {
  next.insert(next.begin(), plus(body, counter, 1));
  body.continueTo(loop, std::move(next));
  return loop->results;
}

std::vector<Value*> Guarded::end(const std::vector<Value*>& values, std::vector<Value*> otherwise) {
  body.breakTo(branch, values);
  branch->regions[1].terminator()->operands = std::move(otherwise);
  for (const Value* value : values) body.module.addResult(*branch, value->type, value->name);
  return branch->results;
}

void runAsGroups(Version& version, int threads, Value* groups) {
  version.kernel.mapping = ir::Mapping::FixedGroups;
  version.kernel.dimensions = 0;
  version.kernel.groupSize = threads;
  version.extent = {groups, version.i32(1), version.i32(1)};
}

bool fitsSharedMemory(const ir::Function& kernel, const GpuTraits& gpu) {
  constexpr int kAlignment = 16;
  MemorySet counted;
  int64_t bytes = 0;
  ir::walk(kernel.body, [&](const ir::Op& op) {
    if (op.memory != nullptr && op.memory->space == ir::Space::Shared && counted.insert(op.memory).second)
      bytes += (int64_t{op.memory->length} * op.memory->element.bytes()) + kAlignment;
  });
  return bytes <= gpu.sharedBytes;
}

}  // namespace tornado::passes
