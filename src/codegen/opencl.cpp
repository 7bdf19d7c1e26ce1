#include "codegen/opencl.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "codegen/opencl_prelude.h"
#include "codegen/opencl_subnormals.h"
#include "codegen/printer.h"
#include "ir/groups.h"

namespace tornado::codegen {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr Spelling kSpelling{.signedLong = "long", .unsignedLong = "ulong", .longSuffix = "L", .floatSuffix = ""};

// Keywords, types and macros. A variable may hide a built-in function, so only those that we call are here.
bool isReserved(std::string_view name) {
  constexpr std::string_view kWords =
      " kernel global local constant private generic uniform pipe read_only write_only read_write vec_step quad"
      " complex imaginary barrier sincos kernel_exec ";
  constexpr std::string_view kTypes =
      " bool char uchar short ushort int uint long ulong ulonglong half float double quad ";
  constexpr auto kPrefixes =
      std::to_array<std::string_view>({"get_", "cl_", "cles_", "CLK_", "atom_", "atomic_", "memory_", "as_"});
  const auto isIn = [](std::string_view list, std::string_view word) {
    return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
  };
  return isIn(kWords, name) || isIn(kTypes, name.substr(0, name.find_last_not_of("0123456789x") + 1)) ||
         name.ends_with("_t") ||
         std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// The call of OpenCL's own function, if the op computes a thread's global id or the grid's size.
std::optional<std::string> globalIndexFor(const Op& op) {
  const Op* product = op.code == Add ? op.operands[0]->producer(Mul) : &op;
  if (product == nullptr || product->code != Mul || product->operands[1]->producer(GroupSize) == nullptr) return {};
  const int axis = product->operands[1]->op->get<attr::Axis>().axis;
  const auto is = [&](const ir::Value* value, ir::Opcode code) {
    return value->producer(code) != nullptr && value->op->get<attr::Axis>().axis == axis;
  };
  if (op.code == Mul && is(op.operands[0], GroupCount)) return fmt::format("get_global_size({})", axis);
  if (op.code == Add && is(product->operands[0], GroupId) && is(op.operands[1], LocalId))
    return fmt::format("get_global_id({})", axis);
  return {};
}

class OpenClDialect final : public GpuDialect {
 public:
  explicit OpenClDialect(const OpenClFeatures& features) : GpuDialect(kSpelling), features_(features) {}

  Namer namer() const override { return Namer(isReserved); }
  bool isSafeSymbol(std::string_view /*name*/) const override { return false; }

  Expression expression(const Op& op, std::span<const Expression> operands, Printer& printer) const override {
    if (info(op.code).signature == ir::Signature::ThreadIndex) {
      static constexpr std::array kNames = {"local_id", "group_id", "local_size", "num_groups"};
      const char* name = kNames[static_cast<size_t>(op.code) - static_cast<size_t>(LocalId)];
      return cast("int", {fmt::format("get_{}({})", name, op.get<attr::Axis>().axis)});
    }
    // After a barrier in a branch, PoCL 7.1 can give the first thread of a group another's global id.
    const auto index = globalIndexFor(op);
    if (index && !synchronises(printer.kernel())) return cast("int", {*index});
    if (ir::isAtomic(op.code)) return atomic(op, operands, printer);
    if (const std::string helper = features_.subnormals ? "" : subnormalHelperFor(op); !helper.empty()) {
      return call(helper, operands);
    }
    if (op.code == SinPi || op.code == CosPi || op.code == Log1p) {
      return call(fmt::format("java_{}_{}", info(op.code).mnemonic, toString(op.result()->type)), operands);
    }
    if (!features_.exactDivision && (op.code == Div || op.code == Sqrt) && op.result()->type == ir::kF32) {
      if (!features_.doubles) return call(op.code == Div ? "java_div_f32" : "java_sqrt_f32", operands);
      // A double has so many more digits that rounding twice does no harm.
      const Expression wide = cast("double", operands[0]);
      return cast("float", op.code == Div ? infix(wide, "/", operands[1]) : call("sqrt", {wide}));
    }
    return GpuDialect::expression(op, operands, printer);
  }

  bool statement(const Op& op, Printer& printer) const override {
    if (op.code == Barrier) {
      printer.line(op.get<attr::Barrier>().kind == ir::BarrierKind::Exchange
                       ? "barrier(CLK_LOCAL_MEM_FENCE);"
                       : "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
    } else if (op.code == Sin && op.results.size() == 2) {
      const std::string cosine = printer.name(op.results[1]);
      printer.plainLine(fmt::format("{} {};", typeName(op.result()->type), cosine));
      printer.define(op.results[0], call("sincos", {printer.value(op.operands[0]), {"&" + cosine}}));
    } else {
      return GpuDialect::statement(op, printer);
    }
    return true;
  }

  void function(const ir::Function& kernel, Printer& printer) const override {
    if (kernel.mapping == ir::Mapping::FixedGroups) {
      printer.plainLine(fmt::format("__attribute__((reqd_work_group_size({}, 1, 1)))", kernel.groupSize));
    }
    openKernel("__kernel void ", "restrict", printer);
    declareArrays(printer);
    printer.region(kernel.body);
    printer.close();
  }

  void routine(const ir::Function& routine, Printer& printer) const override {
    printRoutine(routine.isRare ? "static" : kOpenClHelperQualifiers, "volatile ", printer);
  }

  std::vector<Helper> helpers() const override {
    return openClHelpers(portableHelpers(kOpenClHelperQualifiers, kSpelling), features_);
  }

 private:
  std::string vectorType(ir::Type element, size_t count) const override {
    static constexpr std::array kStems = {"", "char", "short", "ushort", "int", "long", "float", "double"};
    return fmt::format("{}{}", kStems[static_cast<size_t>(element.scalar)], count);
  }
  std::string vectorMaker(const std::string& type) const override { return fmt::format("({})", type); }
  std::string_view addressSpace(ir::Space space) const override {
    return space == ir::Space::Private ? "" : space == ir::Space::Shared ? "__local " : "__global ";
  }
  std::string parameterType(ir::Type type) const override { return type.isBool() ? "char" : typeName(type); }
  ParameterRules parameterRules() const override { return {.most = features_.mostParameters, .isOpenCl = true}; }

  void declareArrays(Printer& printer) const {
    // LLVM takes a short local array apart into variables, and for PoCL then gives each thread its own.
    constexpr int kLongestTakenApart = 16;
    for (const ir::Memory* array : arraysOf(printer.kernel())) {
      const bool isLocal = array->space == ir::Space::Shared;
      const bool isVolatile =
          isLocal ? array->length <= kLongestTakenApart : !array->name.empty() && array->name == features_.volatileName;
      printer.plainLine(fmt::format("{}{}{} {}[{}]{};", addressSpace(array->space), isVolatile ? "volatile " : "",
                                    typeName(array->element), printer.name(array), std::max(array->length, 1),
                                    isLocal ? " __attribute__((aligned(16)))" : ""));
    }
  }

  Expression atomic(const Op& op, std::span<const Expression> operands, Printer& printer) const {
    std::vector<Expression> arguments(operands.begin(), operands.end());
    arguments[0] = prefix("&", cell(op, operands[0], printer));
    const ir::Type type = op.result()->type;
    const char* stem = op.code == AtomicAdd ? "add" : op.code == AtomicCas ? "cmpxchg" : "xchg";
    const std::string name = fmt::format("{}_{}", type.isWide() ? "atom" : "atomic", stem);
    if (!type.isFloat()) return call(name, arguments);
    const std::string bits = typeName(type.isWide() ? ir::kI64 : ir::kI32);
    arguments[0] = cast(fmt::format("volatile {}{}*", addressSpace(op.memory->space), bits), arguments[0]);
    arguments[1] = call("as_" + bits, {arguments[1]});
    return call("as_" + typeName(type), {call(name, arguments)});
  }

  OpenClFeatures features_;
};

}  // namespace

Source generateOpenCl(const ir::Module& module, const OpenClFeatures& features) {
  Source source = generate(module, OpenClDialect(features));
  const auto enable = [&](bool has, std::string_view extension, std::string_view sign) {
    const bool isUsed = has && source.text.find(sign) != std::string::npos;
    return isUsed ? fmt::format("#pragma OPENCL EXTENSION {} : enable\n", extension) : "";
  };
  source.text = fmt::format("#pragma OPENCL FP_CONTRACT OFF\n{}{}\n{}", enable(features.doubles, "cl_khr_fp64", ""),
                            enable(features.longAtomics, "cl_khr_int64_base_atomics", "atom_"), source.text);
  return source;
}

}  // namespace tornado::codegen
