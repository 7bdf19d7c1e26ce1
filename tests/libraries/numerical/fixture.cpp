#include "libraries/numerical/fixture.h"

namespace tornado::test {

testing::AssertionResult Expected::compare(const std::vector<double>& actual) const {
  for (size_t i = 0; i < values_.size(); ++i) {
    const double wanted = values_[i];
    const bool isSame = actual.at(i) == wanted || (std::isnan(actual[i]) && std::isnan(wanted));
    if (isSame || (std::isfinite(wanted) && std::abs(actual[i] - wanted) <= tolerances_[i])) continue;
    return testing::AssertionFailure() << "element " << i << " of " << values_.size() << " is " << actual[i]
                                       << ", and should be within " << tolerances_[i] << " of " << wanted;
  }
  return testing::AssertionSuccess();
}

void LibraryTest::SetUp() {
  const Device device;
  const std::string backend = device.info().backend;
  const bool isRealGpu = (backend == "cuda" || backend == "ptx") && !device.name().starts_with("CUDA simulator");
  if (isVendor() && !isRealGpu) GTEST_SKIP() << "NVIDIA's libraries do not run on " << device.name();
}

ExecutionPlan LibraryTest::planOf(const std::string& function, const Argument& output,
                                  const Arguments& arguments) const {
  const size_t slash = function.find('/');
  TaskGraph graph("numerical");
  graph.task("task", library("nvidia/" + function.substr(0, slash), function.substr(slash + 1)), arguments)
      .transferToHost(ToHost::EveryExecution, output);
  ExecutionPlan plan(graph);
  plan.withOption("tornado.libraries", isVendor() && mayFallBack_ ? "auto" : GetParam());
  return plan;
}

void LibraryTest::run(const std::string& function, const Argument& output, const Arguments& arguments) const {
  try {
    planOf(function, output, arguments).execute();
  } catch (const Error& error) {
    if (!isVendor() || error.status() != TORNADO_UNAVAILABLE) throw;
    [&] { GTEST_SKIP() << error.what(); }();
    throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, error.what()});
  }
}

}  // namespace tornado::test
