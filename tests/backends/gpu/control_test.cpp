// Values that jumps pass on, which an emitter must keep apart although it shares their variables.
#include "backends/gpu/harness.h"

namespace tornado::gpu_test {
namespace {

constexpr int kThreads = 40;

// What each thread's `%result` is after the ops, which may use its number `%i`.
std::vector<int32_t> resultsOf(const std::string& ops) {
  const auto program = compile(R"(
memory @out argument i32
kernel "jumps" () buffers (@out) user_grid {
  %i: i32 = local_id
  )" + ops + R"(
  store @out %i, %result
  return
})");
  Session session;
  runtime::Buffer* out = session.zeros<int32_t>(kThreads);
  session.launch(program, {.grid = groupsOf(kThreads, kThreads), .buffers = {out}});
  return session.download<int32_t>(out);
}

std::vector<int32_t> eachThread(const std::function<int32_t(int32_t)>& result) {
  std::vector<int32_t> results = counting<int32_t>(kThreads);
  for (int32_t& value : results) value = result(value);
  return results;
}

TEST(Jumps, PassAllTheirValuesAtOnce) {
  EXPECT_EQ(resultsOf(R"(
  %result: i32 = loop ^l i32 0, i32 1, i32 2, i32 3, i32 0, true, false (%k: i32, %a: i32, %b: i32, %c: i32, %old: i32, %p: bool, %q: bool) {
    %done: bool = ge %k, %i
    if ^t %done {
      %0: i32 = mul %a, i32 100
      %1: i32 = mul %old, i32 10
      %2: i32 = select %p, %b, i32 0
      %3: i32 = add %0, %1
      %4: i32 = add %3, %2
      break ^l %4
    } else { break ^t }
    %next: i32 = add %k, i32 1
    continue ^l %next, %b, %c, %a, %a, %q, %p
  })"),
            eachThread([](int32_t i) {
              return 100 * (1 + i % 3) + 10 * (i == 0 ? 0 : 1 + (i - 1) % 3) + (i % 2 == 0 ? 1 + (i + 1) % 3 : 0);
            }));
}

TEST(Jumps, AValueOutlivesTheOneThatReplacesIt) {
  EXPECT_EQ(resultsOf(R"(
  %last: i32 = loop ^l %i (%k: i32) {
    %next: i32 = add %k, i32 7
    %more: bool = lt %next, i32 30
    if ^t %more { continue ^l %next } else { break ^l %k }
    unreachable
  }
  %scaled: i32 = mul %last, i32 100
  %result: i32 = add %scaled, %i)"),
            eachThread([](int32_t i) { return 100 * (i >= 30 ? i : i + (29 - i) / 7 * 7) + i; }));
}

TEST(Jumps, ABranchMayChangeItsOwnCondition) {
  EXPECT_EQ(resultsOf(R"(
  %small: bool = lt %i, i32 20
  %odd: bool = if ^t %small {
    %0: bool = lt %i, i32 10
    break ^t %0
  } else {
    %1: bool = ge %i, i32 30
    break ^t %1
  }
  %kept: bool = if ^u %odd {
    %2: bool = gt %i, i32 4
    break ^u %2
  } else { break ^u %odd }
  %result: i32 = select %kept, i32 1, i32 0)"),
            eachThread([](int32_t i) { return (i > 4 && i < 10) || i >= 30 ? 1 : 0; }));
}

}  // namespace
}  // namespace tornado::gpu_test
