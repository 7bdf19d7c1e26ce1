// What passes are told to expect inside a loop of the host.
#include <gtest/gtest.h>

#include "ir/text.h"
#include "passes/specialize/expectation.h"

namespace tornado::passes {
namespace {

class ForecastOfLoop : public testing::Test {
 protected:
  // for (k = 0, turn = 0; k < n; k++, turn = 1 - turn) for (stride = 1; stride < n; stride *= 2)
  ir::Module module = ir::parse(R"(tornado-ir 2
    entry "t" (%n: i32) {
      loop ^l i32 0, i32 0 (%k: i32, %turn: i32) {
        %done: bool = ge %k, %n
        if ^t %done { break ^l } else { break ^t }
        %left: i32 = sub %n, %k
        %large: bool = ge %left, i32 40
        %huge: bool = ge %left, i32 90
        %middle: bool = eq %k, i32 50
        loop ^m i32 1 (%stride: i32) {
          %over: bool = ge %stride, %n
          if ^u %over { break ^m } else { break ^u }
          %doubled: i32 = mul %stride, i32 2
          continue ^m %doubled
        }
        %next: i32 = add %k, i32 1
        %other: i32 = sub i32 1, %turn
        continue ^l %next, %other
      }
      return
    })");
  Forecast forecast{module, {{101}}};

  const ir::Value* named(std::string_view name) const {
    const ir::Value* found = nullptr;
    ir::walk(module.entry.body, [&](const ir::Op& op) {
      if (!op.results.empty() && op.result()->name == name) found = op.result();
    });
    return found;
  }
};

TEST_F(ForecastOfLoop, IsOfAnIterationInTheMiddle) {
  EXPECT_EQ(forecast.of(named("left")), 51);
  EXPECT_EQ(forecast.of(named("left"), 2), 49);
  EXPECT_EQ(forecast.of(named("doubled")), 16);
  EXPECT_EQ(forecast.of(named("other")), 1);
  EXPECT_EQ(forecast.of(named("other"), 1), 0);
}

TEST_F(ForecastOfLoop, TrustsOnlyWhatHoldsForLong) {
  EXPECT_FALSE(forecast.doubts(named("large")));
  EXPECT_TRUE(forecast.doubts(named("huge")));
  EXPECT_EQ(forecast.of(named("middle")), 1);
  EXPECT_TRUE(forecast.doubts(named("middle")));
}

}  // namespace
}  // namespace tornado::passes
