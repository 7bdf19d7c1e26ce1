#include "passes/legalize/fault_routines.h"

#include <array>

#include "ir/fault_flag.h"
#include "passes/legalize/routine_parts.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/expand.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// Places in a runtime::FaultRecord.
constexpr int32_t kRecordLongs = 4;
constexpr int32_t kFirstValue = 1;  // in longs
constexpr int32_t kLaunchWord = 0;  // in ints
constexpr int32_t kRankWord = 3;

// Of a dividend that is taken as unsigned, by a positive divisor. Half of it fits a signed division.
Value* unsignedQuotient(Builder& b, Value* dividend, Value* divisor) {
  Value* half = b.apply(Div, {b.apply(UShr, {dividend, b.i32(1)}), divisor});
  half->op->markSafe();
  Value* even = named(b.mul(half, b.i32(2)), "even");
  Value* isExact = b.apply(ULt, {b.sub(dividend, b.mul(even, divisor)), divisor});
  return b.add(even, b.select(isExact, b.i32(0), b.i32(1)));
}

// Each loop but the last shares what is left of 2^32 among its iterations. The inner counts do not come into the outer
// strides, as they may differ between iterations.
void defineNestOrder(Module& module, Function& routine, size_t outerLoops) {
  static constexpr std::array kNames = {"outer", "middle"};
  Builder b(module, routine.body);
  Value* stride = b.i32(kLastInOrder);
  Value* order = b.i32(0);
  for (size_t i = 0; i < outerLoops; i++) {
    const std::string name = kNames.at(i);
    Value* index = addParameter(module, routine, kI32, name);
    stride = named(unsignedQuotient(b, stride, addParameter(module, routine, kI32, name + "s")), name + "_stride");
    order = b.add(order, b.mul(index, stride));
  }
  b.append(Return, {b.add(order, addParameter(module, routine, kI32, "inner"))});
  routine.results = {kI32};
}

void defineThreadOrder(Module& module, Function& routine) {
  Builder b(module, routine.body);
  Value* order = named(b.globalId(2), "z");
  for (const int axis : {1, 0}) {
    Value* id = named(b.globalId(axis), axis == 0 ? "x" : "y");
    Value* rows = b.mul(order, b.threadIndex(GroupCount, axis));
    order = b.add(b.mul(rows, b.threadIndex(GroupSize, axis)), id);
  }
  b.append(Return, {order});
  routine.results = {kI32};
}

Value* claim(Builder& b, Memory* record, Value* launch) {
  return onWords(b, AtomicCas, record, kI32, {b.i32(kLaunchWord), b.i32(0), launch});
}

// Most threads leave after two loads, which spares the record their atomics.
void keepEarliest(Builder& b, Memory* record, const FaultReport& report) {
  Value* seen = named(onWords(b, LoadVolatile, record, kI32, {b.i32(kLaunchWord)}), "seen");
  Guarded unclaimed(b, b.apply(Eq, {seen, b.i32(0)}));
  Value* owner =
      named(unclaimed.end({named(claim(unclaimed.body, record, report.launch), "found")}, {seen})[0], "owner");
  Value* isClaimed = b.apply(Ne, {owner, b.i32(0)});
  returnIf(b, b.apply(And, {isClaimed, b.apply(Ne, {owner, report.launch})}));

  Value* rank = named(b.apply(Xor, {report.order, b.i32(INT32_MIN)}), "rank");
  returnIf(b, b.apply(Gt, {rank, onWords(b, LoadVolatile, record, kI32, {b.i32(kRankWord)})}));
  Value* upper = named(b.apply(Shl, {b.convert(rank, kI64), b.i32(32)}), "upper");
  int32_t place = kFirstValue;
  for (Value* value : {report.site, report.first, report.second}) {
    Value* word = b.apply(Or, {upper, b.apply(And, {b.convert(value, kI64), b.i64(UINT32_MAX)})});
    b.access(Reduce, record, {b.i32(place++), word})->get<attr::Combine>().with = Min;
  }
}

void keepFirstInTime(Builder& b, Memory* record, const FaultReport& report) {
  returnIf(b, b.apply(Ne, {named(claim(b, record, report.launch), "owner"), b.i32(0)}));
  int32_t place = kFirstValue;
  for (Value* value : {report.site, report.first, report.second})
    b.store(record, b.i32(place++), b.convert(value, kI64));
}

}  // namespace

Value* threadOrder(Builder& b) {
  const auto define = [&](Function& routine) { defineThreadOrder(b.module, routine); };
  return callRoutine(b, routineNamed(b.module, "thread_order", define), {})[0];
}

Value* iterationOrder(Builder& b, std::span<const Op* const> loops, int dimensions) {
  if (loops.empty()) return b.i32(0);
  const bool isInnermost = std::ssize(loops) >= dimensions;
  Value* inner = isInnermost ? loops.back()->body().arguments[0] : b.i32(0);
  if (isInnermost) loops = loops.first(loops.size() - 1);
  if (loops.empty()) return inner;

  std::vector<Value*> arguments;
  for (const Op* loop : loops) arguments.insert(arguments.end(), {loop->body().arguments[0], loop->operands[0]});
  arguments.push_back(inner);
  const auto define = [&](Function& routine) { defineNestOrder(b.module, routine, loops.size()); };
  return callRoutine(b, routineNamed(b.module, loops.size() == 1 ? "order_2d" : "order_3d", define), arguments)[0];
}

void recordFault(Builder& b, const Target& target, const FaultReport& report) {
  Module& module = b.module;
  Memory* record = memoryNamed(module, kFaultRecordName, kI64, Space::Temporary, kRecordLongs);
  const int number = routineNamed(module, "fault", [&](Function& routine) {
    const auto parameter = [&](const char* name) { return addParameter(module, routine, kI32, name); };
    const FaultReport own{parameter("launch"), parameter("site"), parameter("first"), parameter("second"),
                          parameter("order")};
    routine.buffers = {record};
    routine.isRare = true;
    Builder body(module, routine.body);
    target.hasWideAtomics ? keepEarliest(body, record, own) : keepFirstInTime(body, record, own);
    body.append(Return);
  });
  callRoutine(b, number, {report.launch, report.site, report.first, report.second, report.order}, record);
}

}  // namespace tornado::passes
