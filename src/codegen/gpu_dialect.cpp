#include "codegen/gpu_dialect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "codegen/printer.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using ir::Opcode;
using enum ir::Opcode;

constexpr std::string_view kComponents = "xyzw";
constexpr size_t kLineWidth = 120;

template <typename Test>
bool anyOp(const ir::Function& kernel, const Test& test) {
  return std::ranges::any_of(kernel.body.ops, [&](const Op* op) { return ir::contains(*op, test); });
}

bool has(const ir::Function& kernel, Opcode code) {
  return anyOp(kernel, [&](const Op& op) { return op.code == code; });
}

bool isCheck(const Op& op) { return op.effect() == ir::Effect::Fault; }

// Where the running thread's work comes in the JVM's order.
std::string orderOf(Printer& printer) {
  if (printer.kernel().mapping != ir::Mapping::Loops) return "tornado_thread_order()";
  std::vector<std::string> parts;  // the index and the count of each loop
  for (const Op* op : printer.enclosing()) {
    if (op->code != Parallel) continue;
    parts.push_back(printer.wrapping(op->body().arguments[0]).text);
    parts.push_back(printer.value(op->operands[0]).text);
  }
  if (parts.empty()) return "0";
  if (printer.kernel().dimensions <= 1) return parts[0];
  if (parts.size() == 2) parts.insert(parts.end(), {"0", "1"});
  if (printer.kernel().dimensions == 2) parts[3] = "1";
  parts.resize(5, "0");
  return fmt::format("tornado_loop_order({})", fmt::join(parts, ", "));
}

// All the threads of a launch decide alike, since only a fault of their own launch can change the flag meanwhile.
void heedFaults(const std::string& flag, Printer& printer) {
  if (!canFault(printer.kernel())) return printer.plainLine(fmt::format("if (*{} != 0) return;", flag));
  printer.plainLine(fmt::format("if (*{0} != 0 && *{0} != (int)tornado_launch) return;", flag));
  printer.plainLine("#undef tornado_fault");
  printer.plainLine(fmt::format(
      "#define tornado_fault(a, b, c, d, e, f) (tornado_fault(a, b, c, d, e, f), (void)(*{} = tornado_launch))", flag));
}

}  // namespace

bool hasFaultFlags(const ir::Function& kernel) {
  const auto checks = [](const Op* outer) { return ir::contains(*outer, isCheck); };
  const auto waits = [](const Op* outer) {
    return ir::contains(*outer, [](const Op& op) { return op.code == Barrier; });
  };
  const std::vector<Op*>& ops = kernel.body.ops;
  return std::any_of(std::ranges::find_if(ops, checks), ops.end(), waits);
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

Helper loopOrderHelper(std::string_view qualifiers) {
  return {"tornado_loop_order",
          std::string(qualifiers) +
              R"( unsigned tornado_loop_order(int outer, int outers, int middle, int middles, int inner) {
  unsigned stride = 0xffffffffu / outers;
  if (middles == 1) return outer * stride + middle + inner;
  return outer * stride + middle * (stride / middles) + inner;
}
)"};
}

bool GpuDialect::statement(const Op& op, Printer& printer) const {
  const bool threadForEach = printer.kernel().groupWidth != 0;
  if (op.code == Loop && op.get<attr::Loop>().unroll != 0)
    printer.pragmaForLoop(fmt::format("#pragma unroll {}", op.get<attr::Loop>().unroll));
  if (op.code == Parallel) {
    threadForEach ? oneIteration(op, printer) : gridStrideLoop(op, printer);
  } else if (threadForEach && op.code == Continue && op.target->code == Parallel) {
    if (&op != op.target->body().terminator()) printer.plainLine("return;");
  } else if (op.code == Check) {
    check(op, "tornado_check", true, printer);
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
  const bool synchronises = has(kernel, Barrier) || has(kernel, WarpBarrier);
  const std::vector<bool> isWritten = writtenBuffers(kernel);
  std::vector<std::string> list;
  for (size_t i = 0; i < kernel.buffers.size(); ++i) {
    const ir::Memory* buffer = kernel.buffers[i];
    const bool written = isWritten[i];
    // `restrict` would let the compiler keep a value across the barrier at which another thread changes it.
    const std::string promise = written && synchronises ? "" : fmt::format("{} ", restrict);
    list.push_back(fmt::format("{}{}{}* {}{}", global, written ? "" : "const ", parameterType(buffer->element), promise,
                               printer.name(buffer)));
  }
  for (const ir::Value* scalar : kernel.parameters) {
    list.push_back(parameterType(scalar->type) + " " + printer.name(scalar));
  }
  const std::vector<std::string> unspilling = spillParameters(list, parameterRules(), printer);
  if (canFault(kernel)) {
    list.insert(list.end(), {fmt::format("{}tornado_faults* tornado_record", global), "unsigned tornado_launch"});
  }
  std::string head = fmt::format("{}{}(", start, printer.symbol());
  for (const std::string& parameter : list) {
    if (head.size() + parameter.size() + 4 > kLineWidth) printer.plainLine(std::exchange(head, "    "));
    head += fmt::format("{}{}{}", head.ends_with(',') ? " " : "", parameter, &parameter == &list.back() ? "" : ",");
  }
  printer.open(head + ")");
  for (const std::string& statement : unspilling) printer.plainLine(statement);
  const auto flag = std::ranges::find_if(kernel.buffers, ir::isFaultFlag);
  if (flag != kernel.buffers.end()) heedFaults(printer.name(*flag), printer);
}

void GpuDialect::check(const Op& op, std::string_view macro, bool withOrder, Printer& printer) {
  const Op* bounds = op.operands[0]->producer(ULt);
  const bool isIndex = bounds != nullptr && std::ranges::equal(bounds->operands, std::span(op.operands).subspan(1));
  std::vector<Expression> arguments;
  if (!isIndex) arguments.push_back(printer.value(op.operands[0]));
  arguments.insert(arguments.end(), {printer.wrapping(op.operands[1]),
                                     printer.wrapping(op.operands[2]),
                                     {std::to_string(op.get<attr::Fault>().site)}});
  if (withOrder) arguments.push_back({orderOf(printer)});
  printer.plainLine(call(fmt::format("{}{}", macro, isIndex ? "_index" : ""), arguments).text + ";");
}

void GpuDialect::oneIteration(const Op& op, Printer& printer) const {
  const std::string index = printer.name(op.body().arguments[0]);
  printer.line(fmt::format("int {} = {};", index, globalId(op.get<attr::Parallel>().axis)));
  // A kernel of loops with a group size gets exactly one thread for each iteration.
  if (printer.kernel().groupSize == 0) {
    printer.plainLine(fmt::format("if ({} >= {}) return;", index, printer.value(op.operands[0]).text));
  }
  printer.loopBody(op);
}

// The counter is unsigned so that the last step cannot overflow.
void GpuDialect::gridStrideLoop(const Op& op, Printer& printer) const {
  const ir::Value* index = op.body().arguments[0];
  const std::string counter = printer.name(index);
  const Expression count = printer.value(op.operands[0]);
  const std::string limit =
      op.operands[0]->isConstant() && op.operands[0]->bits >= 0 ? count.text : fmt::format("max({}, 0)", count.text);
  printer.open(fmt::format("for (unsigned {0} = {1}; {0} < {2}; {0} += {3})", counter,
                           globalId(op.get<attr::Parallel>().axis), limit, globalSize(op.get<attr::Parallel>().axis)));
  printer.bind(index, {counter, Precedence::Primary, "int"});
  printer.loopBody(op);
  printer.close();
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
