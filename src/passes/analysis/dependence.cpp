#include "passes/analysis/dependence.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "passes/analysis/invariants.h"
#include "passes/analysis/windows.h"
#include "passes/parallelize/iteration_space.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// For one memory: about 2 ms before the arguments are known, when giving up only puts the question off, and 50 after.
constexpr int64_t kEffortWithoutArguments = 20'000;
constexpr int64_t kEffortWithArguments = 500'000;
constexpr size_t kMostEvidentPairs = 4096;
constexpr int kLargestIndex = 100;  // in ops
// A loop may well be too short for iterations that are further apart.
constexpr int64_t kFurthestEvidentDistance = 8;

// Those that a path or an index sets apart.
std::vector<const LoopAccess*> distinctOf(const std::vector<LoopAccess>& accesses) {
  std::set<std::tuple<ir::Opcode, std::vector<Value*>, const Path*>> seen;
  std::vector<const LoopAccess*> distinct;
  for (const LoopAccess& access : accesses) {
    if (seen.emplace(access.op->code, access.op->operands, access.path).second) distinct.push_back(&access);
  }
  // A warning is clearer if it names a read.
  std::ranges::stable_partition(distinct, [](const LoopAccess* access) { return !access->stores(); });
  return distinct;
}

}  // namespace

std::string Dependence::describe() const {
  const std::string name = store->memory->name.empty() ? "an array" : store->memory->name;
  const bool reads = other->code != Store;
  const bool accumulates = reads && other->operands[0] == store->operands[0];
  return fmt::format("what one iteration writes to {} at {}, another may {} at {}{}", name, placeOf(*store),
                     reads ? "read" : "overwrite", placeOf(*other),
                     accumulates ? ". For a sum, product, minimum or maximum, use @Reduce or an atomic" : "");
}

Dependences::Dependences(const Op& loop, Paths& paths, const Knowledge& knowledge)
    : accesses(loop, paths), model(paths, accesses.uniformity, knowledge), knowsArguments_(knowledge != nullptr) {}

bool Dependences::matters(const LoopAccess& store, const LoopAccess& other) {
  if (!store.stores() || !other.stores()) return store.stores();
  Uniformity& uniformity = accesses.uniformity;
  const Value* value = store.op->operands[1];
  if (other.op->operands[1] == value && uniformity.isFixed(value)) return false;
  return !uniformity.comesFromData(store.op->operands[0]) && !uniformity.comesFromData(other.op->operands[0]);
}

Answer Dependences::canMeet(const LoopAccess& store, const LoopAccess& other) {
  if (effort_ < 0) return Answer::Maybe;
  const Linear first = model.iterationOf(accesses.loop, 0);
  const Linear second = model.iterationOf(accesses.loop, 1);
  std::vector<Formula> parts{&store == &other ? below(first, second) : unequal(first, second)};
  const auto indexIn = [&](const Dimension& dimension, size_t side) -> Linear {
    if (dimension.value == nullptr) return dimension.start.offset();
    if (dimension.origin == nullptr) return model.of(dimension.value, side);
    return model.asInt(model.unwrapped(dimension.value, side) - model.unwrapped(dimension.origin, side));
  };
  for (size_t i = 0; i < store.dimensions.size(); i++) {
    const Linear index = indexIn(store.dimensions[i], 0);
    parts.push_back(allOf({atMost(0, index), equal(index, indexIn(other.dimensions[i], 1))}));
  }
  parts.push_back(model.takes(store.path, 0));
  parts.push_back(model.takes(other.path, 1));
  return model.isPossible(allOf(std::move(parts)), effort_);
}

// It is made of what is fixed, and of inner counters that start at something fixed.
bool Dependences::isSameInEachIteration(const Polynomial& polynomial) {
  const auto isSame = [&](Polynomial::Variable variable) {
    if (variable == LoopAccesses::kIteration) return false;
    if (accesses.isFixed(variable)) return true;
    const Value* value = accesses.subscripts.valueOf(variable);
    if (value->kind != Value::Kind::Argument || accesses.uniformity.comesFromData(value)) return false;
    const std::vector<Value*>& arguments = value->op->body().arguments;
    const size_t place = std::ranges::find(arguments, value) - arguments.begin();
    return value->op->code == Parallel || (accesses.uniformity.isFixed(value->op->operands[place]) &&
                                           accesses.paths.shapeOf(*value->op).info.increment(place) != nullptr);
  };
  return std::ranges::all_of(polynomial.terms(),
                             [&](const auto& term) { return std::ranges::all_of(term.first, isSame); });
}

bool Dependences::isKey(const LoopAccess& access) {
  return accesses.uniformity.comesFromData(access.op->operands[0]) &&
         std::ranges::all_of(access.dimensions, [](const Dimension& dimension) { return dimension.stride.isZero(); });
}

// Whether no value of the arguments is likely to keep the two apart: they reach the same element a few
// iterations apart, or the data alone picks the element.
bool Dependences::isEvident(const LoopAccess& store, const LoopAccess& other) {
  Uniformity& uniformity = accesses.uniformity;
  if (isKey(store) || isKey(other)) return true;
  const auto leavesItOpen = [&](const Path& step) {
    return step.kind != Path::Kind::Test || uniformity.comesFromData(step.condition);
  };
  if (!accesses.allSteps(store, leavesItOpen) || !accesses.allSteps(other, leavesItOpen)) return false;
  std::set<int64_t> distances;
  for (size_t i = 0; i < store.dimensions.size(); i++) {
    const Progression& a = store.dimensions[i];
    const Progression& b = other.dimensions[i];
    const std::optional<int64_t> distance = (a.start - b.start).multipleOf(a.stride);
    if (!distance || a.stride != b.stride || !isSameInEachIteration(a.start)) return false;
    if (std::abs(*distance) > kFurthestEvidentDistance) return false;
    if (!a.stride.isZero()) distances.insert(*distance);
  }
  return distances.size() <= 1 && !distances.contains(0);
}

Dependence Dependences::in(const ir::Memory& memory) {
  const std::vector<LoopAccess>& all = accesses.to(memory);
  if (std::ranges::none_of(all, &LoopAccess::stores) || keepsToOwnWindow(accesses, memory)) return {};
  effort_ = knowsArguments_ ? kEffortWithArguments : kEffortWithoutArguments;
  const std::vector<const LoopAccess*> distinct = distinctOf(all);
  Dependence found;
  size_t pairs = 0;
  for (auto store = distinct.rbegin(); store != distinct.rend() && (*store)->stores(); ++store) {
    for (const LoopAccess* other : std::span(distinct.begin(), store.base())) {
      if (found.kind != Dependence::Kind::None && ++pairs > kMostEvidentPairs) return found;
      if (!matters(**store, *other)) continue;
      // After the first doubt, only an evident pair changes the answer.
      const bool seemsEvident = !knowsArguments_ && isEvident(**store, *other);
      if (found.kind != Dependence::Kind::None && !seemsEvident) continue;
      Answer answer = canMeet(**store, *other);
      if (answer != Answer::No && knowsArguments_ && !std::exchange(knowsInvariants_, true) &&
          learnInvariants(accesses.loop.body(), accesses.paths, model)) {
        answer = canMeet(**store, *other);
      }
      if (answer == Answer::No) continue;
      found = {Dependence::Kind::Undecided, (*store)->op, other->op};
      if (knowsArguments_ ? answer == Answer::Yes : seemsEvident) found.kind = Dependence::Kind::Evident;
      found.restsOnData = isKey(**store) || isKey(*other);
      if (found.kind == Dependence::Kind::Evident || knowsArguments_) return found;
    }
  }
  return found;
}

// Once what is fixed is known.
bool Dependences::isLinear(const Value* value, int& effort) {
  if (accesses.uniformity.isFixed(value)) return true;
  if (--effort < 0 || !value->type.isInteger()) return false;
  const Op& op = *value->op;
  const auto isFixed = [&](const Value* operand) { return accesses.uniformity.isFixed(operand); };
  const auto isLinearToo = [&](const Value* operand) { return operand->type.isBool() || isLinear(operand, effort); };
  if (value->kind == Value::Kind::Argument) {
    if (op.code == Parallel) return true;
    const size_t place = std::ranges::find(op.body().arguments, value) - op.body().arguments.begin();
    const Op* increment = accesses.paths.shapeOf(op).info.increment(place);
    return increment != nullptr && isFixed(ir::LoopInfo::step(*increment, value)) && isLinearToo(op.operands[place]);
  }
  switch (op.code) {
    case Load: return op.memory->rowTable != ir::RowTable::None && isLinearToo(op.operands[0]);
    case Mul:
    case And:
    case Or:
    case Xor: return std::ranges::any_of(op.operands, isFixed) && std::ranges::all_of(op.operands, isLinearToo);
    case Div:
    case Rem:
    case Shl:
    case Shr:
    case UShr: return isFixed(op.operands[1]) && isLinearToo(op.operands[0]);
    case Add:
    case Sub:
    case Neg:
    case Not:
    case Abs:
    case Min:
    case Max:
    case Convert:
    case Select: return std::ranges::all_of(op.operands, isLinearToo);
    default: return false;
  }
}

bool Dependences::isBeyondSolver(const ir::Memory& memory) {
  Uniformity& uniformity = accesses.uniformity;
  const auto isKnownBound = [&](const Path& step) {
    return step.kind != Path::Kind::Bound || !uniformity.comesFromData(step.condition);
  };
  return std::ranges::any_of(accesses.to(memory), [&](const LoopAccess& access) {
    int effort = kLargestIndex;
    const Value* index = access.op->operands[0];
    return uniformity.comesFromData(index) || !isLinear(index, effort) || !accesses.allSteps(access, isKnownBound);
  });
}

bool Dependences::storesByIteration(const ir::Memory& memory) {
  return std::ranges::any_of(accesses.to(memory), [&](const LoopAccess& access) {
    const auto isSame = [&](const Progression& subscript) {
      return subscript.stride.isZero() && isSameInEachIteration(subscript.start);
    };
    return access.stores() && !std::ranges::all_of(access.dimensions, isSame);
  });
}

}  // namespace tornado::passes
