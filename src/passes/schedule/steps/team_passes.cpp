#include "passes/schedule/steps/team_passes.h"

#include <algorithm>
#include <utility>

#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {

using ir::Builder;
using ir::Op;
using ir::Region;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

Values inEach(std::span<const Pass> passes, const Values& values) {
  Values all;
  for (const Pass& pass : passes) {
    for (Value* value : values) all.push_back(lookUp(pass.cloner.values, value));
  }
  return all;
}

void appendPasses(Region& region, std::span<Op* const> ops, std::span<Pass> passes, const TeamArrays& arrays) {
  ir::Module& module = passes[0].cloner.module;
  const auto isAlike = [&](Value* value) {
    return std::cmp_equal(std::ranges::count(inEach(passes, {value}), lookUp(passes[0].cloner.values, value)),
                          passes.size());
  };
  const auto endsItself = [](const Op& op) {
    return runsToItsEnd(op.regions[0], op) && runsToItsEnd(op.regions[1], op);
  };
  for (Op* op : ops) {
    if (passes.size() > 1 && op->code == If && isAlike(op->operands[0]) && endsItself(*op)) {
      Builder b(module, region, op->location);
      Op* choice = b.append(If, {lookUp(passes[0].cloner.values, op->operands[0])});
      for (const int arm : {0, 1}) {
        const std::vector<Op*>& own = op->regions[arm].ops;
        appendPasses(choice->regions[arm], std::span(own).first(own.size() - 1), passes, arrays);
        b.inside(choice, arm).breakTo(choice, inEach(passes, own.back()->operands));
      }
      for (Pass& pass : passes) {
        for (const Value* result : op->results)
          pass.cloner.values[result] = module.addResult(*choice, result->type, result->name);
      }
      continue;
    }
    const bool isShared = op->isPure() && std::ranges::all_of(op->operands, isAlike);
    for (Pass& pass : passes.first(isShared ? 1 : passes.size())) {
      Region copy{.ops = {pass.cloner.copy(*op)}};
      arrays.redirect(copy, pass.slot);
      region.ops.insert(region.ops.end(), copy.ops.begin(), copy.ops.end());
    }
    for (Pass& pass : passes.first(isShared ? passes.size() : 0))
      pass.cloner.values[op->result()] = passes[0].cloner.values.at(op->result());
  }
}

}  // namespace tornado::passes::steps
