#include "passes/math/control.h"

#include <fmt/format.h>

#include <utility>

#include "passes/rewriting/expand.h"

namespace tornado::passes::math {
namespace {

using ir::Op;
using ir::Opcode;

ir::Value* anyLane(Mask mask) {
  if (!mask.value->type.isVector()) return mask.value;
  ir::Builder& builder = mask.code->builder;
  return builder.module.addResult(*builder.append(Opcode::AnyLane, {mask.value}), ir::kBool);
}

Reals selectEach(Mask mask, Reals chosen, const Reals& others) {
  for (size_t i = 0; i < chosen.size(); i++) chosen[i] = select(mask, chosen[i], others[i]);
  return chosen;
}

// The same in a branch that is taken only if the mask has a lane.
Reals selectTaken(Mask mask, const Reals& chosen, const Reals& others) {
  return mask.value->type.isVector() ? selectEach(mask, chosen, others) : chosen;
}

void buildIn(Code& code, ir::Region& region, const std::function<void()>& build) {
  ir::Region* outer = std::exchange(code.builder.region, &region);
  build();
  code.builder.region = outer;
}

Reals callFormula(std::string_view name, bool isRare, const Reals& arguments, const Formula& formula) {
  Code& caller = *arguments[0].code;
  ir::Module& module = caller.builder.module;
  const ir::Type type = arguments[0].value->type;
  const int number = routineNamed(module, fmt::format("{}_{}", name, toString(type)), [&](ir::Function& routine) {
    Code code{ir::Builder(module, routine.body), caller.target, type};
    routine.isRare = isRare;
    routine.parameters.resize(arguments.size());
    for (ir::Value*& parameter : routine.parameters) parameter = module.newValue(type, ir::Value::Kind::Parameter);
    const Reals results = formula(realsOf(code, routine.parameters));
    routine.results.assign(results.size(), type);
    code.builder.append(Opcode::Return, valuesOf(results));
  });
  return realsOf(caller, callRoutine(caller.builder, number, valuesOf(arguments)));
}

}  // namespace

Reals whereRare(Mask isRare, const Reals& usual, const std::function<Reals()>& instead) {
  if (isRare.value->isConstant()) return isRare.value->is(0) ? usual : instead();
  Code& code = *isRare.code;
  Op* branch = code.builder.append(Opcode::If, {anyLane(isRare)});
  branch->get<attr::If>().isRare = true;
  buildIn(code, branch->regions[0],
          [&] { code.builder.breakTo(branch, valuesOf(selectTaken(isRare, instead(), usual))); });
  code.builder.inside(branch, 1).breakTo(branch, valuesOf(usual));
  for (const Real& result : usual) code.builder.module.addResult(*branch, result.value->type);
  return realsOf(code, branch->results);
}

Reals whereRareAndShort(Mask isRare, const Reals& usual, const std::function<Reals()>& instead) {
  return isRare.code->isForGpu() ? selectEach(isRare, instead(), usual) : whereRare(isRare, usual, instead);
}

Real repeat(Real start, const std::function<Mask(Real)>& goesOn, const std::function<Real(Real)>& next) {
  Code& code = *start.code;
  ir::Builder& builder = code.builder;
  Op* loop = builder.append(Opcode::Loop, {start.value});
  const Real x(&code, builder.module.addArgument(*loop, start.value->type));
  buildIn(code, loop->body(), [&] {
    const Mask isBusy = goesOn(x);
    Op* again = builder.guard(anyLane(isBusy));
    buildIn(code, again->body(), [&] { builder.continueTo(loop, valuesOf(selectTaken(isBusy, {next(x)}, {x}))); });
    builder.breakTo(loop, {x.value});
  });
  return {&code, builder.module.addResult(*loop, start.value->type)};
}

Reals call(std::string_view name, const Reals& arguments, const Formula& formula) {
  return callFormula(name, false, arguments, formula);
}

Reals callRare(std::string_view name, const Reals& arguments, const Formula& formula) {
  return callFormula(name, true, arguments, formula);
}

}  // namespace tornado::passes::math
