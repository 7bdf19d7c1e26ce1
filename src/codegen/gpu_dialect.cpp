#include "codegen/gpu_dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "codegen/printer.h"
#include "support/error.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr std::string_view kComponents = "xyzw";
constexpr size_t kLineWidth = 120;
constexpr const char* kLaunchNumber = "tornado_launch";

// Breaks the list between lines where it must.
void openFunction(std::string head, const std::vector<std::string>& parameters, Printer& printer) {
  for (const std::string& parameter : parameters) {
    if (head.size() + parameter.size() + 4 > kLineWidth) printer.plainLine(std::exchange(head, "    "));
    head +=
        fmt::format("{}{}{}", head.ends_with(',') ? " " : "", parameter, &parameter == &parameters.back() ? "" : ",");
  }
  printer.open(head + ")");
}

const ir::Memory* faultRecordOf(const ir::Module& module) {
  for (const ir::Memory& memory : module.memories) {
    if (ir::isFaultRecord(&memory)) return &memory;
  }
  fail(ErrorKind::Internal, "a kernel's checks have not been lowered");
}

}  // namespace

bool synchronises(const ir::Function& kernel) {
  const auto waits = [](const Op& op) { return op.code == Barrier || op.code == WarpBarrier; };
  return std::ranges::any_of(kernel.body.ops, [&](const Op* op) { return ir::contains(*op, waits); });
}

int64_t bytesIn(ir::Space space, const ir::Function& kernel) {
  std::set<const ir::Memory*> seen;
  int64_t bytes = 0;
  ir::walk(kernel.body, [&](const Op& op) {
    if (op.memory != nullptr && op.memory->space == space && seen.insert(op.memory).second) {
      const int64_t own = int64_t{op.memory->length} * op.memory->element.bytes();
      bytes += (own + kArrayAlignment - 1) / kArrayAlignment * kArrayAlignment;
    }
  });
  return bytes;
}

void addFunctions(std::vector<Helper>& helpers, std::span<const PreludeFunction> functions,
                  std::string_view qualifiers) {
  for (const PreludeFunction& function : functions) {
    std::erase_if(helpers, [&](const Helper& helper) { return helper.name == function.name; });
    helpers.push_back({std::string(function.name),
                       fmt::format("{} {} {}{}\n", qualifiers, function.result, function.name, function.rest)});
  }
}

Expression GpuDialect::expression(const Op& op, std::span<const Expression> operands, Printer& printer) const {
  if (op.code == LaunchNumber) return {kLaunchNumber};
  return op.code == LoadVolatile ? cell(op, operands[0], printer) : Dialect::expression(op, operands, printer);
}

bool GpuDialect::statement(const Op& op, Printer& printer) const {
  if (op.code == Loop && op.get<attr::Loop>().unroll != 0)
    printer.pragmaForLoop(fmt::format("#pragma unroll {}", op.get<attr::Loop>().unroll));
  if (op.code == StoreVolatile) {
    const Expression place = cell(op, printer.wrapping(op.operands[0]), printer);
    printer.line(fmt::format("{} = {};", place.text, printer.wrapping(op.operands[1]).text));
  } else if (op.code == Load && op.results.size() > 1) {
    wideLoad(op, printer);
  } else if (op.code == Store && op.operands.size() > 2) {
    wideStore(op, printer);
  } else {
    return false;
  }
  return true;
}

void GpuDialect::openKernel(std::string_view start, std::string_view restrict, Printer& printer) const {
  const ir::Function& kernel = printer.kernel();
  const std::string_view global = addressSpace(ir::Space::Argument);
  const bool hasBarriers = synchronises(kernel);
  const std::vector<bool> isWritten = writtenBuffers(kernel);
  std::vector<std::string> list;
  for (size_t i = 0; i < kernel.buffers.size(); ++i) {
    const ir::Memory* buffer = kernel.buffers[i];
    const bool written = isWritten[i];
    // `restrict` would let the compiler keep a value across the barrier at which another thread changes it.
    const std::string promise = written && hasBarriers ? "" : fmt::format("{} ", restrict);
    list.push_back(fmt::format("{}{}{}* {}{}", global, written ? "" : "const ", parameterType(buffer->element), promise,
                               printer.name(buffer)));
  }
  for (const ir::Value* scalar : kernel.parameters) {
    list.push_back(parameterType(scalar->type) + " " + printer.name(scalar));
  }
  const std::vector<std::string> unspilling = spillParameters(list, parameterRules(), printer);
  if (canFault(kernel)) {
    const ir::Memory* record = faultRecordOf(printer.module());
    list.push_back(fmt::format("{}{}* {}", global, typeName(record->element), printer.name(record)));
    list.push_back(fmt::format("int {}", kLaunchNumber));
  }
  openFunction(fmt::format("{}{}(", start, printer.symbol()), list, printer);
  for (const std::string& statement : unspilling) printer.plainLine(statement);
}

void GpuDialect::printRoutine(std::string_view start, std::string_view pointee, Printer& printer) const {
  const ir::Function& routine = printer.kernel();
  std::vector<std::string> list;
  list.reserve(routine.buffers.size() + routine.parameters.size());
  for (const ir::Memory* buffer : routine.buffers) {
    list.push_back(fmt::format("{}{}{}* {}", pointee, addressSpace(buffer->space), typeName(buffer->element),
                               printer.name(buffer)));
  }
  for (const ir::Value* parameter : routine.parameters)
    list.push_back(typeName(parameter->type) + " " + printer.name(parameter));
  if (list.empty() && !isCpp()) list.emplace_back("void");
  const std::string result = routine.results.empty() ? "void" : typeName(routine.results[0]);
  openFunction(fmt::format("{} {} {}(", start, result, printer.symbol()), list, printer);
  printer.region(routine.body);
  printer.close();
}

std::vector<const ir::Memory*> GpuDialect::arraysOf(const ir::Function& kernel) {
  std::vector<const ir::Memory*> arrays;
  std::set<const ir::Memory*> seen;
  ir::walk(kernel.body, [&](const Op& op) {
    if (op.memory != nullptr && !op.memory->isGlobal() && seen.insert(op.memory).second) arrays.push_back(op.memory);
  });
  std::ranges::sort(arrays, {}, &ir::Memory::id);
  return arrays;
}

Expression GpuDialect::cell(const Op& op, const Expression& index, Printer& printer) const {
  const bool isOnWords = op.is(&attr::Atomic::isOnWords);
  const ir::Type type = isOnWords && !op.results.empty() ? op.result()->type
                        : isOnWords                      ? ir::kI32
                                                         : op.memory->element;
  // A kernel's own array is declared volatile instead.
  const bool addsVolatile = !ir::isAtomic(op.code) && (isOnWords || op.memory->isGlobal());
  const std::string& name = printer.name(op.memory);
  if (type == op.memory->element && !addsVolatile) return subscript(name, index);
  return subscript(fmt::format("(({}{}{}*){})", addsVolatile ? "volatile " : "", addressSpace(op.memory->space),
                               typeName(type), name),
                   index);
}

void GpuDialect::wideLoad(const Op& op, Printer& printer) const {
  const std::string run = printer.freshName(printer.name(op.memory) + "_run");
  printer.line(fmt::format("{0} {1} = *({2}const {0}*)&{3};", vectorType(op.memory->element, op.results.size()), run,
                           addressSpace(op.memory->space),
                           subscript(printer.name(op.memory), printer.wrapping(op.operands[0])).text));
  for (size_t i = 0; i < op.results.size(); i++) {
    printer.bind(op.results[i], {fmt::format("{}.{}", run, kComponents[i])});
  }
}

void GpuDialect::wideStore(const Op& op, Printer& printer) const {
  std::vector<Expression> values;
  for (size_t i = 1; i < op.operands.size(); i++) values.push_back(printer.wrapping(op.operands[i]));
  const std::string type = vectorType(op.memory->element, values.size());
  printer.line(fmt::format("*({}{}*)&{} = {};", addressSpace(op.memory->space), type,
                           subscript(printer.name(op.memory), printer.wrapping(op.operands[0])).text,
                           call(vectorMaker(type), values).text));
}

}  // namespace tornado::codegen
