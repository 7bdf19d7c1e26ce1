// IR in, IR out: a kernel's body as text goes through normalisation or some steps, and comes back as text.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <memory>
#include <sstream>
#include <string>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/outline/outline.h"
#include "passes/schedule/scheduler.h"

namespace tornado::passes {

// Without indentation and empty lines, and with `for` bodies' and `if` arms' lines as they are.
inline std::string linesOf(const std::string& text) {
  std::istringstream in(text);
  std::string lines;
  for (std::string line; std::getline(in, line);) {
    if (const size_t first = line.find_first_not_of(' '); first != std::string::npos)
      lines += line.substr(first) + '\n';
  }
  return lines;
}

// The kernel has the ints %m and %n, the float arrays @a, @b and @c, the int array @keys and the private array @own.
class NestUnderTest {
 public:
  explicit NestUnderTest(const std::string& body, const ir::Target& target = {}, ir::Bits m = 101, ir::Bits n = 103)
      : module_(ir::parse(fmt::format(R"(tornado-ir 2
          memory @a argument f32
          memory @b argument f32
          memory @c argument f32
          memory @keys argument i32
          memory @own private f32 length 8
          fault index "X" "" ()
          entry "t" (%rows: i32, %columns: i32) {{
            launch %rows, i32 1, i32 1, %rows, %columns
            return
          }}
          kernel "t" (%m: i32, %n: i32) buffers (@a, @b, @c, @keys) loops 3 {{
            {}
            return
          }})",
                                      body))),
        target_(target),
        forecast_(module_, {{m, n}, GridFacts{}}),
        version_(module_, *module_.entry.body.ops.front(), forecast_) {}

  LoopNest& nest() { return nest_; }

  // Gives the reasons of the steps that did not apply, one to a line.
  std::string apply(const std::string& schedule) {
    Scheduler scheduler(nest_);
    for (const Step& step : parseSchedule(schedule)) scheduler.apply(step);
    return fmt::format("{}", fmt::join(scheduler.refusals(), "\n"));
  }

  // The body, simplified and verified, as linesOf() gives it.
  std::string text() {
    nest_.simplify();
    listBuffers(module_.kernels.emplace_back(version_.kernel));
    ir::verify(module_, "the test");
    const std::string all = ir::print(module_);
    module_.kernels.pop_back();
    const size_t start = all.find('\n', all.rfind("\nkernel ") + 1);
    return linesOf(all.substr(start, all.rfind("  return") - start));
  }

  // The same after steps that must all apply.
  std::string after(const std::string& schedule) {
    EXPECT_EQ(apply(schedule), "");
    return text();
  }

 private:
  ir::Module module_;
  ir::Target target_;
  Forecast forecast_;
  Version version_;
  LoopNest nest_{version_, target_, {}};
};

}  // namespace tornado::passes
