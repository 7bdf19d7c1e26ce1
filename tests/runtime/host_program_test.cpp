#include "runtime/host_program.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "ir/text.h"

namespace tornado::runtime {
namespace {

constexpr int kRounds = 40;

class Printed final : public HostProgram::Effects {
 public:
  void launch(int /*kernel*/, std::span<const ir::Bits, 3> /*extent*/, std::span<const ir::Bits> /*scalars*/) override {
  }
  void clear(const ir::Memory& /*memory*/) override {}
  ir::Bits load(const ir::Memory& /*memory*/, int32_t /*index*/) override { return loaded; }
  void print(int /*site*/, std::span<const ir::Bits> given) override {
    values.insert(values.end(), given.begin(), given.end());
  }
  void fault(int /*site*/, int32_t /*first*/, int32_t /*second*/) override { FAIL(); }

  ir::Bits loaded = 0;
  std::vector<ir::Bits> values;
};

// Each iteration mixes its counter with a loaded value and a parameter, and prints the result and an earlier one.
ir::Module longArithmetic() {
  std::string rounds;
  for (int i = 0; i < kRounds; i++)
    rounds += fmt::format("%m{0}: i32 = mul %x{0}, %factor\n%x{1}: i32 = add %m{0}, %seed\n", i, i + 1);
  return ir::parse(fmt::format(R"(tornado-ir 2
memory @a argument i32
message out "%d %d" (I, I)
entry "test" (%n: i32, %factor: i32) {{
  loop ^l i32 0 (%x0: i32) {{
    %done: bool = ge %x0, %n
    if ^t %done {{ break ^l }} else {{ break ^t }}
    %seed: i32 = load @a i32 0
    {}%next: i32 = add %x0, i32 1
    print %x1, %x{}
    continue ^l %next
  }}
  return
}}
)",
                               rounds, kRounds));
}

std::vector<ir::Bits> expected(int count, uint32_t factor, uint32_t seed) {
  std::vector<ir::Bits> values;
  for (int i = 0; i < count; i++) {
    auto x = static_cast<uint32_t>(i);
    values.push_back(static_cast<int32_t>((x * factor) + seed));
    for (int round = 0; round < kRounds; round++) x = (x * factor) + seed;
    values.push_back(static_cast<int32_t>(x));
  }
  return values;
}

TEST(HostProgram, RemembersNoResultForOtherInputs) {
  const ir::Module module = longArithmetic();
  HostProgram program(module);
  struct Run {
    int count;
    int factor;
    int seed;
  };
  // The longest have more iterations than are remembered.
  for (const Run run : {Run{9, 3, 1}, {9, 3, 1}, {9, 3, 2}, {9, 5, 2}, {9, 3, 1}, {15000, 7, 1}, {15000, 7, 1}}) {
    Printed printed;
    printed.loaded = run.seed;
    program.parameters()[0] = run.count;
    program.parameters()[1] = run.factor;
    program.run(printed);
    EXPECT_EQ(printed.values, expected(run.count, run.factor, run.seed));
  }
}

}  // namespace
}  // namespace tornado::runtime
