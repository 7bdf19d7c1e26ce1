// What the portable implementations promise beside their results.
#include <filesystem>

#include "libraries/numerical/fixture.h"

namespace tornado::test {
namespace {

class Portable : public LibraryTest {
 protected:
  std::string optimizationsOf(const std::string& function, const Argument& output, const Arguments& arguments) const {
    ExecutionPlan plan = planOf(function, output, arguments);
    testing::internal::CaptureStderr();
    plan.withOption("tornado.print.optimizations", "true").prepare();
    return testing::internal::GetCapturedStderr();
  }

  // The number of different texts that are generated for transforms of these lengths and batches.
  auto textsFor(std::initializer_list<std::pair<int, int>> shapes, const std::string& specialize) const {
    const std::filesystem::path folder =
        testing::TempDir() + "portable-kernels-" + std::to_string(std::random_device()());
    for (const auto& [length, batch] : shapes) {
      Floats input(2 * length * batch);
      Floats output(input.size());
      planOf("cufft/cufftForwardC2C", output, {input, output, length, batch})
          .withOption("tornado.specialize", specialize)
          .withOption("tornado.print.kernel.dir", folder)
          .execute();
    }
    const auto texts = std::distance(std::filesystem::directory_iterator(folder), {});
    std::filesystem::remove_all(folder);
    return texts;
  }
};

TEST_P(Portable, ProductsAndConvolutionsAreTiled) {
  const Device device;
  if (!device.isGpu() && std::string(device.info().backend) != "cpu") GTEST_SKIP() << "OpenCL has tiles only on a GPU";
  const std::string tiles = device.isGpu() ? "tiling" : "register tiles";
  Floats a(142 * 131);
  Floats b(a.size());
  Floats c(a.size());
  EXPECT_PRED_FORMAT2(
      testing::IsSubstring, tiles,
      optimizationsOf("cublas/cublasSgemm", c, {0, 0, 141, 131, 19, 1.0F, a, 142, b, 20, 0.0F, c, 142}));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, tiles,
                      optimizationsOf("cudnn/cudnnConv2d", c, {a, b, c, 2, 2, 15, 17, 35, 3, 3, 1, 1}));
}

// These primes are all padded to powers of 8, so their passes have one radix.
TEST_P(Portable, OneKernelTextServesManyShapes) {
  EXPECT_EQ(textsFor({{17, 3}, {31, 3}, {211, 5}, {251, 3}}, "false"), 1);
}

// A device may want to know that rows are whole multiples of its runs or groups, which all of these are.
TEST_P(Portable, SpecialisationDependsOnDivisibilityAndNotOnSize) {
  EXPECT_EQ(textsFor({{211, 5}, {251, 3}, {1031, 3}, {2039, 7}}, "true"), 1);
}

TEST_P(Portable, AttentionNeedsNoMemoryBeyondItsOperands) {
  constexpr int32_t kTokens = 96;
  constexpr int32_t kDepth = 16;
  std::vector<Half> q(kTokens * kDepth);
  std::vector<Half> k(q.size());
  std::vector<Half> v(q.size());
  std::vector<Half> o(q.size());
  ExecutionPlan plan = planOf("cudnn/sdpaForward", o, {q, k, v, o, 1, 1, kTokens, kTokens, kDepth, 1.0F, false});
  EXPECT_LE(plan.execute().deviceBytes(), 4 * q.size() * sizeof(Half));
}

TEST_P(Portable, TwiddlesAreUploadedOnce) {
  Floats input(2 * 31);
  Floats output(input.size());
  ExecutionPlan plan = planOf("cufft/cufftForwardC2C", output, {input, output, 31, 1});
  EXPECT_GT(plan.withProfiler().execute().profile().bytesToDevice, 2 * input.size() * sizeof(float));
  EXPECT_EQ(plan.execute().profile().bytesToDevice, 0);
}

TEST_P(Portable, AFloatTransformNeedsNoDoubles) {
  Floats input(2 * 31);
  Floats output(input.size());
  ExecutionPlan plan = planOf("cufft/cufftForwardC2C", output, {input, output, 31, 1});
  testing::internal::CaptureStdout();
  plan.withOption("tornado.print.ir", "true").prepare();
  const std::string printed = testing::internal::GetCapturedStdout();
  // A device that has doubles may use them in its own math functions.
  const std::string ir = printed.substr(0, printed.find(" after legalising: "));
  EXPECT_NE(ir.find("f32"), std::string::npos);
  EXPECT_EQ(ir.find("f64"), std::string::npos);
}

TEST_P(Portable, AWorkspaceBeyondAnIntIsRefused) {
  constexpr int32_t kBatch = 1 << 23;
  constexpr size_t kParts = size_t{2} * 17 * kBatch;
  const auto untouched = std::make_unique_for_overwrite<float[]>(kParts);
  const std::span data(untouched.get(), kParts);
  try {
    planOf("cufft/cufftForwardC2C", data, {data, data, 17, kBatch}).prepare();
    FAIL() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "cufftForwardC2C would need a workspace of 2147483648", error.what());
  }
}

INSTANTIATE_TEST_SUITE_P(, Portable, testing::Values("portable"), LibraryTest::nameOf);

}  // namespace
}  // namespace tornado::test
