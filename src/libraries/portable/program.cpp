#include "libraries/portable/program.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "passes/rewriting/emit.h"
#include "support/error.h"

namespace tornado::libraries::portable {
namespace {

using ir::Opcode;

ir::Type typeOf(Element element) { return element == Element::F64 ? ir::kF64 : ir::kF32; }

template <typename Number>
std::vector<std::byte> bytesAs(std::span<const double> contents) {
  const std::vector<Number> numbers(contents.begin(), contents.end());
  const std::span<const std::byte> bytes = std::as_bytes(std::span(numbers));
  return {bytes.begin(), bytes.end()};
}

}  // namespace

Program::Program(ir::Module& module, std::span<ir::Memory* const> operands)
    : module_(module), builder_(module, module.entry.body), operands_(operands) {}

Value Program::addParameter(std::string name, ir::Type type, ir::Bits bits) {
  inputs_.scalars.push_back(bits);
  ir::Value* parameter = module_.newValue(type, ir::Value::Kind::Parameter, nullptr, std::move(name));
  return {builder_, module_.entry.parameters.emplace_back(parameter)};
}

Value Program::argument(std::string name, int32_t number) { return addParameter(std::move(name), ir::kI32, number); }

Value Program::argument(std::string name, float number) {
  return addParameter(std::move(name), ir::kF32, ir::bitsOf(number));
}

Value Program::argument(std::string name, double number, Element element) {
  if (element != Element::F64) return argument(std::move(name), static_cast<float>(number));
  return addParameter(std::move(name), ir::kF64, ir::bitsOf(number));
}

Value Program::constant(double number, Element element) {
  return {builder_, Value(number).in(module_, typeOf(element))};
}

Array Program::table(std::string name, Element element, std::span<const double> contents) {
  ir::Memory* memory = module_.newMemory(std::move(name), typeOf(element), ir::Space::Argument);
  inputs_.tables.push_back({memory, element == Element::F64 ? bytesAs<double>(contents) : bytesAs<float>(contents)});
  return {builder_, memory, element};
}

Array Program::scratch(Element element, int64_t length) {
  if (length > INT32_MAX) {
    fail(ErrorKind::InvalidArgument,
         "The portable implementation of {} would need a workspace of {} elements, and can index only {}. Split the "
         "problem into several tasks",
         module_.entry.name, length, INT32_MAX);
  }
  if (scratch_ == nullptr) scratch_ = module_.newMemory("scratch", typeOf(element), ir::Space::Temporary);
  scratch_->length = std::max(scratch_->length, static_cast<int32_t>(length));
  return {builder_, scratch_, element};
}

Array Program::privateArray(std::string name, int32_t length) {
  return {builder_, module_.newMemory(std::move(name), ir::kF32, ir::Space::Private, length), Element::F32};
}

void Program::parallelAlong(int dimension, Value count, const std::function<void(Value)>& body) {
  ir::Op* loop = builder_.append(Opcode::Parallel, {asInt(count)});
  loop->get<attr::Parallel>().axis = dimension;
  ir::Region* outside = std::exchange(builder_.region, &loop->body());
  body({builder_, module_.addArgument(*loop, ir::kI32, std::string(1, "xyz"[dimension]))});
  builder_.continueTo(loop);
  builder_.region = outside;
}

void Program::parallelFor(Value count, const std::function<void(Value)>& body) { parallelAlong(0, count, body); }

void Program::parallelFor(Value rows, Value columns, const std::function<void(Value, Value)>& body) {
  parallelAlong(1, rows, [&](Value row) { parallelFor(columns, [&](Value column) { body(row, column); }); });
}

void Program::parallelFor(Value planes, Value rows, Value columns,
                          const std::function<void(Value, Value, Value)>& body) {
  parallelAlong(2, planes, [&](Value plane) {
    parallelFor(rows, columns, [&](Value row, Value column) { body(plane, row, column); });
  });
}

Program::Values Program::fold(Value start, Value end, const Values& initial,
                              const std::function<Values(Value, const Values&)>& step) {
  const auto unwrap = [&](const Values& values) {
    std::vector<ir::Value*> result;
    result.reserve(values.size());
    for (const Value& value : values) result.push_back(asInt(value));
    return result;
  };
  const auto wrap = [&](const std::vector<ir::Value*>& values) {
    Values result;
    for (ir::Value* value : values) result.emplace_back(builder_, value);
    return result;
  };
  passes::Fold loop(builder_, asInt(end), unwrap(initial));
  loop.loop->operands.front() = asInt(start);
  ir::Region* outside = std::exchange(builder_.region, loop.body.region);
  const Values next = step({builder_, loop.counter}, wrap(loop.carried));
  builder_.region = outside;
  return wrap(loop.end(unwrap(next)));
}

void Program::forEach(Value end, const std::function<void(Value)>& body) {
  fold(0, end, {}, [&](Value counter, const Values&) {
    body(counter);
    return Values{};
  });
}

Value Program::sum(Value start, Value end, const std::function<Value(Value)>& term) {
  const auto add = [&](Value counter, const Values& soFar) { return Values{soFar[0] + term(counter)}; };
  return fold(start, end, {constant(0)}, add)[0];
}

Value Program::compensatedSum(Value start, Value end, const std::function<Value(Value)>& term) {
  const auto add = [&](Value counter, const Values& soFar) {
    const Value corrected = term(counter) - soFar[1];
    const Value total = soFar[0] + corrected;
    return Values{total, (total - soFar[0]) - corrected};
  };
  return fold(start, end, {constant(0), constant(0)}, add)[0];
}

Value Program::maximum(Value start, Value end, const std::function<Value(Value)>& term) {
  const auto keep = [&](Value counter, const Values& soFar) { return Values{max(soFar[0], term(counter))}; };
  return fold(start, end, {constant(-std::numeric_limits<float>::infinity())}, keep)[0];
}

void Program::check(Value condition, std::string message, Value first, Value second) {
  builder_.check(
      condition.in(module_, ir::kBool),
      {ir::FaultSite::Kind::Index, "java.lang.IndexOutOfBoundsException", {std::move(message), {{'I'}, {'I'}}}},
      asInt(first), asInt(second));
}

Inputs Program::finish() {
  builder_.append(Opcode::Return);
  return std::move(inputs_);
}

}  // namespace tornado::libraries::portable
