#include "codegen/cuda_tensor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "codegen/cuda_prelude.h"
#include "codegen/printer.h"
#include "ir/tensor.h"

namespace tornado::codegen {
namespace {

using ir::MatrixFormat;
using ir::Op;
using enum ir::Opcode;

constexpr std::array kFormatNames = {"f16", "bf16", "s8", "e4m3", "e5m2"};

std::string productName(MatrixFormat format) {
  return fmt::format("tornado_mma_{}", kFormatNames[static_cast<size_t>(format)]);
}

std::string loadName(size_t count, bool transposed) {
  return fmt::format("tornado_ldmatrix_x{}{}", count, transposed ? "_trans" : "");
}

std::string copyName(int bytes) { return fmt::format("tornado_cp_async_{}", bytes); }

// The pattern for each of 0 to count - 1, with commas.
std::string each(fmt::format_string<size_t&> pattern, size_t count) {
  std::vector<std::string> parts;
  parts.reserve(count);
  for (size_t i = 0; i < count; i++) parts.push_back(fmt::format(pattern, i));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Helper procedure(const std::string& name, std::string_view rest) {
  return {name, fmt::format("{} void {}{}\n", kCudaHelperQualifiers, name, rest)};
}

Helper productHelper(MatrixFormat format) {
  const bool isInteger = format == MatrixFormat::S8;
  return procedure(productName(format),
                   fmt::format(R"((
    {0}& d0, {0}& d1, {0}& d2, {0}& d3, int a0, int a1, int a2, int a3, int b0, int b1,
    {0} c0, {0} c1, {0} c2, {0} c3) {{
  asm volatile("mma.sync.aligned.m16n8k{1}.row.col.{2}.{3}.{3}.{2} "
               "{{%0, %1, %2, %3}}, {{%4, %5, %6, %7}}, {{%8, %9}}, {{%10, %11, %12, %13}};"
               : "={4}"(d0), "={4}"(d1), "={4}"(d2), "={4}"(d3)
               : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1), "{4}"(c0), "{4}"(c1), "{4}"(c2), "{4}"(c3));
}})",
                               isInteger ? "int" : "float", 32 / elementBytes(format), isInteger ? "s32" : "f32",
                               kFormatNames[static_cast<size_t>(format)], isInteger ? 'r' : 'f'));
}

Helper loadHelper(size_t count, bool transposed) {
  return procedure(loadName(count, transposed), fmt::format(R"(({0}, unsigned row) {{
  asm volatile("ldmatrix.sync.aligned.m8n8.x{1}{2}.shared.b16 {{{3}}}, [%{1}];"
               : {4} : "r"(row) : "memory");
}})",
                                                            each("int& m{}", count), count, transposed ? ".trans" : "",
                                                            each("%{}", count), each(R"("=r"(m{}))", count)));
}

// A tile is read once, so it need not stay in the first-level cache. Only the widest copy can say so.
Helper copyHelper(int bytes) {
  return procedure(copyName(bytes), fmt::format(R"((unsigned to, long long from) {{
  asm volatile("cp.async.{}.shared.global [%0], [%1], {};" : : "r"(to), "l"(from) : "memory");
}})",
                                                bytes == 16 ? "cg" : "ca", bytes));
}

// In 32 bits throughout, which lets the assembler fold constant offsets into the instruction.
constexpr std::string_view kSharedAddress = R"(template <typename T>
static __device__ inline unsigned tornado_shared(T* array, unsigned index) {
  return (unsigned)__cvta_generic_to_shared(array) + index * (unsigned)sizeof(T);
}
)";

Expression sharedAddress(const Op& op, Printer& printer) {
  return call("tornado_shared", {{printer.name(op.memory)}, printer.wrapping(op.operands[0])});
}

// Declares the op's results, which the function takes by reference before its inputs.
void callWithResults(const std::string& function, const Op& op, const std::vector<Expression>& inputs,
                     Printer& printer) {
  std::vector<std::string> names;
  std::vector<Expression> arguments;
  arguments.reserve(op.results.size() + inputs.size());
  for (const ir::Value* result : op.results) arguments.push_back({names.emplace_back(printer.name(result))});
  arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  printer.plainLine(fmt::format("{} {};", op.result()->type.isFloat() ? "float" : "int", fmt::join(names, ", ")));
  printer.line(call(function, arguments).text + ";");
}

void multiply(const Op& op, Printer& printer) {
  std::vector<Expression> inputs;
  inputs.reserve(op.operands.size());
  for (const ir::Value* operand : op.operands) inputs.push_back(printer.value(operand));
  callWithResults(productName(formatOf(op)), op, inputs, printer);
}

}  // namespace

Expression tensorExpression(const Op& op, std::span<const Expression> operands, Printer& printer) {
  if (op.code == WholeWarp) return infix({"__ballot_sync(0xffffffff, 1)"}, "==", {"0xffffffff"});
  return cast("long long",
              call("__cvta_generic_to_global", {prefix("&", subscript(printer.name(op.memory), operands[0]))}));
}

bool tensorStatement(const Op& op, Printer& printer) {
  switch (op.code) {
    case MatrixMultiply: multiply(op, printer); break;
    case LoadMatrix:
      callWithResults(loadName(op.results.size(), op.is(&attr::MatrixLoad::isTransposed)), op,
                      {sharedAddress(op, printer)}, printer);
      break;
    case AsyncCopy:
      printer.line(
          call(copyName(op.get<attr::Copy>().bytes), {sharedAddress(op, printer), printer.value(op.operands[1])}).text +
          ";");
      break;
    case AsyncCommit: printer.line(R"(asm volatile("cp.async.commit_group;" : : : "memory");)"); break;
    case AsyncWait:
      printer.line(
          fmt::format(R"(asm volatile("cp.async.wait_group {};" : : : "memory");)", op.get<attr::Wait>().pending));
      break;
    default: return false;
  }
  return true;
}

std::vector<Helper> withTensorHelpers(std::vector<Helper> helpers) {
  helpers.push_back({"tornado_shared", std::string(kSharedAddress)});
  for (const int bytes : {4, 8, 16}) helpers.push_back(copyHelper(bytes));
  for (const size_t count : {1, 2, 4}) {
    for (const bool transposed : {false, true}) helpers.push_back(loadHelper(count, transposed));
  }
  for (size_t i = 0; i < kFormatNames.size(); i++) helpers.push_back(productHelper(static_cast<MatrixFormat>(i)));
  return helpers;
}

}  // namespace tornado::codegen
