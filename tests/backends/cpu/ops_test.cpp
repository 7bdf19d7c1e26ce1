// Every pure op, on awkward values, as scalars and as vectors of each width, against ir::evaluate.
#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "backends/cpu/harness.h"
#include "ir/builder.h"
#include "ir/evaluate.h"

namespace tornado::cpu::testing {
namespace {

using namespace ir;

TORNADO_TEST_ON_TARGETS(Ops, 0, 2, 3);

std::vector<Bits> samplesOf(Type type) {
  std::vector<Bits> samples;
  if (type.isInteger()) {
    for (const int64_t value :
         std::initializer_list<int64_t>{0, 1, -1, 7, -7, 31, 33, 64, 0x80, 0x7c00, 0xfbff, 16777217, 0x12f45678,
                                        INT32_MAX, INT32_MIN, 0x7fffff4000000001, INT64_MAX, INT64_MIN}) {
      samples.push_back(type.isWide() ? value : static_cast<int32_t>(value));
    }
    return samples;
  }
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const double value : {0.0, -0.0, 1.0, -1.0, 0.5, -1.5, 2.5, 3.0, 0.1, -1e-40, 1e-310, 65520.0, 2147483647.5,
                             -3e9, 1e19, 1e300, kInfinity, -kInfinity, std::nan("")}) {
    samples.push_back(type.isWide() ? bitsOf(value) : bitsOf(static_cast<float>(value)));
  }
  return samples;
}

struct Case {
  Opcode code;
  Type result;
  int arity;
  std::optional<int> constant;  // as the second operand
};

std::vector<Case> casesFor(Type type, bool withWideResults) {
  std::vector<Case> cases;
  const auto addIf = [&](bool applies, Opcode code, Type result, int arity) {
    if (applies && (withWideResults || !result.isWide())) cases.push_back({code, result, arity});
  };
  for (auto code = Opcode::Add; canEvaluate(code); code = static_cast<Opcode>(static_cast<int>(code) + 1)) {
    switch (info(code).signature) {
      case Signature::Unary: addIf(true, code, type, 1); break;
      case Signature::Binary: addIf(true, code, type, 2); break;
      case Signature::Bitwise:
      case Signature::Shift: addIf(type.isInteger(), code, type, 2); break;
      case Signature::Negation: addIf(type.isInteger(), code, type, 1); break;
      case Signature::BitCount: addIf(type.isInteger(), code, kI32, 1); break;
      case Signature::Dot: addIf(type == kI32, code, kI32, 3); break;
      case Signature::Compare: addIf(type.isInteger() || code != Opcode::ULt, code, kBool, 2); break;
      case Signature::Narrow: addIf(type == kI32, code, kI32, 1); break;
      case Signature::FromHalf: addIf(type == kI32, code, kF32, 1); break;
      case Signature::ToHalf: addIf(type == kF32, code, kI32, 1); break;
      case Signature::Math1: addIf(type.isFloat(), code, type, 1); break;
      case Signature::Math2: addIf(type.isFloat(), code, type, 2); break;
      case Signature::Math3: addIf(type.isFloat(), code, type, 3); break;
      default:
        for (const Type to : {kI32, kI64, kF32, kF64}) {
          addIf(to != type && (code == Opcode::Convert || (code == Opcode::Bitcast && to.bytes() == type.bytes())),
                code, to, 1);
        }
    }
  }
  if (type.isInteger()) {
    for (const Opcode code : {Opcode::Div, Opcode::Rem, Opcode::Shl, Opcode::Shr, Opcode::UShr})
      cases.push_back({code, type, 2, 37});
  }
  return cases;
}

Type secondType(const Case& test, Type type) { return info(test.code).signature == Signature::Shift ? kI32 : type; }

// One kernel, with a buffer of results for each case. With `uniform` it has one thread, which loops.
Module kernelFor(const std::vector<Case>& cases, Type type, bool uniform, int count) {
  Module module = parseKernels("");
  Function& kernel = module.kernels.emplace_back(Function{.name = "ops", .dimensions = uniform ? 0 : 1});
  const auto buffer = [&](Type element) {
    return kernel.buffers.emplace_back(module.newMemory("data", element, Space::Argument));
  };
  Builder outer(module, kernel.body);
  Op* loop = uniform ? outer.append(Opcode::Loop, {outer.i32(0)}) : outer.append(Opcode::Parallel, {outer.i32(count)});
  outer.append(Opcode::Return);
  Value* i = module.addArgument(*loop, kI32, "i");
  Builder body = outer.inside(loop);
  if (uniform) body.inside(body.guard(body.apply(Opcode::Ge, {i, body.i32(count)}))).breakTo(loop);
  Value* a = body.load(buffer(type), i);
  Value* b = body.load(buffer(type), i);
  for (const Case& test : cases) {
    std::vector<Value*> operands{a, b, a};
    if (secondType(test, type) != type) operands[1] = body.convert(b, kI32);
    if (test.constant) operands[1] = module.constant(secondType(test, type), *test.constant);
    operands.resize(test.arity);
    Value* result = module.addResult(*body.append(test.code, operands), test.result);
    if (result->type.isBool()) result = body.select(result, body.i32(1), body.i32(0));
    body.store(buffer(result->type), i, result);
  }
  body.continueTo(loop, uniform ? std::vector{body.add(i, body.i32(1))} : std::vector<Value*>{});
  return module;
}

std::vector<std::byte> pack(const std::vector<Bits>& values, Type type) {
  std::vector<std::byte> bytes(values.size() * type.bytes());
  for (size_t i = 0; i < values.size(); ++i) std::memcpy(&bytes[i * type.bytes()], &values[i], type.bytes());
  return bytes;
}

Bits unpack(const std::vector<std::byte>& bytes, size_t index, Type type) {
  const size_t size = type.isWide() ? 8 : 4;
  Bits bits = 0;
  std::memcpy(&bits, &bytes[index * size], size);
  return type == kI32 ? static_cast<int32_t>(bits) : bits;
}

bool agree(const Case& test, Bits expected, Bits actual) {
  if (expected == actual || !test.result.isFloat()) return expected == actual;
  const auto real = [&](Bits bits) { return test.result.isWide() ? asDouble(bits) : asFloat(bits); };
  if (!std::isfinite(real(expected)) || real(expected) == 0)
    return std::isnan(real(expected)) && std::isnan(real(actual));
  return isInexactFunction(test.code) && std::signbit(real(expected)) == std::signbit(real(actual)) &&
         std::abs(expected - actual) <= 3;
}

void expectEvaluation(Type type, bool uniform, bool withWideResults) {
  std::vector<Bits> first;
  std::vector<Bits> second;
  for (const Bits a : samplesOf(type)) {
    for (const Bits b : samplesOf(type)) {
      first.push_back(a);
      second.push_back(b);
    }
  }
  const int count = static_cast<int>(first.size());
  const std::vector<Case> cases = casesFor(type, withWideResults);
  std::vector<std::vector<std::byte>> data{pack(first, type), pack(second, type)};
  data.resize(2 + cases.size(), std::vector<std::byte>(count * sizeof(Bits)));
  const Compiled compiled = OnEachTarget::compile(kernelFor(cases, type, uniform, count));
  ASSERT_EQ(compiled.lanes() == 1, uniform);
  ASSERT_FALSE(compiled.run({.extent = {count, 1, 1}, .buffers = {data.begin(), data.end()}}));

  for (size_t c = 0; c < cases.size(); ++c) {
    const Case& test = cases[c];
    for (int i = 0; i < count; ++i) {
      Bits b = secondType(test, type) != type ? static_cast<int32_t>(second[i]) : second[i];
      if (test.constant) b = *test.constant;
      if ((test.code == Opcode::Div || test.code == Opcode::Rem) && type.isInteger() && b == 0) continue;
      const Bits expected = evaluate(test.code, test.result, type, std::array{first[i], b, first[i]});
      const Bits actual = unpack(data[2 + c], i, test.result);
      if (agree(test, expected, actual)) continue;
      ADD_FAILURE() << fmt::format("{} of {} {:#x}, {:#x} gave {:#x}, not {:#x}", info(test.code).mnemonic,
                                   toString(type), first[i], b, actual, expected);
      break;
    }
  }
}

const auto kTypes = {kI32, kI64, kF32, kF64};

TEST_P(Ops, Scalars) {
  for (const Type type : kTypes) expectEvaluation(type, true, true);
}

TEST_P(Ops, VectorsWithWideValues) {
  for (const Type type : kTypes) expectEvaluation(type, false, true);
}

TEST_P(Ops, VectorsOfNarrowValues) {
  for (const Type type : {kI32, kF32}) expectEvaluation(type, false, false);
}

TEST(Contraction, HappensOnlyWhenAskedFor) {
  const std::string text = R"(
memory @x argument f32
kernel "k" () buffers (@x) loops 1 {
  parallel ^p i32 8 (%i: i32) {
    %x: f32 = load @x %i
    %square: f32 = mul fast %x, %x
    %r: f32 = sub fast %square, f32 1
    store @x %i, %r
    continue ^p
  }
  return
})";
  const float x = 1 + 0x1p-13F;
  for (const bool fuse : {false, true}) {
    std::vector<float> data(8, x);
    const Compiled compiled(parseKernels(text), {.fuseMultiplyAdd = fuse});
    compiled.run({.extent = {8, 1, 1}, .buffers = {data}});
    EXPECT_EQ(data[3], fuse && __builtin_cpu_supports("fma") ? 0x1p-12F + 0x1p-26F : 0x1p-12F);
  }
}

}  // namespace
}  // namespace tornado::cpu::testing
