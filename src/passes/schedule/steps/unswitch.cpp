#include "passes/schedule/steps/unswitch.h"

#include <algorithm>

#include "passes/analysis/extremes.h"
#include "passes/rewriting/clone.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// The way that most iterations are likely to go: the one that does the work.
bool usuallyHolds(const Op& choice) {
  if (choice.code == If) return weightOf(choice.regions[0].ops) >= weightOf(choice.regions[1].ops);
  return choice.operands[1]->kind == Value::Kind::Result || choice.operands[2]->kind != Value::Kind::Result;
}

class Tests {
 public:
  Tests(Extremes& extremes, ir::Builder& builder)
      : all(builder.boolean(true)), extremes_(extremes), builder_(builder) {}

  void add(Value* condition, bool holds) {
    if (!extremes_.varies(condition) || condition->kind != Value::Kind::Result || outcomes.contains(condition)) return;
    const Op& test = *condition->op;
    if (test.code == Not) return add(test.operands[0], !holds);
    if (test.code == And || test.code == Or) {
      for (Value* part : test.operands) add(part, holds);
      return;
    }
    if (test.code == Eq || test.code == Ne) holds = test.code == Ne;
    if (Value* everywhere = extremes_.throughout(condition, holds)) {
      all = builder_.apply(And, {all, everywhere});
      outcomes[condition] = builder_.boolean(holds);
    }
  }

  Value* all;  // implies the outcomes
  ValueMap outcomes;

 private:
  Extremes& extremes_;
  ir::Builder& builder_;
};

}  // namespace

void unswitch(LoopNest& nest, const Arguments& arguments) {
  constexpr size_t kMostLoops = 32;
  constexpr int kMostWeight = 20'000;
  Op& loop = arguments.loop(0);
  std::vector<Op*> spanned = loopsIn(loop.body());
  spanned.push_back(&loop);
  for (const Op* inner : spanned) require(bindingOf(*inner) == ir::Binding::Serial, "it has a loop that is bound");
  std::ranges::copy_if(nest.around(loop), std::back_inserter(spanned), [](const Op* op) {
    return op->code == For && isParallel(*op) && bindingOf(*op) != ir::Binding::Groups &&
           bindingOf(*op) != ir::Binding::Grid;
  });
  require(spanned.size() <= kMostLoops && weightOf(workOf(loop)) <= kMostWeight, "the code would be too long");

  ir::Region made;
  ir::Builder b(nest.module, made, loop.location);
  Extremes extremes(nest.version, b, loop, spanned);
  Tests tests(extremes, b);
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.code == If || op.code == Select) tests.add(op.operands[0], usuallyHolds(op));
  });
  require(!tests.outcomes.empty() && !tests.all->is(0), "it has no test that could go the same way throughout");

  Op* choice = b.append(If, {tests.all});
  for (const Value* result : loop.results) nest.module.addResult(*choice, result->type, result->name);
  for (const int arm : {0, 1}) {
    Cloner cloner{nest.module};
    Op* copy = choice->regions[arm].ops.emplace_back(cloner.copy(loop));
    b.inside(choice, arm).breakTo(choice, copy->results);
    if (arm == 1) {
      ir::counterOf(*copy)->name += "_edge";
      copy->get<attr::For>().unroll = 1;
      continue;
    }
    ValueMap decided;
    for (const auto& [test, outcome] : tests.outcomes)
      decided[cloner.values.contains(test) ? cloner.values[test] : test] = outcome;
    substitute(copy->body().ops, decided);
  }
  nest.replace(loop, made.ops, choice->results);
  nest.simplify();
}

}  // namespace tornado::passes::steps
