#include "passes/schedule/steps/sink.h"

#include <algorithm>

#include "passes/rewriting/clone.h"
#include "passes/schedule/steps/loop_parts.h"
#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Memory;
using ir::Op;
using ir::Value;

class Sinker {
 public:
  Sinker(LoopNest& nest, Op& outer, Op& inner)
      : nest_(nest), outer_(outer), inner_(inner), length_(requireShort(outer)), inside_(definedIn({{&outer}})) {}

  void run() {
    const std::span<Op* const> work = workOf(outer_);
    const size_t place = std::ranges::find(work, &inner_) - work.begin();
    require(place < work.size(), "the second loop is not directly in the first");
    ir::Region made;
    Builder b(nest_.module, made, outer_.location);
    ValueMap hoisted;
    Value* begin = recompute(b, ir::beginOf(inner_), inside_, hoisted);
    Value* end = recompute(b, ir::endOf(inner_), inside_, hoisted);
    require(begin != nullptr && end != nullptr, "the bounds of the second loop depend on the first");

    ForLoop before = beginPart(b, "_before");
    Cloner first{nest_.module, {{ir::counterOf(outer_), before.counter}}};
    first.append(before.op->body(), work.first(place));
    prologue_ = first.values;
    for (Value* initial : ir::initialValuesOf(inner_)) carried_.push_back(keep(before, lookUp(prologue_, initial)));

    ForLoop steps(b, nameOf(inner_), begin, end);
    ForLoop each = beginPart(steps.body, "");
    Cloner step = enter(before, each, inner_.body().ops, ir::carriedBy(inner_));
    step.values[ir::counterOf(inner_)] = steps.counter;
    step.append(each.op->body(), workOf(inner_));
    for (size_t i = 0; i < carried_.size(); i++)
      storeValue(each.body, carried_[i], each.counter, lookUp(step.values, nextValuesOf(inner_)[i]));
    each.end();
    steps.end();

    ForLoop after = beginPart(b, "_after");
    enter(before, after, work.subspan(place + 1), inner_.results).append(after.op->body(), work.subspan(place + 1));
    after.end();
    before.end();
    nest_.replace(outer_, made.ops);
    nest_.simplify();
  }

 private:
  ForLoop beginPart(Builder& b, const char* suffix) const {
    return {b, nameOf(outer_) + suffix, b.i32(0), ir::endOf(outer_), {}, kParallel};
  }

  Memory* keep(ForLoop& part, Value* value) const {
    Memory* array = newArrayFor(nest_.module, value, "kept", ir::Space::Private, length_);
    storeValue(part.body, array, part.counter, value);
    return array;
  }

  // Gives a later part what its ops need of the first, and the carried values under the names in `current`.
  Cloner enter(ForLoop& before, ForLoop& part, std::span<Op* const> ops, std::span<Value* const> current) {
    Cloner cloner{nest_.module, {{ir::counterOf(outer_), part.counter}}};
    for (size_t i = 0; i < carried_.size(); i++)
      cloner.values[current[i]] = loadValue(part.body, carried_[i], part.counter, current[i]);
    for (Value* value : freeValues(ops)) {
      if (!prologue_.contains(value) || recompute(part.body, value, inside_, cloner.values) != nullptr) continue;
      Memory*& array = kept_[value];
      if (array == nullptr) array = keep(before, prologue_.at(value));
      cloner.values[value] = loadValue(part.body, array, part.counter, value);
    }
    return cloner;
  }

  LoopNest& nest_;
  Op& outer_;
  Op& inner_;
  int length_;
  ValueSet inside_;
  ValueMap prologue_;  // the copies of what comes before the inner loop
  std::vector<Memory*> carried_;
  std::unordered_map<const Value*, Memory*> kept_;
};

}  // namespace

void sink(LoopNest& nest, const Arguments& arguments) {
  const std::vector<Op*> loops = arguments.loops();
  require(loops.size() == 2, "it takes two loops");
  Op& outer = *loops[0];
  requireSequential(nest, outer);
  require(isParallel(outer), "the first loop's iterations depend on each other");
  require(scratchOf(nest, outer).empty(), "its iterations have arrays of their own");
  Sinker(nest, outer, *loops[1]).run();
}

}  // namespace tornado::passes::steps
