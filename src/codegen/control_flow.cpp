// The printer's regions and jumps, as the `for`, `if`, `break` and `continue` that a person would write. A jump that C
// has no statement for is a `goto`.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/printer.h"
#include "ir/fold.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using ir::Opcode;

constexpr size_t kMostStatementsOnALine = 3;

}  // namespace

void Printer::region(const ir::Region& region) {
  statements(region, &region == &kernel_.body && kernel_.results.empty() ? Tail{{Opcode::Return, nullptr}} : Tail{});
}

void Printer::statements(const ir::Region& region, const Tail& tail, size_t first) {
  const Op& end = *region.terminator();
  for (size_t i = first; i < region.ops.size(); i++) {
    const Op& op = *region.ops[i];
    if (!layout_.isStatement(op)) continue;
    location_ = op.location;
    needsExactLine_ = op.memory != nullptr || op.effect() == ir::Effect::Sync;
    if (dialect_.statement(op, *this)) continue;
    if (op.isTerminator()) {
      jump(op, tail);
    } else if (op.effect() == ir::Effect::Control) {
      // When only a silent jump follows, the nested regions end where this one does.
      const bool isLast = std::none_of(region.ops.begin() + i + 1, region.ops.end() - 1,
                                       [&](const Op* later) { return layout_.isStatement(*later); });
      const bool endsSilently =
          isLast && (end.code == Opcode::Unreachable ||
                     (std::ranges::count(tail, Jump{end.code, end.target}) != 0 && movesOf(end).empty()));
      control(op, endsSilently ? tail : Tail{});
    } else {
      statement(op);
    }
  }
}

void Printer::declareResults(const Op& op) {
  for (const ir::Value* result : op.results) {
    if (!spellings_.contains(result)) plainLine(fmt::format("{} {};", dialect_.typeName(result->type), name(result)));
  }
}

// C++ forbids a jump past a declaration that is still in scope at the label.
void Printer::braceFrom(size_t firstLine) {
  for (size_t i = firstLine; i < lines_.size(); i++) lines_[i].depth++;
  lines_.insert(lines_.begin() + firstLine, {depth_, "{"});
  plainLine("}");
}

void Printer::control(const Op& op, Tail tail) {
  tail.push_back({Opcode::Break, &op});
  scopes_.push_back({&op});
  if (op.code == Opcode::Loop) {
    loop(op);
  } else if (op.code == Opcode::If) {
    declareResults(op);
    branch(op, tail);
  } else {
    declareResults(op);
    const size_t firstLine = lines_.size();
    statements(op.body(), tail);
    if (!scopes_.back().breakLabel.empty()) braceFrom(firstLine);
  }
  if (!scopes_.back().breakLabel.empty()) plainLine(scopes_.back().breakLabel + ":;");
  scopes_.pop_back();
}

void Printer::branch(const Op& op, const Tail& tail) {
  const auto arm = [&](int index) {
    std::vector<Line> outer = std::exchange(lines_, {});
    depth_++;
    statements(op.regions[index], tail);
    depth_--;
    return std::exchange(lines_, std::move(outer));
  };
  Expression condition = value(op.operands[0]);
  std::vector<Line> first = arm(0);
  std::vector<Line> second = arm(1);
  if (first.empty() && second.empty()) return;
  if (first.empty()) {
    std::swap(first, second);
    condition = opposite(op.operands[0]);
  }
  location_ = op.location;
  if (const std::string rare = second.empty() ? onOneLine(op, first) : ""; !rare.empty()) {
    plainLine(fmt::format("if ({}) {}", condition.text, rare));
    return;
  }
  if (first.size() == 1 && second.empty() && ir::guardedJump(op) != nullptr) {
    line(fmt::format("if ({}) {}", condition.text, first[0].text));
    return;
  }
  line(fmt::format("if ({}) {{", condition.text));
  lines_.insert(lines_.end(), first.begin(), first.end());
  if (!second.empty()) plainLine("} else {");
  lines_.insert(lines_.end(), second.begin(), second.end());
  plainLine("}");
}

// What seldom happens, as when a check fails, should take little room. Empty if the arm is not of that kind.
std::string Printer::onOneLine(const Op& branch, const std::vector<Line>& arm) const {
  const std::vector<Op*>& ops = branch.body().ops;
  const bool isFlat = std::ranges::all_of(ops, [](const Op* op) { return op->regions.empty(); });
  const bool declares =
      std::ranges::any_of(ops, [&](const Op* op) { return !op->results.empty() && layout_.isStatement(*op); });
  if (!branch.is(&attr::If::isRare) || !isFlat || declares || arm.empty() || arm.size() > kMostStatementsOnALine)
    return "";
  if (arm.size() == 1) return arm[0].text;
  const bool returnsAfterCall = arm.size() == 2 && arm[1].text == "return;" && ops.end()[-2]->code == Opcode::Call;
  if (returnsAfterCall && dialect_.isCpp()) return "return " + arm[0].text;
  std::string text = "{ ";
  for (const Line& line : arm) text += line.text + ' ';
  return text + '}';
}

Expression Printer::opposite(const ir::Value* condition) {
  if (!layout_.isInlined(condition)) return prefix("!", value(condition));
  Op test = *condition->op;
  if (test.code == Opcode::Not) return value(test.operands[0]);
  if (test.code == Opcode::Or) return infix(opposite(test.operands[0]), "&&", opposite(test.operands[1]));
  if (test.code == Opcode::ULt)
    return dialect_.unsignedComparison(test, wrapping(test.operands[0]), ">=", wrapping(test.operands[1]));
  if (test.code < Opcode::Eq || test.code > Opcode::Ge ||
      (test.code > Opcode::Ne && test.operands[0]->type.isFloat())) {
    return prefix("!", value(condition));
  }
  test.code = ir::inverted(test.code);
  return spell(test);
}

// A result that the loop's first exit takes from an argument lives in that argument's variable.
void Printer::shareResultsWithArguments(const Op& loop) {
  const Op* exit = nullptr;
  ir::walk(loop.body(), [&](const Op& op) {
    if (exit == nullptr && op.code == Opcode::Break && op.target == &loop) exit = &op;
  });
  for (size_t i = 0; exit != nullptr && i < loop.results.size(); i++) {
    const ir::Value* source = exit->operands[i];
    const bool isFirst = std::ranges::find(exit->operands, source) == exit->operands.begin() + i;
    if (source->op == &loop && isFirst) bind(loop.results[i], {name(source)});
  }
}

std::string Printer::stepOf(const ForLoop& loop, const ir::Value* variable, bool isUnsigned) {
  const Op& increment = *loop.increment;
  const std::string& counter = name(variable);
  if (!isUnsigned && !increment.is(&attr::Arithmetic::neverOverflows))
    return fmt::format("{} = {}", counter, spell(increment).text);
  const ir::Value* step = ir::LoopInfo::step(increment, variable);
  const bool adds = increment.code == Opcode::Add;
  if (step->is(1) || step->is(-1)) return counter + (step->is(1) == adds ? "++" : "--");
  return fmt::format("{} {}= {}", counter, adds ? '+' : '-', (isUnsigned ? wrapping(step) : value(step)).text);
}

void Printer::loop(const Op& op) {
  const std::vector<ir::Value*>& arguments = op.body().arguments;
  const ForLoop* counted = layout_.forLoop(op);
  const ir::Value* counter = counted != nullptr ? arguments[counted->argument] : nullptr;
  const std::vector<Op*>& ops = op.body().ops;
  const auto first = std::ranges::find_if(ops, [&](const Op* inner) { return layout_.isStatement(*inner); });
  const bool testInHead = counted != nullptr && *first == counted->exitTest;
  const bool counterIsLocal =
      testInHead && std::ranges::count(ir::guardedJump(*counted->exitTest)->operands, counter) == 0;
  for (size_t i = 0; i < arguments.size(); i++) {
    if (!counterIsLocal || arguments[i] != counter) define(arguments[i], wrapping(op.operands[i]));
  }
  shareResultsWithArguments(op);
  declareResults(op);
  if (!pragma_.empty()) plainLine(std::exchange(pragma_, {}));
  if (counted == nullptr) {
    open("while (true)");
  } else {
    const bool isUnsigned = counterIsLocal && counted->isUnsigned;
    if (isUnsigned) bind(counter, {name(counter), Precedence::Primary, "int"});
    std::string start;
    if (counterIsLocal) {
      start = fmt::format("{} {} = {}", isUnsigned ? "unsigned" : dialect_.typeName(counter->type), name(counter),
                          wrapping(op.operands[counted->argument]).text);
    }
    const std::string test = testInHead ? " " + opposite(counted->exitTest->operands[0]).text : "";
    open(fmt::format("for ({};{}; {})", start, test, stepOf(*counted, counter, isUnsigned)));
  }
  iteration(op, testInHead ? first - ops.begin() + 1 : 0);
  close();
}

void Printer::iteration(const Op& op, size_t first) {
  const size_t firstLine = lines_.size();
  statements(op.body(), {{Opcode::Continue, &op}}, first);
  if (scopes_.back().continueLabel.empty()) return;
  braceFrom(firstLine);
  plainLine(scopes_.back().continueLabel + ":;");
}

std::vector<Printer::Move> Printer::movesOf(const Op& jump) {
  std::vector<Move> moves;
  if (jump.code == Opcode::Return) return moves;
  const ForLoop* counted = jump.code == Opcode::Continue ? layout_.forLoop(*jump.target) : nullptr;
  for (size_t i = 0; i < jump.operands.size(); i++) {
    if (counted != nullptr && i == counted->argument) continue;
    const ir::Value* destination =
        (jump.code == Opcode::Break ? jump.target->results : jump.target->body().arguments)[i];
    const auto source = spellings_.find(jump.operands[i]);
    if (source == spellings_.end() || source->second.text != name(destination))
      moves.push_back({destination, jump.operands[i]});
  }
  return moves;
}

bool Printer::reads(const ir::Value* expression, const std::string& variable) {
  if (expression->isConstant()) return false;
  if (!layout_.isInlined(expression)) return name(expression) == variable;
  return std::ranges::any_of(expression->op->operands,
                             [&](const ir::Value* operand) { return reads(operand, variable); });
}

// Every source sees the old values: a variable is assigned only once no other move needs it, and cycles use a copy.
void Printer::assignAtOnce(std::vector<Move> moves) {
  std::vector<Move> copied;
  while (!moves.empty()) {
    auto ready = std::ranges::find_if(moves, [&](const Move& move) {
      return std::ranges::none_of(
          moves, [&](const Move& other) { return &other != &move && reads(other.source, name(move.destination)); });
    });
    if (ready != moves.end()) {
      assign(name(ready->destination), wrapping(ready->source));
    } else {
      ready = moves.begin();
      const ir::Value& copy =
          copies_.emplace_back(ir::Value{.type = ready->source->type, .name = "next_" + name(ready->destination)});
      define(&copy, wrapping(ready->source));
      copied.push_back({ready->destination, &copy});
    }
    moves.erase(ready);
  }
  for (const Move& move : copied) assign(name(move.destination), wrapping(move.source));
}

void Printer::jump(const Op& op, const Tail& tail) {
  if (op.code == Opcode::Unreachable) return;
  if (op.code == Opcode::Return && !op.operands.empty())
    return line(fmt::format("return {};", wrapping(op.operands[0]).text));
  // A jump's own line says nothing about the values that it passes.
  const size_t firstMove = lines_.size();
  assignAtOnce(movesOf(op));
  for (size_t i = firstMove; i < lines_.size(); i++) {
    if (!lines_[i].needsExactLine) lines_[i].location = nullptr;
  }
  if (std::ranges::count(tail, Jump{op.code, op.target}) != 0) return;
  const auto innermostLoop =
      std::find_if(scopes_.rbegin(), scopes_.rend(), [](const Scope& scope) { return scope.op->code == Opcode::Loop; });
  if (op.code == Opcode::Return || (innermostLoop != scopes_.rend() && innermostLoop->op == op.target)) {
    plainLine(fmt::format("{};", info(op.code).mnemonic));
    return;
  }
  Scope& scope = *std::ranges::find(scopes_, op.target, &Scope::op);
  std::string& label = op.code == Opcode::Break ? scope.breakLabel : scope.continueLabel;
  if (label.empty()) label = freshName(op.code == Opcode::Break ? "done" : "next");
  plainLine(fmt::format("goto {};", label));
}

}  // namespace tornado::codegen
