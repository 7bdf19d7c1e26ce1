#include "passes/specialize/expectation.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "ir/loops.h"

namespace tornado::passes {

using ir::Op;
using ir::Opcode;

namespace {

// A loop that is no plain count, or a value that does not step evenly, is followed only so far.
constexpr int64_t kMostFollowed = 48;
// Of a loop that the data ends.
constexpr int64_t kGuessedIterations = 4;

std::optional<int64_t> iterationsOf(Opcode comparison, int64_t start, int64_t bound, int64_t step) {
  if (step == 0 || comparison == Opcode::Eq) return std::nullopt;
  const int64_t distance =
      (step > 0 ? bound - start : start - bound) + (comparison == Opcode::Le || comparison == Opcode::Ge ? 1 : 0);
  return (distance + std::abs(step) - 1) / std::abs(step);
}

// What an arm gives its `if` for that result, if it leaves only at its end.
const ir::Value* outcomeOf(const ir::Region& arm, const ir::Value* result) {
  const Op& branch = *result->op;
  int breaks = 0;
  ir::walk(arm, [&](const Op& op) { breaks += op.target == &branch ? 1 : 0; });
  if (breaks != 1 || arm.terminator()->target != &branch) return nullptr;
  return arm.terminator()->operands[std::ranges::find(branch.results, result) - branch.results.begin()];
}

}  // namespace

ir::Bits GridFacts::valueOf(const Op& op) const {
  if (op.code == Opcode::HasGrid) return given ? 1 : 0;
  return (op.code == Opcode::GroupSize ? groupSize : groupCount)[op.get<attr::Axis>().axis];
}

Forecast::Forecast(const ir::Module& module, const Expectation& expectation)
    : grid_(expectation.grid), lengths_(expectation.lengths) {
  if (expectation.parameters.size() != module.entry.parameters.size()) return;
  for (size_t i = 0; i < expectation.parameters.size(); i++) {
    for (Moment& moment : moments_) moment[module.entry.parameters[i]] = expectation.parameters[i];
  }
  ir::walk(module.entry.body, [&](const Op& op) {
    if (op.code != Opcode::Loop) return;
    for (size_t later = 0; later < kHorizon; later++) enter(op, moments_[later], 2, static_cast<int64_t>(later));
    enter(op, moments_[kHorizon], 1, 0);
    enter(op, moments_[kHorizon + 1], 3, 0);
  });
}

// Gives the loop's arguments the values that they have so many quarters of the way, and so many iterations later.
void Forecast::enter(const Op& loop, Moment& moment, int64_t quarter, int64_t later) const {
  const ir::LoopInfo info(loop);
  const std::vector<ir::Value*>& arguments = loop.body().arguments;
  if (info.continues().empty()) return;
  const auto stepOf = [&](size_t i) -> std::optional<int64_t> {
    const Op* increment = arguments[i]->type == ir::kI32 ? info.increment(i) : nullptr;
    const auto step = increment != nullptr ? at(moment, ir::LoopInfo::step(*increment, arguments[i])) : std::nullopt;
    return step && increment->code == Opcode::Sub ? -*step : step;
  };
  // Only what the loop itself reads from outside, as each iteration gets a copy.
  Moment outside;
  ir::walk(loop.body(), [&](const Op& op) {
    for (const ir::Value* operand : op.operands) {
      if (!operand->isConstant() && info.isInvariant(operand)) outside[operand] = at(moment, operand);
    }
  });
  std::vector<Moment> iterations{outside};
  for (size_t i = 0; i < arguments.size(); i++) iterations[0][arguments[i]] = at(moment, loop.operands[i]);
  const auto iteration = [&](int64_t number) -> Moment& {
    while (std::ssize(iterations) <= number)
      iterations.push_back(next(loop, *info.continues()[0], outside, iterations.back()));
    return iterations[number];
  };

  std::optional<int64_t> count;
  if (const auto counted = ir::matchCountedLoop(loop, info)) {
    const auto start = at(moment, counted->start);
    const auto bound = at(moment, counted->bound);
    const auto step = stepOf(counted->argument);
    if (start && bound && step) count = iterationsOf(counted->comparison, *start, *bound, *step);
  }
  for (int64_t number = 0; !count; number++) {
    const Op* test = info.exitTest();
    const auto leaves = test != nullptr ? at(iteration(number), test->operands[0]) : std::nullopt;
    if (leaves != 0 || number == kMostFollowed) count = leaves ? number : kGuessedIterations;
  }
  if (*count <= 0) return;
  const int64_t number = ((*count - 1) * quarter / 4 + later) % *count;
  for (size_t i = 0; i < arguments.size(); i++) {
    const auto start = at(moment, loop.operands[i]);
    if (const auto step = stepOf(i); start && step) {
      moment[arguments[i]] = static_cast<int32_t>(*start + (number * *step));
    } else if (start) {
      // What goes round in a cycle of up to four is at the same point of it.
      moment[arguments[i]] = at(iteration(number % kMostFollowed), arguments[i]);
    }
  }
}

Forecast::Moment Forecast::next(const Op& loop, const Op& jump, const Moment& outside, Moment now) const {
  Moment then = outside;
  for (size_t i = 0; i < jump.operands.size(); i++) then[loop.body().arguments[i]] = at(now, jump.operands[i]);
  return then;
}

std::optional<ir::Bits> Forecast::of(const ir::Value* value, size_t iterationsLater) {
  return at(moments_.at(iterationsLater), value);
}

std::optional<ir::Bits> Forecast::at(Moment& moment, const ir::Value* value) const {
  if (value->isConstant()) return value->bits;
  if (const auto found = moment.find(value); found != moment.end()) return found->second;
  if (value->kind != ir::Value::Kind::Result) return std::nullopt;
  const Op& op = *value->op;
  if (info(op.code).signature == ir::Signature::ThreadIndex && grid_) return grid_->valueOf(op);
  if (op.code == Opcode::Length && lengths_.contains(op.memory->id)) return lengths_.at(op.memory->id);
  if (op.code == Opcode::If) {
    const std::optional<ir::Bits> holds = at(moment, op.operands[0]);
    const ir::Value* outcome = holds ? outcomeOf(op.regions[*holds != 0 ? 0 : 1], value) : nullptr;
    return outcome != nullptr ? at(moment, outcome) : std::nullopt;
  }
  if (!ir::canEvaluate(op.code)) return std::nullopt;
  std::array<ir::Bits, 3> inputs{};
  for (size_t i = 0; i < op.operands.size(); i++) {
    const std::optional<ir::Bits> input = at(moment, op.operands[i]);
    if (!input) return moment[value] = std::nullopt;
    inputs[i] = *input;
  }
  return moment[value] = ir::evaluate(op.code, value->type, op.operands[0]->type, {inputs.data(), op.operands.size()});
}

bool Forecast::doubts(const ir::Value* condition) {
  const auto fails = [&](size_t moment) { return at(moments_[moment], condition) == 0; };
  return fails(0) || fails(1) || (fails(kHorizon) && fails(kHorizon + 1));
}

bool Forecast::isLikely(const Op& op, const ir::Region& region) {
  if (!op.is(&attr::If::choosesVersion)) return true;
  return (of(op.operands[0]).value_or(1) != 0) == (&region == &op.body());
}

std::vector<bool> likelyKernels(const ir::Module& module, const Expectation& expectation) {
  Forecast forecast(module, expectation);
  std::vector<bool> likely(module.kernels.size());
  const auto visit = [&](const auto& self, const ir::Region& region) -> void {
    for (const Op* op : region.ops) {
      if (op->code == Opcode::Launch) likely[op->get<attr::Launch>().kernel] = true;
      for (const ir::Region& nested : op->regions) {
        if (forecast.isLikely(*op, nested)) self(self, nested);
      }
    }
  };
  visit(visit, module.entry.body);
  return likely;
}

}  // namespace tornado::passes
