// Branches and loops. A loop first carries each variable that it uses, and when it ends it drops those that it never
// changed. The variables that it does not use cost it nothing.
#include "api/kernel_builder.h"
#include "ir/limits.h"

namespace tornado::api {

using ir::Op;
using ir::Opcode;
using ir::Value;

std::optional<tornado_value> KernelBuilder::control(std::string_view operation, Operands operands) {
  if (operation == "for" || operation == "parallel_for") return beginCountedLoop(operands, operation != "for");

  if (operation == "if" || operation == "break_if" || operation == "continue_if" || operation == "return_if") {
    expect(1, operands);
    Value* condition = valueOf(operands[0], ir::kBool);
    if (operation == "if") {
      open(here().append(Opcode::If, {condition}));
    } else if (operation == "return_if") {
      here().inside(here().guard(condition)).append(Opcode::Return);
    } else {
      jumpIf(condition, operation == "break_if" ? Opcode::Break : Opcode::Continue);
    }
    return 0;
  }

  if (operation != "loop" && operation != "else" && operation != "end") return std::nullopt;
  expect(0, operands);
  if (operation == "loop") {
    open(here().append(Opcode::Loop));
  } else if (operation == "else") {
    beginElse();
  } else if (scopes_.size() == 1) {
    refuse("There is no loop or branch to end");
  } else if (scopes_.back().op->code == Opcode::If) {
    endIf();
  } else {
    endLoop();
  }
  return 0;
}

void KernelBuilder::open(Op* op) {
  // A jump's own branch needs one more level.
  if (scopes_.size() >= ir::kMaxNesting) {
    here().region->ops.pop_back();
    refuse("Loops and branches nest more than {} deep", ir::kMaxNesting);
  }
  scopes_.push_back({.id = ++regionCount_, .op = op, .region = &op->body(), .outerVariables = variables_.size()});
}

// A scope's first use of a variable finds it as it was on entry, since nothing in the scope can have changed it.
Value*& KernelBuilder::variable(size_t slot) {
  const auto knows = [&](const Scope& scope) { return slot >= scope.outerVariables || scope.before.contains(slot); };
  for (auto scope = std::find_if(scopes_.rbegin(), scopes_.rend(), knows).base(); scope != scopes_.end(); ++scope) {
    Value*& present = variables_[slot];
    scope->before[slot] = present;
    if (scope->op->code == Opcode::Loop)
      present = scope->arguments[slot] = module_.newValue(present->type, Value::Kind::Argument, scope->op);
  }
  return variables_[slot];
}

Value* KernelBuilder::lasting(Value* value) const {
  while (unchanged_.contains(value)) value = unchanged_.at(value);
  return value;
}

KernelBuilder::Values KernelBuilder::presentValues(const Scope& scope) const {
  Values values = scope.before;
  for (auto& [slot, value] : values) value = variables_[slot];
  return values;
}

void KernelBuilder::beginElse() {
  Scope& scope = scopes_.back();
  if (scope.op == nullptr || scope.op->code != Opcode::If || scope.region != &scope.op->body()) {
    refuse("This 'else' has no 'if'");
  }
  scope.then = presentValues(scope);
  variables_.resize(scope.outerVariables);
  for (const auto& [slot, value] : scope.before) variables_[slot] = value;
  scope.region = &scope.op->regions[1];
  scope.id = ++regionCount_;
}

void KernelBuilder::endIf() {
  if (scopes_.back().region == &scopes_.back().op->body()) beginElse();
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  variables_.resize(scope.outerVariables);
  std::vector<Value*> fromThen;
  std::vector<Value*> fromElse;
  for (const auto& [slot, before] : scope.before) {
    Value* then = scope.then.contains(slot) ? scope.then.at(slot) : before;
    if (then == variables_[slot]) continue;
    fromThen.push_back(then);
    fromElse.push_back(variables_[slot]);
    variables_[slot] = module_.addResult(*scope.op, then->type);
  }
  here().inside(scope.op, 0).breakTo(scope.op, std::move(fromThen));
  here().inside(scope.op, 1).breakTo(scope.op, std::move(fromElse));
}

tornado_value KernelBuilder::beginCountedLoop(Operands operands, bool isParallel) {
  expect(3, operands);
  Value* start = valueOf(operands[0], ir::kI32);
  Value* end = valueOf(operands[1], ir::kI32);
  Value* step = valueOf(operands[2], ir::kI32);
  if (step->is(0)) refuse("A loop's step cannot be 0");
  Op* loop = here().append(Opcode::Loop, {start});
  open(loop);
  loop->get<attr::Loop>().isMarked = isParallel;
  scopes_.back().step = step;
  Value* counter = scopes_.back().counter = module_.addArgument(*loop, ir::kI32, "i");
  const bool countsDown = step->isConstant() && step->bits < 0;
  jumpIf(here().apply(countsDown ? Opcode::Le : Opcode::Ge, {counter, end}), Opcode::Break);
  return add(counter);
}

void KernelBuilder::jump(ir::Builder builder, Opcode code, Scope& loop) {
  std::vector<Value*> counters;
  if (code == Opcode::Continue && loop.counter != nullptr) counters.push_back(builder.add(loop.counter, loop.step));
  loop.jumps.emplace_back(builder.append(code, std::move(counters)), presentValues(loop)).op->target = loop.op;
}

void KernelBuilder::jumpIf(Value* condition, Opcode code) {
  const auto isLoop = [](const Scope& scope) { return scope.op != nullptr && scope.op->code == Opcode::Loop; };
  const auto loop = std::find_if(scopes_.rbegin(), scopes_.rend(), isLoop);
  if (loop == scopes_.rend()) refuse("'{}' is not in a loop", operation_);
  jump(here().inside(here().guard(condition)), code, *loop);
}

// The variables go in front of the counter, which the loop and its jumps have already.
void KernelBuilder::endLoop() {
  if (std::ranges::none_of(scopes_.back().jumps, [](const Jump& jump) { return jump.op->code == Opcode::Break; }))
    refuse("This loop has no 'break_if'");
  jump(here(), Opcode::Continue, scopes_.back());
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  Op& loop = *scope.op;
  variables_.resize(scope.outerVariables);

  for (const auto& [slot, argument] : scope.arguments) {
    const auto passedBy = [&](const Jump& jump) {
      return jump.values.contains(slot) ? jump.values.at(slot) : argument;
    };
    if (std::ranges::all_of(scope.jumps, [&](const Jump& jump) { return passedBy(jump) == argument; })) {
      unchanged_[argument] = variables_[slot] = scope.before.at(slot);
      continue;
    }
    const auto pass = [&](std::vector<Value*>& values, Value* value) {
      values.insert(values.begin() + std::ssize(loop.results), value);
    };
    pass(loop.operands, scope.before.at(slot));
    pass(loop.body().arguments, argument);
    for (const Jump& jump : scope.jumps) pass(jump.op->operands, passedBy(jump));
    variables_[slot] = module_.addResult(loop, argument->type);
  }
}

}  // namespace tornado::api
