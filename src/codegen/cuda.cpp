#include "codegen/cuda.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "codegen/cuda_prelude.h"
#include "codegen/printer.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using ir::Opcode;
using enum ir::Opcode;

constexpr std::string_view kAxes = "xyz";
constexpr std::string_view kComponents = "xyzw";
constexpr size_t kLineWidth = 120;

template <typename Test>
bool anyOp(const ir::Function& kernel, const Test& test) {
  return std::ranges::any_of(kernel.body.ops, [&](const Op* op) { return ir::contains(*op, test); });
}

bool has(const ir::Function& kernel, Opcode code) {
  return anyOp(kernel, [&](const Op& op) { return op.code == code; });
}

std::string vectorOf(ir::Type element, size_t count) {
  static constexpr std::array kStems = {"", "char", "short", "ushort", "int", "longlong", "float", "double"};
  return fmt::format("{}{}", kStems[static_cast<size_t>(element.scalar)], count);
}

Expression builtInVariable(const Op& op) {
  static constexpr std::array kNames = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
  const char* name = kNames[static_cast<size_t>(op.code) - static_cast<size_t>(LocalId)];
  return {fmt::format("{}.{}", name, kAxes[op.attribute]), Precedence::Primary, "int"};
}

Expression atomic(const Op& op, std::span<const Expression> operands, Printer& printer) {
  const ir::Type type = op.memory->element;
  std::vector<Expression> arguments(operands.begin(), operands.end());
  arguments[0] = prefix("&", subscript(printer.name(op.memory), operands[0]));
  const char* name = op.code == AtomicAdd ? "atomicAdd" : op.code == AtomicCas ? "atomicCAS" : "atomicExch";
  if (op.code == AtomicAdd && type == ir::kF32) name = "java_atomic_add_f32";
  if (!type.isWide() || (type.isFloat() && op.code == AtomicAdd)) return call(name, arguments);
  arguments[0] = cast("unsigned long long*", arguments[0]);
  if (type.isFloat()) arguments[1] = call("__double_as_longlong", {arguments[1]});
  const Expression old = call(name, arguments);
  return type.isFloat() ? call("__longlong_as_double", {old}) : Expression{old.text, old.precedence, "long long"};
}

// The CUDA function that has exactly this op's meaning, if there is one.
const char* intrinsicFor(const Op& op) {
  const ir::Type from = op.operands[0]->type;
  switch (op.code) {
    case Min: return from.isInteger() ? "min" : nullptr;
    case Max: return from.isInteger() ? "max" : nullptr;
    case Hypot: return from.isWide() ? "java_hypot_f64" : nullptr;
    case PopCount: return from.isWide() ? "__popcll" : "__popc";
    case LeadingZeros: return from.isWide() ? "__clzll" : "__clz";
    case Bitcast:
      if (from.isWide()) return from.isFloat() ? "__double_as_longlong" : "__longlong_as_double";
      return from.isFloat() ? "__float_as_int" : "__int_as_float";
    default: return nullptr;
  }
}

// Where the running thread's work comes in the JVM's order.
std::string orderOf(Printer& printer) {
  if (printer.kernel().schedule != ir::Schedule::Loops) return "tornado_thread_order()";
  std::vector<std::string> parts;
  for (const Op* op : printer.enclosing()) {
    if (op->code != Parallel) continue;
    parts.push_back(printer.wrapping(op->body().arguments[0]).text);
    parts.push_back(printer.value(op->operands[0]).text);
  }
  if (parts.empty()) return "0";
  if (printer.kernel().dimensions <= 1) return parts[0];
  if (parts.size() == 2) parts.emplace_back("0");
  if (parts.size() == 6 || (parts.size() == 4 && printer.kernel().dimensions == 2)) parts.pop_back();
  return fmt::format("tornado_loop_order({})", fmt::join(parts, ", "));
}

class CudaDialect final : public Dialect {
 public:
  Expression expression(const Op& op, std::span<const Expression> operands, Printer& printer) const override {
    if (info(op.code).signature == ir::Signature::ThreadIndex) return builtInVariable(op);
    if (ir::isAtomic(op.code)) return atomic(op, operands, printer);
    if (info(op.code).signature == ir::Signature::Shuffle) {
      const char* name = op.code == Shuffle       ? "__shfl_sync"
                         : op.code == ShuffleDown ? "__shfl_down_sync"
                                                  : "__shfl_xor_sync";
      return call(name, {{"0xffffffff"}, operands[0], operands[1]});
    }
    const char* intrinsic = intrinsicFor(op);
    return intrinsic != nullptr ? call(intrinsic, operands) : Dialect::expression(op, operands, printer);
  }

  bool statement(const Op& op, Printer& printer) const override {
    const bool threadForEach = printer.kernel().groupWidth != 0;
    if (op.code == Loop && op.attribute != 0) printer.pragmaForLoop(fmt::format("#pragma unroll {}", op.attribute));
    if (op.code == Parallel) {
      threadForEach ? oneIteration(op, printer) : gridStrideLoop(op, printer);
    } else if (threadForEach && op.code == Continue && op.target->code == Parallel) {
      if (&op != op.target->body().terminator()) printer.plainLine("return;");
    } else if (op.code == WarpBarrier) {
      printer.line("__syncwarp();");
    } else if (op.code == Sin && op.results.size() == 2) {
      sineAndCosine(op, printer);
    } else if (op.code == Check) {
      check(op, printer);
    } else if (op.code == Barrier) {
      printer.line("__syncthreads();");
      if (needsFaultFlag_) printer.plainLine("tornado_leave_if_faulted();");
    } else if (op.code == Load && op.results.size() > 1) {
      wideLoad(op, printer);
    } else if (op.code == Store && op.operands.size() > 2) {
      wideStore(op, printer);
    } else {
      return false;
    }
    return true;
  }

  void function(const ir::Function& kernel, Printer& printer) const override {
    needsFaultFlag_ = hasFaultFlags(kernel);
    const std::string resident = kernel.residentGroups != 0 ? fmt::format(", {}", kernel.residentGroups) : "";
    const std::string bounds = kernel.schedule == ir::Schedule::FixedGroups
                                   ? fmt::format("__launch_bounds__({}{}) ", kernel.groupSize, resident)
                                   : "";
    std::string head = fmt::format("extern \"C\" __global__ void {}{}(", bounds, printer.symbol());
    const std::vector<std::string> list = parameters(kernel, printer);
    for (const std::string& parameter : list) {
      if (head.size() + parameter.size() + 4 > kLineWidth) printer.plainLine(std::exchange(head, "    "));
      head += fmt::format("{}{}{}", head.ends_with(',') ? " " : "", parameter, &parameter == &list.back() ? "" : ",");
    }
    printer.open(head + ")");
    printer.declareArrays(ir::Space::Shared, "__shared__ __align__(16)");
    printer.declareArrays(ir::Space::Private, "");
    if (needsFaultFlag_) printer.plainLine("tornado_declare_fault_flags();");
    printer.region(kernel.body);
    printer.close();
  }

  std::vector<Helper> helpers() const override { return cudaHelpers(portableHelpers(kCudaHelperQualifiers)); }

 private:
  std::vector<std::string> parameters(const ir::Function& kernel, Printer& printer) const {
    std::vector<std::string> list;
    const bool synchronises = has(kernel, Barrier) || has(kernel, WarpBarrier);
    for (const ir::Memory* buffer : kernel.buffers) {
      const bool written = anyOp(kernel, [&](const Op& op) { return op.memory == buffer && op.code != Load; });
      // __restrict__ would let the compiler keep a value across the barrier at which another thread changes it.
      list.push_back(fmt::format("{}{}* {}{}", written ? "" : "const ", typeName(buffer->element),
                                 written && synchronises ? "" : "__restrict__ ", printer.name(buffer)));
    }
    for (const ir::Value* scalar : kernel.parameters)
      list.push_back(typeName(scalar->type) + " " + printer.name(scalar));
    if (canFault(kernel)) list.insert(list.end(), {"tornado_faults* tornado_record", "unsigned tornado_launch"});
    return list;
  }

  static void oneIteration(const Op& op, Printer& printer) {
    const std::string index = printer.name(op.body().arguments[0]);
    printer.line(fmt::format("int {0} = blockIdx.{1} * blockDim.{1} + threadIdx.{1};", index, kAxes[op.attribute]));
    printer.plainLine(fmt::format("if ({} >= {}) return;", index, printer.value(op.operands[0]).text));
    printer.loopBody(op);
  }

  static void sineAndCosine(const Op& op, Printer& printer) {
    const ir::Type type = op.result()->type;
    const std::string sine = printer.name(op.results[0]);
    const std::string cosine = printer.name(op.results[1]);
    printer.plainLine(fmt::format("{} {}, {};", type.isWide() ? "double" : "float", sine, cosine));
    printer.line(fmt::format("sincos{}({}, &{}, &{});", type.isWide() ? "" : "f", printer.value(op.operands[0]).text,
                             sine, cosine));
  }

  // The counter is unsigned so that the last step cannot overflow.
  static void gridStrideLoop(const Op& op, Printer& printer) {
    const ir::Value* index = op.body().arguments[0];
    const std::string counter = printer.name(index);
    const Expression count = printer.value(op.operands[0]);
    const std::string limit =
        op.operands[0]->isConstant() && op.operands[0]->bits >= 0 ? count.text : fmt::format("max({}, 0)", count.text);
    printer.open(
        fmt::format("for (unsigned {0} = blockIdx.{1} * blockDim.{1} + threadIdx.{1}; {0} < {2}; {0} += gridDim.{1} * "
                    "blockDim.{1})",
                    counter, kAxes[op.attribute], limit));
    printer.bind(index, {counter, Precedence::Primary, "int"});
    printer.loopBody(op);
    printer.close();
  }

  void check(const Op& op, Printer& printer) const {
    const Op* bounds = op.operands[0]->producer(ULt);
    const bool isIndex = bounds != nullptr && std::ranges::equal(bounds->operands, std::span(op.operands).subspan(1));
    std::vector<Expression> arguments;
    if (!isIndex) arguments.push_back(printer.value(op.operands[0]));
    arguments.insert(
        arguments.end(),
        {printer.wrapping(op.operands[1]), printer.wrapping(op.operands[2]), {std::to_string(op.attribute)}});
    if (!needsFaultFlag_) arguments.push_back({orderOf(printer)});
    const std::string macro =
        fmt::format("tornado_{}check{}", needsFaultFlag_ ? "block_" : "", isIndex ? "_index" : "");
    printer.plainLine(call(macro, arguments).text + ";");
  }

  static void wideLoad(const Op& op, Printer& printer) {
    const std::string type = vectorOf(op.memory->element, op.results.size());
    const std::string run = printer.freshName(printer.name(op.memory) + "_run");
    printer.line(fmt::format("{0} {1} = *(const {0}*)&{2};", type, run,
                             subscript(printer.name(op.memory), printer.wrapping(op.operands[0])).text));
    for (size_t i = 0; i < op.results.size(); i++)
      printer.bind(op.results[i], {fmt::format("{}.{}", run, kComponents[i])});
  }

  static void wideStore(const Op& op, Printer& printer) {
    std::vector<Expression> values;
    for (size_t i = 1; i < op.operands.size(); i++) values.push_back(printer.wrapping(op.operands[i]));
    const std::string type = vectorOf(op.memory->element, values.size());
    printer.line(fmt::format("*({}*)&{} = {};", type,
                             subscript(printer.name(op.memory), printer.wrapping(op.operands[0])).text,
                             call("make_" + type, values).text));
  }

  mutable bool needsFaultFlag_ = false;  // of the kernel being printed
};

}  // namespace

bool canFault(const ir::Function& kernel) { return has(kernel, Check); }

bool hasFaultFlags(const ir::Function& kernel) {
  const auto holds = [](Opcode code) {
    return [code](const Op* outer) { return ir::contains(*outer, [&](const Op& op) { return op.code == code; }); };
  };
  const std::vector<Op*>& ops = kernel.body.ops;
  return std::any_of(std::ranges::find_if(ops, holds(Check)), ops.end(), holds(Barrier));
}

Source generateCuda(const ir::Module& module) { return generate(module, CudaDialect()); }

}  // namespace tornado::codegen
