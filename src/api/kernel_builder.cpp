#include "api/kernel_builder.h"

#include <fmt/ranges.h>

#include <atomic>

#include "ir/limits.h"
#include "ir/text.h"
#include "passes/simplify/dead_code.h"
#include "support/large_stack.h"

namespace tornado::api {
namespace {

using ir::Opcode;
using ir::Signature;
using ir::Value;

constexpr auto kValueTypes = std::to_array<std::pair<std::string_view, ir::Type>>(
    {{"to_bool", ir::kBool}, {"to_i32", ir::kI32}, {"to_i64", ir::kI64}, {"to_f32", ir::kF32}, {"to_f64", ir::kF64}});

uint64_t nextSerial() {
  static std::atomic<uint32_t> count = 0;
  return ++count;
}

// The operands that an op takes if its first has that type. None if it takes no such one, or is not the caller's.
std::vector<ir::Type> operandsFor(Opcode code, ir::Type t) {
  const auto when = [](bool suits, const std::vector<ir::Type>& types) {
    return suits ? types : std::vector<ir::Type>{};
  };
  switch (info(code).signature) {
    case Signature::Unary:
    case Signature::Bitcast: return when(!t.isBool(), {t});
    case Signature::Binary: return when(!t.isBool(), {t, t});
    case Signature::Compare: return when(code == Opcode::ULt ? t.isInteger() : !t.isBool(), {t, t});
    case Signature::Bitwise: return when(!t.isFloat(), {t, t});
    case Signature::Negation: return when(!t.isFloat(), {t});
    case Signature::Shift: return when(t.isInteger(), {t, ir::kI32});
    case Signature::BitCount: return when(t.isInteger(), {t});
    case Signature::Dot: return {ir::kI32, ir::kI32, ir::kI32};
    case Signature::Select: return {ir::kBool, t, t};
    case Signature::Math1: return when(t.isFloat(), {t});
    case Signature::Math2: return when(t.isFloat(), {t, t});
    case Signature::Math3: return when(t.isFloat(), {t, t, t});
    case Signature::Shuffle: return when(!t.isBool(), {t, ir::kI32});
    default: return {};
  }
}

ir::Type computedType(tornado_type element) {
  if (element == TORNADO_BOOL) return ir::kBool;
  return element == TORNADO_F16 ? ir::kF32 : typeInfo(element).stored->widened();
}

Value* fromStored(ir::Builder& b, tornado_type element, Value* stored) {
  if (element == TORNADO_BOOL) return b.apply(Opcode::Ne, {stored, b.i32(0)});
  if (element == TORNADO_U8) return b.apply(Opcode::And, {stored, b.i32(0xff)});
  return element == TORNADO_F16 ? b.apply(Opcode::HalfToFloat, {stored}) : stored;
}

Value* toStored(ir::Builder& b, tornado_type element, Value* value) {
  if (element == TORNADO_BOOL) return b.select(value, b.i32(1), b.i32(0));
  return element == TORNADO_F16 ? b.apply(Opcode::FloatToHalf, {value}) : value;
}

}  // namespace

KernelBuilder::KernelBuilder(std::string name) : serial_(nextSerial()) {
  module_.entry.name = std::move(name);
  scopes_.push_back({.region = &module_.entry.body});
}

ir::Builder KernelBuilder::here() {
  if (scopes_.empty()) refuse("The kernel {} is finished", module_.entry.name);
  return {module_, *scopes_.back().region, location_};
}

void KernelBuilder::locate(std::string file, int line) {
  if (location_ != nullptr && location_->line == line && location_->file == file) return;
  location_ = module_.newLocation({"kernel", module_.entry.name, std::move(file), std::max(line, 0)});
}

tornado_value KernelBuilder::add(std::variant<Value*, Array, Variable> what, bool isEverywhere) {
  const size_t depth = isEverywhere ? 0 : scopes_.size() - 1;
  entities_.push_back({what, depth, scopes_[depth].id, location_});
  return serial_ << 32 | entities_.size();
}

template <typename T>
T KernelBuilder::get(tornado_value handle, std::string_view kind) const {
  const uint32_t index = static_cast<uint32_t>(handle) - 1;
  if (handle >> 32 != serial_ || index >= entities_.size()) {
    refuse("'{}' is given {}", operation_, handle == 0 ? "a null value" : "a value that is not of this kernel");
  }
  const Entity& entity = entities_[index];
  if (!std::holds_alternative<T>(entity.what)) refuse("'{}' needs {} here", operation_, kind);
  if (entity.depth >= scopes_.size() || scopes_[entity.depth].id != entity.region) {
    refuse("This uses {}{} outside the loop or branch that made it. Declare a variable before that, and assign to it",
           kind, entity.location != nullptr ? fmt::format(" from line {}", entity.location->line) : "");
  }
  return std::get<T>(entity.what);
}

Value* KernelBuilder::valueOf(tornado_value handle) const { return get<Value*>(handle, "a value"); }

Value* KernelBuilder::valueOf(tornado_value handle, ir::Type type) const {
  Value* value = valueOf(handle);
  if (value->type != type) {
    refuse("'{}' needs a value of {}, and is given one of {}", operation_, toString(type), toString(value->type));
  }
  return value;
}

ir::Type KernelBuilder::valueType(tornado_type type) const {
  for (const auto& [name, known] : kValueTypes) {
    if (toString(known) == typeInfo(type).name) return known;
  }
  refuse("A kernel's value is a bool, i32, i64, f32 or f64, not a {}", typeInfo(type).name);
}

void KernelBuilder::expect(size_t count, Operands operands) const {
  if (operands.size() != count) refuse("'{}' takes {} operands, and is given {}", operation_, count, operands.size());
}

tornado_value KernelBuilder::parameter(tornado_type type) {
  const ir::Type known = valueType(type);
  ir::Builder b = here();
  places_.push_back({{.type = known}, module_.entry.parameters.size()});
  Value* value = module_.entry.parameters.emplace_back(module_.newValue(
      known.isBool() ? ir::kI32 : known, Value::Kind::Parameter, nullptr, fmt::format("arg{}", places_.size())));
  return known.isBool() ? add(fromStored(b, TORNADO_BOOL, value)) : add(value, true);
}

tornado_value KernelBuilder::constant(tornado_type type, const void* value) {
  const ir::Type known = valueType(type);
  const Argument given({.kind = TORNADO_VALUE, .type = type, .data = value});
  return add(here().module.constant(known, given.valueAs(known)), true);
}

tornado_value KernelBuilder::array(tornado_space space, tornado_type element, int32_t length) {
  ir::Builder b = here();
  const TypeInfo& type = typeInfo(element);
  if (!type.stored || element == TORNADO_U32 || element == TORNADO_U64 || element == TORNADO_BF16) {
    refuse("A kernel that is built cannot have an array of {}", type.name);
  }
  if (space == TORNADO_LOCAL || space == TORNADO_PRIVATE) {
    if (length < 1) refuse("A local or private array cannot have {} elements", length);
    const auto where = space == TORNADO_LOCAL ? ir::Space::Shared : ir::Space::Private;
    ir::Memory* memory = module_.newMemory("", *type.stored, where, length);
    if (space == TORNADO_PRIVATE) b.access(Opcode::Clear, memory, {});
    return add(Array{memory, element, b.i32(length)});
  }
  if (space != TORNADO_ARGUMENT && space != TORNADO_REDUCTION) refuse("There is no memory space {}", space);
  ir::Memory* memory = module_.newMemory(fmt::format("arg{}", places_.size() + 1), *type.stored, ir::Space::Argument);
  memory->reduction = space == TORNADO_REDUCTION;
  places_.push_back({{true, *type.stored, element}, memory->id, module_.entry.parameters.size()});
  Value* count = module_.newValue(ir::kI32, Value::Kind::Parameter, nullptr, memory->name + "_length");
  return add(Array{memory, element, module_.entry.parameters.emplace_back(count)}, true);
}

Value* KernelBuilder::compute(Opcode code, Operands operands) {
  std::vector<Value*> values;
  std::vector<ir::Type> types;
  std::vector<std::string> names;
  for (const tornado_value operand : operands) {
    types.push_back(values.emplace_back(valueOf(operand))->type);
    names.push_back(toString(types.back()));
  }
  if (types.empty() || types != operandsFor(code, code == Opcode::Select ? types.back() : types.front())) {
    refuse("There is no operation '{}' on ({})", operation_, fmt::join(names, ", "));
  }
  ir::Builder b = here();
  if (info(code).signature == Signature::Shuffle) return module_.addResult(*b.append(code, values), types.front());
  if ((code == Opcode::Div || code == Opcode::Rem) && types.front().isInteger()) {
    b.check(b.apply(Opcode::Ne, {values[1], b.zero(types[1])}),
            {ir::FaultSite::Kind::Divisor, "java.lang.ArithmeticException", {"Division by zero"}});
  }
  return b.apply(code, std::move(values));
}

Value* KernelBuilder::convert(Value* value, ir::Type type) {
  ir::Builder b = here();
  if (value->type == type) return value;
  if (type.isBool()) return b.apply(Opcode::Ne, {value, b.zero(value->type)});
  return b.convert(value->type.isBool() ? toStored(b, TORNADO_BOOL, value) : value, type);
}

Value* KernelBuilder::threadIndex(std::string_view operation, tornado_value axis) {
  const Value* number = valueOf(axis, ir::kI32);
  if (!number->is(0) && !number->is(1) && !number->is(2)) refuse("The axis of '{}' is a constant 0, 1 or 2", operation);
  const auto dimension = static_cast<int>(number->bits);
  const std::optional<Opcode> code = ir::opcodeNamed(operation);
  return code ? here().threadIndex(*code, dimension) : here().globalId(dimension);
}

tornado_value KernelBuilder::access(Opcode code, Operands operands) {
  expect(code == Opcode::Load ? 2 : code == Opcode::AtomicCas ? 4 : 3, operands);
  const auto [memory, element, length] = get<Array>(operands[0], "an array");
  if (isAtomic(code) && (memory->element.isNarrow() || (code == Opcode::AtomicCas && memory->element.isFloat()))) {
    refuse("There is no '{}' on an array of {}", operation_, typeInfo(element).name);
  }
  std::vector<Value*> values{valueOf(operands[1], ir::kI32)};
  for (const tornado_value operand : operands.subspan(2)) values.push_back(valueOf(operand, computedType(element)));

  ir::Builder b = here();
  b.check(b.apply(Opcode::ULt, {values[0], length}),
          {ir::FaultSite::Kind::Index,
           "java.lang.IndexOutOfBoundsException",
           {"Index %d out of bounds for length %d", {{'I'}, {'I'}}}},
          values[0], length);
  if (code == Opcode::Load) return add(fromStored(b, element, b.load(memory, values[0])));
  if (code != Opcode::Store) return add(b.access(code, memory, std::move(values))->result());
  b.store(memory, values[0], toStored(b, element, values[1]));
  return 0;
}

tornado_value KernelBuilder::useVariable(std::string_view operation, Operands operands) {
  expect(operation == "set" ? 2 : 1, operands);
  if (operation == "variable") {
    variables_.push_back(valueOf(operands[0]));
    return add(Variable{variables_.size() - 1});
  }
  Value*& present = variable(get<Variable>(operands[0], "a variable").slot);
  if (operation == "get") return add(present);
  present = valueOf(operands[1], present->type);
  return 0;
}

tornado_value KernelBuilder::apply(std::string_view operation, Operands operands) {
  ir::Builder b = here();
  operation_ = operation;
  if (module_.opCount() >= ir::kMaxOperations)
    refuse("The kernel has over {} operations. Use serialFor in place of a C++ loop, or split it", ir::kMaxOperations);
  if (const std::optional<tornado_value> result = control(operation, operands)) return *result;
  if (operation == "variable" || operation == "get" || operation == "set") return useVariable(operation, operands);
  if (operation == "length") {
    expect(1, operands);
    return add(get<Array>(operands[0], "an array").length, true);
  }
  for (const auto& [name, type] : kValueTypes) {
    if (operation != name) continue;
    expect(1, operands);
    return add(convert(valueOf(operands[0]), type));
  }

  const std::optional<Opcode> code = ir::opcodeNamed(operation);
  if (operation == "global_id" || (code >= Opcode::LocalId && code <= Opcode::GroupCount)) {
    expect(1, operands);
    return add(threadIndex(operation, operands[0]));
  }
  if (!code || *code > Opcode::ShuffleXor) refuse("There is no operation '{}'", operation);
  if (code == Opcode::Load || code == Opcode::Store || isAtomic(*code)) return access(*code, operands);
  if (code != Opcode::Barrier) return add(compute(*code, operands));
  expect(0, operands);
  b.append(Opcode::Barrier);
  return 0;
}

IrDefinition KernelBuilder::finish() {
  if (scopes_.size() > 1) refuse("{} loops or branches have not been ended", scopes_.size() - 1);
  here().append(Opcode::Return);
  scopes_.clear();
  IrDefinition definition{.places = places_};
  runOnLargeStack([&] {
    ir::walk(module_.entry.body, [&](ir::Op& op) {
      for (Value*& operand : op.operands) operand = lasting(operand);
    });
    passes::removeDeadCode(module_, module_.entry);
    definition.text = ir::print(module_);
  });
  return definition;
}

}  // namespace tornado::api

using namespace tornado;
using namespace tornado::api;

struct tornado_builder final : KernelBuilder {
  using KernelBuilder::KernelBuilder;
};

namespace {

template <typename Make>
tornado_status makeValue(tornado_builder* builder, tornado_value* result, const Make& make) {
  return guarded([&] {
    tornado_value& place = required(result, "place for the value");
    place = make(required(builder, "builder"));
  });
}

}  // namespace

tornado_status tornado_builder_create(const char* name, tornado_builder** builder) {
  return guarded([&] {
    tornado_builder*& result = required(builder, "place for the builder");
    result = new tornado_builder(requiredText(name, "kernel's name"));
  });
}

void tornado_builder_release(tornado_builder* builder) { delete builder; }

tornado_status tornado_builder_locate(tornado_builder* builder, const char* file, int32_t line) {
  return guarded([&] { required(builder, "builder").locate(requiredText(file, "file"), line); });
}

tornado_status tornado_builder_parameter(tornado_builder* builder, tornado_type type, tornado_value* result) {
  return makeValue(builder, result, [&](KernelBuilder& known) { return known.parameter(type); });
}

tornado_status tornado_builder_constant(tornado_builder* builder, tornado_type type, const void* value,
                                        tornado_value* result) {
  return makeValue(builder, result, [&](KernelBuilder& known) { return known.constant(type, value); });
}

tornado_status tornado_builder_array(tornado_builder* builder, tornado_space space, tornado_type element,
                                     int32_t length, tornado_value* result) {
  return makeValue(builder, result, [&](KernelBuilder& known) { return known.array(space, element, length); });
}

tornado_status tornado_builder_apply(tornado_builder* builder, const char* operation, const tornado_value* operands,
                                     size_t count, tornado_value* result) {
  tornado_value unwanted = 0;
  return makeValue(builder, result != nullptr ? result : &unwanted, [&](KernelBuilder& known) {
    if (count != 0) required(operands, "list of operands");
    return known.apply(requiredText(operation, "operation"), {operands, count});
  });
}

tornado_status tornado_builder_finish(tornado_builder* builder, tornado_kernel** kernel) {
  return guarded([&] {
    tornado_kernel*& result = required(kernel, "place for the kernel");
    result = new tornado_kernel{irKernel(required(builder, "builder").finish())};
  });
}
