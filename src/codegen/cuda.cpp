#include "codegen/cuda.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "codegen/cuda_prelude.h"
#include "codegen/cuda_tensor.h"
#include "codegen/printer.h"
#include "ir/tensor.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using ir::Opcode;
using enum ir::Opcode;

constexpr std::string_view kAxes = "xyz";

Expression builtInVariable(const Op& op) {
  static constexpr std::array kNames = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
  const char* name = kNames[static_cast<size_t>(op.code) - static_cast<size_t>(LocalId)];
  return {fmt::format("{}.{}", name, kAxes[op.get<attr::Axis>().axis]), Precedence::Primary, "int"};
}

// The first argument is the address.
Expression atomic(const Op& op, std::vector<Expression> arguments) {
  const ir::Type type = op.result()->type;
  const char* name = op.code == AtomicAdd ? "atomicAdd" : op.code == AtomicCas ? "atomicCAS" : "atomicExch";
  if (!type.isWide() || (type.isFloat() && op.code == AtomicAdd)) return call(name, arguments);
  arguments[0] = cast("unsigned long long*", arguments[0]);
  if (type.isFloat()) arguments[1] = call("__double_as_longlong", {arguments[1]});
  const Expression old = call(name, arguments);
  return type.isFloat() ? call("__longlong_as_double", {old}) : Expression{old.text, old.precedence, "long long"};
}

// What the lowering of reductions leaves: a minimum, maximum or bit operation on an int or a long.
Expression integerReduction(const Op& op, Printer& printer) {
  std::string name(info(op.get<attr::Combine>().with).mnemonic);
  name[0] = static_cast<char>(std::toupper(name[0]));
  const Expression cell = subscript(printer.name(op.memory), printer.wrapping(op.operands[0]));
  return call("atomic" + name, {prefix("&", cell), printer.value(op.operands[1])});
}

// The CUDA function that has exactly this op's meaning, if there is one.
const char* intrinsicFor(const Op& op) {
  if (op.operands.empty()) return nullptr;
  const ir::Type from = op.operands[0]->type;
  switch (op.code) {
    case Min: return from.isInteger() ? "min" : nullptr;
    case Max: return from.isInteger() ? "max" : nullptr;
    case Convert:
      if (!op.is(&attr::Arithmetic::isOpaque)) return nullptr;
      return from.isWide() ? "tornado_opaque_i64" : "tornado_opaque_i32";
    case PopCount: return from.isWide() ? "__popcll" : "__popc";
    case LeadingZeros: return from.isWide() ? "__clzll" : "__clz";
    case Bitcast:
      if (from.isWide()) return from.isFloat() ? "__double_as_longlong" : "__longlong_as_double";
      return from.isFloat() ? "__float_as_int" : "__int_as_float";
    default: return nullptr;
  }
}

class CudaDialect final : public GpuDialect {
 public:
  CudaDialect() : GpuDialect({.isCpp = true}) {}

  Expression expression(const Op& op, std::span<const Expression> operands, Printer& printer) const override {
    if (info(op.code).signature == ir::Signature::ThreadIndex) return builtInVariable(op);
    if (ir::isTensorOp(op.code)) return tensorExpression(op, operands, printer);
    if (ir::isAtomic(op.code)) {
      std::vector<Expression> arguments(operands.begin(), operands.end());
      arguments[0] = prefix("&", cell(op, operands[0], printer));
      return atomic(op, std::move(arguments));
    }
    if (info(op.code).signature == ir::Signature::Shuffle) {
      const char* name = op.code == Shuffle       ? "__shfl_sync"
                         : op.code == ShuffleDown ? "__shfl_down_sync"
                                                  : "__shfl_xor_sync";
      return call(name, {{"0xffffffff"}, operands[0], operands[1]});
    }
    const char* intrinsic = intrinsicFor(op);
    return intrinsic != nullptr ? call(intrinsic, operands) : GpuDialect::expression(op, operands, printer);
  }

  bool statement(const Op& op, Printer& printer) const override {
    if (op.code == WarpBarrier) {
      printer.line("__syncwarp();");
    } else if (op.code == Sin && op.results.size() == 2) {
      sineAndCosine(op, printer);
    } else if (op.code == Reduce) {
      printer.line(integerReduction(op, printer).text + ";");
    } else if (op.code == Barrier) {
      printer.line("__syncthreads();");
    } else if (op.code == Fence) {
      printer.line("__threadfence_block();");
    } else {
      return tensorStatement(op, printer) || GpuDialect::statement(op, printer);
    }
    return true;
  }

  void function(const ir::Function& kernel, Printer& printer) const override {
    const std::string resident = kernel.residentGroups != 0 ? fmt::format(", {}", kernel.residentGroups) : "";
    const std::string bounds =
        kernel.groupSize != 0 ? fmt::format("__launch_bounds__({}{}) ", kernel.groupSize, resident) : "";
    openKernel(fmt::format("extern \"C\" __global__ void {}", bounds), "__restrict__", printer);
    declareArrays(printer);
    std::set<int> inner;
    ir::walk(kernel.body, [&](const Op& op) {
      if (op.code == Call) inner.insert(op.get<attr::Call>().routine);
    });
    for (const int number : inner) {
      if (ir::isInnerRoutine(printer.module().routines[number])) printer.defineInnerRoutine(number);
    }
    printer.region(kernel.body);
    printer.close();
  }

  void routine(const ir::Function& routine, Printer& printer) const override {
    printRoutine(routine.isRare ? "static __device__ __noinline__" : kCudaHelperQualifiers, "", printer);
  }

  std::vector<Helper> helpers() const override {
    return withTensorHelpers(cudaHelpers(portableHelpers(kCudaHelperQualifiers)));
  }

 private:
  std::string vectorType(ir::Type element, size_t count) const override {
    static constexpr std::array kStems = {"", "char", "short", "ushort", "int", "longlong", "float", "double"};
    return fmt::format("{}{}", kStems[static_cast<size_t>(element.scalar)], count);
  }
  std::string vectorMaker(const std::string& type) const override { return "make_" + type; }
  ParameterRules parameterRules() const override { return {.most = kMostCudaParameters}; }

  void declareArrays(Printer& printer) const {
    std::set<const ir::Memory*> volatiles;
    ir::walk(printer.kernel().body, [&](const Op& op) {
      if (op.code == LoadVolatile || op.code == StoreVolatile) volatiles.insert(op.memory);
    });
    for (const ir::Space space : {ir::Space::Shared, ir::Space::Private}) {
      for (const ir::Memory* array : arraysOf(printer.kernel())) {
        if (array->space != space) continue;
        const char* start = volatiles.contains(array)    ? "__shared__ volatile "
                            : space == ir::Space::Shared ? "__shared__ __align__(16) "
                                                         : "";
        printer.plainLine(fmt::format("{}{} {}[{}];", start, typeName(array->element), printer.name(array),
                                      std::max(array->length, 1)));
      }
    }
  }

  static void sineAndCosine(const Op& op, Printer& printer) {
    const ir::Type type = op.result()->type;
    const std::string sine = printer.name(op.results[0]);
    const std::string cosine = printer.name(op.results[1]);
    printer.plainLine(fmt::format("{} {}, {};", type.isWide() ? "double" : "float", sine, cosine));
    printer.line(fmt::format("sincos{}({}, &{}, &{});", type.isWide() ? "" : "f", printer.value(op.operands[0]).text,
                             sine, cosine));
  }
};

}  // namespace

Source generateCuda(const ir::Module& module) { return generate(module, CudaDialect()); }

}  // namespace tornado::codegen
