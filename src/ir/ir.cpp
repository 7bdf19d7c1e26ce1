#include "ir/ir.h"

#include <fmt/format.h>

#include <array>

namespace tornado::ir {

std::string toString(Type type) {
  static constexpr std::array kNames = {"bool", "i8", "i16", "u16", "i32", "i64", "f32", "f64"};
  const char* name = kNames[static_cast<size_t>(type.scalar)];
  return type.isVector() ? fmt::format("{}x{}", name, type.lanes) : name;
}

std::optional<Opcode> opcodeNamed(std::string_view mnemonic) {
  for (size_t i = 0; i < std::size(kOpInfo); i++) {
    if (kOpInfo[i].mnemonic == mnemonic) return static_cast<Opcode>(i);
  }
  return std::nullopt;
}

Attributes defaultAttributes(Opcode code) {
  static constexpr Attributes kDefaults[] = {
#define OP(name, mnemonic, signature, effect, attributes) attr::attributes{},
#include "ir/ops.def"
#undef OP
  };
  return kDefaults[static_cast<size_t>(code)];
}

void Op::become(Opcode other) {
  code = other;
  if (const Attributes fresh = defaultAttributes(other); fresh.index() != attributes.index()) attributes = fresh;
}

void Op::forgetGuardedFacts() {
  if (auto* facts = find<attr::Arithmetic>()) facts->neverOverflows = facts->hasPositiveDivisor = false;
}

void Op::markSafe() {
  if (!isPure() || !result()->type.isInteger()) return;
  if (code == Opcode::Div || code == Opcode::Rem) get<attr::Arithmetic>().hasPositiveDivisor = true;
  if (code == Opcode::Add || code == Opcode::Sub || code == Opcode::Mul || code == Opcode::Neg)
    get<attr::Arithmetic>().neverOverflows = true;
}

const Location* userLocation(const Location* location) {
  for (const Location* frame = location; frame != nullptr; frame = frame->caller) {
    if (!frame->inLibrary) return frame;
  }
  return location;
}

std::string toString(const Location& location) {
  std::string place = location.file.empty() ? "Unknown Source" : location.file;
  if (!location.file.empty() && location.line > 0) place += fmt::format(":{}", location.line);
  return fmt::format("{}.{}({})", location.className, location.method, place);
}

std::string callChain(const Location* location) {
  std::string chain;
  for (; location != nullptr; location = location->caller) chain += "\n\tat " + toString(*location);
  return chain;
}

Value* Module::constant(Type type, Bits bits) {
  if (type.scalar == Scalar::I32) bits = static_cast<int32_t>(bits);
  if (type.scalar == Scalar::F32) bits = static_cast<uint32_t>(bits);
  Value*& value = constants_[{(type.lanes << 8) | static_cast<int>(type.scalar), bits}];
  if (value == nullptr) {
    value = newValue(type, Value::Kind::Constant);
    value->bits = bits;
  }
  return value;
}

Value* Module::newValue(Type type, Value::Kind kind, Op* op, std::string name) {
  return &values_.emplace_back(Value{valueCount(), type, kind, op, 0, std::move(name)});
}

Value* Module::addResult(Op& op, Type type, std::string name) {
  return op.results.emplace_back(newValue(type, Value::Kind::Result, &op, std::move(name)));
}

Value* Module::addArgument(Op& op, Type type, std::string name) {
  return op.body().arguments.emplace_back(newValue(type, Value::Kind::Argument, &op, std::move(name)));
}

Op* Module::newOp(Opcode code, std::vector<Value*> operands, const Location* location) {
  Op& op = ops_.emplace_back();
  op.code = code;
  op.attributes = defaultAttributes(code);
  op.operands = std::move(operands);
  op.location = location;
  if (op.effect() == Effect::Control) op.regions.resize(code == Opcode::If ? 2 : 1);
  return &op;
}

Memory* Module::newMemory(std::string name, Type element, Space space, int32_t length) {
  return &memories.emplace_back(
      Memory{static_cast<uint32_t>(memories.size()), std::move(name), element, space, length});
}

const Location* Module::newLocation(Location location) { return &locations_.emplace_back(std::move(location)); }

}  // namespace tornado::ir
