// What is left of a Tensor Core kernel's tests and packing. What the kernels compute is tested from Java.
#include "ir/tensor.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "ir/text.h"
#include "ir/verifier.h"
#include "passes/pipeline/pipeline.h"
#include "passes/rewriting/rewrite.h"
#include "passes/tensor/expand.h"

namespace tornado::passes {
namespace {

using enum ir::Opcode;

constexpr GridFacts kTwoWarps{.given = true, .groupSize = {64, 1, 1}};

ir::Module parse(const std::string& body) {
  ir::Module module = ir::parse(R"(tornado-ir 1
    memory @in argument i16
    memory @out argument i32
    memory @tile shared i32 length 1024
    fault index "X" "" ()
    entry "t" (%n: i32) {
      %x: i32 = local_id
    )" + body + "\nreturn\n}");
  module.entry.mapping = ir::Mapping::UserGrid;
  return module;
}

ir::Module lowered(const std::string& body, int n) {
  ir::Module module = parse(body);
  lower(module, {.observer = {.verifiesEachPass = true}, .expectation = {{n}, kTwoWarps}});
  return module;
}

// The ops of one kind in the kernel that the host would choose.
std::vector<const ir::Op*> find(const ir::Module& module, ir::Opcode code, int n, GridFacts grid = kTwoWarps) {
  const std::vector<bool> likely = likelyKernels(module, {{n}, grid});
  std::vector<const ir::Op*> found;
  ir::walk(module.kernels[std::ranges::find(likely, true) - likely.begin()].body, [&](const ir::Op& op) {
    if (op.code == code) found.push_back(&op);
  });
  return found;
}

// A guarded load_matrix, whose values are named after `name`.
std::string load(const std::string& name) {
  return fmt::format(R"(%whole{0}: bool = whole_warp
      check_warp %whole{0}
      %{0}: i32 = load_matrix @tile i32 0
      store @out %x, %{0}
      )",
                     name);
}

std::string loop(const std::string& body) {
  return R"(loop ^l i32 0 (%k: i32) {
      %done: bool = ge %k, i32 1000
      if ^t %done { break ^l } else { break ^t }
      )" +
         body + R"(%next: i32 = add %k, i32 8
      continue ^l %next
    })";
}

std::string leaveIf(const std::string& value, const std::string& jump) {
  return fmt::format("%leaves: bool = gt {}, i32 40\nif ^e %leaves {{ {} }} else {{ break ^e }}\n", value, jump);
}

TEST(WarpChecks, RemainOnlyWhereALaneMayBeMissing) {
  const std::string check = "%v: i32 = load @in %x\n%fits: bool = ult %v, %n\ncheck %fits, %v, %n\n";
  const std::vector<std::pair<std::string, size_t>> cases{
      {load("a") + load("b"), 0},
      {loop(load("a")), 0},
      {leaveIf("%n", "return") + load("a"), 0},
      {leaveIf("%x", "return") + load("a") + load("b"), 1},
      {load("a") + check + load("b") + load("c"), 1},
      {loop(load("a") + check), 1},
      {loop(load("a") + leaveIf("%x", "break ^l")), 1},
      {loop(leaveIf("%x", "break ^l")) + "\n" + load("a"), 0},
  };
  for (const auto& [body, remaining] : cases) {
    const ir::Module module = lowered(body, 8);
    EXPECT_EQ(find(module, CheckWarp, 8).size(), remaining) << body;
    EXPECT_EQ(find(module, WholeWarp, 8).size(), remaining) << body;
  }
}

TEST(WarpChecks, AGroupOfPartWarpsGetsOne) {
  EXPECT_EQ(find(lowered(load("a") + load("b"), 8), CheckWarp, 8, {.given = true, .groupSize = {48, 1, 1}}).size(), 1);
}

// Each thread copies eight elements from row x, of length n, as the front end writes that.
std::string copies() {
  std::string body = "%row: i32 = mul %x, %n\n%from: i32 = add %row, %k\n%to: i32 = mul %x, i32 4\n";
  for (int i = 0; i < 4; i++) {
    body += fmt::format(R"(%from{0}: i32 = add %from, i32 {1}
      %to{0}: i32 = add %to, i32 {0}
      %odd{0}: i32 = and %from{0}, i32 1
      %even{0}: bool = eq %odd{0}, i32 0
      if ^c{0} %even{0} {{
        %source{0}: i64 = async_source @in %from{0}
        async_copy #4 @tile %to{0}, %source{0}
        break ^c{0}
      }} else {{
        store @tile %to{0}, i32 0
        break ^c{0}
      }}
      )",
                        i, 2 * i);
  }
  return loop(body) + "\nasync_commit\nasync_wait\n" + load("a");
}

std::vector<int> sizesOfCopies(const ir::Module& module, int n) {
  std::vector<int> sizes;
  for (const ir::Op* copy : find(module, AsyncCopy, n)) sizes.push_back(copy->get<attr::Copy>().bytes);
  return sizes;
}

TEST(AsyncCopies, AreAsWideAsTheRowsAlignmentAllows) {
  EXPECT_EQ(sizesOfCopies(lowered(copies(), 24), 24), std::vector{16});
  EXPECT_EQ(sizesOfCopies(lowered(copies(), 12), 12), (std::vector{8, 8}));
  EXPECT_EQ(sizesOfCopies(lowered(copies(), 6), 6), (std::vector{4, 4, 4, 4}));
}

TEST(AsyncCopies, OtherRowsGetTheGeneralVersion) {
  const ir::Module module = lowered(copies(), 24);
  EXPECT_EQ(sizesOfCopies(module, 8), std::vector{16});
  EXPECT_EQ(sizesOfCopies(module, 25), (std::vector{4, 4, 4, 4}));
  EXPECT_EQ(find(module, Store, 25).size(), find(module, Store, 8).size() + 4);
}

// A fragment that is loaded in one iteration and used in the next.
constexpr const char* kCarriedFragment = R"(
    %last: i32 = loop ^l i32 0, i32 1, i32 2, i32 0 (%k: i32, %low: i32, %high: i32, %sum: i32) {
      %done: bool = ge %k, %n
      if ^t %done { break ^l %sum } else { break ^t }
      %masked: i32 = and %low, i32 65535
      %shifted: i32 = shl %high, i32 16
      %a: i32 = or %masked, %shifted
      %d0: i32, %d1: i32, %d2: i32, %d3: i32 = matrix_multiply #2 %a, %a, %a, %a, %a, %a, %sum, %sum, %sum, %sum
      %word: i32 = load_matrix #1 @tile i32 0
      %first: i32 = to_short %word
      %second: i32 = shr %word, i32 16
      %next: i32 = add %k, i32 1
      continue ^l %next, %first, %second, %d0
    }
    store @out %x, %last)";

TEST(Fragments, ALoopCarriesTheirWords) {
  const ir::Module module = lowered(kCarriedFragment, 8);
  const ir::Value* word = find(module, MatrixMultiply, 8).at(0)->operands[0];
  ASSERT_EQ(word->kind, ir::Value::Kind::Argument);
  EXPECT_TRUE(word->op->operands.back()->is(0x20001));
  EXPECT_NE(word->op->body().terminator()->operands.back()->producer(LoadMatrix), nullptr);
  EXPECT_TRUE(find(module, ToShort, 8).empty());
}

TEST(Expansion, LeavesNoTensorOp) {
  for (const std::string& body : {copies(), std::string(kCarriedFragment)}) {
    ir::Module module = lowered(body, 8);
    expandTensorOps(module);
    EXPECT_FALSE(ir::findViolation(module));
    EXPECT_TRUE(std::ranges::none_of(module.kernels, ir::hasTensorOps));
  }
}

TEST(TensorOps, MalformedOnesAreRefused) {
  for (const char* op :
       {"%a: i32 = load_matrix @in %x", "%a: i32 = load_matrix %x", "%a: f32 = load_matrix @tile %x",
        "async_copy #4 @tile %x, i64 0", "%s: i64 = async_source @tile %x", "check_warp #1 true",
        "%s: i64 = async_source @in %x\nasync_copy #12 @tile %x, %s", "async_wait %x",
        "%a: i32, %b: i32, %c: i32, %d: i32 = matrix_multiply %x, %x, %x, %x, %x, %x, %x, %x, %x, %x"}) {
    EXPECT_ANY_THROW(ir::verify(parse(op), "the test")) << op;
  }
}

}  // namespace
}  // namespace tornado::passes
