#include "passes/dependence.h"

#include <fmt/format.h>

#include <algorithm>

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr Polynomial::Variable kIteration = UINT32_MAX;
constexpr size_t kMaxPolynomialSize = 40;

}  // namespace

Dependences::Dependences(const IterationSpace& space) : space_(space) {
  findVarying();
  collect(space.loop.body(), false);
}

// An inner loop's counter goes through the same values in every iteration, unless it starts or steps differently.
void Dependences::findVarying() {
  const ir::Region& body = space_.loop.body();
  const MemorySet written = writtenIn(body);
  varying_.insert(body.arguments.begin(), body.arguments.end());
  const auto varies = [&](const Value* value) { return varying_.contains(value); };
  const auto isAffected = [&](const Op& op) {
    return written.contains(op.memory) || std::ranges::any_of(op.operands, varies);
  };
  for (size_t known = 0; known != varying_.size();) {
    known = varying_.size();
    ir::walk(body, [&](const Op& op) {
      if (!op.results.empty() && ir::contains(op, isAffected)) varying_.insert(op.results.begin(), op.results.end());
      if (op.code != Loop && (op.code != Continue || op.target->code != Loop)) return;
      const std::vector<Value*>& arguments = (op.code == Loop ? op : *op.target).body().arguments;
      for (size_t i = 0; i < arguments.size(); i++) {
        if (varies(op.operands[i])) varying_.insert(arguments[i]);
      }
    });
  }
}

bool Dependences::singlesOutIteration(const Value* condition, bool holds) {
  if (condition->kind != Value::Kind::Result) return false;
  const Op& test = *condition->op;
  if (test.code == (holds ? And : Or))
    return singlesOutIteration(test.operands[0], holds) || singlesOutIteration(test.operands[1], holds);
  if (test.code != (holds ? Eq : Ne) || test.operands[0]->type.isFloat()) return false;
  return varying_.contains(test.operands[0]) ? space_.isLinear(test.operands[0]) && !varying_.contains(test.operands[1])
                                             : space_.isLinear(test.operands[1]);
}

void Dependences::collect(const ir::Region& region, bool inOneIteration) {
  for (const Op* op : region.ops) {
    if (op->code == Load || op->code == Store) accesses_.push_back({op, inOneIteration});
    for (const ir::Region& nested : op->regions) {
      collect(nested,
              inOneIteration || (op->code == If && singlesOutIteration(op->operands[0], &nested == &op->body())));
    }
    if (ir::guardedJump(*op) != nullptr) inOneIteration |= singlesOutIteration(op->operands[0], false);
  }
}

Polynomial Dependences::expand(const Value* value) {
  if (value->isConstant()) return Polynomial::constant(value->bits);
  const Op& loop = space_.loop;
  if (value->op == &loop) {
    const size_t i = std::ranges::find(loop.body().arguments, value) - loop.body().arguments.begin();
    const Op& increment = *space_.info.increment(i);
    const Polynomial travelled = Polynomial::variable(kIteration) * polynomialOf(ir::LoopInfo::step(increment, value));
    return increment.code == Sub ? polynomialOf(loop.operands[i]) - travelled
                                 : polynomialOf(loop.operands[i]) + travelled;
  }
  if (value->kind == Value::Kind::Result && value->type.isInteger()) {
    const std::vector<Value*>& in = value->op->operands;
    switch (value->op->code) {
      case Add: return polynomialOf(in[0]) + polynomialOf(in[1]);
      case Sub: return polynomialOf(in[0]) - polynomialOf(in[1]);
      case Mul: return polynomialOf(in[0]) * polynomialOf(in[1]);
      case Neg: return Polynomial() - polynomialOf(in[0]);
      case Shl:
        if (in[1]->isConstant())
          return polynomialOf(in[0]) *
                 Polynomial::constant(int64_t{1} << (in[1]->bits & ((8 * value->type.bytes()) - 1)));
        break;
      case Convert:
        if (in[0]->type.isInteger()) return polynomialOf(in[0]);
        break;
      default: break;
    }
  }
  return Polynomial::variable(value->id);
}

const Polynomial& Dependences::polynomialOf(const Value* value) {
  if (!polynomials_.contains(value)) {
    const Polynomial expanded = expand(value);
    polynomials_.emplace(value, expanded.size() <= kMaxPolynomialSize ? expanded : Polynomial::variable(value->id));
  }
  return polynomials_.at(value);
}

// Whether some other iteration touches the element that one stores.
bool Dependences::meet(const Access& store, const Access& other) {
  const Value* stored = store.op->operands[0];
  const Value* touched = other.op->operands[0];
  const auto [start, stride] = polynomialOf(stored).splitAt(kIteration);
  const auto [otherStart, otherStride] = polynomialOf(touched).splitAt(kIteration);
  if (!varying_.contains(stored) && !varying_.contains(touched)) {
    if (!(start - otherStart).isZero()) return false;
    if (other.op->code == Load) return !store.inOneIteration || !other.inOneIteration;
    const bool storeTheSame =
        store.op->operands[1] == other.op->operands[1] && !varying_.contains(store.op->operands[1]);
    return !storeTheSame && (!store.inOneIteration || !other.inOneIteration);
  }
  if (stride.isZero()) {
    const auto hit = varying_.contains(stored) ? std::nullopt : (start - otherStart).multipleOf(otherStride);
    return !store.inOneIteration && hit.value_or(-1) >= 0;
  }
  const auto distance = (otherStart - start).multipleOf(stride);
  if (!varying_.contains(touched)) return !other.inOneIteration && distance.value_or(-1) >= 0;
  return (stride - otherStride).isZero() && distance.value_or(0) != 0 &&
         (!store.inOneIteration || !other.inOneIteration);
}

std::string Dependences::conflictIn(const ir::Memory& memory) {
  for (const Access& store : accesses_) {
    if (store.op->memory != &memory || store.op->code != Store) continue;
    for (const ir::Opcode code : {Load, Store}) {
      const auto other = std::ranges::find_if(accesses_, [&](const Access& access) {
        return access.op->memory == &memory && access.op->code == code && meet(store, access);
      });
      if (other == accesses_.end()) continue;
      const bool accumulates = code == Load && other->op->operands[0] == store.op->operands[0];
      return fmt::format("what one iteration writes to {} at {}, another {} at {}{}",
                         memory.name.empty() ? "an array" : memory.name, placeOf(*store.op),
                         code == Load ? "reads" : "overwrites", placeOf(*other->op),
                         accumulates ? ". For a sum, product, minimum or maximum, use @Reduce or an atomic" : "");
    }
  }
  return "";
}

bool Dependences::storesByIteration(const ir::Memory& memory) {
  return std::ranges::any_of(accesses_, [&](const Access& access) {
    return access.op->memory == &memory && access.op->code == Store &&
           !polynomialOf(access.op->operands[0]).splitAt(kIteration).second.isZero();
  });
}

}  // namespace tornado::passes
