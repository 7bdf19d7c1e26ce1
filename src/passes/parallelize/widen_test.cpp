#include "passes/parallelize/widen_test.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "passes/rewriting/clone.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool isComputed(const Value* value) { return value->kind == Value::Kind::Result && value->op->isPure(); }

void addSources(const Value* value, ValueSet& sources) {
  if (!sources.insert(value).second || !isComputed(value)) return;
  for (const Value* operand : value->op->operands) addSources(operand, sources);
}

class Widener {
 public:
  Widener(ir::Module& module, ir::Function& test, std::vector<Value*>& arguments)
      : test_(test), arguments_(arguments), builder_(module, test.body) {}

  void run(const std::vector<const ir::CountedLoop*>& loops) {
    const std::vector<Value*> parameters = std::exchange(test_.parameters, {});
    const std::vector<Value*> arguments = std::exchange(arguments_, {});
    std::vector<Op*> body = std::exchange(test_.body.ops, {});
    Op* end = body.back();
    body.pop_back();

    std::vector<std::pair<Op*, Value*>> opened;
    opened.reserve(loops.size());
    for (const ir::CountedLoop* counted : loops) opened.push_back(open(*counted));
    ValueMap inTest;
    for (size_t i = 0; i < parameters.size(); i++) inTest[parameters[i]] = bring(arguments[i]);
    substitute(body, inTest);
    builder_.region->ops.insert(builder_.region->ops.end(), body.begin(), body.end());
    for (const auto& [loop, next] : opened) builder_.inside(loop).continueTo(loop, {next});
    test_.body.ops.push_back(end);
  }

 private:
  // Gives the loop, and its counter's next value.
  std::pair<Op*, Value*> open(const ir::CountedLoop& counted) {
    Value* bound = bring(counted.bound);
    Value* step = bring(ir::LoopInfo::step(*counted.increment, counted.variable));
    Op* loop = builder_.append(Loop, {bring(counted.start)});
    Value* counter = builder_.module.addArgument(*loop, counted.variable->type, counted.variable->name);
    brought_[counted.variable] = counter;
    counters_.insert(counted.variable);
    builder_.region = &loop->body();
    builder_.inside(builder_.guard(builder_.negate(builder_.apply(counted.comparison, {counter, bound}))))
        .breakTo(loop);
    return {loop, builder_.apply(counted.increment->code, {counter, step})};
  }

  Value* bring(Value* onHost) {
    if (onHost->isConstant() || brought_.contains(onHost)) return lookUp(brought_, onHost);
    ValueSet sources;
    addSources(onHost, sources);
    if (std::ranges::none_of(counters_, [&](const Value* counter) { return sources.contains(counter); })) {
      arguments_.push_back(onHost);
      return brought_[onHost] = test_.parameters.emplace_back(
                 builder_.module.newValue(onHost->type, Value::Kind::Parameter, nullptr, onHost->name));
    }
    Op* twin = copyHead(builder_.module, *onHost->op);
    for (Value*& operand : twin->operands) operand = bring(operand);
    builder_.region->ops.push_back(twin);
    return brought_[onHost] = builder_.module.addResult(*twin, onHost->type, onHost->name);
  }

  ir::Function& test_;
  std::vector<Value*>& arguments_;
  ir::Builder builder_;
  ValueMap brought_;
  ValueSet counters_;
};

}  // namespace

bool widenTest(ir::Module& module, ir::Function& test, std::vector<Value*>& arguments,
               std::span<const ir::CountedLoop> loops) {
  ValueSet sources;
  for (const Value* argument : arguments) addSources(argument, sources);
  std::vector<const ir::CountedLoop*> followed;
  for (const ir::CountedLoop& counted : std::views::reverse(loops)) {
    if (!sources.contains(counted.variable)) continue;
    followed.insert(followed.begin(), &counted);
    for (const Value* part : {counted.start, counted.bound, counted.increment->result()}) addSources(part, sources);
  }
  if (!followed.empty()) Widener(module, test, arguments).run(followed);
  return !followed.empty();
}

}  // namespace tornado::passes
