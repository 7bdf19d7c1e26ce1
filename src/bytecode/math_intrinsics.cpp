// Math, StrictMath, TornadoMath, and the bit functions of the number classes.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bytecode/intrinsics.h"
#include "bytecode/names.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;

constexpr auto kRenamed =
    std::to_array<std::pair<std::string_view, Opcode>>({{"abs", Opcode::Abs},
                                                        {"min", Opcode::Min},
                                                        {"max", Opcode::Max},
                                                        {"IEEEremainder", Opcode::Remainder},
                                                        {"bitCount", Opcode::PopCount},
                                                        {"numberOfLeadingZeros", Opcode::LeadingZeros},
                                                        {"numberOfTrailingZeros", Opcode::TrailingZeros},
                                                        {"floatToRawIntBits", Opcode::Bitcast},
                                                        {"intBitsToFloat", Opcode::Bitcast},
                                                        {"doubleToRawLongBits", Opcode::Bitcast},
                                                        {"longBitsToDouble", Opcode::Bitcast},
                                                        {"floatToFloat16", Opcode::FloatToHalf},
                                                        {"float16ToFloat", Opcode::HalfToFloat},
                                                        {"dp4a_packed", Opcode::Dp4a}});

bool hasMathFunctions(std::string_view owner) {
  if (owner.starts_with(kApiPackage)) return owner.ends_with("/TornadoMath") || owner.ends_with("/QuantizationUtils");
  return owner == "java/lang/Math" || owner == "java/lang/StrictMath" || boxedPrimitive(owner) != 0;
}

std::optional<Opcode> opcodeOf(std::string_view name) {
  const auto* renamed = std::ranges::find(kRenamed, name, &decltype(kRenamed)::value_type::first);
  if (renamed != kRenamed.end()) return renamed->second;
  const auto code = ir::opcodeNamed(name);
  return code && ir::isMathFunction(*code) ? code : std::nullopt;
}

}  // namespace

bool callMathIntrinsic(Context& context, Method& method) {
  if (!method.member.isStatic() || !hasMathFunctions(method.owner.name)) return false;
  const auto code = opcodeOf(method.member.name);
  // Overloads on objects and narrow integers are ordinary Java over these.
  const std::string_view result = returnDescriptor(method.member.descriptor);
  if (!code || (*code != Opcode::FloatToHalf && std::string_view("IJFD").find(result) == std::string_view::npos))
    return false;
  if (method.owner.name == "java/lang/StrictMath" && ir::isInexactFunction(*code)) {
    context.refuse(fmt::format("A device cannot promise the exact bits of {}", method.displayName()),
                   fmt::format("Use Math.{}, which is within a few ULPs", method.member.name));
  }
  std::vector<ir::Value*> operands;
  std::ranges::transform(context.flow.pop(parameterDescriptors(method.member.descriptor).size()),
                         std::back_inserter(operands), &Slot::value);
  context.flow.push(context.builder.apply(*code, std::move(operands)));
  return true;
}

}  // namespace tornado::bytecode
