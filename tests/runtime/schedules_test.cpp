// Given and tuned schedules in plans, on a fake CPU whose clock says that the first kernel it compiled is the slowest.
#include <cstdlib>

#include "runtime/given_schedules.h"
#include "runtime/plan_fixture.h"
#include "runtime/profiler.h"

namespace tornado::runtime {
namespace {

// Before the standard cache is opened, so that no run leaves records for the next.
const int kHasNoCache = setenv("TORNADO_CACHE_SIZE", "0", 1);

std::string givenFor(std::string_view option, std::string_view task) {
  std::string text;
  for (const auto& [nest, steps] : schedulesGivenFor(option, task, "Maths.multiply"))
    text += fmt::format("[{} {}]", nest, toString(steps));
  return text;
}

TEST(GivenSchedules, GoToTheTaskAndNestThatTheirLabelNames) {
  EXPECT_EQ(givenFor("jam i; unroll k", "g.t"), "[0 jam i; unroll k]");
  EXPECT_EQ(givenFor("g.t: jam i; unroll k; g.u: jam j; jam k\n #2: unroll m; t#1:", "g.t"),
            "[0 jam i; unroll k][1 ][2 unroll m]");
  EXPECT_EQ(givenFor("multiply: jam i; Maths.multiply#1: jam j; ply#2: jam k", "g.t"), "[0 jam i][1 jam j]");
  EXPECT_EQ(givenFor("h.t: jam i; g: jam j", "g.t"), "");
  for (const char* label : {"t#:", "t#x:", "t#-1:", "t#1x:"}) EXPECT_THROW(givenFor(label, "g.t"), Error) << label;
}

class Schedules : public PlanTest {
 protected:
  static constexpr int kMost = 200;

  Schedules() {
    device().description = {.name = testing::UnitTest::GetInstance()->current_test_info()->name(),
                            .kind = DeviceKind::Cpu,
                            .computeUnits = 1};
    device().sharesHostMemory = true;
    device().nanosOf = [this](const FakeLaunch& launch) {
      if (byDefault == 0) byDefault = launch.ops;
      return launch.ops == byDefault ? 1000 : 500;
    };
    device().kernels["product"] = [this](const FakeLaunch& launch) {
      launch.buffers.back()[0]++;
      return faults ? std::optional(Fault{}) : std::nullopt;
    };
  }

  // Prints, and then adds a product to `c`. The fake kernel only counts in c[0].
  Plan product(const Settings& settings) {
    const std::string text = R"(memory @a argument f32
      memory @b argument f32
      memory @c argument f32
      fault throw "Fault" "" ()
      message out "%d" (I)
      entry "product" (%n: i32) {
        print %n
        launch %n, %n, i32 1, %n
        return
      }
      kernel "product" (%n: i32) buffers (@a, @b, @c) loops 2 {
        parallel ^rows [axis=1] %n (%i: i32) {
          parallel ^columns %n (%j: i32) {
            %row: i32 = mul %i, %n
            %sum: f32 = for ^depth i32 0, %n, f32 0 (%k: i32, %sofar: f32) {
              %ik: i32 = add %row, %k
              %start: i32 = mul %k, %n
              %kj: i32 = add %start, %j
              %x: f32 = load @a %ik
              %y: f32 = load @b %kj
              %term: f32 = mul %x, %y
              %next: f32 = add %sofar, %term
              continue ^depth %next
            }
            %ij: i32 = add %row, %j
            %old: f32 = load @c %ij
            %new: f32 = add %old, %sum
            store @c %ij, %new
            continue ^columns
          }
          continue ^rows
        }
        return
      })";
    const auto scalars = [this] { return std::vector<ir::Bits>{size}; };
    return plan({graph({task(text, {{a}, {b}, {c}}, scalars, ir::kTextVersion)}, {in(a), in(b), in(c), out(c)})},
                settings);
  }

  Plan sum(const Settings& settings) {
    const std::string text = R"(memory @a argument f32
      memory @c argument f32 reduction
      entry "sum" () {
        launch i32 40000, i32 1, i32 1
        return
      }
      kernel "sum" () buffers (@a, @c) loops 1 {
        parallel ^all i32 40000 (%i: i32) {
          %x: f32 = load @a %i
          reduce [with=add] @c i32 0, %x
          continue ^all
        }
        return
      })";
    return plan({graph({task(text, {{a}, {c}}, {}, ir::kTextVersion)}, {in(a)})}, settings);
  }

  bool ranDefault() { return device().launches.back().ops == byDefault; }

  const Settings tune{{"tornado.autotune", "true"}, {"tornado.autotune.seconds", "100000"}};
  const IntsPtr a = array(Ints(size_t{kMost} * kMost));
  const IntsPtr b = array(Ints(size_t{kMost} * kMost));
  const IntsPtr c = array(Ints(size_t{kMost} * kMost));
  int size = kMost;
  size_t byDefault = 0;
  bool faults = false;
};

TEST_F(Schedules, AGivenOneIsFollowedAndItsMistakesAreExplained) {
  product({{"tornado.schedule", "t0: split i ii 2 guard; jam q; unroll k 2; #1: jam i"},
           {"tornado.print.schedule", "true"}})
      .execute(0);
  EXPECT_TRUE(logHas("Schedule (given): split i ii 2 guard; unroll k 2\n")) << log();
  EXPECT_TRUE(logHas("warning: In the schedule for g.t0#0, this is not applied: jam q: there is no loop q")) << log();
  EXPECT_TRUE(logHas("warning: The schedule for g.t0#1 is not applied: the task has 1 nest")) << log();
}

TEST_F(Schedules, OneThatMakesNoKernelGivesWayToTheRules) {
  product({{"tornado.schedule", "bind j grid x"}, {"tornado.print.schedule", "true"}}).execute(0);
  EXPECT_TRUE(logHas("not applied: bind j grid x: the outermost loop is not on the grid")) << log();
  EXPECT_TRUE(logHas("Schedule: ")) << log();
}

TEST_F(Schedules, ASeedAlwaysDrawsTheSameOne) {
  std::set<std::string> drawn;
  for (int round = 0; round < 2; round++) {
    const size_t known = drawn.size();
    for (int seed = 1; seed <= 12; seed++) {
      log().clear();
      product({{"tornado.schedule.seed", std::to_string(seed)},
               {"tornado.print.schedule", "true"},
               {"tornado.verify.ir", "true"}})
          .prepare(0);
      EXPECT_TRUE(logHas("Schedule (random): ") && !logHas("Not applied")) << log();
      drawn.insert(log());
    }
    EXPECT_TRUE(round == 0 ? drawn.size() > 6 : drawn.size() == known);
  }
}

TEST_F(Schedules, ARoundingReductionKeepsItsDefault) {
  sum({{"tornado.schedule", "split i ii 2 guard"}}).prepare(0);
  EXPECT_TRUE(logHas("not applied: split i ii 2 guard: the nest's floating-point reduction would round")) << log();
  log().clear();
  sum({{"tornado.schedule.seed", "1"}, {"tornado.print.schedule", "true"}}).prepare(0);
  EXPECT_TRUE(logHas("Nest 0") && !logHas("(random)")) << log();
  log().clear();
  sum(tune).execute(0);
  EXPECT_EQ(log(), "[tornado] g.t0 has no schedule that could be tuned.\n");
}

TEST_F(Schedules, TheWinnerServesLaterExecutionsAndPlansOfThatSize) {
  Plan tuned = product(tune);
  tuned.execute(0);
  EXPECT_TRUE(logHas("Tuned g.t0 in") && logHas("2.00x as fast")) << log();
  log().clear();
  device().launches.clear();
  tuned.execute(0);
  EXPECT_EQ(device().launches.size(), 1);
  EXPECT_FALSE(ranDefault());
  const int compilations = device().traffic.compilations;
  tuned.execute(0);
  EXPECT_EQ(device().traffic.compilations, compilations);
  EXPECT_EQ(log(), "");
  product(tune).execute(0);
  EXPECT_TRUE(logHas("g.t0 has been tuned before") && !logHas("Tuning")) << log();
  product({{"tornado.autotune", "true"}, {"tornado.autotune.seconds", "200000"}}).execute(0);
  EXPECT_TRUE(logHas("none faster") && !ranDefault()) << log();

  const Settings print{{"tornado.print.schedule", "true"}};
  product(print).execute(0);
  EXPECT_TRUE(logHas("Schedule (tuned): ") && !ranDefault()) << log();
  log().clear();
  size = kMost / 2;
  product(print).execute(0);
  EXPECT_TRUE(logHas("Schedule: ")) << log();
}

TEST_F(Schedules, TuningLeavesNoTraceInArraysPrintsOrTheProfile) {
  Settings settings = tune;
  settings["tornado.profiler"] = settings["tornado.log.profiler"] = "true";
  Plan tuned = product(settings);
  tuned.execute(0);
  EXPECT_GT(device().launches.size(), 10);
  EXPECT_EQ(c->values[0], 1);
  EXPECT_EQ(printed.size(), 1);
  EXPECT_EQ(tuned.profiler().profileOf(0)->kernelNanos(), 1000);
  EXPECT_EQ(tuned.deviceBytes(), 3 * c->bytes());
  // Every trial starts from the task's own contents.
  device().kernels["product"] = [](const FakeLaunch& launch) {
    EXPECT_EQ(launch.buffers.back()[0]++, 1);
    return std::nullopt;
  };
  size = kMost / 2;
  product(tune).execute(0);
  EXPECT_EQ(c->values[0], 2);
}

TEST_F(Schedules, ATaskThatFaultsIsNotTunedAndThrowsAsEver) {
  faults = true;
  EXPECT_THROW(product(tune).execute(0), KernelFault);
  EXPECT_EQ(log(), "");
}

TEST_F(Schedules, TuningRespectsTheMemoryLimit) {
  Plan limited = product(tune);
  limited.setMemoryLimit(3 * c->bytes());
  limited.execute(0);
  EXPECT_TRUE(logHas("warning: The task g.t0 is not tuned")) << log();
  EXPECT_EQ(c->values[0], 1);
}

TEST_F(Schedules, APlanThatHasRunCanStillBeTuned) {
  Plan late = product({{"tornado.autotune.seconds", "100000"}});
  late.execute(0);
  late.setOption("tornado.autotune", "true");
  late.execute(0);
  late.execute(0);
  EXPECT_FALSE(ranDefault());
  EXPECT_EQ(c->values[0], 3);
}

}  // namespace
}  // namespace tornado::runtime
