#include "bytecode/identity.h"

#include <algorithm>

#include "bytecode/fields.h"
#include "bytecode/names.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;
using ir::Value;
using Kind = Object::Kind;
using Sharing = Object::Sharing;

bool isFromValueOf(Context& context, const Object& box) {
  return box.host != ObjectId::Null ? context.classes.host.isSharedBox(box.host) : box.sharing == Sharing::IfSmall;
}

Value* areSameBox(Context& context, Object& a, Object& b) {
  ir::Builder& builder = context.builder;
  const auto areEqual = [&] { return builder.apply(Opcode::Eq, {unbox(context, a), unbox(context, b)}); };
  if (a.sharing == Sharing::Always || b.sharing == Sharing::Always) return areEqual();
  if (a.host != ObjectId::Null && b.host != ObjectId::Null) return builder.boolean(a.host == b.host);
  Value* value = unbox(context, a);
  if (value->type.isFloat() || !isFromValueOf(context, a) || !isFromValueOf(context, b)) return builder.boolean(false);
  const auto constant = [&](int bits) { return builder.module.constant(value->type, bits); };
  Value* isCached = builder.apply(Opcode::ULt, {builder.add(value, constant(128)), constant(256)});
  return builder.apply(Opcode::And, {isCached, areEqual()});
}

// A row is known only by its place in its matrix's memory.
Value* areSameArray(Context& context, const Object& a, const Object& b) {
  ir::Builder& builder = context.builder;
  if (a.memory->space == ir::Space::Argument && b.memory->space == ir::Space::Argument &&
      context.matrices.mayConfuseRows(*a.memory, *b.memory)) {
    context.refuse("A kernel cannot compare these arrays with ==, as a row is empty or is reached in two ways",
                   "Compare the rows' indices instead");
  }
  if (a.kind != b.kind || a.memory != b.memory) return builder.boolean(false);
  const auto agree = [&](size_t part) {
    return builder.apply(Opcode::Eq, {context.flow.contents(a)[part].value, context.flow.contents(b)[part].value});
  };
  return builder.apply(Opcode::And, {agree(0), agree(1)});
}

// The JVM does not tell which instruction made one of its own lambdas.
bool mayBeSameLambda(const Object& made, const Object& other) {
  if (!made.type->isMadeUp() || other.type->isMadeUp() || !other.type->name.starts_with(made.type->name)) return false;
  return (made.kind == Kind::Class) == (other.kind == Kind::Class) &&
         other.type->isSubtypeOf(*made.type->interfaces()[0]);
}

Value* areSameObject(Context& context, Object& a, Object& b) {
  ir::Builder& builder = context.builder;
  if (&a == &b || &a == context.null || &b == context.null) return builder.boolean(&a == &b);
  if (mayBeSameLambda(a, b) || mayBeSameLambda(b, a))
    context.refuse("A kernel cannot compare a lambda that it makes with one of the JVM's",
                   "Compare enum constants instead");
  if (a.type != b.type) return builder.boolean(false);
  if (a.kind == Kind::Class || b.kind == Kind::Class) return builder.boolean(a.kind == b.kind);
  if (a.kind == Kind::Text)
    context.refuse("A kernel cannot compare strings", "Compare numbers or enum constants instead");
  if (a.kind == Kind::Stream || b.kind == Kind::Stream) {
    if (a.kind == b.kind && a.isStandardError == b.isStandardError) return builder.boolean(true);
    context.refuse("A kernel cannot compare streams", "Pass a boolean instead");
  }
  // The JVM makes a lambda that captures nothing only once.
  if (a.kind == Kind::Lambda) return builder.boolean(context.flow.contents(a).empty());
  if (boxedPrimitive(a.type->name) != 0) return areSameBox(context, a, b);
  const bool hasRow = a.kind == Kind::Slice || b.kind == Kind::Slice;
  return hasRow && a.memory != nullptr && b.memory != nullptr ? areSameArray(context, a, b) : builder.boolean(false);
}

Value* holds(Context& context, Slot reference, size_t alternative) {
  ir::Builder& b = context.builder;
  if (reference.value == nullptr) return b.boolean(true);
  return b.apply(Opcode::Eq, {reference.value, b.i32(static_cast<int32_t>(alternative))});
}

}  // namespace

Value* areSame(Context& context, Slot a, Slot b) {
  ir::Builder& builder = context.builder;
  constexpr size_t kPairsPerStep = 4;
  context.flow.effort.spend(a.alternatives().size() * b.alternatives().size() / kPairsPerStep);
  Value* same = builder.boolean(false);
  for (size_t left = 0; left < a.alternatives().size(); left++) {
    for (size_t right = 0; right < b.alternatives().size(); right++) {
      Value* term = areSameObject(context, *a.alternatives()[left], *b.alternatives()[right]);
      if (term->is(0)) continue;
      term = builder.apply(Opcode::And, {term, holds(context, a, left)});
      term = builder.apply(Opcode::And, {term, holds(context, b, right)});
      same = builder.apply(Opcode::Or, {same, term});
    }
  }
  return same;
}

}  // namespace tornado::bytecode
