// The first device, through functions that hide some of its abilities or that fail.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "backends/opencl/buffer.h"
#include "backends/opencl/drivers.h"
#include "backends/opencl/harness.h"
#include "backends/opencl/program.h"
#include "backends/opencl/queue.h"
#include "ir/evaluate.h"
#include "ir/text.h"
#include "passes/pipeline/pipeline.h"

namespace tornado::gpu_test {
namespace {

const opencl::Api& real() {
  device();
  static const opencl::Api api(opencl::openLoader(Options::current()));
  return api;
}

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): OpenCL's functions take no state
std::vector<std::string> shownExtensions;
cl_device_fp_config hiddenFloatAbilities = 0;
const char* shownVersion = nullptr;
int sourceBuilds = 0;
int anyBuilds = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

cl_int describeLess(cl_device_id id, cl_device_info what, size_t size, void* value, size_t* written) {
  const cl_int status = real().clGetDeviceInfo(id, what, size, value, written);
  if (value == nullptr) return status;
  if (what == CL_DEVICE_SINGLE_FP_CONFIG) *static_cast<cl_device_fp_config*>(value) &= ~hiddenFloatAbilities;
  std::string text;
  for (const std::string& extension : shownExtensions) text += extension + " ";
  if (what == CL_DEVICE_EXTENSIONS) std::snprintf(static_cast<char*>(value), size, "%s", text.c_str());
  if (what == CL_DEVICE_VERSION && shownVersion != nullptr)
    std::snprintf(static_cast<char*>(value), size, "%s", shownVersion);
  return status;
}

// @data[i] = <body of %x>, with a check of the index.
std::string mapping(const std::string& type, const std::string& body) {
  return fmt::format(R"(
memory @data argument {0}
fault index "java.lang.ArrayIndexOutOfBoundsException" "%d %d" (I, I)
kernel "map" (%n: i32, %length: i32) buffers (@data) loops 1 {{
  parallel ^all %n (%i: i32) {{
    %inside: bool = ult %i, %length
    check %inside, %i, %length
    %x: {0} = load @data %i
    {1}
    store @data %i, %y
    continue ^all
  }}
  return
}})",
                     type, body);
}

// Every exponent and sign, with the edges of the range, ties, and exact results.
std::vector<float> floatsOfAllKinds() {
  using Limits = std::numeric_limits<float>;
  std::vector<float> values{0.0F, -0.0F, Limits::infinity(), -Limits::infinity(), Limits::max(), Limits::min()};
  for (int i = 1; i < 5000; ++i) {
    values.insert(values.end(), {static_cast<float>(i), static_cast<float>(i) * Limits::denorm_min()});
  }
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same values in every run
  while (values.size() < 1'000'000) values.push_back(std::bit_cast<float>(static_cast<uint32_t>(random())));
  return values;
}

template <typename Function>
void expectSameBits(const std::vector<float>& inputs, const std::vector<float>& results, const Function& reference) {
  const auto bitsOf = [](float value) { return std::isnan(value) ? -1 : std::bit_cast<int32_t>(value); };
  for (size_t i = 0; i < inputs.size(); ++i) {
    ASSERT_EQ(bitsOf(results[i]), bitsOf(reference(inputs[i]))) << fmt::format("for {:a}", inputs[i]);
  }
}

class LesserDevice : public testing::Test {
 protected:
  LesserDevice() {
    shownExtensions.clear();
    hiddenFloatAbilities = 0;
    shownVersion = nullptr;
    api.clGetDeviceInfo = describeLess;
  }

  std::shared_ptr<opencl::Target>& target() {
    if (target_) return target_;
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;
    api.clGetPlatformIDs(1, &platform, nullptr);
    api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr);
    return target_ = std::make_shared<opencl::Target>(api, platform, id);
  }

  // As another process would find it.
  void reopen() { target_.reset(); }

  std::unique_ptr<opencl::Program> build(const std::string& kernels, const runtime::CompileOptions& options = {}) {
    ir::Module module = parseKernels(kernels);
    auto program = std::make_unique<opencl::Program>(target(), module, options);
    expectStrictOpenClC(program->source(), shownExtensions);
    return program;
  }

  template <typename T>
  std::vector<T> run(const opencl::Program& program, std::vector<T> values, int64_t surplus = 0) {
    HostArray<T> array(std::move(values));
    opencl::Buffer buffer(target(), array.bytes());
    const auto queue = opencl::createQueue(device(), target());
    const std::vector<ir::Bits> scalars{std::ssize(array.values) + surplus, std::ssize(array.values)};
    const std::vector<runtime::Buffer*> buffers{&buffer};
    queue->upload(buffer, array, 0, array.bytes());
    queue->launch({&program, 0, {scalars[0], 1, 1}, nullptr, buffers, scalars});
    queue->download(buffer, array, 0, array.bytes());
    fault = queue->finish();
    return array.values;
  }

  opencl::Api api = real();
  std::optional<runtime::Fault> fault;

 private:
  std::shared_ptr<opencl::Target> target_;
};

TEST_F(LesserDevice, WhatItLacksIsRefusedByName) {
  const auto refuses = [&](const std::string& type, const std::string& body, const std::string& lack) {
    return fails(ErrorKind::Unsupported, {target()->info.name, lack}, [&] { build(mapping(type, body)); });
  };
  EXPECT_TRUE(refuses("f64", "%y: f64 = add %x, %x", "cl_khr_fp64"));
  EXPECT_TRUE(refuses("i64", "%y: i64 = atomic_add @data i32 0, %x", "cl_khr_int64_base_atomics"));
  EXPECT_FALSE(target()->info.hasDoubles);
}

TEST_F(LesserDevice, UpdatesOfLongsByKeyNeedNoLongAtomics) {
  const auto buildHistogram = [&](bool wideAtomics) {
    ir::Module module = ir::parse(R"(tornado-ir 1
      memory @keys argument i32
      memory @counts argument i64
      entry "histogram" (%n: i32) {
        loop ^l marked i32 0 (%i: i32) {
          %done: bool = ge %i, %n
          if ^t %done { break ^l } else { break ^t }
          %key: i32 = load @keys %i
          %old: i64 = load @counts %key
          %more: i64 = add %old, i64 1
          store @counts %key, %more
          %next: i32 = add %i, i32 1
          continue ^l %next
        }
        return
      })");
    const passes::PipelineOptions options{.specialize = false,
                                          .target = {.backend = ir::Target::Backend::OpenCl,
                                                     .threads = ir::Target::Threads::Groups,
                                                     .hasWideAtomics = wideAtomics}};
    passes::lower(module, options);
    passes::tune(module, options);
    expectStrictOpenClC(opencl::Program(target(), module, {}).source(), {});
  };
  EXPECT_TRUE(fails(ErrorKind::Unsupported, {"cl_khr_int64_base_atomics"}, [&] { buildHistogram(true); }));
  EXPECT_NO_THROW(buildHistogram(target()->info.hasWideAtomics));
}

TEST_F(LesserDevice, NarrowAtomicsNeedNoExtensionAndSpareTheirNeighbours) {
  const auto program = build(R"(
memory @data argument i8
kernel "count" (%n: i32, %length: i32) buffers (@data) loops 1 {
  parallel ^all i32 1000 (%i: i32) {
    %key: i32 = and %i, i32 4
    %old: i32 = atomic_add @data %key, i32 1
    continue ^all
  }
  return
})");
  EXPECT_EQ(run<int8_t>(*program, {0, 1, 2, 3, 4}), (std::vector<int8_t>{-12, 1, 2, 3, -8}));
}

TEST_F(LesserDevice, FloatsAndFaultsNeedNoExtension) {
  const auto program = build(mapping("f32", "%p: f32 = pow %x, f32 2\n%l: i64 = convert %p\n%y: f32 = convert %l"));
  EXPECT_EQ(run<float>(*program, {1.5, -3.5}), (std::vector<float>{2, 12}));
  EXPECT_FALSE(fault.has_value());
  run<float>(*program, {1, 2}, 1000);
  const runtime::Fault seen = fault.value_or(runtime::Fault{});
  EXPECT_GE(seen.first, 2);
  EXPECT_EQ(seen.second, 2);
}

TEST_F(LesserDevice, ThePrintLogNeedsNoLongAtomics) {
  ir::Module module = parseKernels(mapping("i64", "%y: i64 = atomic_add @data i32 0, i64 5"));
  module.printLog = &module.memories.front();
  std::erase_if(module.kernels[0].body.ops[0]->body().ops,
                [](const ir::Op* op) { return op->code == ir::Opcode::Store; });
  const opencl::Program program(target(), module, {});
  expectStrictOpenClC(program.source(), {});
  EXPECT_EQ(run<int64_t>(program, {1, 0, 0}), (std::vector<int64_t>{16, 0, 0}));
}

TEST_F(LesserDevice, InexactDivisionGoesThroughDoubles) {
  shownExtensions = {"cl_khr_fp64"};
  hiddenFloatAbilities = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  const auto program = build(mapping("f32", "%r: f32 = sqrt %x\n%y: f32 = div f32 3, %r"));
  EXPECT_NE(program->source().find("(float)sqrt((double)"), std::string::npos) << program->source();
  std::vector<float> expected = counting<float>(1000);
  for (float& value : expected) value = 3 / std::sqrt(value);
  EXPECT_EQ(run(*program, counting<float>(1000)), expected);
}

TEST_F(LesserDevice, InexactDivisionIsCorrectedWithoutDoubles) {
  hiddenFloatAbilities = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  const std::vector<float> inputs = floatsOfAllKinds();
  const auto scrambled = build(mapping("f32", R"(%bits: i32 = bitcast %x
    %mixed: i32 = mul %bits, i32 -1640531535
    %b: f32 = bitcast %mixed
    %y: f32 = div %x, %b)"));
  EXPECT_NE(scrambled->source().find("java_div_f32("), std::string::npos) << scrambled->source();
  expectSameBits(inputs, run(*scrambled, inputs),
                 [](float x) { return x / std::bit_cast<float>(std::bit_cast<uint32_t>(x) * 2654435761U); });
  // Halves of odd subnormals are ties.
  for (const float divisor : {2.0F, -3.0F, 0.0F}) {
    const auto program = build(mapping("f32", fmt::format("%y: f32 = div %x, f32 {}", divisor)));
    expectSameBits(inputs, run(*program, inputs), [&](float x) { return x / divisor; });
  }
}

TEST_F(LesserDevice, InexactRootsAreCorrectedWithoutDoubles) {
  hiddenFloatAbilities = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  const auto program = build(mapping("f32", "%y: f32 = sqrt %x"));
  EXPECT_NE(program->source().find("java_sqrt_f32("), std::string::npos) << program->source();
  const std::vector<float> inputs = floatsOfAllKinds();
  expectSameBits(inputs, run(*program, inputs), [](float x) { return std::sqrt(x); });
}

// Operands in rows 0 to 2 of @data, and then a row of results for each op. A `convert` goes to double and back.
std::string tableOf(const std::vector<ir::Opcode>& codes, size_t columns) {
  std::string body;
  for (size_t row = 0; row < 3 + codes.size(); ++row) {
    body += fmt::format("%at{}: i32 = add %i, i32 {}\n", row, row * columns);
    if (row < 3) {
      body += fmt::format("%{}: f32 = load @data %at{}\n", "abc"[row], row);
      continue;
    }
    const ir::OpInfo& op = info(codes[row - 3]);
    const std::string operands = op.signature == ir::Signature::Math1   ? "%a"
                                 : op.signature == ir::Signature::Math3 ? "%a, %b, %c"
                                                                        : "%a, %b";
    const char* pattern = op.signature == ir::Signature::Compare
                              ? "%t{0}: bool = {1} {2}\n%r{0}: f32 = select %t{0}, f32 1, f32 0\n"
                          : op.signature == ir::Signature::Convert
                              ? "%w{0}: f64 = {1} %a\n%s{0}: f64 = mul %w{0}, f64 0.75\n%r{0}: f32 = {1} %s{0}\n"
                              : "%r{0}: f32 = {1} {2}\n";
    body += fmt::format(fmt::runtime(pattern), row, op.mnemonic, operands);
    body += fmt::format("store @data %at{0}, %r{0}\n", row);
  }
  return fmt::format(R"(
memory @data argument f32
kernel "table" (%n: i32, %length: i32) buffers (@data) loops 1 {{
  parallel ^all i32 {} (%i: i32) {{
    {}continue ^all
  }}
  return
}})",
                     columns, body);
}

// Mostly of sizes at which an operand or a result is subnormal.
float smallOperand(std::mt19937& random) {
  constexpr std::array kOthers = {0.0F, 1.0F, 2.0F, 0.5F, 90.0F, 103.5F, 140.0F, HUGE_VALF, NAN};
  const auto digits = static_cast<float>(random() >> (8 + random() % 24) | 1);
  const auto scaled = [&](int least, int span) {
    return std::ldexp(digits, least + static_cast<int>(random() % span) - std::ilogb(digits));
  };
  const std::array sizes = {scaled(-149, 30), scaled(-149, 30),  scaled(-80, 25),
                            scaled(-30, 60),  scaled(-149, 277), kOthers[random() % kOthers.size()]};
  return sizes[random() % sizes.size()] * (random() % 2 == 0 ? 1.0F : -1.0F);
}

float reference(ir::Opcode code, float a, float b, float c) {
  if (code == ir::Opcode::Convert) return static_cast<float>(a * 0.75);
  const bool compares = info(code).signature == ir::Signature::Compare;
  const ir::Bits bits =
      ir::evaluate(code, compares ? ir::kBool : ir::kF32, ir::kF32, {{ir::bitsOf(a), ir::bitsOf(b), ir::bitsOf(c)}});
  return compares ? static_cast<float>(bits) : ir::asFloat(bits);
}

TEST_F(LesserDevice, SubnormalsSurviveOnADeviceThatFlushesThem) {
  using enum ir::Opcode;
  constexpr size_t kColumns = 30'000;
  constexpr int kUlpsOfFunctions = 4;
  const runtime::CompileOptions flushing{.compilerFlags = {"-cl-denorms-are-zero"}};
  shownExtensions = {"cl_khr_fp64"};
  hiddenFloatAbilities = CL_FP_DENORM;
  const std::vector<float> least(1, std::numeric_limits<float>::denorm_min());
  if (run(*build(mapping("f32", "%y: f32 = add fast %x, %x"), flushing), least)[0] != 0)
    GTEST_SKIP() << "it keeps them";

  const std::vector codes = {Add, Sub,  Mul,   Div,       Rem,   Min, Max, Eq,   Ne,    Lt,  Ge,    Convert,
                             Fma, Sqrt, Floor, Remainder, Log1p, Exp, Log, Log2, SinPi, Pow, Hypot, Atan2};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same values in every run
  std::vector<float> table((3 + codes.size()) * kColumns);
  std::generate_n(table.begin(), 3 * kColumns, [&] { return smallOperand(random); });
  table = run(*build(tableOf(codes, kColumns), flushing), table);
  for (size_t row = 0; row < codes.size(); ++row) {
    for (size_t i = 0; i < kColumns; ++i) {
      const float a = table[i];
      const float b = table[kColumns + i];
      const float c = table[(2 * kColumns) + i];
      const float expected = reference(codes[row], a, b, c);
      const float actual = table[((3 + row) * kColumns) + i];
      const int64_t ulps = std::isnan(expected) && std::isnan(actual) ? 0 : ir::bitsOf(expected) - ir::bitsOf(actual);
      if (std::abs(ulps) <= (ir::isInexactFunction(codes[row]) ? kUlpsOfFunctions : 0)) continue;
      ADD_FAILURE() << fmt::format("{} of {:a}, {:a}, {:a} is {:a}, not {:a}", info(codes[row]).mnemonic, a, b, c,
                                   expected, actual);
      break;
    }
  }
}

// A processor runs a group on one thread, so only the text can show this.
TEST_F(LesserDevice, AWarpsBarrierOrdersGlobalMemoryToo) {
  const auto program = build(R"(
memory @data argument i32
kernel "k" () buffers (@data) fixed_groups 64 {
  %t: i32 = local_id
  store @data %t, %t
  warp_barrier
  %neighbour: i32 = xor %t, i32 1
  %seen: i32 = load @data %neighbour
  %place: i32 = add %t, i32 64
  store @data %place, %seen
  return
})");
  EXPECT_NE(program->source().find("CLK_GLOBAL_MEM_FENCE"), std::string::npos) << program->source();
}

TEST_F(LesserDevice, OneOlderThanVersion12IsPassedOver) {
  shownVersion = "OpenCL 1.1 Mesa";
  EXPECT_TRUE(fails(ErrorKind::Unavailable, {"OpenCL 1.1 Mesa", "1.2"}, [&] { target(); }));
}

TEST_F(LesserDevice, ASecondBuildTakesTheBinaryAndARefusedBinaryIsOnlyAMiss) {
  const std::string kernel = mapping("i32", "%y: i32 = mul %x, i32 7");
  api.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts, const size_t* sizes,
                                     cl_int* status) {
    ++sourceBuilds;
    return real().clCreateProgramWithSource(context, count, texts, sizes, status);
  };
  build(kernel);
  reopen();
  sourceBuilds = 0;
  EXPECT_EQ(run<int32_t>(*build(kernel), {1, 2}), (std::vector{7, 14}));
  EXPECT_EQ(sourceBuilds, 0);

  api.clCreateProgramWithBinary = [](auto...) -> cl_program { return nullptr; };
  reopen();
  EXPECT_EQ(run<int32_t>(*build(kernel), {1, 2}), (std::vector{7, 14}));
  EXPECT_EQ(sourceBuilds, 1);
}

TEST_F(LesserDevice, ARecentProgramOutlivesItsPlanAndIsShared) {
  const auto programOf = [&](int factor) {
    const auto built = build(mapping("i32", fmt::format("%y: i32 = mul %x, i32 {}", factor)));
    EXPECT_EQ(run<int32_t>(*built, {1}), std::vector{factor});
  };
  api.clBuildProgram = [](auto... arguments) {
    ++anyBuilds;
    return real().clBuildProgram(arguments...);
  };
  for (const int factor : {7, 9, 7, 9}) programOf(factor);
  EXPECT_EQ(anyBuilds, 2);
}

TEST(RecentPrograms, TheLeastRecentlyUsedGoesFirst) {
  opencl::RecentPrograms recent;
  const opencl::SharedProgram program(nullptr, [](cl_program) {});
  for (size_t i = 0; i <= opencl::RecentPrograms::kCapacity; ++i) {
    recent.add(std::to_string(i), program);
    recent.find("0");
  }
  EXPECT_EQ(program.use_count(), 1 + opencl::RecentPrograms::kCapacity);
  EXPECT_NE(recent.find("0").use_count(), 0);
  EXPECT_EQ(recent.find("1").use_count(), 0);
}

TEST_F(LesserDevice, ACommandThatFailsLaterIsAnErrorAndTheQueueGoesOn) {
  api.clGetEventInfo = [](cl_event event, cl_event_info what, size_t size, void* value, size_t* written) {
    static bool hasFailed = false;
    const cl_int status = real().clGetEventInfo(event, what, size, value, written);
    if (!std::exchange(hasFailed, true)) *static_cast<cl_int*>(value) = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return status;
  };
  opencl::Buffer buffer(target(), 12);
  HostArray<int32_t> array({1, 2, 3}, Placement::Movable);
  const auto queue = opencl::createQueue(device(), target());
  queue->upload(buffer, array, 0, 12);
  EXPECT_TRUE(fails(ErrorKind::OutOfMemory, {"copy to the device"}, [&] { queue->finish(); }));
  queue->clear(buffer, 5, 7);
  queue->download(buffer, array, 0, 12);
  queue->finish();
  EXPECT_EQ(array.values, (std::vector{1, 2, 0}));
}

}  // namespace
}  // namespace tornado::gpu_test
