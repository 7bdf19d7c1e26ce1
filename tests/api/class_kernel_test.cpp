// The methods are those of tornado.tests.WithoutJvm, in the SDK's jar of tests.
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "api/support.h"

namespace tornado::test {
namespace {

class ClassFiles : public testing::Test {
 protected:
  void SetUp() override {
    Dl_info library{};
    ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "tornado_api_version"), &library), 0);
    jar_ = std::filesystem::path(library.dli_fname).parent_path() / "../share/java/tests/tornado-tests.jar";
    if (!std::filesystem::exists(jar_)) GTEST_SKIP() << "The SDK was built without Java";
    if (const char* jdk = std::getenv("JAVA_HOME")) jdk_ = jdk;
    unsetenv("JAVA_HOME");
  }

  void TearDown() override {
    if (!jdk_.empty()) setenv("JAVA_HOME", jdk_.c_str(), 1);
  }

  Kernel method(const std::string& name) const { return Kernel::fromClass(jar_, "tornado.tests.WithoutJvm#" + name); }

  std::string jar_;
  std::string jdk_;
};

TEST_F(ClassFiles, RunWithNoJdk) {
  const Floats x{4, 9};
  Floats y{1, 2};
  method("addRoots")(2.0F, x, y);
  EXPECT_EQ(y, (Floats{5, 8}));
  Floats same{4, 9};
  method("addRoots")(1.0F, same, same);
  EXPECT_EQ(same, (Floats{6, 12}));

  std::vector<Half> halves{Half(1.5F), Half(2.0F)};
  std::vector<double> sum{1};
  method("sum")(halves, sum, int64_t{2}, true);
  EXPECT_EQ(sum[0], 1 - 7);
}

TEST_F(ClassFiles, TakeAKernelContextAndSizeLocalArraysFromArguments) {
  DeviceArray x(Ints{1, 2, 3, 4});
  int size = 2;
  TaskGraph graph("g");
  graph.task("t", method("reverse"), Grid{.local = size}, x, std::ref(size));
  ExecutionPlan plan(graph);
  plan.execute();
  EXPECT_EQ(x.read(), (Ints{2, 1, 4, 3}));
  size = 4;
  plan.withGrid("g.t", {.local = size}).execute();
  EXPECT_EQ(x.read(), (Ints{3, 4, 1, 2}));
}

TEST_F(ClassFiles, UseTheJdksClassesIfThereAreAny) {
  Ints x{-7};
  EXPECT_TRUE(fails(TORNADO_UNSUPPORTED, {"JAVA_HOME"}, [&] { method("wrap")(x, 5); }));
  if (!std::filesystem::exists(jdk_ + "/jmods")) GTEST_SKIP() << "There is no JDK with jmods";
  setenv("JAVA_HOME", jdk_.c_str(), 1);
  method("wrap")(x, 5);
  EXPECT_EQ(x[0], 3);
  EXPECT_TRUE(fails(TORNADO_KERNEL_FAULT, {"WithoutJvm.java:", "IllegalArgumentException: modulus -1"},
                    [&] { method("wrap")(x, -1); }));
}

TEST_F(ClassFiles, SayWhatIsWrong) {
  const Floats constant(2);
  Floats shorter(1);
  Floats longer(2);
  EXPECT_TRUE(fails(TORNADO_KERNEL_FAULT, {"WithoutJvm.java:", "Index 1 out of bounds for length 1"},
                    [&] { method("addRoots")(1.0F, shorter, longer); }));
  EXPECT_TRUE(isRefused("read-only", [&] { method("addRoots")(1.0F, longer, constant); }));
  EXPECT_TRUE(fails(TORNADO_UNSUPPORTED, {"TABLE has no value"}, [&] { method("lookUp([F)V")(longer); }));
  EXPECT_TRUE(isRefused("overloaded", [&] { method("lookUp"); }));
  EXPECT_TRUE(fails(TORNADO_UNSUPPORTED, {"java.lang.String"}, [&] { method("lookUp(Ljava/lang/String;)V"); }));
  EXPECT_TRUE(isRefused("no static void method", [&] { method("missing"); }));
  EXPECT_TRUE(isRefused("The class a.B is not in", [&] { Kernel::fromClass(jar_, "a.B#c"); }));
  EXPECT_TRUE(isRefused("is not a jar", [] { Kernel::fromClass("/proc/self/cmdline", "a.B#c"); }));
}

}  // namespace
}  // namespace tornado::test
