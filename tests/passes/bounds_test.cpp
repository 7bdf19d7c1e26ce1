// Random nests around one check, run here iteration by iteration. A version without the check may be chosen only where
// no iteration fails it.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "ir/evaluate.h"
#include "ir/text.h"
#include "passes/specialize/hoist_checks.h"

namespace tornado::passes {
namespace {

using enum ir::Opcode;

// Each value is a slot, and is named after it in the text. The first three are the arguments, and the fourth the
// length.
class RandomNest {
 public:
  explicit RandomNest(unsigned seed) : random_(seed) {
    text_ = R"(tornado-ir 2
      memory @a argument i32
      fault index "X" "" ()
      entry "t" (%0: i32, %1: i32, %2: i32, %3: i32) {
        launch i32 1, i32 1, i32 1, %0, %1, %2, %3
        return
      }
      kernel "t" (%0: i32, %1: i32, %2: i32, %3: i32) buffers (@a) loops 0 {
    )";
    body_ = loop(3);
    text_ += "return\n}\n";
  }

  const std::string& text() const { return text_; }

  // All the indices that are checked. Nothing if the nest runs too long.
  std::optional<std::vector<int64_t>> run(std::span<const ir::Bits> arguments) {
    std::ranges::copy(arguments, slots_.begin());
    indices_.clear();
    steps_ = 0;
    body_();
    return steps_ < kMostSteps ? std::optional(indices_) : std::nullopt;
  }

 private:
  using Code = std::function<void()>;
  static constexpr int kMostSteps = 1000;

  size_t below(size_t count) { return random_() % count; }
  size_t newSlot() { return (slots_.push_back(0), slots_.size() - 1); }
  ir::Bits apply(ir::Opcode code, size_t a, size_t b) const {
    return ir::evaluate(code, code >= Eq && code <= ULt ? ir::kBool : ir::kI32, ir::kI32, {{slots_[a], slots_[b]}});
  }
  std::string name(size_t slot) const {
    return constants_.contains(slot) ? fmt::format("i32 {}", slots_[slot]) : fmt::format("%{}", slot);
  }
  size_t constant(ir::Bits value) {
    const size_t slot = *constants_.insert(newSlot()).first;
    slots_[slot] = value;
    return slot;
  }

  size_t expression(int depth, std::vector<Code>& code) {
    if (depth == 0 || below(4) == 0) {
      if (below(5) == 0) return constant(static_cast<ir::Bits>(below(5)) - 1);
      return below(3) == 0 || visible_.empty() ? below(3) : visible_[below(visible_.size())];
    }
    constexpr std::array kCodes{Add, Add, Add, Sub, Sub, Sub, Sub, Mul, Mul, Min, Max, Div, Rem, And, Or, Shr};
    const ir::Opcode op = kCodes[below(kCodes.size())];
    const size_t a = expression(depth - 1, code);
    const size_t b =
        op == Div || op == Rem ? constant(2 + static_cast<ir::Bits>(below(3))) : expression(depth - 1, code);
    const size_t result = newSlot();
    text_ += fmt::format("%{}: i32 = {} {}, {}\n", result, ir::info(op).mnemonic, name(a), name(b));
    code.emplace_back([=, this] { slots_[result] = apply(op, a, b); });
    return result;
  }

  static Code inTurn(std::vector<Code> code) {
    return [code = std::move(code)] { std::ranges::for_each(code, &Code::operator()); };
  }

  // It counts up or down, and has a cursor that moves along.
  Code loop(int depth) {
    std::vector<Code> code;
    const size_t start = expression(2, code);
    const size_t bound = expression(2, code);
    const size_t origin = expression(1, code);
    const ir::Opcode leaves = std::array{Ge, Ge, Gt, Le, Lt}[below(5)];
    const size_t step = constant((leaves == Ge || leaves == Gt ? 1 : -1) * (below(4) == 0 ? 2 : 1));
    const size_t pace = below(2) == 0 ? below(3) : constant(-1);
    const size_t counter = newSlot();
    const size_t cursor = newSlot();
    text_ += fmt::format(R"(loop ^l{0} {2}, {3} (%{0}: i32, %{1}: i32) {{
        %done{0}: bool = {4} %{0}, {5}
        if ^t{0} %done{0} {{ break ^l{0} }} else {{ break ^t{0} }}
        )",
                         counter, cursor, name(start), name(origin), ir::info(leaves).mnemonic, name(bound));
    visible_.insert(visible_.end(), {counter, counter, cursor});
    const Code body = depth == 1 || below(3) == 0 ? guardedCheck() : loop(depth - 1);
    text_ += fmt::format(
        "%next{0}: i32 = add %{0}, {2}\n%next{1}: i32 = add %{1}, {3}\ncontinue ^l{0} %next{0}, %next{1}\n}}\n",
        counter, cursor, name(step), name(pace));
    code.emplace_back([=, this] {
      slots_[counter] = slots_[start];
      slots_[cursor] = slots_[origin];
      while (apply(leaves, counter, bound) == 0 && ++steps_ < kMostSteps) {
        body();
        slots_[counter] = apply(Add, counter, step);
        slots_[cursor] = apply(Add, cursor, pace);
      }
    });
    return inTurn(std::move(code));
  }

  Code guardedCheck() {
    std::vector<Code> code;
    const size_t left = expression(1, code);
    const size_t right = expression(1, code);
    const size_t index = expression(3, code);
    const ir::Opcode test = std::array{Lt, Le, Gt, Ge, Ne, Eq}[below(6)];
    text_ += fmt::format(R"(%guard: bool = {0} {1}, {2}
        if ^g %guard {{
          %within: bool = ult {3}, %3
          check %within, {3}, %3
          store @a {3}, i32 1
          break ^g
        }} else {{ break ^g }}
        )",
                         ir::info(test).mnemonic, name(left), name(right), name(index));
    code.emplace_back([=, this] {
      if (apply(test, left, right) != 0) indices_.push_back(slots_[index]);
    });
    return inTurn(std::move(code));
  }

  std::mt19937 random_;
  std::string text_;
  Code body_;
  std::vector<ir::Bits> slots_ = std::vector<ir::Bits>(4);
  std::set<size_t> constants_;
  std::vector<size_t> visible_;
  std::vector<int64_t> indices_;
  int steps_ = 0;
};

bool choosesUnchecked(const ir::Module& module, const Expectation& given) {
  const std::vector<bool> likely = likelyKernels(module, given);
  const std::vector<ir::Op*>& ops = module.kernels[std::ranges::find(likely, true) - likely.begin()].body.ops;
  return std::ranges::none_of(ops, [](const ir::Op* op) { return containsOp(*op, Check); });
}

TEST(Bounds, NeverHideAnIndexThatLeavesItsArray) {
  constexpr std::array<ir::Bits, 14> kArguments{0, 1, 2, 3, 4, 5, 6, 7, 9, -1, -3, 1 << 30, INT32_MAX, INT32_MIN};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  int fitting = 0;
  int proved = 0;
  for (unsigned seed = 0; seed < 400; seed++) {
    RandomNest nest(seed);
    ir::Module module = ir::parse(nest.text());
    addVersions(module, {}, [](const ir::Function&) { return true; }, {hoistChecks});
    for (int trial = 0; trial < 24; trial++) {
      std::vector<ir::Bits> arguments(4);
      for (ir::Bits& argument : arguments) argument = kArguments[random() % kArguments.size()];
      const auto indices = nest.run(arguments);
      if (!indices || indices->empty()) continue;
      const auto [least, most] = std::ranges::minmax(*indices);
      // One element too short, or else as long as can be.
      arguments[3] = least < 0 ? INT32_MAX : most;
      ASSERT_FALSE(choosesUnchecked(module, {arguments})) << testing::PrintToString(arguments) << nest.text();
      if (least < 0 || most == INT32_MAX) continue;
      arguments[3] = most + 1;
      fitting++;
      proved += choosesUnchecked(module, {arguments}) ? 1 : 0;
    }
  }
  EXPECT_GT(proved, fitting / 3) << "even an array that only just fits should often need no check";
}

}  // namespace
}  // namespace tornado::passes
