// The printer's values and straight-line statements. Its control flow is in control_flow.cpp.
#include "codegen/printer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using ir::Opcode;

bool acceptsUnsigned(const Op& op, size_t operand) {
  switch (op.code) {
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Mul:
    case Opcode::Neg:
    case Opcode::Eq:
    case Opcode::Ne:
    case Opcode::ULt:
    case Opcode::Call:
    case Opcode::Load: return true;
    case Opcode::Shl:
    case Opcode::UShr: return operand == 0;
    default: return false;
  }
}

}  // namespace

std::string symbolOf(const ir::Function& routine) { return "tornado_" + routine.name; }

Printer::Printer(const ir::Module& module, const ir::Function& kernel, const Dialect& dialect, std::string symbol,
                 Namer namer)
    : module_(module),
      kernel_(kernel),
      dialect_(dialect),
      symbol_(std::move(symbol)),
      namer_(std::move(namer)),
      layout_(kernel) {
  for (const ir::Memory* buffer : kernel.buffers) name(buffer);
  for (const ir::Value* parameter : kernel.parameters) name(parameter);
}

void Printer::line(std::string text) {
  lines_.push_back({depth_, std::move(text), location_, std::exchange(needsExactLine_, false)});
}

void Printer::plainLine(std::string text) { lines_.push_back({depth_, std::move(text), nullptr}); }

void Printer::open(std::string_view header) {
  line(header.empty() ? "{" : fmt::format("{} {{", header));
  depth_++;
}

void Printer::close() {
  depth_--;
  plainLine("}");
}

const std::string& Printer::name(const ir::Memory* memory) {
  std::string& name = memoryNames_[memory];
  if (name.empty()) name = namer_.fresh(memory->name.empty() ? "array" : memory->name);
  return name;
}

std::string Printer::callee(const Op& call) const {
  const int number = call.get<attr::Call>().routine;
  return innerRoutines_.contains(number) ? innerRoutines_.at(number) : symbolOf(module_.routines[number]);
}

void Printer::defineInnerRoutine(int number) {
  const ir::Function& routine = module_.routines[number];
  const std::string& symbol = innerRoutines_[number] = freshName(routine.name);
  Printer inner(module_, routine, dialect_, symbol, namer_);
  inner.memoryNames_ = memoryNames_;
  inner.depth_ = depth_ + 1;
  std::vector<std::string> parameters;
  parameters.reserve(routine.parameters.size());
  for (const ir::Value* parameter : routine.parameters)
    parameters.push_back(dialect_.typeName(parameter->type) + " " + inner.name(parameter));
  plainLine(fmt::format("auto {} = [&]({}) {{", symbol, fmt::join(parameters, ", ")));
  inner.region(routine.body);
  lines_.insert(lines_.end(), inner.lines_.begin(), inner.lines_.end());
  plainLine("};");
}

const std::string& Printer::name(const ir::Value* value) {
  std::string& name = spellings_[value].text;
  if (name.empty()) name = namer_.fresh(value->name);
  return name;
}

Expression Printer::wrapping(const ir::Value* value) {
  if (value->isConstant()) return dialect_.constant(*value);
  if (layout_.isInlined(value)) return spell(*value->op);
  name(value);
  return spellings_.at(value);
}

Expression Printer::spell(const Op& op) {
  if (op.code == Opcode::Not && op.operands[0]->producer(Opcode::ULt) != nullptr && !op.result()->type.isVector())
    return opposite(op.operands[0]);
  needsExactLine_ |= op.memory != nullptr;
  std::vector<Expression> operands;
  operands.reserve(op.operands.size());
  for (const ir::Value* operand : op.operands) {
    operands.push_back(acceptsUnsigned(op, operands.size()) ? wrapping(operand) : value(operand));
  }
  return dialect_.expression(op, operands, *this);
}

void Printer::define(const ir::Value* value, const Expression& initial) {
  line(fmt::format("{} {} = {};", dialect_.typeName(value->type), name(value), initial.text));
}

void Printer::bind(const ir::Value* value, Expression expression) { spellings_[value] = std::move(expression); }

void Printer::assign(const std::string& destination, const Expression& source) {
  line(fmt::format("{} = {};", destination, source.text));
}

void Printer::statement(const Op& op) {
  if (op.code == Opcode::Store && op.operands.size() == 2) {
    assign(subscript(name(op.memory), wrapping(op.operands[0])).text, wrapping(op.operands[1]));
  } else if (op.code == Opcode::Clear) {
    const std::string index = freshName("k");
    const ir::Value zero{.type = op.memory->element.isVector() ? op.memory->element : ir::kI32,
                         .kind = ir::Value::Kind::Constant};
    line(fmt::format("for (int {0} = 0; {0} < {1}; {0}++) {2}[{0}] = {3};", index, op.memory->length, name(op.memory),
                     dialect_.constant(zero).text));
  } else if (op.code == Opcode::Call && op.results.empty()) {
    line(spell(op).text + ";");
  } else if (op.results.size() != 1) {
    fail(ErrorKind::Internal, "this device cannot spell {}{}", info(op.code).mnemonic, ir::callChain(op.location));
  } else if (layout_.isUsed(op.result())) {
    define(op.result(), spell(op));
  } else {
    line(spell(op).text + ";");
  }
}

}  // namespace tornado::codegen
