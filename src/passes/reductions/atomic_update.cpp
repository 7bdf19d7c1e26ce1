#include "passes/reductions/atomic_update.h"

#include "passes/reductions/combine.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

Value* readAtomically(Builder& b, const AtomicUpdate& update) {
  return b.access(AtomicAdd, update.memory, {update.index, identityOf(b, Add, update.memory->element.widened())})
      ->result();
}

// Takes the element, leaving the identity, and puts it back updated. Whatever another thread has put there since is
// taken along in turn. Unlike compare-and-swap, an exchange exists for every type.
void appendExchanges(Builder& b, const AtomicUpdate& update) {
  Value* identity = identityOf(b, update.combine, update.memory->element);
  const auto exchange = [&](Builder& at, Value* value) {
    return at.access(AtomicExchange, update.memory, {update.index, value})->result();
  };
  Op* loop = b.append(Loop, {update.updated(b, exchange(b, identity))});
  Builder body = b.inside(loop);
  Value* displaced = exchange(body, b.module.addArgument(*loop, identity->type, "held"));
  body.inside(body.guard(haveSameBits(body, displaced, identity))).breakTo(loop);
  body.continueTo(loop, {body.apply(update.combine, {displaced, exchange(body, identity)})});
}

// Tries until no other thread has come between.
void appendSwaps(Builder& b, const AtomicUpdate& update) {
  Op* loop = b.append(Loop, {readAtomically(b, update)});
  Builder body = b.inside(loop);
  Value* expected = b.module.addArgument(*loop, ir::kI32, "expected");
  Value* wanted = update.updated(body, expected);
  body.inside(body.guard(body.apply(Eq, {wanted, expected}))).breakTo(loop);
  Value* found = body.access(AtomicCas, update.memory, {update.index, expected, wanted})->result();
  body.inside(body.guard(body.apply(Eq, {found, expected}))).breakTo(loop);
  body.continueTo(loop, {found});
}

}  // namespace

void appendAtomicUpdate(Builder& b, const AtomicUpdate& update) {
  if (update.addend != nullptr) {
    b.access(AtomicAdd, update.memory, {update.index, update.addend});
  } else if (update.memory->element.isNarrow()) {
    appendSwaps(b, update);
  } else if (update.combine == Add || update.combine == Mul || update.combine == Xor) {
    appendExchanges(b, update);
  } else {
    // Most values change no minimum, and need only look.
    Value* seen = readAtomically(b, update);
    Op* changes = b.guard(b.negate(haveSameBits(b, update.updated(b, seen), seen)));
    Builder inside = b.inside(changes);
    appendExchanges(inside, update);
    inside.breakTo(changes);
  }
}

}  // namespace tornado::passes
