// What a plan does with kernels that it compiles side by side.
#include <latch>

#include "runtime/plan_fixture.h"

namespace tornado::runtime {
namespace {

using Compilations = PlanTest;

TEST_F(Compilations, TheTasksOfAllTheSelectedGraphsCompileAtOnce) {
  const IntsPtr x = array({1});
  std::latch allCompile(3);
  device().beforeCompiling = [&] { allCompile.arrive_and_wait(); };
  plan({graph({add({x}, {array({0})}), add({x}, {array({0})})}, {}), graph({add({x}, {array({0})})}, {}, "h")},
       {{"tornado.compile.threads", "3"}})
      .prepare({0, 2});
  EXPECT_EQ(device().traffic.compilations, 3);
}

TEST_F(Compilations, AFailureNamesTheFirstTaskAndIsTriedAgain) {
  const IntsPtr x = array({1});
  const IntsPtr y = array({0});
  Plan p = plan({graph({add({x}, {y}), add({x}, {y})}, {out(y)})});
  device().compilerFails = true;
  try {
    p.execute(0);
    ADD_FAILURE() << "it ran";
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with("The task g.t0 cannot run")) << error.what();
  }
  device().compilerFails = false;
  p.execute(0);
  EXPECT_EQ(y->values, Ints{2});
}

}  // namespace
}  // namespace tornado::runtime
