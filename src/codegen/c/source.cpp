#include "codegen/c/source.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <ranges>

#include "codegen/c/prelude.h"
#include "codegen/printer.h"

namespace tornado::codegen::c {
namespace {

using ir::Op;
using ir::Type;
using enum ir::Opcode;

// The memories of one space that a kernel uses, by id, each with one of its accesses.
std::map<uint32_t, const Op*> accesses(const ir::Function& kernel, ir::Space space) {
  std::map<uint32_t, const Op*> found;
  ir::walk(kernel.body, [&](const Op& op) {
    if (op.memory && op.memory->space == space) found.emplace(op.memory->id, &op);
  });
  return found;
}

size_t paddedBytes(const ir::Memory& memory) {
  constexpr size_t kCacheLine = 64;
  return (static_cast<size_t>(memory.length) * memory.element.bytes() + kCacheLine - 1) / kCacheLine * kCacheLine;
}

// C's operator, if it has the op's meaning on vectors.
std::string_view vectorOperator(const Op& op) {
  const Type type = op.result()->type;
  const bool cannotTrap = op.operands.back()->isConstant() && op.operands.back()->bits > 0;
  switch (op.code) {
    case Add: return type.isFloat() ? "+" : "";
    case Sub: return type.isFloat() ? "-" : "";
    case Mul: return type.isFloat() ? "*" : "";
    case Div: return type.isFloat() || cannotTrap ? "/" : "";
    case Rem: return type.isInteger() && cannotTrap ? "%" : "";
    case And: return "&";
    case Or: return "|";
    case Xor: return "^";
    case Eq: return "==";
    case Ne: return "!=";
    case Lt: return "<";
    case Le: return "<=";
    case Gt: return ">";
    case Ge: return ">=";
    default: return "";
  }
}

ir::Value literal(Type type, ir::Bits bits) { return {.type = type, .kind = ir::Value::Kind::Constant, .bits = bits}; }

Expression helper(std::string_view op, Type type, const std::vector<Expression>& arguments) {
  return call(helperName(op, type), arguments);
}

Expression permutation(const Op& op, std::span<const Expression> operands) {
  const Type type = op.result()->type;
  const Type from = op.operands[0]->type;
  if (type.lanes > from.lanes) return helper("concat", type, {operands[0], operands[1]});
  if (type.lanes < from.lanes) return helper("half", from, {operands[0], {op.operands[2]->is(0) ? "0" : "1"}});
  const Type indices = type.with(type.isWide() ? ir::Scalar::I64 : ir::Scalar::I32);
  const auto lanes = operands.subspan(2) | std::views::transform(&Expression::text);
  return helper("permute", type,
                {operands[0], operands[1], {fmt::format("({}){{{}}}", typeName(indices), fmt::join(lanes, ", "))}});
}

// The helpers take the first lane's place, the stride, the number of fields, a mask, and always four fields: the values
// to store, or where to put those after the one that is returned.
Expression accessFields(const Op& op, std::vector<Expression> operands, const std::vector<Expression>& destinations,
                        Printer& printer) {
  constexpr size_t kArguments = 8;
  const bool loads = op.code == LoadFields;
  const Type type = loads ? op.result()->type : op.operands[2]->type;
  Expression mask = helper("splat", type.with(ir::Scalar::Bool), {{"true"}});
  if (op.operands.back()->type.isBool()) {
    mask = operands.back();
    operands.pop_back();
  }
  Expression place = prefix("&", subscript(printer.name(op.memory), operands[0]));
  const int64_t offset = op.get<attr::Lanes>().offset * op.operands[1]->bits;
  if (offset != 0) place = infix(place, "+", {std::to_string(offset)});
  const size_t count = loads ? op.results.size() : operands.size() - 2;
  std::vector<Expression> arguments{place, operands[1], {std::to_string(count)}, mask};
  arguments.insert(arguments.end(), operands.begin() + 2, operands.end());
  arguments.insert(arguments.end(), destinations.begin(), destinations.end());
  arguments.resize(loads ? kArguments - 1 : kArguments, loads ? Expression{"0"} : helper("splat", type, {{"0"}}));
  return helper(info(op.code).mnemonic, type.with(op.memory->element.scalar), arguments);
}

class CDialect final : public Dialect {
 public:
  explicit CDialect(Target target) : target_(target) {}

  std::string typeName(Type type) const override { return c::typeName(type); }

  Expression constant(const ir::Value& value) const override {
    const Type lane{value.type.scalar};
    if (value.type.isVector()) return helper("splat", value.type, {constant(literal(lane, value.bits))});
    const double real = lane.isWide() ? ir::asDouble(value.bits) : ir::asFloat(value.bits);
    if (!lane.isFloat() || std::isfinite(real)) return Dialect::constant(value);
    return helper("from_bits", lane, {{fmt::format("{:#x}", static_cast<uint64_t>(value.bits))}});
  }

  Expression expression(const Op& op, std::span<const Expression> operands, Printer& printer) const override {
    std::vector<Expression> arguments(operands.size());
    std::ranges::transform(operands, arguments.begin(), asSigned);
    if (op.memory && op.code != Load) return access(op, std::move(arguments), printer);
    const Type to = op.result()->type;
    switch (op.code) {
      case RangeBegin:
      case RangeEnd:
      case GroupId:
      case GroupSize:
      case GroupCount: return {fmt::format("tornado_own.{}[{}]", info(op.code).mnemonic, op.get<attr::Axis>().axis)};
      case FirstFault: return {"tornado_work->first_fault"};
      case LaneId: return helper("lane_id", to, {{std::to_string(op.get<attr::Lanes>().offset)}});
      case Splat: return helper(info(op.code).mnemonic, to, arguments);
      case Permute: return permutation(op, arguments);
      case Extract: return subscript(atLeast(Precedence::Primary, arguments[0]), arguments[1]);
      case AnyLane: return infix(helper("bits", op.operands[0]->type, arguments), "!=", {"0"});
      case LaneBits: return helper("bits", op.operands[0]->type, arguments);
      default: break;
    }
    if (to.isVector()) return onVectors(op, std::move(arguments));
    const Type from = op.operands[0]->type;
    if (op.code == Bitcast)
      return to.isFloat() ? helper("from_bits", to, arguments) : helper("to_bits", from, arguments);
    return needsHelper(op) ? helper(info(op.code).mnemonic, from, arguments)
                           : Dialect::expression(op, operands, printer);
  }

  bool statement(const Op& op, Printer& printer) const override {
    if (op.code == Loop && op.get<attr::Loop>().unroll != 0)
      printer.pragmaForLoop(fmt::format("#pragma GCC unroll {}", op.get<attr::Loop>().unroll));
    if (op.results.size() > 1 && op.regions.empty()) {
      defineResults(op, printer);
      return true;
    }
    if (op.code != Set && op.code != StoreLanes && op.code != Scatter && op.code != StoreRun &&
        op.code != StoreFields && op.code != Prefetch && op.code != Report && op.effect() != ir::Effect::Sync) {
      return false;
    }
    std::vector<Expression> operands;
    operands.reserve(op.operands.size());
    for (const ir::Value* operand : op.operands) operands.push_back(printer.value(operand));
    if (op.code == Set) {
      printer.line(fmt::format("{} = {};", printer.name(op.memory), operands[0].text));
    } else if (op.code == WarpExchange) {
      printer.line(
          fmt::format("tornado_exchange(tornado_work, {}, {});", printer.name(op.memory), op.memory->element.bytes()));
    } else if (op.code == WarpShift) {
      printer.line(fmt::format("tornado_shift(tornado_work, {}, {}, {});", printer.name(op.memory),
                               op.memory->element.bytes(), op.get<attr::Lanes>().offset));
    } else if (op.memory) {
      printer.line(access(op, std::move(operands), printer).text + ";");
    } else if (op.code == Report) {
      operands.insert(operands.begin(), {{"tornado_work"}, {std::to_string(op.get<attr::Fault>().site)}});
      printer.line(call("tornado_report", operands).text + ";");
    } else {
      printer.line("tornado_barrier(tornado_work);");
    }
    return true;
  }

  void function(const ir::Function& kernel, Printer& printer) const override {
    printer.open(fmt::format("void {}(tornado_range* tornado_work)", printer.symbol()));
    printer.plainLine("const tornado_range tornado_own = *tornado_work;");
    for (size_t i = 0; i < kernel.buffers.size(); i++) {
      const ir::Memory* buffer = kernel.buffers[i];
      printer.plainLine(
          fmt::format("{}* {} = tornado_own.buffers[{}];", typeName(buffer->element), printer.name(buffer), i));
    }
    for (size_t i = 0; i < kernel.parameters.size(); i++) {
      const ir::Value* parameter = kernel.parameters[i];
      const Expression bits{fmt::format("tornado_own.scalars[{}]", i)};
      printer.define(parameter, parameter->type.isFloat() ? helper("from_bits", parameter->type, {bits}) : bits);
    }
    declareMemories(kernel, printer);
    printer.region(kernel.body);
    printer.close();
  }

  std::vector<Helper> helpers() const override {
    const auto build = [](Target target) {
      std::vector<Helper> all = portableHelpers(kInline, {.hidesTruncation = true});
      std::ranges::move(prelude(target), std::back_inserter(all));
      return new std::vector<Helper>(std::move(all));
    };
    if (target_ == Target::Avx512) {
      static const auto* const kAvx512 = build(Target::Avx512);
      return *kAvx512;
    }
    if (target_ == Target::Avx2) {
      static const auto* const kAvx2 = build(Target::Avx2);
      return *kAvx2;
    }
    static const auto* const kPortable = build(Target::Portable);
    return *kPortable;
  }

 private:
  static bool needsHelper(const Op& op) {
    if (op.code == Rem || op.code == Abs) return op.result()->type.isFloat();
    return ir::isMathFunction(op.code) || (op.code >= PopCount && op.code <= Dp4a) || op.code == HalfToFloat ||
           op.code == FloatToHalf;
  }

  Expression onVectors(const Op& op, std::vector<Expression> operands) const {
    const Type from = op.operands[0]->type;
    const Type to = op.result()->type;
    if (const std::string_view symbol = vectorOperator(op); !symbol.empty()) {
      Expression result = infix(operands[0], symbol, operands[1]);
      if (!to.isBool() || !from.isWide()) return result;
      const Type wideMask = from.with(ir::Scalar::I64);
      return helper("to_i32", wideMask, {cast(typeName(wideMask), result)});
    }
    if (info(op.code).signature == ir::Signature::Shift && from.isWide()) {
      const ir::Value& count = *op.operands[1];
      operands[1] =
          count.isConstant() ? constant(literal(from, count.bits)) : helper("to_i64", count.type, {operands[1]});
    }
    switch (op.code) {
      case Neg: return to.isFloat() ? prefix("-", operands[0]) : helper("neg", to, operands);
      case Not: return prefix("~", operands[0]);
      case Bitcast: return cast(typeName(to), operands[0]);
      case Convert: return from == to ? operands[0] : helper("to_" + toString(Type{to.scalar}), from, operands);
      case Select: return helper("select", to, operands);
      default: return helper(info(op.code).mnemonic, from, operands);
    }
  }

  // The helper returns the first result, and is given the addresses of the others.
  void defineResults(const Op& op, Printer& printer) const {
    const Type type = op.result()->type;
    std::vector<Expression> arguments;
    arguments.reserve(op.operands.size());
    for (const ir::Value* operand : op.operands) arguments.push_back(printer.value(operand));
    std::vector<Expression> destinations;
    for (const ir::Value* result : op.results | std::views::drop(1)) {
      printer.line(fmt::format("{} {};", typeName(type), printer.name(result)));
      destinations.push_back({"&" + printer.name(result)});
    }
    if (op.code == LoadFields) return printer.define(op.result(), accessFields(op, arguments, destinations, printer));
    if (op.memory) arguments.insert(arguments.begin(), {printer.name(op.memory)});
    arguments.insert(arguments.end(), destinations.begin(), destinations.end());
    const std::string_view name = op.code == Gather ? "gather_pairs" : op.code == Sin ? "sincos" : "load_run";
    printer.define(op.result(), helper(name, op.memory ? type.with(op.memory->element.scalar) : type, arguments));
  }

  static Expression access(const Op& op, std::vector<Expression> operands, Printer& printer) {
    Expression memory{printer.name(op.memory)};
    if (op.code == Get) return memory;
    if (op.code == LoadFields || op.code == StoreFields) return accessFields(op, std::move(operands), {}, printer);
    const bool scattered = op.operands[0]->type.isVector();
    if (scattered) {
      operands.insert(operands.begin(), memory);
    } else {
      operands[0] = prefix("&", subscript(memory.text, operands[0]));
      if (const auto* lanes = op.find<attr::Lanes>(); lanes != nullptr && lanes->offset != 0)
        operands[0] = infix(operands[0], "+", {std::to_string(lanes->offset)});
    }
    if (op.code == Prefetch) return call("__builtin_prefetch", operands);
    std::string name(info(op.code).mnemonic);
    if ((op.code == LoadLanes || op.code == StoreLanes) && !op.operands.back()->type.isBool()) {
      name = op.code == LoadLanes ? "load" : "store";
    }
    if ((op.code == AtomicAdd || op.code == ScatterAdd) && !op.memory->isGlobal()) name = "local_" + name;
    if (scattered && op.code != StoreRun && !op.operands[1]->type.isVector())
      name += !op.operands[1]->is(1) ? "_strided" : op.operands[2]->type.isVector() ? "_likely" : "_shared";
    const Type values = op.results.empty() ? op.operands.back()->type : op.result()->type;
    return helper(name, values.with(op.memory->element.scalar), operands);
  }

  void declareMemories(const ir::Function& kernel, Printer& printer) const {
    size_t offset = 0;
    for (const auto& [id, op] : accesses(kernel, ir::Space::Shared)) {
      printer.plainLine(fmt::format("{}* {} = (void*)(tornado_own.shared + {});", typeName(op->memory->element),
                                    printer.name(op->memory), offset));
      offset += paddedBytes(*op->memory);
    }
    for (const auto& [id, op] : accesses(kernel, ir::Space::Private)) {
      const bool isVariable = op->code == Set;
      const std::string size = fmt::format("[{}] __attribute__((aligned(64)))", std::max(op->memory->length, 1));
      printer.plainLine(
          fmt::format("{} {}{};", typeName(op->memory->element), printer.name(op->memory), isVariable ? "" : size));
    }
  }

  Target target_;
};

}  // namespace

size_t sharedBytes(const ir::Function& kernel) {
  size_t bytes = 0;
  for (const auto& [id, op] : accesses(kernel, ir::Space::Shared)) bytes += paddedBytes(*op->memory);
  return bytes;
}

Source generate(const ir::Module& module, Target target) {
  Source source = codegen::generate(module, CDialect(target));
  source.text.insert(0, "typedef _Bool bool;\nenum { false, true };\n\n");
  return source;
}

}  // namespace tornado::codegen::c
