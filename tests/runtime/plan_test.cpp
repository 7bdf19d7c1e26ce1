#include <filesystem>

#include "runtime/plan_fixture.h"

namespace tornado::runtime {
namespace {

// A module with a kernel counts as lowered, so its entry stays on the host.
const std::string kIdleKernel = R"(
  kernel "idle" () buffers () loops 0 {
    return
  })";

struct Doubling final : Fallback {
  explicit Doubling(IntsPtr target, bool faithful = true) : target(std::move(target)), faithful(faithful) {}
  std::string_view place() const override { return "the host"; }
  bool isFaithful() override { return faithful; }
  void run() override { target->values[0] *= 2; }
  IntsPtr target;
  bool faithful;
};

Task refused(std::shared_ptr<Fallback> fallback) {
  return {.translate = []() -> std::shared_ptr<TaskCode> { fail(ErrorKind::Unsupported, "it uses a String"); },
          .fallback = std::move(fallback)};
}

std::string failureOf(Plan&& plan) {
  try {
    plan.execute(0);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

class Plans : public PlanTest {
 protected:
  Task groupKernel() {
    return task(R"(fault index "Index" "" ()
      entry "groups" () {
        launch i32 1, i32 1, i32 1
        return
      }
      kernel "groups" () buffers () user_grid {
        return
      })",
                {});
  }

  Extent localSizeFor(const std::optional<Grid>& grid) {
    Plan p = plan({graph({groupKernel()}, {})});
    p.setGrid(0, 0, grid);
    p.execute(0);
    return *device().launches.back().grid->local;
  }

  IntsPtr x = array({3, 1});
  IntsPtr y = array({10, 20});
};

TEST_F(Plans, TheHostProgramLoopsLoadsAndPrints) {
  const std::string text = R"(memory @x argument i32
    memory @y argument i32
    message out "%d %d" (I, I)
    entry "host" () {
      %n: i32 = load @x i32 0
      %last: i32 = loop ^l i32 0, i32 1, i32 2 (%i: i32, %a: i32, %b: i32) {
        %more: bool = lt %i, %n
        if ^c %more {
          launch i32 1, i32 1, i32 1
          %sum: i32 = load @y i32 0
          print %sum, %a
          break ^c
        } else {
          break ^l %a
        }
        %next: i32 = add %i, i32 1
        continue ^l %next, %b, %a
      }
      print %n, %last
      return
    }
    kernel "add" () buffers (@x, @y) loops 0 {
      %v: i32 = load @x i32 0
      store @y i32 0, %v
      return
    })";
  plan({graph({task(text, {{x}, {y}})}, {})}).execute(0);
  EXPECT_EQ(printed, (std::vector<std::vector<ir::Bits>>{{13, 1}, {16, 2}, {19, 1}, {3, 2}}));
}

TEST_F(Plans, AHostCheckIsAFault) {
  const std::string text = R"(fault throw "Wide" "%s %d" ("text", J)
    entry "host" (%ok: i32) {
      %c: bool = ne %ok, i32 0
      check %c, i32 -1, i32 2
      return
    })" + kIdleKernel;
  try {
    plan({graph({task(text, {}, [] { return std::vector<ir::Bits>{0}; })}, {})}).execute(0);
    FAIL() << "no fault";
  } catch (const KernelFault& fault) {
    EXPECT_EQ(fault.values(), std::vector<ir::Bits>{0x2FFFFFFFF});
  }
}

TEST_F(Plans, TemporariesAreAllocatedOnceAndCanBeCleared) {
  const std::string text = R"(memory @t temporary i32 length 4
    message out "%d" (I)
    entry "host" () {
      clear @t
      %v: i32 = load @t i32 3
      print %v
      return
    })" + kIdleKernel;
  Plan p = plan({graph({task(text, {})}, {})});
  p.execute(0);
  p.execute(0);
  EXPECT_EQ(printed, (std::vector<std::vector<ir::Bits>>{{0}, {0}}));
  EXPECT_EQ(device().traffic.allocations, 1);
  EXPECT_EQ(p.deviceBytes(), 16);
}

TEST_F(Plans, LocalSizes) {
  EXPECT_EQ(localSizeFor(std::nullopt), (Extent{1, 1, 1}));
  EXPECT_EQ(localSizeFor(Grid{{1000, 8, 1}}), (Extent{256, 1, 1}));
  EXPECT_EQ(localSizeFor(Grid{{40, 1, 1}}), (Extent{40, 1, 1}));
  EXPECT_EQ(localSizeFor(Grid{{40, 8, 1}, Extent{64, 4, 1}}), (Extent{40, 4, 1}));
  EXPECT_EQ(log(), "");
  EXPECT_EQ(localSizeFor(Grid{{512, 512, 1}, Extent{64, 64, 1}}), (Extent{256, 1, 1}));
  EXPECT_TRUE(logHas("[64, 64, 1] of the task g.t0 is too large")) << log();
  EXPECT_THROW(localSizeFor(Grid{{int64_t{1} << 31, 1, 1}}), Error);
  EXPECT_THROW(localSizeFor(Grid{{8, 1, 1}, Extent{0, 1, 1}}), Error);
}

TEST_F(Plans, AnEmptyGridLaunchesNothing) {
  Plan p = plan({graph({groupKernel()}, {})});
  p.setGrid(0, 0, Grid{{0, 1, 1}});
  p.execute(0);
  EXPECT_TRUE(device().launches.empty());
}

TEST_F(Plans, AFaultWithSurplusThreadsGivesTheSizes) {
  device().kernels["groups"] = [](const FakeLaunch&) { return Fault{}; };
  Plan p = plan({graph({groupKernel()}, {})});
  const auto remarkFor = [&](int64_t global) -> std::string {
    p.setGrid(0, 0, Grid{{global, 1, 1}, Extent{32, 1, 1}});
    try {
      p.execute(0);
    } catch (const KernelFault& fault) {
      return fault.remark();
    }
    return "no fault";
  };
  EXPECT_EQ(remarkFor(96), "");
  EXPECT_TRUE(remarkFor(100).starts_with("the global size [100, 1, 1] is not a multiple of the local size [32, 1, 1]"));
}

TEST_F(Plans, AnOutdatedTaskIsTranslatedAgainAndKeepsItsData) {
  Plan p = plan({graph({add({x}, {y})}, {kept(y)})});
  p.execute(0);
  ++version;
  p.execute(0);
  p.fetch(*y, 0, y->bytes());
  EXPECT_EQ(device().traffic.compilations, 2);
  EXPECT_EQ(y->values[0], 16);
}

TEST_F(Plans, ARefusedTaskRunsOnTheHostBetweenTheOthers) {
  Plan p = plan({graph({add({x}, {y}), refused(std::make_shared<Doubling>(y)), add({x}, {y})}, {out(y)})});
  p.execute(0);
  EXPECT_EQ(y->values[0], 29);
  EXPECT_TRUE(logHas("g.t1") && logHas("it uses a String")) << log();
  log().clear();
  p.execute(0);
  EXPECT_EQ(y->values[0], 67);
  EXPECT_EQ(log(), "");
}

TEST_F(Plans, ARefusalIsAnErrorWithoutAFaithfulFallbackOrWithRecoveryOff) {
  const std::string expected = "The task g.t0 cannot run on a device: it uses a String";
  EXPECT_EQ(failureOf(plan({graph({refused(nullptr)}, {})})), expected);
  EXPECT_EQ(failureOf(plan({graph({refused(std::make_shared<Doubling>(y, false))}, {})})), expected);
  EXPECT_EQ(
      failureOf(plan({graph({refused(std::make_shared<Doubling>(y))}, {})}, {{"tornado.recover.bailout", "false"}})),
      expected);
}

TEST_F(Plans, ArraysThatShareWrittenBytesAreRefused) {
  const IntsPtr other = array({1, 1});
  x->claimed = {{0, 0, 100}};
  other->claimed = {{0, 8, 16}};
  y->claimed = {{0, 100, 108}};
  EXPECT_EQ(failureOf(plan({graph({add({x}, {y}), add({other}, {y})}, {})})), "none");
  y->claimed = {{0, 96, 104}};
  EXPECT_NE(failureOf(plan({graph({add({other}, {y}), add({x}, {y})}, {})})).find("share memory"), std::string::npos);
}

TEST_F(Plans, TheSourceIsShownEvenIfItDoesNotCompile) {
  device().compilerFails = true;
  EXPECT_NE(failureOf(plan({graph({add({x}, {y})}, {})}, {{"tornado.printKernel", "true"}})).find("fake compiler"),
            std::string::npos);
  EXPECT_EQ(log(), "the fake source\n");
}

TEST_F(Plans, SourceFilesStayInTheirFolder) {
  const std::filesystem::path folder = std::filesystem::path(testing::TempDir()) / fmt::format("kernels-{}", getpid());
  plan({graph({add({x}, {y})}, {}, "../a")}, {{"tornado.print.kernel.dir", folder}}).execute(0);
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder);
  EXPECT_TRUE(file.filename().string().starts_with("_._a.t0-")) << file;
  EXPECT_EQ(file.extension(), ".fake");
  std::filesystem::remove_all(folder);
}

TEST_F(Plans, OptionsReachTheCompilerAndTheLog) {
  Plan p = plan({graph({add({x}, {y})}, {})},
                {{"tornado.enable.fma", "false"}, {"tornado.threadInfo", "true"}, {"tornado.print.ir", "true"}});
  p.setCompilerFlags("fake", {"-O1"});
  p.execute(0);
  EXPECT_FALSE(device().lastOptions.fuseMultiplyAdd);
  EXPECT_EQ(device().lastOptions.compilerFlags, Words{"-O1"});
  EXPECT_TRUE(logHas("// g.t0 after the front end\ntornado-ir")) << log();
  EXPECT_TRUE(logHas("Task info: g.t0") && logHas("Global work size  : [96, 1, 1]")) << log();
}

}  // namespace
}  // namespace tornado::runtime
