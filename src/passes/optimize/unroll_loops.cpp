#include "passes/optimize/unroll_loops.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/fold.h"
#include "ir/loops.h"
#include "passes/analysis/known_values.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/for_loops.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Values = std::vector<Value*>;

// In the units of weightOf(): what all copies of a loop may weigh, and what a function may gain.
constexpr int kShortLoopWeight = 400;
constexpr int kRegisterLoopWeight = 4000;
constexpr int kLongLoopWeight = 200;
constexpr int kMostGrowth = 30'000;
constexpr int kUsualCopies = 4;
constexpr int kMostRegisterElements = 128;
constexpr int kLargestStep = 1 << 16;

bool holds(const Op& loop, const auto& test) {
  return std::ranges::any_of(loop.body().ops, [&](const Op* op) { return ir::contains(*op, test); });
}

// Unrolling may let such an array live in registers.
bool indexesSmallArray(const Op& op) {
  return op.memory != nullptr && op.memory->space == ir::Space::Private && op.memory->length <= kMostRegisterElements &&
         !op.operands.empty() && !op.operands[0]->isConstant();
}

// Takes a loop apart. A block stands in its place, and is what the loop's `break` ops then leave.
class Iterations {
 public:
  Iterations(Builder& outside, Op& loop, const ir::LoopInfo& info)
      : builder(outside.inside(outside.append(Block))),
        loop_(loop),
        test_(info.exitTest()),
        runsStraight_(info.continues() == std::vector{loop.body().terminator()}) {
    Op* block = outside.region->ops.back();
    block->results = std::exchange(loop.results, {});
    for (Value* result : block->results) result->op = block;
    for (Op* exit : info.exits()) {
      if (exit->target == &loop) exit->target = block;
    }
  }

  // Gives what the iteration passes to the next.
  Values append(Builder& b, const Values& arguments, bool passesTest) const {
    Cloner cloner = clonerFor(arguments);
    Op* block = nullptr;
    if (!runsStraight_) {
      block = cloner.targets[&loop_] = b.append(Block);
      for (const Value* argument : loop_.body().arguments) b.module.addResult(*block, argument->type, argument->name);
    }
    ir::Region& into = block != nullptr ? block->body() : *b.region;
    for (const Op* op : loop_.body().ops) {
      if (op != test_ || !passesTest) into.ops.push_back(cloner.copy(*op));
    }
    if (block != nullptr) return block->results;
    Values next = into.terminator()->operands;
    into.ops.pop_back();
    return next;
  }

  // The iteration that fails the test.
  void appendLast(const Values& arguments) {
    Cloner cloner = clonerFor(arguments);
    const std::vector<Op*>& ops = loop_.body().ops;
    cloner.append(*builder.region, {ops.begin(), std::ranges::find(ops, test_)});
    builder.region->ops.push_back(cloner.copy(*ir::guardedJump(*test_)));
  }

  Builder builder;

 private:
  Cloner clonerFor(const Values& arguments) const {
    Cloner cloner{builder.module};
    for (size_t i = 0; i < arguments.size(); i++) cloner.values[loop_.body().arguments[i]] = arguments[i];
    return cloner;
  }

  Op& loop_;
  const Op* test_;
  bool runsStraight_;
};

class Unroller {
 public:
  explicit Unroller(ir::Module& module) : module_(module) {}

  bool changed() const { return changed_; }

  // Inner loops first. `unroll` appends what takes a loop's place, or returns false.
  void visit(ir::Region& region, bool (Unroller::*unroll)(Builder&, Op&)) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) visit(nested, unroll);
      Builder b(module_, region, op->location);
      if (op->code == Loop && (this->*unroll)(b, *op)) {
        changed_ = true;
      } else {
        region.ops.push_back(op);
      }
    }
  }

  bool unrollFully(Builder& b, Op& loop) {
    const ir::LoopInfo info(loop);
    const int weight = weightOf(loop.body().ops);
    const bool hasLoops = holds(loop, ir::repeats);
    int most = loop.get<attr::Loop>().unroll;
    if (most == 0) most = (hasLoops ? kShortLoopWeight / kUsualCopies : kShortLoopWeight) / weight;
    if (loop.get<attr::Loop>().unroll == 0 && holds(loop, indexesSmallArray)) most = kRegisterLoopWeight / weight;
    const std::vector<Values> course = courseOf(loop, info, std::max(std::min(most, room_ / weight), 1));
    if (course.empty()) return false;
    room_ -= weight * std::max(static_cast<int>(course.size()) - 2, 0);

    Iterations iterations(b, loop, info);
    Values arguments = loop.operands;
    for (const Values& known : course) {
      for (size_t i = 0; i < known.size(); i++) arguments[i] = known[i] != nullptr ? known[i] : arguments[i];
      if (&known != &course.back()) arguments = iterations.append(iterations.builder, arguments, true);
    }
    iterations.appendLast(arguments);
    // Their bounds may have come from this loop's counter.
    if (hasLoops) visit(*iterations.builder.region, &Unroller::unrollFully);
    return true;
  }

  bool unrollPartly(Builder& b, Op& loop) {
    const ir::LoopInfo info(loop);
    const std::optional<ir::CountedLoop> counted = ir::matchCountedLoop(loop, info);
    const int step = counted ? stepOf(*counted) : 0;
    const int weight = weightOf(loop.body().ops);
    int copies = loop.get<attr::Loop>().unroll;
    if (copies == 0 && step != 0 && isPlain(loop, info)) {
      for (copies = kUsualCopies; copies * weight > kLongLoopWeight;) copies /= 2;
    }
    if (copies < 2 || copies > room_ / weight) return false;
    room_ -= copies * weight;

    Iterations iterations(b, loop, info);
    Builder& outside = iterations.builder;
    Value* limit = step != 0 ? limitFor(outside, *counted, (copies - 1) * step) : nullptr;
    Op* whole = outside.append(Loop, loop.operands);
    whole->get<attr::Loop>().unroll = 1;
    for (const Value* argument : loop.body().arguments) module_.addArgument(*whole, argument->type, argument->name);
    Builder body = outside.inside(whole);
    Values arguments = whole->body().arguments;
    if (step == 0) {
      for (int copy = 0; copy < copies; copy++) arguments = iterations.append(body, arguments, false);
      body.continueTo(whole, arguments);
      outside.append(Unreachable);
      return true;
    }

    Value* counter = arguments[counted->argument];
    body.inside(body.guard(body.apply(step > 0 ? Ge : Le, {counter, limit}))).breakTo(whole, arguments);
    for (const Value* argument : arguments) module_.addResult(*whole, argument->type, argument->name);
    for (int copy = 0; copy < copies; copy++) {
      arguments[counted->argument] = plus(body, counter, copy * step);
      arguments = iterations.append(body, arguments, true);
    }
    arguments[counted->argument] = body.add(counter, body.i32(copies * step));
    body.continueTo(whole, arguments);

    loop.operands = whole->results;
    if (counted->start->isConstant() && limit->isConstant())
      loop.operands[counted->argument] = b.i32(firstBeyond(counted->start->bits, limit->bits, copies * step));
    loop.get<attr::Loop>().unroll = 0;
    if (!unrollFully(outside, loop)) {
      loop.get<attr::Loop>().unroll = 1;
      outside.region->ops.push_back(&loop);
    }
    outside.append(Unreachable);
    return true;
  }

 private:
  Value* constantOf(const Value* value, const Knowledge& known) {
    const std::optional<ir::Bits> bits = smallValueGiven(*value, known);
    return bits ? module_.constant(value->type, *bits) : nullptr;
  }

  // For each time that the loop makes its test, the arguments that are constants, with null for the others. Empty
  // unless those end the loop within `most` iterations.
  std::vector<Values> courseOf(const Op& loop, const ir::LoopInfo& info, int most) {
    const Op* test = info.exitTest();
    if (test == nullptr || info.continues().empty()) return {};
    std::vector<Values> course;
    const Values& arguments = loop.body().arguments;
    const Knowledge known = [&](const Value* value) -> std::optional<ir::Bits> {
      if (value->kind != Value::Kind::Argument || value->op != &loop) return std::nullopt;
      const Value* now = course.back()[std::ranges::find(arguments, value) - arguments.begin()];
      return now != nullptr ? std::optional(now->bits) : std::nullopt;
    };
    Values next;
    for (const Value* initial : loop.operands) next.push_back(constantOf(initial, known));
    while (std::ssize(course) <= most) {
      course.push_back(next);
      const Value* leaves = constantOf(test->operands[0], known);
      if (leaves == nullptr) break;
      if (leaves->is(1)) return course;
      for (size_t i = 0; i < next.size(); i++) {
        next[i] = constantOf(info.continues().front()->operands[i], known);
        for (const Op* other : std::span(info.continues()).subspan(1)) {
          if (constantOf(other->operands[i], known) != next[i]) next[i] = nullptr;
        }
      }
    }
    return {};
  }

  // Threads that wait for each other must do so in the same copy, and a second way out leaves little to save.
  static bool isPlain(const Op& loop, const ir::LoopInfo& info) {
    return info.exits().size() == 1 &&
           !holds(loop, [](const Op& op) { return ir::repeats(op) || op.effect() == ir::Effect::Sync; });
  }

  // 0 unless the counter is an int that goes towards its bound by a constant.
  static int stepOf(const ir::CountedLoop& counted) {
    const Value* amount = ir::LoopInfo::step(*counted.increment, counted.variable);
    if (amount->type != ir::kI32 || !amount->isConstant() || std::abs(amount->bits) > kLargestStep) return 0;
    const auto step = static_cast<int>(counted.increment->code == Sub ? -amount->bits : amount->bits);
    const ir::Opcode upwards = step > 0 ? counted.comparison : ir::mirrored(counted.comparison);
    return upwards == Lt || upwards == Le ? step : 0;
  }

  // A counter that has not reached this passes the test, also `span` further on. The clamp keeps it from wrapping.
  static Value* limitFor(Builder& b, const ir::CountedLoop& counted, int span) {
    const int gap = span - (counted.comparison == Le ? 1 : 0) + (counted.comparison == Ge ? 1 : 0);
    if (gap == 0) return counted.bound;
    Value* clamped = span > 0 ? b.apply(Max, {counted.bound, b.i32(INT32_MIN + gap)})
                              : b.apply(Min, {counted.bound, b.i32(INT32_MAX + gap)});
    return plus(b, clamped, -gap);
  }

  static int32_t firstBeyond(int64_t start, int64_t limit, int64_t stride) {
    const int64_t distance = std::max<int64_t>(stride > 0 ? limit - start : start - limit, 0);
    return static_cast<int32_t>(start + ((distance + std::abs(stride) - 1) / std::abs(stride) * stride));
  }

  ir::Module& module_;
  int room_ = kMostGrowth;
  bool changed_ = false;
};

}  // namespace

bool unrollShortLoops(ir::Module& module, ir::Function& function) {
  Unroller unroller(module);
  unroller.visit(function.body, &Unroller::unrollFully);
  return unroller.changed();
}

void unrollLongLoops(ir::Module& module, ir::Function& function) {
  Unroller(module).visit(function.body, &Unroller::unrollPartly);
}

}  // namespace tornado::passes
