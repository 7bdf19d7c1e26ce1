// What an op says beyond its operands. ops.def gives each op one of these types.
//
// `fields` names the members for the IR's text, which leaves out those that are zero. In version 1 of the text, `#n`
// stands for the first.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

#include "ir/opcode.h"

namespace tornado::ir {

enum class MatrixFormat : uint8_t { F16, BF16, S8, E4M3, E5M2 };

enum class BarrierKind : uint8_t {
  Group,
  // Threads pass these two even after a fault. The first orders only shared memory. The second stands for a
  // `warp_barrier`, and so orders global memory too.
  Exchange,
  EmulatedWarp,
  // Only before lowering, and only where threads raced (see passes/groups/order_races.h). At the first the whole group
  // waits, even if only some threads come that way. At the second the whole grid does.
  Added,
  Grid,
};

// Who runs the iterations of a `for`. All but the first need them to be independent.
enum class Binding : uint8_t {
  Serial,   // one thread, in order
  Grid,     // whatever threads the launch has along the axis, as for a `parallel` op
  Groups,   // a group of threads each
  Threads,  // a thread of the group each
  Lanes,    // a SIMD lane each
};

// An enum's spellings in text, in its order.
constexpr std::array<std::string_view, 5> namesOf(MatrixFormat) { return {"f16", "bf16", "s8", "e4m3", "e5m2"}; }
constexpr std::array<std::string_view, 5> namesOf(BarrierKind) {
  return {"group", "exchange", "emulated_warp", "added", "grid"};
}
constexpr std::array<std::string_view, 5> namesOf(Binding) { return {"serial", "grid", "groups", "threads", "lanes"}; }

namespace attr {

struct None {
  void fields(auto& /*visit*/) {}
};

struct Arithmetic {
  bool isOpaque = false;            // a `convert` that the device's compiler must not see through
  bool neverOverflows = false;      // integer add, sub, mul and neg
  bool hasPositiveDivisor = false;  // integer div and rem
  bool neverRounds = false;         // a floating-point mul, which may therefore be fused
  bool isFast = false;              // the program lets it be fused with, or reordered among, others that are fast
  // After legalisation, the machine's bare instruction will do: a divisor is neither 0 nor -1, a shift's count is below
  // the width, and a float that is cast fits the integer, or else the result is not used.
  bool isInRange = false;
  void fields(auto& visit) {
    visit("opaque", isOpaque);
    visit("no_overflow", neverOverflows);
    visit("positive_divisor", hasPositiveDivisor);
    visit("no_rounding", neverRounds);
    visit("fast", isFast);
    visit("in_range", isInRange);
  }
};

struct Axis {
  int32_t axis = 0;  // 0, 1 or 2 for x, y or z
  void fields(auto& visit) { visit("axis", axis); }
};

struct Atomic {
  // It stands for part of a plain update, and so tells its thread nothing of the others. Only while races are ordered.
  bool isPartOfUpdate = false;
  // After legalisation: the index counts ints, and the op is on a whole int, though the memory has another element.
  bool isOnWords = false;
  // After legalisation: the machine's addition of floats will do, though it takes subnormals for zero.
  bool mayFlush = false;
  void fields(auto& visit) {
    visit("part_of_update", isPartOfUpdate);
    visit("words", isOnWords);
    visit("may_flush", mayFlush);
  }
};

struct Combine {
  // Add, Mul, Min, Max, And, Or or Xor; or Lt, Le, Gt or Ge for `if (x < result) result = x` on floats, which passes
  // over NaN, and keeps the first or the last of two zeros.
  Opcode with = Opcode::Add;
  void fields(auto& visit) { visit("with", with); }
};

struct Fault {
  int32_t site = 0;          // in Module::faultSites
  bool onlyReports = false;  // the code after it ends the thread (see passes/converge/converge.h)
  void fields(auto& visit) {
    visit("site", site);
    visit("only_reports", onlyReports);
  }
};

struct Print {
  int32_t site = 0;  // in Module::printSites
  void fields(auto& visit) { visit("site", site); }
};

struct Barrier {
  BarrierKind kind = BarrierKind::Group;
  void fields(auto& visit) { visit("kind", kind); }
};

struct Shuffle {
  bool sumsWarp = false;  // before lowering, a `shuffle_xor` that gives the sum of its value over the warp
  void fields(auto& visit) { visit("sums_warp", sumsWarp); }
};

struct Product {
  MatrixFormat format = MatrixFormat::F16;
  void fields(auto& visit) { visit("format", format); }
};

struct MatrixLoad {
  bool isTransposed = false;
  void fields(auto& visit) { visit("transposed", isTransposed); }
};

struct Copy {
  int32_t bytes = 0;
  void fields(auto& visit) { visit("bytes", bytes); }
};

struct Wait {
  int32_t pending = 0;
  void fields(auto& visit) { visit("pending", pending); }
};

struct If {
  bool choosesVersion = false;  // both regions do the same work, the first faster
  bool isRare = false;          // the condition seldom holds, so the first region may lie out of the way
  void fields(auto& visit) {
    visit("chooses_version", choosesVersion);
    visit("rare", isRare);
  }
};

struct Loop {
  int32_t unroll = 0;     // unless 0, how often the device's compiler should
  bool isMarked = false;  // annotated @Parallel, and not yet turned into a `parallel` op
  void fields(auto& visit) {
    visit("unroll", unroll);
    visit("marked", isMarked);
  }
};

struct For {
  // No iteration touches what another writes, except by atomics or `reduce`. The loop may still carry values.
  bool isIndependent = false;
  Binding binding = Binding::Serial;
  int32_t axis = 0;  // of the binding
  int32_t unroll = 0;
  void fields(auto& visit) {
    visit("independent", isIndependent);
    visit("bind", binding);
    visit("axis", axis);
    visit("unroll", unroll);
  }
};

struct Parallel {
  int32_t axis = 0;
  // The count differs between iterations of the enclosing ones, so the launch's extent is only a guess.
  bool isRagged = false;
  // On the CPU device: no axis of the launch. Each thread runs it by itself, from 0, with SIMD lanes of its own.
  bool isInner = false;
  void fields(auto& visit) {
    visit("axis", axis);
    visit("ragged", isRagged);
    visit("inner", isInner);
  }
};

struct Launch {
  int32_t kernel = 0;  // in Module::kernels
  void fields(auto& visit) { visit("kernel", kernel); }
};

struct Test {
  int32_t test = 0;  // in Module::tests
  void fields(auto& visit) { visit("test", test); }
};

struct Lanes {
  int32_t offset = 0;  // in lanes
  void fields(auto& visit) { visit("offset", offset); }
};

struct Call {
  int32_t routine = 0;  // in Module::routines
  void fields(auto& visit) { visit("routine", routine); }
};

struct Offset {
  int32_t bytes = 0;
  void fields(auto& visit) { visit("bytes", bytes); }
};

}  // namespace attr

using Attributes = std::variant<attr::None, attr::Arithmetic, attr::Axis, attr::Atomic, attr::Combine, attr::Fault,
                                attr::Print, attr::Barrier, attr::Shuffle, attr::Product, attr::MatrixLoad, attr::Copy,
                                attr::Wait, attr::If, attr::Loop, attr::For, attr::Parallel, attr::Launch, attr::Test,
                                attr::Lanes, attr::Call, attr::Offset>;

// Of the op's own type, and all zero.
Attributes defaultAttributes(Opcode code);

}  // namespace tornado::ir

namespace tornado {
namespace attr = ir::attr;  // NOLINT(misc-unused-alias-decls): for the files that include this one
}  // namespace tornado
