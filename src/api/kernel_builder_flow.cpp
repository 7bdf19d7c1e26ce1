// Branches and loops. A loop first carries every variable, and when it ends it drops those that it never changed.
#include "api/kernel_builder.h"
#include "passes/rewrite.h"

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
    beginLoop(nullptr, nullptr);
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
  scopes_.push_back({.id = ++regionCount_, .op = op, .region = &op->body(), .before = variables_});
}

void KernelBuilder::beginElse() {
  Scope& scope = scopes_.back();
  if (scope.op == nullptr || scope.op->code != Opcode::If || scope.region != &scope.op->body()) {
    refuse("This 'else' has no 'if'");
  }
  scope.then = std::exchange(variables_, scope.before);
  scope.region = &scope.op->regions[1];
  scope.id = ++regionCount_;
}

void KernelBuilder::endIf() {
  if (scopes_.back().region == &scopes_.back().op->body()) beginElse();
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  variables_.resize(scope.before.size());
  std::vector<Value*> fromThen;
  std::vector<Value*> fromElse;
  for (size_t slot = 0; slot < variables_.size(); ++slot) {
    if (scope.then[slot] == variables_[slot]) continue;
    fromThen.push_back(scope.then[slot]);
    fromElse.push_back(variables_[slot]);
    variables_[slot] = module_.addResult(*scope.op, variables_[slot]->type);
  }
  here().inside(scope.op, 0).breakTo(scope.op, std::move(fromThen));
  here().inside(scope.op, 1).breakTo(scope.op, std::move(fromElse));
}

// The counter, if there is one, comes after the variables among the loop's arguments.
Value* KernelBuilder::beginLoop(Value* start, Value* step) {
  Op* loop = here().append(Opcode::Loop, variables_);
  open(loop);
  for (Value*& variable : variables_) variable = module_.addArgument(*loop, variable->type);
  if (start == nullptr) return nullptr;
  scopes_.back().step = step;
  loop->operands.push_back(start);
  return module_.addArgument(*loop, ir::kI32, "i");
}

tornado_value KernelBuilder::beginCountedLoop(Operands operands, bool isParallel) {
  expect(3, operands);
  Value* start = valueOf(operands[0], ir::kI32);
  Value* end = valueOf(operands[1], ir::kI32);
  Value* step = valueOf(operands[2], ir::kI32);
  if (step->is(0)) refuse("A loop's step cannot be 0");
  Value* counter = beginLoop(start, step);
  scopes_.back().op->markedParallel = isParallel;
  const bool countsDown = step->isConstant() && step->bits < 0;
  jumpIf(here().apply(countsDown ? Opcode::Le : Opcode::Ge, {counter, end}), Opcode::Break);
  return add(counter);
}

void KernelBuilder::jump(ir::Builder builder, Opcode code, Scope& loop) {
  std::vector<Value*> values(variables_.begin(), variables_.begin() + std::ssize(loop.before));
  if (code == Opcode::Continue && loop.step != nullptr) {
    values.push_back(builder.add(loop.op->body().arguments.back(), loop.step));
  }
  loop.jumps.emplace_back(builder.append(code, std::move(values)))->target = loop.op;
}

void KernelBuilder::jumpIf(Value* condition, Opcode code) {
  const auto isLoop = [](const Scope& scope) { return scope.op != nullptr && scope.op->code == Opcode::Loop; };
  const auto loop = std::find_if(scopes_.rbegin(), scopes_.rend(), isLoop);
  if (loop == scopes_.rend()) refuse("'{}' is not in a loop", operation_);
  jump(here().inside(here().guard(condition)), code, *loop);
}

void KernelBuilder::endLoop() {
  if (std::ranges::count(scopes_.back().jumps, Opcode::Break, &Op::code) == 0) refuse("This loop has no 'break_if'");
  jump(here(), Opcode::Continue, scopes_.back());
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  Op& loop = *scope.op;
  variables_ = scope.before;

  passes::ValueMap unchanged;
  for (size_t slot = 0, place = 0; slot < variables_.size(); ++slot) {
    const Value* argument = loop.body().arguments[place];
    if (std::ranges::any_of(scope.jumps, [&](const Op* jump) { return jump->operands[place] != argument; })) {
      variables_[slot] = module_.addResult(loop, argument->type);
      ++place;
      continue;
    }
    unchanged[argument] = variables_[slot];
    const auto drop = [&](std::vector<Value*>& values) {
      values.erase(values.begin() + static_cast<ptrdiff_t>(place));
    };
    drop(loop.operands);
    drop(loop.body().arguments);
    for (Op* jump : scope.jumps) drop(jump->operands);
  }
  if (!unchanged.empty()) passes::substitute(loop.body().ops, unchanged);
}

}  // namespace tornado::api
