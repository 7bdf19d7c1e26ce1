// When launches may be fused, and what is left of their accesses. What fused kernels compute is tested from Java.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/fusion/fuse.h"

namespace tornado::passes {
namespace {

constexpr size_t kX = 0;
constexpr size_t kT = 1;
constexpr size_t kY = 2;

constexpr const char* kCopy = "%v: f32 = load @from %i\n store @to %i, %v";
constexpr const char* kStrided = R"(%k: i32 = mul %i, %p
                                    %v: f32 = load @from %k
                                    store @to %k, %v)";

std::unique_ptr<const ElementwiseTask> taskWith(const std::string& body) {
  return copyIfElementwise(ir::parse(fmt::format(R"(tornado-ir 1
    memory @from argument f32
    memory @to argument f32
    fault index "X" "" ()
    entry "t" (%n: i32, %p: i32) {{
      launch %n, i32 1, i32 1, %n, %p
      return
    }}
    kernel "t" (%n: i32, %p: i32) buffers (@from, @to) loops 1 {{
      parallel ^l %n (%i: i32) {{
        {}
        continue ^l
      }}
      return
    }})",
                                                 body)));
}

class Fusion : public testing::Test {
 protected:
  void add(const std::string& body, size_t from, size_t to, ir::Bits count = 100, ir::Bits parameter = 0) {
    parts.push_back({&tasks_.emplace_back(taskWith(body))->kernels.at(0).value(), {from, to}, {count, parameter}});
  }

  bool proves() { return Independence(parts).prove(); }

  FusedLayout layout() {
    Independence independence(parts);
    EXPECT_TRUE(independence.prove());
    return independence.layout();
  }

  // As "load 0, store 2".
  std::string accesses(const std::set<size_t>& unstored = {}) {
    const ir::Module module = fuse(parts, layout(), unstored);
    ir::verify(module, "fusion");
    std::string text;
    ir::walk(module.kernels.at(0).body, [&](const ir::Op& op) {
      if (op.memory == nullptr) return;
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", ir::info(op.code).mnemonic, op.memory->id);
    });
    return text;
  }

  std::vector<Intermediate> intermediates() { return findIntermediates(parts, layout()); }

  std::vector<FusionPart> parts;

 private:
  std::vector<std::unique_ptr<const ElementwiseTask>> tasks_;
};

TEST_F(Fusion, AKernelThatCanFaultOrLoopsIsNotElementwise) {
  EXPECT_NE(taskWith(kCopy), nullptr);
  EXPECT_EQ(taskWith("%ok: bool = ult %i, %p\n check %ok, %i, %p"), nullptr);
  EXPECT_EQ(taskWith("loop ^inner {\n break ^inner\n }"), nullptr);
}

TEST_F(Fusion, AnIntermediateIsNeverLoadedAndNeedNotBeStored) {
  add(kCopy, kX, kT);
  add(kCopy, kT, kY);
  EXPECT_EQ(accesses(), "load 0, store 1, store 2");
  EXPECT_EQ(accesses({kT}), "load 0, store 2");
  ASSERT_EQ(intermediates().size(), 1);
  EXPECT_EQ(intermediates()[0].array, kT);
  EXPECT_EQ(intermediates()[0].sources, std::set{kX});
}

TEST_F(Fusion, AnIntermediateWhoseSourceIsOverwrittenMustBeStored) {
  add(kCopy, kX, kT);
  add(kCopy, kT, kX);
  EXPECT_TRUE(intermediates().empty());
}

TEST_F(Fusion, AResultIsNoIntermediateThoughItWasUpdatedInPlace) {
  add(kCopy, kX, kT);
  add(kCopy, kT, kT);
  EXPECT_TRUE(intermediates().empty());
}

TEST_F(Fusion, OnlyTheLastStoreToAnElementIsKept) {
  const std::string square = "%v: f32 = load @from %i\n %w: f32 = mul %v, %v\n store @to %i, %w";
  for (int i = 0; i < 3; ++i) add(square, kX, kX);
  EXPECT_EQ(accesses(), "load 0, store 0");
}

TEST_F(Fusion, AStoreIsForwardedFromBranchesOnlyIfEachHasOne) {
  const auto branching = [](const char* otherwise) {
    return fmt::format(R"(%v: f32 = load @from %i
                          %c: bool = gt %v, f32 0
                          if ^b %c {{
                            store @to %i, %v
                            continue ^l
                          }} else {{
                            break ^b
                          }}
                          {})",
                       otherwise);
  };
  add(branching("store @to %i, f32 1"), kX, kT);
  add(kCopy, kT, kY);
  EXPECT_EQ(accesses({kT}), "load 0, store 2");
  EXPECT_EQ(intermediates().size(), 1);

  parts.clear();
  add(branching(""), kX, kT);
  add(kCopy, kT, kY);
  EXPECT_EQ(accesses(), "load 0, store 1, load 1, store 2");
  EXPECT_TRUE(intermediates().empty());
}

TEST_F(Fusion, TheCountsMustBeEqual) {
  add(kCopy, kX, kT, 100);
  add(kCopy, kT, kY, 99);
  EXPECT_FALSE(proves());
}

TEST_F(Fusion, ANeighboursElementMayBeReadOnlyIfNoPartWritesIt) {
  const std::string shifted = "%k: i32 = add %i, %p\n %v: f32 = load @from %k\n store @to %i, %v";
  add(shifted, kX, kT, 100, 1);
  add(shifted, kT, kY, 100, 0);
  EXPECT_TRUE(proves());
  for (const ir::Bits distance : {1, -1}) {
    parts[1].scalars[1] = distance;
    EXPECT_FALSE(proves()) << distance;
  }
  parts[1] = {parts[1].kernel, {kY, kX}, {100, 0}};
  EXPECT_FALSE(proves());
}

TEST_F(Fusion, StridesMustAgreeAndKeepIterationsApart) {
  const auto provesWith = [&](ir::Bits first, ir::Bits second) {
    parts.clear();
    add(kStrided, kX, kT, 100, first);
    add(kStrided, kT, kY, 100, second);
    return proves();
  };
  EXPECT_TRUE(provesWith(3, 3));
  EXPECT_TRUE(provesWith(-1, -1));
  EXPECT_FALSE(provesWith(2, 3));
  EXPECT_FALSE(provesWith(0, 0));
  EXPECT_FALSE(provesWith(1 << 30, 1 << 30));
}

}  // namespace
}  // namespace tornado::passes
