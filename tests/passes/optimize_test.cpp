// The passes that optimise kernels for the PTX emitter: a kernel's body in, and its body out.
#include <functional>
#include <random>

#include "ir/evaluate.h"
#include "passes/optimize/addresses.h"
#include "passes/optimize/hoist_loads.h"
#include "passes/optimize/inline_routines.h"
#include "passes/optimize/join_branches.h"
#include "passes/optimize/place_computations.h"
#include "passes/optimize/promote_arrays.h"
#include "passes/optimize/reduce_arithmetic.h"
#include "passes/optimize/unroll_loops.h"
#include "passes/schedule_fixture.h"
#include "passes/simplify/simplify.h"

namespace tornado::passes {
namespace {

using Pass = std::function<void(ir::Module&, ir::Function&)>;

ir::Module moduleOf(const std::string& body, const std::string& routines = "") {
  return ir::parseLegalized(fmt::format(R"(tornado-ir 2
      memory @a argument f32
      memory @b argument f32
      memory @keys argument i32
      memory @tile shared f32 length 1024
      memory @own private f32 length 16
      memory @tiny private i8 length 2
      fault index "X" "" ()
      entry "t" () {{
        return
      }}
      kernel "t" (%m: i32, %n: i32, %wide: i64, %x: f32, %c: bool, %d: bool) buffers (@a, @b, @keys) user_grid {{
        {}
        return
      }}
      {})",
                                        body, routines));
}

std::string bodyOf(const ir::Module& module) {
  ir::verify(module, "the test");
  const std::string all = ir::print(module);
  const size_t start = all.find('\n', all.find("\nkernel ") + 1);
  return linesOf(all.substr(start, all.find("  return\n}", start) - start));
}

std::string after(const Pass& pass, const std::string& body) {
  ir::Module module = moduleOf(body);
  pass(module, module.kernels[0]);
  return bodyOf(module);
}

bool leavesAlone(const Pass& pass, const std::string& body) { return after(pass, body) == bodyOf(moduleOf(body)); }

Pass tidied(const Pass& pass) {
  return [=](ir::Module& module, ir::Function& kernel) {
    pass(module, kernel);
    ir::verify(module, "the test");
    simplify(module, kernel);
  };
}

// Over %k, with ^0 as the loop.
std::string loop(const std::string& start, const std::string& ends, const std::string& work,
                 const std::string& next = "add %k, i32 1", const std::string& attributes = "") {
  return fmt::format(R"(
      loop ^0 {} {} (%k: i32) {{
        %ends: bool = {}
        if ^1 %ends {{
          break ^0
        }} else {{
          break ^1
        }}
        {}
        %next: i32 = {}
        continue ^0 %next
      }})",
                     attributes, start, ends, work, next);
}

std::string when(const std::string& condition, int label, const std::string& work) {
  return fmt::format("if ^{1} {0} {{\n{2}\nbreak ^{1}\n}} else {{\nbreak ^{1}\n}}\n", condition, label, work);
}

TEST(UnrollLoops, FollowsAnyCounterThatConstantsDecide) {
  EXPECT_EQ(after(tidied(unrollShortLoops), loop("i32 8", "le %k, i32 1", "store @a %k, %x\nbarrier", "div %k, i32 2")),
            linesOf(R"(
    store @a i32 8, %x
    barrier
    store @a i32 4, %x
    barrier
    store @a i32 2, %x
    barrier)"));
}

TEST(UnrollLoops, KeepsOtherWaysOut) {
  const std::string search = R"(
      %key: i32 = load @keys %k
      %found: bool = eq %key, %m
      if ^2 %found {
        break ^0
      } else {
        break ^2
      }
      store @a %k, %x)";
  EXPECT_EQ(after(tidied(unrollShortLoops), loop("i32 0", "ge %k, i32 2", search)), linesOf(R"(
    %key: i32 = load @keys i32 0
    %0: bool = ne %key, %m
    if ^0 %0 {
      store @a i32 0, %x
      %key.1: i32 = load @keys i32 1
      %1: bool = ne %key.1, %m
      if ^1 %1 {
        store @a i32 1, %x
        break ^1
      } else {
        break ^1
      }
      break ^0
    } else {
      break ^0
    })"));
}

TEST(UnrollLoops, LeavesWhatIsLongOrMarked) {
  const std::string work = "store @a %k, %x";
  EXPECT_TRUE(leavesAlone(unrollShortLoops, loop("i32 0", "ge %k, i32 1000", work)));
  EXPECT_TRUE(leavesAlone(unrollShortLoops, loop("i32 0", "ge %k, i32 2", work, "add %k, i32 1", "[unroll=1]")));
  EXPECT_TRUE(leavesAlone(unrollLongLoops, loop("i32 0", "ge %k, %n", work, "add %k, i32 1", "[unroll=1]")));
  EXPECT_TRUE(leavesAlone(unrollLongLoops, loop("%m", "ge %k, %n", work + "\nbarrier")));
}

TEST(UnrollLoops, KeepsTheLimitFromWrapping) {
  EXPECT_EQ(after(tidied(unrollLongLoops), loop("%m", "lt %k, %n", "store @a %k, %x", "sub %k, i32 3", "[unroll=2]")),
            linesOf(R"(
    %0: i32 = min %n, i32 2147483645
    %1: i32 = add [no_overflow] %0, i32 2
    %k: i32 = loop ^0 [unroll=1] %m (%k.1: i32) {
      %2: bool = le %k.1, %1
      if ^1 %2 {
        break ^0 %k.1
      } else {
        break ^1
      }
      store @a %k.1, %x
      %3: i32 = add [no_overflow] %k.1, i32 -3
      store @a %3, %x
      %4: i32 = add %k.1, i32 -6
      continue ^0 %4
    }
    loop ^2 [unroll=1] %k (%k.2: i32) {
      %ends: bool = lt %k.2, %n
      if ^3 %ends {
        break ^2
      } else {
        break ^3
      }
      store @a %k.2, %x
      %next: i32 = sub %k.2, i32 3
      continue ^2 %next
    })"));
}

TEST(UnrollLoops, SpellsOutAKnownRemainder) {
  EXPECT_EQ(after(tidied(unrollLongLoops), loop("i32 0", "gt %k, i32 1000", "store @a %k, %x")), linesOf(R"(
    loop ^0 [unroll=1] i32 0 (%k: i32) {
      %0: bool = ge %k, i32 998
      if ^1 %0 {
        break ^0
      } else {
        break ^1
      }
      store @a %k, %x
      %1: i32 = add [no_overflow] %k, i32 1
      store @a %1, %x
      %2: i32 = add [no_overflow] %k, i32 2
      store @a %2, %x
      %3: i32 = add [no_overflow] %k, i32 3
      store @a %3, %x
      %4: i32 = add %k, i32 4
      continue ^0 %4
    }
    store @a i32 1000, %x)"));
}

Pass promote(bool isSanitized) {
  return [=](ir::Module& module, ir::Function& kernel) { promotePrivateArrays(module, kernel, isSanitized); };
}

TEST(PromoteArrays, CarriesElementsThroughLoopsAndBranches) {
  const std::string update = "%old: f32 = load @own i32 3\n%new: f32 = add %old, %x\nstore @own i32 3, %new";
  EXPECT_EQ(after(promote(false), "clear @own\n" + loop("%m", "ge %k, %n", when("%c", 2, update)) + R"(
      %sum: f32 = load @own i32 3
      store @a %m, %sum)"),
            linesOf(R"(
    %0: f32 = loop ^0 %m, f32 0 (%k: i32, %1: f32) {
      %ends: bool = ge %k, %n
      if ^1 %ends {
        break ^0 %1
      } else {
        break ^1
      }
      %2: f32 = if ^2 %c {
        %new: f32 = add %1, %x
        break ^2 %new
      } else {
        break ^2 %1
      }
      %next: i32 = add %k, i32 1
      continue ^0 %next, %2
    }
    store @a %m, %0)"));
}

TEST(PromoteArrays, SelectsAmongTheElementsOfATinyArray) {
  const std::string body = "clear @tiny\nstore @tiny %m, %n\n%key: i32 = load @tiny %n\nstore @keys %m, %key";
  EXPECT_EQ(after(promote(false), body), linesOf(R"(
    %0: i32 = to_byte %n
    %1: bool = eq %m, i32 0
    %2: i32 = select %1, %0, i32 0
    %3: bool = eq %m, i32 1
    %4: i32 = select %3, %0, i32 0
    %5: bool = eq %n, i32 1
    %6: i32 = select %5, %4, %2
    store @keys %m, %6)"));
  EXPECT_TRUE(leavesAlone(promote(true), body));
}

TEST(PromoteArrays, LeavesWhatItCannotIndex) {
  EXPECT_TRUE(leavesAlone(promote(false), "store @own %m, %x\n%y: f32 = load @own i32 0\nstore @a %m, %y"));
  EXPECT_TRUE(leavesAlone(promote(true), "%y: f32 = load @own i32 16\nstore @a %m, %y"));
}

TEST(ReduceArithmetic, UsesRangesAndExactReciprocals) {
  EXPECT_EQ(after(tidied(reduceArithmetic), R"(
      %t: i32 = local_id
      %row: i32 = div %t, i32 68
      %lane: i32 = rem %t, i32 32
      %at: i32 = max %row, i32 0
      %scaled: f32 = div %x, f32 256
      %third: f32 = div %scaled, f32 3
      store @a %at, %third
      store @keys %at, %lane)"),
            linesOf(R"(
    %t: i32 = local_id
    %row: i32 = mul_high %t, i32 63161284
    %lane: i32 = and %t, i32 31
    %scaled: f32 = mul %x, f32 0.00390625
    %third: f32 = div %scaled, f32 3
    store @a %row, %third
    store @keys %row, %lane)"));
}

// Runs straight code on %m or %wide, up to its last result.
ir::Bits resultOf(const ir::Function& kernel, ir::Bits argument) {
  std::map<const ir::Value*, ir::Bits> values;
  ir::Bits last = 0;
  for (const ir::Op* op : kernel.body.ops) {
    std::vector<ir::Bits> in;
    in.reserve(op->operands.size());
    for (const ir::Value* operand : op->operands)
      in.push_back(operand->isConstant() ? operand->bits : operand->op == nullptr ? argument : values.at(operand));
    if (op->code == ir::Opcode::Print) return in[0];
    const ir::Type type = op->result()->type;
    if (op->code != ir::Opcode::MulHigh) {
      last = ir::evaluate(op->code, type, op->operands[0]->type, in);
    } else if (type.isWide()) {
      __extension__ using Wide = unsigned __int128;
      last = static_cast<ir::Bits>((Wide{static_cast<uint64_t>(in[0])} * static_cast<uint64_t>(in[1])) >> 64);
    } else {
      last = static_cast<int32_t>((uint64_t{static_cast<uint32_t>(in[0])} * static_cast<uint32_t>(in[1])) >> 32);
    }
    values[op->result()] = last;
  }
  return last;
}

// The dividend is masked first, which gives it a range.
void expectSameQuotients(ir::Type type, ir::Opcode code, ir::Bits divisor, ir::Bits mask) {
  ir::Module module = moduleOf("");
  ir::Function& kernel = module.kernels[0];
  kernel.body.ops.clear();
  ir::Builder b(module, kernel.body);
  ir::Value* dividend =
      b.apply(ir::Opcode::And, {kernel.parameters[type.isWide() ? 2 : 0], module.constant(type, mask)});
  ir::Value* quotient = b.apply(code, {dividend, module.constant(type, divisor)});
  b.append(ir::Opcode::Print, {quotient});
  reduceArithmetic(module, kernel);
  for (const ir::Op* op : kernel.body.ops) ASSERT_NE(op->code, code) << divisor;

  const ir::Bits top = mask >= 0 ? mask : type.isWide() ? INT64_MAX : INT32_MAX;
  const ir::Bits last = top / divisor * divisor;
  std::mt19937_64 random(divisor);
  std::vector<ir::Bits> dividends{0, 1, divisor, divisor - 1, top, last, last - 1, -top - 1};
  while (dividends.size() < 20) dividends.push_back(static_cast<ir::Bits>(random() >> 1) & top);
  for (const ir::Bits size : dividends) {
    for (const ir::Bits x : {size, ~size, size == -top - 1 ? size : -size}) {
      const ir::Bits expected = code == ir::Opcode::Div ? (x & mask) / divisor : (x & mask) % divisor;
      ASSERT_EQ(resultOf(kernel, x), expected) << (x & mask) << " by " << divisor;
    }
  }
}

TEST(ReduceArithmetic, DividesAsJavaDoes) {
  for (const ir::Opcode code : {ir::Opcode::Div, ir::Opcode::Rem}) {
    for (const ir::Bits divisor : {2, 3, 5, 6, 7, 8, 14, 19, 68, 641, 1000, 65537, 1 << 30, (1 << 30) + 1, INT32_MAX}) {
      for (const ir::Bits sign : {1, -1}) {
        for (const ir::Bits mask : {-1, INT32_MAX, 0xfffff, 7})
          expectSameQuotients(ir::kI32, code, sign * divisor, mask);
        expectSameQuotients(ir::kI64, code, sign * divisor, -1);
        expectSameQuotients(ir::kI64, code, sign * (divisor << 32), -1);
      }
    }
    expectSameQuotients(ir::kI64, code, INT64_MAX, -1);
  }
}

TEST(HoistLoads, LoadsOnlyIfTheLoopRuns) {
  EXPECT_EQ(after(tidied(hoistLoads), loop("%m", "ge %k, %n", "%y: f32 = load @b %n\nstore @a %k, %y")), linesOf(R"(
    %0: bool = lt %m, %n
    %1: f32 = if ^0 %0 {
      %2: f32 = load @b %n
      break ^0 %2
    } else {
      break ^0 f32 0
    }
    loop ^1 %m (%k: i32) {
      %ends: bool = ge %k, %n
      if ^2 %ends {
        break ^1
      } else {
        break ^2
      }
      store @a %k, %1
      %next: i32 = add %k, i32 1
      continue ^1 %next
    })"));
}

TEST(HoistLoads, LeavesWhatMayChangeOrBeOutOfBounds) {
  const auto stays = [](const std::string& work) {
    return leavesAlone(hoistLoads, "store @tile %m, %x\n" + loop("%m", "ge %k, %n", work));
  };
  EXPECT_TRUE(stays("%y: f32 = load @a %n\nstore @a %k, %y"));
  EXPECT_TRUE(stays("%y: f32 = load @tile %n\nstore @a %k, %y\nbarrier"));
  EXPECT_TRUE(stays("check %c, %m, %n\n%y: f32 = load @b %n\nstore @a %k, %y"));
  EXPECT_TRUE(stays(when("%c", 2, "%y: f32 = load @b %n\nstore @a %k, %y")));
}

TEST(JoinBranches, JoinsNeighboursAndNestedOnes) {
  EXPECT_EQ(after(joinBranches, when("%c", 0, "store @a %m, %x") + "%at: i32 = add [no_overflow] %m, %n\n" +
                                    when("%c", 1, "store @a %at, %x") +
                                    when("%d", 2, "%less: bool = lt %m, %n\n" + when("%less", 3, "store @b %m, %x"))),
            linesOf(R"(
    %at: i32 = add %m, %n
    if ^0 %c {
      store @a %m, %x
      store @a %at, %x
      break ^0
    } else {
      break ^0
    }
    %less: bool = lt %m, %n
    %0: bool = and %d, %less
    if ^1 %0 {
      store @b %m, %x
      break ^1
    } else {
      break ^1
    })"));
  EXPECT_TRUE(
      leavesAlone(joinBranches, when("%c", 0, "store @tile %m, %x") + "barrier\n" + when("%c", 1, "store @a %m, %x")));
}

TEST(InlineRoutines, InlinesAllButRareOnes) {
  ir::Module module = moduleOf(R"(
      %y: f32 = call @a %m
      call [routine=1] @b %y)",
                               R"(
      routine "get" (%i: i32) buffers (@b) gives (f32) {
        %element: f32 = load @b %i
        return %element
      }
      routine "set" (%v: f32) buffers (@b) gives () rare {
        store @b i32 0, %v
        return
      })");
  tidied(inlineRoutines)(module, module.kernels[0]);
  removeUncalledRoutines(module);
  EXPECT_EQ(bodyOf(module), linesOf(R"(
    %element: f32 = load @a %m
    call @b %element)"));
  ASSERT_EQ(module.routines.size(), 1);
  EXPECT_EQ(module.routines[0].name, "set");
}

void addressAndPlace(ir::Module& module, ir::Function& kernel) {
  computeAddresses(module, kernel);
  placeComputations(module, kernel);
}

// The address of %m itself could be wrong by 2^32 elements if only `%m - 1` is in bounds.
TEST(ComputeAddresses, StartsFromTheLeastIndex) {
  EXPECT_EQ(after(addressAndPlace, R"(
      %right: i32 = add %m, i32 1
      %left: i32 = sub %m, i32 1
      %y: f32 = load @a %right
      store @a %left, %y)"),
            linesOf(R"(
    %0: i32 = add %m, i32 -1
    %1: i64 = address @a %0
    %y: f32 = load_at [bytes=8] @a %1
    store_at @a %1, %y)"));
}

TEST(ComputeAddresses, StepsFromAnAccessThatWasMade) {
  EXPECT_EQ(after(addressAndPlace, R"(
      %below: i32 = add %m, %n
      %y: f32 = load @a %m
      store @a %below, %y)" + ("\n" + when("%c", 0, "store @b %m, %y")) +
                                       "store @b %below, %y"),
            linesOf(R"(
    %0: i64 = address @a %m
    %y: f32 = load_at @a %0
    %1: i64 = convert %n
    %2: i64 = mul %1, i64 4
    %3: i64 = add %2, %0
    store_at @a %3, %y
    if ^0 %c {
      %4: i64 = address @b %m
      store_at @b %4, %y
      break ^0
    } else {
      break ^0
    }
    %5: i32 = add %n, %m
    %6: i64 = address @b %5
    store_at @b %6, %y)"));
}

TEST(ComputeAddresses, AddsEachLoopsPartToASharedAddress) {
  EXPECT_EQ(after(addressAndPlace, loop("i32 0", "ge %k, %n", R"(
      %row: i32 = add %k, i32 2
      %start: i32 = mul %row, i32 33
      %at: i32 = add %start, %m
      %y: f32 = load @tile %at
      store @a %k, %y)")),
            linesOf(R"(
    %0: i32 = address @tile i32 0
    %1: i32 = mul %m, i32 4
    %2: i32 = add %1, %0
    loop ^0 i32 0 (%k: i32) {
      %ends: bool = ge %k, %n
      if ^1 %ends {
        break ^0
      } else {
        break ^1
      }
      %3: i32 = mul %k, i32 132
      %4: i32 = add %3, %2
      %y: f32 = load_at [bytes=264] @tile %4
      %5: i64 = address @a %k
      store_at @a %5, %y
      %next: i32 = add %k, i32 1
      continue ^0 %next
    })"));
}

TEST(PlaceComputations, HoistsAndShares) {
  EXPECT_EQ(after(placeComputations,
                  loop("%m", "ge %k, %n",
                       when("%c", 2, "%p: i32 = mul %m, %n\n%q: i32 = add [no_overflow] %p, %k\nstore @a %q, %x") +
                           when("%d", 3, "%r: i32 = mul %n, %m\n%s: i32 = add %r, %k\nstore @b %s, %x"))),
            linesOf(R"(
    %p: i32 = mul %m, %n
    loop ^0 %m (%k: i32) {
      %ends: bool = ge %k, %n
      if ^1 %ends {
        break ^0
      } else {
        break ^1
      }
      %q: i32 = add %p, %k
      if ^2 %c {
        store @a %q, %x
        break ^2
      } else {
        break ^2
      }
      if ^3 %d {
        store @b %q, %x
        break ^3
      } else {
        break ^3
      }
      %next: i32 = add %k, i32 1
      continue ^0 %next
    })"));
}

TEST(PlaceComputations, AnIndexThatIsFirstNeededAfterALoopWaitsButALoadedValueDoesNot) {
  const std::string text = after(placeComputations, R"(
    %product: i32 = mul %m, %n
    %index: i32 = add %product, i32 1
    %loaded: f32 = load @b %n
    %scaled: f32 = mul %loaded, %x
    )" + loop("%m", "ge %k, %n", "store @a %k, %x\n") + "\nstore @b %index, %scaled");
  EXPECT_LT(text.find("%scaled: f32"), text.find("loop")) << text;
  EXPECT_GT(text.find("%product: i32"), text.find("continue")) << text;
  EXPECT_LT(text.find("%product: i32"), text.find("%index: i32")) << text;
}

TEST(PlaceComputations, LeavesCostlyAndRareWorkInItsBranch) {
  EXPECT_TRUE(
      leavesAlone(placeComputations, loop("%m", "ge %k, %n",
                                          when("%c", 2, "%y: f32 = sqrt %x\nstore @a %k, %y") +
                                              when("[rare] %d", 3, "%p: i32 = mul %m, %n\nstore @keys %k, %p"))));
}

}  // namespace
}  // namespace tornado::passes
