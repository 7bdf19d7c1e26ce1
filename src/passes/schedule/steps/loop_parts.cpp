#include "passes/schedule/steps/loop_parts.h"

#include <algorithm>

#include "passes/analysis/variance.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes::steps {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

std::optional<int> mostIterationsOf(const Op& loop) {
  constexpr int kLongest = 1 << 14;
  const Value* end = ir::endOf(loop);
  if (const Op* least = end->producer(Min)) end = least->operands[1];
  if (!ir::beginOf(loop)->is(0) || !end->isConstant() || end->bits < 1 || end->bits > kLongest) return std::nullopt;
  return static_cast<int>(end->bits);
}

int requireShort(const Op& loop) {
  const std::optional<int> most = mostIterationsOf(loop);
  if (!most) refuse("the loop's length has no small limit, as split or cap would give it");
  return *most;
}

void requireUnshared(const LoopNest& nest, const Op& loop) {
  const auto involvesOthers = [&](const Op& op) {
    return op.effect() == ir::Effect::Sync || op.code == Reduce || op.code == Scan ||
           (op.memory != nullptr && op.memory == nest.module.printLog) ||
           (op.code == For && &op != &loop && bindingOf(op) != ir::Binding::Serial);
  };
  require(!ir::contains(loop, involvesOthers), "the loop holds a bound loop, a barrier, a reduction or a print");
}

void requireSequential(const LoopNest& nest, const Op& loop) {
  require(loop.code != For || bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  require(!canFault(loop), "a check in the loop shows the order of its iterations");
  requireUnshared(nest, loop);
}

bool canFault(const Op& op) {
  return ir::contains(op, [](const Op& part) { return part.effect() == ir::Effect::Fault; });
}

bool runsToItsEnd(const ir::Region& arm, const Op& choice) {
  return arm.terminator()->target == &choice &&
         std::all_of(arm.ops.begin(), arm.ops.end() - 1, [](Op* op) { return escapesFrom(*op).empty(); });
}

bool onlyReads(Op& op, const std::function<bool(const ir::Memory*)>& mayRead) {
  const auto doesMore = [&](const Op& part) {
    if (part.code == Load) return !mayRead(part.memory);
    return !part.isPure() && part.code != If && part.code != Break;
  };
  return !ir::contains(op, doesMore) && (op.regions.empty() ? op.code != Break : escapesFrom(op).empty());
}

ValueSet indicesIn(const Op& loop) {
  ValueSet others = definedIn(workOf(loop));
  others.insert(ir::carriedBy(loop).begin(), ir::carriedBy(loop).end());
  ValueSet indices{ir::counterOf(loop)};
  for (const Op* op : workOf(loop)) {
    if (!op->isPure() || op->result()->type.isFloat() || op->code == Div || op->code == Rem ||
        std::ranges::any_of(op->operands, [&](const Value* value) { return others.contains(value); })) {
      continue;
    }
    others.erase(op->result());
    indices.insert(op->result());
  }
  return indices;
}

void forgetFactsOfSums(Op& loop) {
  for (Value* sum : ir::carriedBy(loop)) {
    if (sum->type.isFloat()) continue;
    const Variance variance(loop.body().ops, {sum});
    ir::walk(loop.body(), [&](Op& op) {
      if (op.isPure() && variance.of(op.result()) != 0) op.forgetGuardedFacts();
    });
  }
}

std::vector<Value*> zerosLike(ir::Module& module, std::span<Value* const> values) {
  std::vector<Value*> zeros;
  for (const Value* value : values) zeros.push_back(module.constant(value->type, 0));
  return zeros;
}

std::vector<Value*> appendOrZeros(Builder& builder, Value* condition,
                                  const std::function<std::vector<Value*>(Builder&)>& make) {
  if (condition->is(1)) return make(builder);
  Guarded guarded(builder, condition);
  const std::vector<Value*> values = make(guarded.body);
  return guarded.end(values, zerosLike(builder.module, values));
}

Value* runsAtAll(const LoopNest& nest, Builder& builder, const Op& loop) {
  return nest.assumeItRuns(loop) ? builder.boolean(true) : builder.apply(Lt, {ir::beginOf(loop), ir::endOf(loop)});
}

ir::Memory* newArrayFor(ir::Module& module, const Value* like, std::string name, ir::Space space, int length) {
  return module.newMemory(std::move(name), like->type.isBool() ? ir::kI32 : like->type, space, length);
}

void storeValue(Builder& builder, ir::Memory* array, Value* index, Value* value) {
  builder.store(array, index, value->type.isBool() ? builder.select(value, builder.i32(1), builder.i32(0)) : value);
}

Value* loadValue(Builder& builder, ir::Memory* array, Value* index, const Value* like) {
  Value* number = builder.load(array, index);
  return named(like->type.isBool() ? builder.apply(Ne, {number, builder.i32(0)}) : number, like->name);
}

}  // namespace tornado::passes::steps
