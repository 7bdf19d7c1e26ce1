#include "passes/normalize/extend_searches.h"

#include <algorithm>

#include "passes/analysis/bounds.h"
#include "passes/analysis/subscripts.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Null unless the loop starts one after something.
Value* oneBefore(Version& version, Value* begin) {
  if (begin->is(1)) return version.i32(0);
  const Op* sum = begin->producer(Add);
  return sum != nullptr && sum->operands[1]->is(1) ? sum->operands[0] : nullptr;
}

bool assumeNoWrapping(Version& version, const Value* begin) {
  if (begin->isConstant() || begin->op->is(&attr::Arithmetic::neverOverflows)) return true;
  Value* high = BoundsAnalysis(version).of(begin->op->operands[0]).high;
  return high != nullptr && version.assume(version.host(Lt, {high, version.i64(INT32_MAX)}));
}

// Whether an iteration at `counter` would load only what the initial values were made of, and leave them as they are.
bool changesNothing(const LoopNest& nest, const Op& loop, Value* counter) {
  const MemorySet written = writtenIn(nest.body());
  const std::vector<Op*>& siblings = nest.regionOf(loop).ops;
  const std::span<Op* const> earlier(siblings.begin(), std::ranges::find(siblings, &loop));
  Subscripts subscripts;
  ir::Region ignored;
  ir::Builder b(nest.module, ignored);
  ValueMap values{{ir::counterOf(loop), counter}};
  for (size_t i = 0; i < loop.results.size(); i++) values[ir::carriedBy(loop)[i]] = ir::initialValuesOf(loop)[i];
  for (const Op* op : workOf(loop)) {
    std::vector<Value*> operands = op->operands;
    for (Value*& operand : operands) operand = lookUp(values, operand);
    if (op->code == Load && op->results.size() == 1) {
      // That element must have been loaded, and the memory left alone since.
      const auto touches = [&](const Op* other) {
        return other->code == Load
                   ? other->memory == op->memory && subscripts.of(other->operands[0]) == subscripts.of(operands[0])
                   : written.contains(op->memory) &&
                         ir::contains(*other, [&](const Op& part) { return part.memory == op->memory; });
      };
      const auto same = std::find_if(earlier.rbegin(), earlier.rend(), touches);
      if (same == earlier.rend() || (*same)->code != Load) return false;
      values[op->result()] = (*same)->result();
    } else if (!op->isPure()) {
      return false;
    } else if ((op->code == Min || op->code == Max || op->code == Select) &&
               operands.back() == operands[operands.size() - 2]) {
      values[op->result()] = operands.back();
    } else {
      values[op->result()] = b.apply(op->code, op->result()->type, operands);
    }
  }
  return std::ranges::equal(nextValuesOf(loop), ir::initialValuesOf(loop), {},
                            [&](Value* next) { return lookUp(values, next); });
}

}  // namespace

bool extendSearches(LoopNest& nest) {
  bool changed = false;
  for (Op* loop : nest.loops()) {
    Value* before = loop->results.empty() ? nullptr : oneBefore(nest.version, ir::beginOf(*loop));
    if (before == nullptr || !changesNothing(nest, *loop, before) ||
        !assumeNoWrapping(nest.version, ir::beginOf(*loop)))
      continue;
    loop->operands[0] = before;
    // They were proved only for the other iterations.
    for (Op* op : workOf(*loop)) {
      const auto isAt = [&](const Op* load) { return load->code == Load && load->operands[0] == op->result(); };
      if (std::ranges::none_of(workOf(*loop), isAt)) op->forgetGuardedFacts();
    }
    changed = true;
  }
  return changed;
}

}  // namespace tornado::passes
