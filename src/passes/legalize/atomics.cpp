#include "passes/legalize/atomics.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <string>

#include "passes/legalize/routine_parts.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/expand.h"

namespace tornado::passes {
namespace {

using namespace ir;
using enum Opcode;

// An addend of at least this size swallows a subnormal, and leaves none when it cancels.
constexpr float kLeastSafeAddend = 1e-30F;

// The routine that stands for one op. It takes the op's operands, and gives its results.
class Replacement {
 public:
  Replacement(Module& module, Function& routine, const Op& op)
      : b_(module, routine.body),
        op_(op),
        element_(op.memory->element),
        cells_(memoryNamed(module, "cells", element_, op.memory->isGlobal() ? Space::Temporary : Space::Shared, 0)),
        index_(addParameter(module, routine, kI32, "index")),
        expected_(op.code == AtomicCas ? addParameter(module, routine, element_.widened(), "expected") : nullptr),
        value_(addParameter(module, routine, element_.widened(), "value")) {
    routine.buffers = {cells_};
    if (!op.results.empty()) routine.results = {element_.widened()};
  }

  void updateNarrow() {
    const int perWord = kI32.bytes() / element_.bytes();
    const int bits = 8 * element_.bytes();
    Value* mask = b_.i32((1 << bits) - 1);
    Value* word = named(quotient(b_, index_, perWord), "word");
    Value* shift = named(times(b_, modulo(b_, index_, perWord), bits), "shift");
    // One that compares never skips, as a caller that tries again must be given the current element.
    swapIn(word, kI32, op_.code == AtomicAdd, [&](Builder& b, Value* seen) {
      Value* low = b.apply(Shr, {seen, shift});
      Value* old = element_ == kU16 ? b.apply(And, {low, mask}) : b.apply(element_ == kI8 ? ToByte : ToShort, {low});
      named(old, "old");
      Value* next = op_.code == AtomicAdd ? b.add(old, value_) : b.select(b.apply(Eq, {old, expected_}), value_, old);
      Value* change = b.apply(And, {b.apply(Xor, {old, next}), mask});
      return Update{old, b.apply(Xor, {seen, b.apply(Shl, {change, shift})})};
    });
  }

  // Comparing the bits, and not the values, lets the loop end on NaN.
  void updateWhole(bool skipsIdleSwap) {
    const Opcode combine = op_.code == Reduce ? op_.get<attr::Combine>().with : Add;
    swapIn(index_, element_.isWide() ? kI64 : kI32, skipsIdleSwap, [&](Builder& b, Value* seen) {
      const auto recast = [&](Value* value) { return element_.isFloat() ? b.apply(Bitcast, {value}) : value; };
      Value* old = named(recast(seen), "old");
      return Update{old, recast(b.apply(combine, {old, value_}))};
    });
  }

  void addKeepingSubnormals() {
    Value* isTiny = b_.apply(Lt, {b_.apply(Abs, {value_}), b_.module.constant(kF32, bitsOf(kLeastSafeAddend))});
    Builder usual = b_.inside(b_.guard(b_.negate(isTiny)));
    Op* add = usual.access(AtomicAdd, cells_, {index_, value_});
    add->get<attr::Atomic>().mayFlush = true;
    usual.append(Return, {named(add->result(), "before")});
    updateWhole(true);
  }

  // The lower half of the print log's counter will do, since this stops long before it could wrap.
  void countInLowerHalf() {
    constexpr int32_t kFarPastTheEnd = 1 << 30;
    Value* word = named(times(b_, index_, 2), "word");
    Value* seen = named(onWords(b_, LoadVolatile, cells_, kI32, {word}), "seen");
    Builder full = b_.inside(b_.guard(b_.apply(Gt, {seen, b_.i32(kFarPastTheEnd)})));
    full.append(Return, {full.convert(seen, kI64)});
    Value* old = named(onWords(b_, AtomicAdd, cells_, kI32, {word, b_.convert(value_, kI32)}), "old");
    b_.append(Return, {b_.convert(old, kI64)});
  }

 private:
  struct Update {
    Value* oldElement;
    Value* newWord;
  };

  void swapIn(Value* word, Type type, bool skipsIdleSwap, const std::function<Update(Builder&, Value*)>& update) {
    Op* loop = b_.append(Loop, {onWords(b_, LoadVolatile, cells_, type, {word})});
    Value* seen = b_.module.addArgument(*loop, type, "seen");
    Builder b = b_.inside(loop);
    const auto [old, wanted] = update(b, seen);
    const std::vector<Value*> results(op_.results.size(), old);
    named(wanted, "wanted");
    if (skipsIdleSwap) returnIf(b, b.apply(Eq, {wanted, seen}), results);
    Value* found = named(onWords(b, AtomicCas, cells_, type, {word, seen, wanted}), "found");
    returnIf(b, b.apply(Eq, {found, seen}), results);
    b.continueTo(loop, {found});
    b_.append(Unreachable);
  }

  Builder b_;
  const Op& op_;
  Type element_;
  Memory* cells_;
  Value* index_;
  Value* expected_;
  Value* value_;
};

std::string nameFor(const Op& op) {
  const std::string_view what = info(op.code == Reduce ? op.get<attr::Combine>().with : op.code).mnemonic;
  return fmt::format("{}{}{}_{}", op.memory->isGlobal() ? "" : "shared_", op.code == Reduce ? "atomic_" : "", what,
                     toString(op.memory->element));
}

Expansion lower(Builder& b, Op& op, const Target& target) {
  if ((!isAtomic(op.code) && op.code != Reduce) || op.is(&attr::Atomic::isOnWords) || op.is(&attr::Atomic::mayFlush))
    return std::nullopt;
  const auto call = [&](const std::string& name, const std::function<void(Replacement&&)>& define) {
    const int routine = routineNamed(b.module, name, [&](Function& made) { define(Replacement(b.module, made, op)); });
    return callRoutine(b, routine, op.operands, op.memory);
  };
  const Type element = op.memory->element;
  const bool addsFloats = op.code == AtomicAdd && element.isFloat();
  if (element.isNarrow()) return call(nameFor(op), &Replacement::updateNarrow);
  if (target.backend == Target::Backend::OpenCl) {
    if (op.memory == b.module.printLog && !target.hasWideAtomics) return call("count", &Replacement::countInLowerHalf);
    // The first load of a long may be torn, which only a swap would show.
    if (addsFloats || op.code == Reduce) return call(nameFor(op), [](Replacement&& r) { r.updateWhole(false); });
  } else if (addsFloats && element == kF32) {
    const Value* addend = op.operands[1];
    if (!addend->isConstant() || std::abs(asFloat(addend->bits)) < kLeastSafeAddend)
      return call(nameFor(op), &Replacement::addKeepingSubnormals);
    op.get<attr::Atomic>().mayFlush = true;
  }
  return std::nullopt;
}

}  // namespace

void lowerAtomics(Module& module, const Target& target) {
  expandOps(module, [&](Builder& builder, Op& op) { return lower(builder, op, target); });
}

}  // namespace tornado::passes
