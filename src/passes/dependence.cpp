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

Dependences::Dependences(ir::Module& module, const IterationSpace& space)
    : space_(space), maxCount_(space.constantCount(module).value_or(INT32_MAX)) {
  findVarying();
  collect(space.loop.body(), {});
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

bool Dependences::isUniform(const Value* value, int depth) const {
  if (space_.info.isInvariant(value)) return true;
  return depth > 0 && value->kind == Value::Kind::Result && value->op->isPure() &&
         std::ranges::all_of(value->op->operands, [&](const Value* operand) { return isUniform(operand, depth - 1); });
}

Dependences::Access Dependences::under(Access context, const Value* condition, bool holds) {
  context.inOneIteration |= singlesOutIteration(condition, holds);
  if (isUniform(condition)) context.conditions.emplace_back(condition, holds);
  return context;
}

void Dependences::collect(const ir::Region& region, Access context) {
  for (const Op* op : region.ops) {
    if (op->code == Load || op->code == Store) accesses_.emplace_back(context).op = op;
    for (const ir::Region& nested : op->regions) {
      collect(nested, op->code == If ? under(context, op->operands[0], &nested == &op->body()) : context);
    }
    if (ir::guardedJump(*op) != nullptr) context = under(context, op->operands[0], false);
  }
}

// A subscript such as `x & 15` or `x % 10` has fewer values than the loop has iterations.
bool Dependences::mustRepeat(const Value* index) const {
  const Op* op = index->producer(And) != nullptr ? index->op : index->producer(Rem);
  if (op == nullptr || !op->operands[1]->isConstant() || op->operands[1]->bits < 0) return false;
  return op->operands[1]->bits + (op->code == And ? 1 : 0) < maxCount_;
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
  const auto excludesOther = [&](const auto& test) {
    return std::ranges::count(other.conditions, std::pair(test.first, !test.second)) != 0;
  };
  if ((store.inOneIteration && other.inOneIteration) || std::ranges::any_of(store.conditions, excludesOther))
    return false;
  const Value* stored = store.op->operands[0];
  const Value* touched = other.op->operands[0];
  const Value* value = store.op->operands[1];
  if (other.op->code == Store && other.op->operands[1] == value && !varying_.contains(value)) return false;
  const auto [start, stride] = polynomialOf(stored).splitAt(kIteration);
  const auto [otherStart, otherStride] = polynomialOf(touched).splitAt(kIteration);
  const auto isIteration = [&](std::optional<int64_t> number) { return number && *number >= 0 && *number < maxCount_; };
  if (!varying_.contains(stored)) {
    if (!varying_.contains(touched)) return (start - otherStart).isZero();
    return !store.inOneIteration && isIteration((start - otherStart).multipleOf(otherStride));
  }
  // An array that the kernel makes, and that is not scratch, is there to carry values from one iteration to another.
  if (stride.isZero())
    return mustRepeat(stored) || (store.op->memory->space == ir::Space::Private && other.op->code == Load);
  const auto distance = (otherStart - start).multipleOf(stride);
  if (!varying_.contains(touched)) return !other.inOneIteration && isIteration(distance);
  return (stride - otherStride).isZero() && distance.value_or(0) != 0 && isIteration(std::abs(*distance));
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
