#include "bytecode/arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <unordered_set>

#include "bytecode/fields.h"
#include "bytecode/names.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;
using ir::Value;
using Kind = Object::Kind;
using Storage = Site::Storage;

constexpr int64_t kSmallArray = 16;
constexpr int64_t kMaxSeparateElements = 256;
constexpr int64_t kMaxVariableLength = 4096;
constexpr int kMostOpsInLength = 1000;
constexpr std::string_view kBadArrayIndex = "java/lang/ArrayIndexOutOfBoundsException";

Class& componentOf(Class& array) { return array.find(classIn(std::string_view(array.name).substr(1))); }

// It looks at no more ops than `patience`, as one value may be reached in very many ways.
std::optional<int64_t> upperBound(const Value* value, int& patience) {
  if (value->isConstant()) return value->bits;
  if (--patience < 0 || value->kind != Value::Kind::Result || value->type != ir::kI32 || !value->op->isPure() ||
      value->op->operands.size() < 2)
    return std::nullopt;
  const ir::Op& op = *value->op;
  const Value* last = op.operands.back();
  if (last->isConstant() && last->bits > 0 && (op.code == Opcode::Rem || op.code == Opcode::And)) return last->bits;
  const auto a = upperBound(op.operands[op.operands.size() - 2], patience);
  const auto b = upperBound(last, patience);
  if (op.code == Opcode::Min) return a && b ? std::min(a, b) : a ? a : b;
  if (a && b && (op.code == Opcode::Max || op.code == Opcode::Select)) return std::max(a, b);
  if (a && op.code == Opcode::Add && last->isConstant() && last->bits >= 0) return *a + last->bits;
  return std::nullopt;
}

// Whether the value is made of the grid's sizes, and otherwise of constants.
bool followsFromGrid(const Value* value) {
  bool usesGrid = false;
  bool usesMore = false;
  std::unordered_set<const ir::Op*> seen;
  for (std::vector pending{value}; !pending.empty();) {
    const ir::Op* next = pending.back()->op;
    pending.pop_back();
    if (next == nullptr || !seen.insert(next).second) continue;
    ir::contains(*next, [&](const ir::Op& op) {
      usesGrid |= op.code == Opcode::GroupSize || op.code == Opcode::GroupCount;
      usesMore |= op.code == Opcode::LocalId || op.code == Opcode::GroupId || op.memory != nullptr ||
                  op.effect() == ir::Effect::Sync;
      pending.insert(pending.end(), op.operands.begin(), op.operands.end());
      return usesMore;
    });
  }
  return usesGrid && !usesMore;
}

void checkLength(Context& context, Class& type, Value* length) {
  if (!length->isConstant() && context.hostObjects.fixScalarsBehind(length)) throw Restart();
  Value* isValid = context.builder.apply(Opcode::Ge, {length, context.builder.i32(0)});
  if (type.isArray()) {
    context.check(isValid, {"java/lang/NegativeArraySizeException", messageWithInts("%d", 1), length});
  } else {
    context.check(isValid, {"java/lang/IllegalArgumentException",
                            messageWithInts("An array cannot have %d elements", 1), length});
  }
}

// The memory gets its length when the grid is known.
ir::Memory* newMemoryForGrid(Context& context, char element, ir::Space space, Value* length) {
  ir::Memory* memory = context.builder.module.newMemory("", storageType(element), space);
  context.builder.access(Opcode::Clear, memory, {length});
  return memory;
}

// The most elements that the array can have.
int32_t capacityFor(Context& context, Class& type, Value* length, bool mayVary) {
  checkLength(context, type, length);
  int patience = kMostOpsInLength;
  const auto bound = upperBound(length, patience);
  if (!length->isConstant() && (!mayVary || !bound || *bound > kMaxVariableLength)) {
    context.refuse("The size of this array is not known when the kernel is compiled",
                   "Take it from constants, scalar arguments, array lengths and the group's size, or make the array as "
                   "large as it may need to be");
  }
  return static_cast<int32_t>(std::max<int64_t>(*bound, 0));
}

ir::Memory* newZeroedMemory(Context& context, char element, int32_t length) {
  ir::Memory* memory = context.builder.module.newMemory("", storageType(element), ir::Space::Private, length);
  context.builder.access(Opcode::Clear, memory, {});
  return memory;
}

Object* newElements(Context& context, Class& type, int32_t length) {
  const char element = primitiveElement(type);
  if (length > kMaxSeparateElements) {
    context.refuse(
        fmt::format("An array {} can have at most {} elements, not {}",
                    element != 0 ? "that outlives the loop iteration that makes it" : "of objects",
                    kMaxSeparateElements, length),
        element != 0 ? "Make two arrays before the loop and swap them" : "Keep each field in an array of primitives");
  }
  const Slot zero = zeroOf(context, element != 0 ? std::string_view(&element, 1) : "L");
  return context.flow.create({.kind = Kind::Elements, .type = &type, .site = &context.site()},
                             std::vector<Slot>(length, zero));
}

// Returns false if the array has to stay as it is.
bool moveToMemory(Context& context, const Object& array) {
  if (primitiveElement(*array.type) == 0 || array.site->storage == Storage::Elements) return false;
  array.site->storage = Storage::Memory;
  return context.mustRetry = true;
}

Value* isAt(Context& context, Value* index, size_t position) {
  return context.builder.apply(Opcode::Eq, {index, context.builder.i32(static_cast<int32_t>(position))});
}

// The rows of a nested array are evenly spaced in one memory, so picking one is arithmetic.
std::optional<Slot> pickRow(Context& context, const std::vector<Slot>& rows, Value* index) {
  const Object& first = *rows[0].object;
  if (first.kind != Kind::Slice) return std::nullopt;
  const std::vector<Slot> extent = context.flow.contents(first);
  if (!extent[0].value->isConstant() || !extent[1].value->isConstant()) return std::nullopt;
  ir::Builder& b = context.builder;
  const auto offsetOf = [&](Value* row) { return b.add(b.mul(row, extent[1].value), extent[0].value); };
  for (int32_t i = 0; i < std::ssize(rows); i++) {
    const Object& row = *rows[i].object;
    if (row.kind != Kind::Slice || row.memory != first.memory || row.type != first.type ||
        context.flow.contents(row) != std::vector<Slot>{offsetOf(b.i32(i)), extent[1]})
      return std::nullopt;
  }
  return context.flow.create(first, {offsetOf(index), extent[1]});
}

Value* addressOf(Context& context, const Object& array, Value* index) {
  return array.kind == Kind::Slice ? context.builder.add(context.flow.contents(array)[0].value, index) : index;
}

Value* addressOfField(Context& context, Class& type, Value* index, size_t field) {
  ir::Builder& b = context.builder;
  return b.add(b.mul(index, b.i32(static_cast<int32_t>(type.instanceFields().size()))),
               b.i32(static_cast<int32_t>(field)));
}

bool isPlane(const Object& array) { return array.kind == Kind::Slice && array.type->name.starts_with("[["); }

Slot load(Context& context, Object& array, Value* index) {
  if (isPlane(array)) return context.matrices.elementOfPlane(array, addressOf(context, array, index));
  if (array.kind == Kind::Host) return context.hostObjects.element(array, index);
  if (array.kind == Kind::Elements) {
    const std::vector<Slot>& elements = context.flow.contents(array);
    if (elements.empty() || (index->isConstant() && static_cast<size_t>(index->bits) >= elements.size()))
      context.flow.deadEnd();
    if (index->isConstant()) return elements[index->bits];
    moveToMemory(context, array);
    context.flow.effort.spend(elements.size());
    if (const auto row = elements[0].isPrimitive() ? std::nullopt : pickRow(context, elements, index)) return *row;
    Slot chosen = elements[0];
    for (size_t i = 1; i < elements.size(); i++)
      chosen = context.flow.select(isAt(context, index, i), elements[i], chosen);
    return chosen;
  }
  if (primitiveElement(*array.type) != 0) return context.builder.load(array.memory, addressOf(context, array, index));
  Class& type = componentOf(*array.type);
  Object* copy = newInstance(context, type);
  for (size_t field = 0; field < type.instanceFields().size(); field++) {
    context.flow.contents(*copy)[field] =
        context.builder.load(array.memory, addressOfField(context, type, index, field));
  }
  return copy;
}

void store(Context& context, Object& array, Value* index, Slot value) {
  if (array.kind == Kind::Host || isPlane(array)) {
    context.refuse(
        fmt::format("A kernel cannot store a reference in a {} that belongs to the JVM", javaName(array.type->name)),
        "Copy the elements or fields instead");
  } else if (array.kind == Kind::Elements) {
    if (!index->isConstant()) moveToMemory(context, array);
    std::vector<Slot>& elements = context.flow.contents(array);
    if (index->isConstant() && static_cast<size_t>(index->bits) < elements.size()) {
      elements[index->bits] = value;
      return;
    }
    context.flow.effort.spend(elements.size());
    for (size_t i = 0; i < elements.size(); i++)
      elements[i] = context.flow.select(isAt(context, index, i), value, elements[i]);
  } else if (value.isPrimitive()) {
    context.builder.store(array.memory, addressOf(context, array, index), value.value);
  } else {
    Class& type = componentOf(*array.type);
    const Slot source = context.nonNull(value);
    for (size_t field = 0; field < type.instanceFields().size(); field++) {
      Slot part;
      for (Object* object : source.alternatives()) {
        const Slot own = readField(context, *object, type.instanceFields()[field]);
        part =
            part.value == nullptr
                ? own
                : context.flow.select(
                      context.flow.isOneOf(source, [&](const Object& other) { return &other == object; }), own, part);
      }
      context.builder.store(array.memory, addressOfField(context, type, index, field), part.value);
    }
  }
}

void checkIndex(Context& context, const Object& array, Value* index) {
  context.checkIndex(index, lengthOf(context, array),
                     array.type->isArray() ? kBadArrayIndex : "java/lang/IndexOutOfBoundsException");
}

// `explain` gives the exception's message, for a class that the array cannot hold.
void checkClass(Context& context, const Object& array, Slot value, const std::function<std::string(Class&)>& explain) {
  std::set<const Class*> seen;
  for (const Object* object : value.alternatives()) {
    if (object == context.null) continue;
    Class& type = context.classOf(*object);
    if (!seen.insert(&type).second || type.isSubtypeOf(componentOf(*array.type))) continue;
    const auto isOther = [&](const Object& other) {
      return &other == context.null || &context.classOf(other) != &type;
    };
    context.check(context.flow.isOneOf(value, isOther),
                  {"java/lang/ArrayStoreException", {"%s", {{'T', explain(type)}}}});
  }
}

std::string explainMismatch(Class& source, Class& destination) {
  Class& from = componentOf(source);
  Class& to = componentOf(destination);
  if (!to.isSubtypeOf(from))
    return fmt::format("arraycopy: type mismatch: can not copy {}[] into {}[]", javaName(from.name), javaName(to.name));
  return fmt::format(
      "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the destination "
      "array, {}",
      javaName(from.name), javaName(to.name));
}

void checkCopy(Context& context, ArrayRange from, ArrayRange to, Value* count) {
  ir::Builder& b = context.builder;
  const char element = primitiveElement(*from.array->type);
  const std::string_view type = element != 0 ? primitiveName(element) : "object array";
  const auto check = [&](Value* condition, std::string_view what, Value* index, const Object& array) {
    const std::string format = fmt::format("arraycopy: {} index %d out of bounds for {}[%d]", what, type);
    context.check(condition, {kBadArrayIndex, messageWithInts(format, 2), index, lengthOf(context, array),
                              ir::FaultSite::Kind::Index});
  };
  const auto isNatural = [&](Value* value) { return b.apply(Opcode::Ge, {value, b.i32(0)}); };
  const auto fits = [&](ArrayRange range) {
    return b.apply(Opcode::Le, {count, b.sub(lengthOf(context, *range.array), range.start)});
  };
  check(isNatural(from.start), "source", from.start, *from.array);
  check(isNatural(to.start), "destination", to.start, *to.array);
  context.check(isNatural(count), {kBadArrayIndex, messageWithInts("arraycopy: length %d is negative", 1), count});
  check(fits(from), "last source", b.add(from.start, count), *from.array);
  check(fits(to), "last destination", b.add(to.start, count), *to.array);
}

void copyInLoop(Context& context, ArrayRange from, ArrayRange to, Value* count) {
  ir::Builder& b = context.builder;
  Value* source = addressOf(context, *from.array, from.start);
  Value* destination = addressOf(context, *to.array, to.start);
  Value* backwards =
      from.array->memory == to.array->memory ? b.apply(Opcode::Gt, {destination, source}) : b.boolean(false);
  ir::Op* loop = b.append(Opcode::Loop, {b.i32(0)});
  Value* step = b.module.addArgument(*loop, ir::kI32, "k");
  ir::Builder body = b.inside(loop);
  body.inside(body.guard(body.apply(Opcode::Ge, {step, count}))).breakTo(loop);
  Value* position = body.select(backwards, body.sub(body.sub(count, b.i32(1)), step), step);
  Value* element = body.load(from.array->memory, body.add(source, position));
  body.store(to.array->memory, body.add(destination, position), element);
  body.continueTo(loop, {body.add(step, b.i32(1))});
}

}  // namespace

char primitiveElement(Class& type) {
  if (type.isArray()) return type.name.size() == 2 ? type.name[1] : '\0';
  if (!type.name.starts_with(kApiPackage) || !type.name.ends_with("Array")) return 0;
  const std::vector<Member>& methods = type.file().methods;
  const auto leaf = std::ranges::find(methods, "load", &Member::name);
  return leaf != methods.end() ? leaf->descriptor.back() : '\0';
}

Object* newArray(Context& context, Class& type, Value* length) {
  const char element = primitiveElement(type);
  Site& site = context.site();
  const bool mayUseMemory = element != 0 && site.storage != Storage::Elements;
  int patience = kMostOpsInLength;
  if (mayUseMemory && followsFromGrid(length) && !upperBound(length, patience)) {
    checkLength(context, type, length);
    ir::Memory* memory = newMemoryForGrid(context, element, ir::Space::Private, length);
    return context.flow.create({.kind = Kind::Slice, .type = &type, .memory = memory, .site = &site},
                               {context.builder.i32(0), length});
  }
  const int32_t capacity = capacityFor(context, type, length, mayUseMemory);
  if (!mayUseMemory || (site.storage == Storage::Either && length->isConstant() && capacity <= kSmallArray))
    return newElements(context, type, capacity);
  Object array{
      .kind = Kind::Slice, .type = &type, .memory = newZeroedMemory(context, element, capacity), .site = &site};
  if (!length->isConstant()) return context.flow.create(std::move(array), {context.builder.i32(0), length});
  array.kind = Kind::Array;
  array.length = length;
  return context.flow.objects.add(std::move(array));
}

Object* newNestedArray(Context& context, Class& type, std::span<const Slot> lengths) {
  if (lengths.size() == 1) return newArray(context, type, lengths[0].value);
  Object* outer = newArray(context, type, lengths[0].value);
  Class& inner = componentOf(type);
  const auto count = static_cast<int32_t>(context.flow.contents(*outer).size());
  const int32_t width = capacityFor(context, inner, lengths[1].value, false);
  ir::Memory* memory = nullptr;
  // Empty rows would all have one place, and so seem to be one array.
  if (primitiveElement(inner) != 0 && width > 0 && outer->site->storage != Storage::Elements) {
    memory = newZeroedMemory(context, primitiveElement(inner),
                             static_cast<int32_t>(std::min<int64_t>(int64_t{count} * width, INT32_MAX)));
  }
  ir::Builder& b = context.builder;
  for (int32_t i = 0; i < count; i++) {
    const Slot row =
        memory == nullptr
            ? newNestedArray(context, inner, lengths.subspan(1))
            : context.flow.create({.kind = Kind::Slice, .type = &inner, .memory = memory, .site = outer->site},
                                  {b.mul(b.i32(i), b.i32(width)), b.i32(width)});
    context.flow.contents(*outer)[i] = row;
  }
  return outer;
}

Object* newSharedArray(Context& context, Class& type, Value* length) {
  const char element = primitiveElement(type);
  ir::Builder& b = context.builder;
  const char stored = element != 0 ? element : 'S';
  const int64_t parts = element != 0 ? 1 : std::ssize(componentOf(type).instanceFields());
  ir::Memory* memory = nullptr;
  if (followsFromGrid(length)) {
    checkLength(context, type, length);
    Value* most = b.i32(static_cast<int32_t>(INT32_MAX / parts));
    Value* count = b.mul(b.apply(Opcode::Min, {length, most}), b.i32(static_cast<int32_t>(parts)));
    memory = newMemoryForGrid(context, stored, ir::Space::Shared, count);
  } else {
    const int64_t count = std::min<int64_t>(capacityFor(context, type, length, false) * parts, INT32_MAX);
    memory = b.module.newMemory("", storageType(stored), ir::Space::Shared, static_cast<int32_t>(count));
  }
  return context.flow.objects.add({.kind = Kind::Array, .type = &type, .memory = memory, .length = length});
}

Value* lengthOf(Context& context, const Object& array) {
  switch (array.kind) {
    case Kind::Host: return context.hostObjects.length(array);
    case Kind::Array: return array.length;
    case Kind::Slice: return context.flow.contents(array)[1].value;
    default: return context.builder.i32(static_cast<int32_t>(context.flow.contents(array).size()));
  }
}

Slot loadElement(Context& context, Object& array, Value* index) {
  checkIndex(context, array, index);
  return load(context, array, index);
}

void storeElement(Context& context, Object& array, Value* index, Slot value) {
  checkIndex(context, array, index);
  checkClass(context, array, value, [](const Class& type) { return javaName(type.name); });
  store(context, array, index, value);
}

void addToElementAtomically(Context& context, Object& array, Value* index, Value* value) {
  checkIndex(context, array, index);
  if (array.kind == Kind::Elements) {
    moveToMemory(context, array);
    store(context, array, index, context.builder.add(load(context, array, index).value, value));
  } else {
    context.builder.access(Opcode::AtomicAdd, array.memory, {addressOf(context, array, index), value});
  }
}

void copyElements(Context& context, ArrayRange from, ArrayRange to, Value* count) {
  const bool areArrays = from.array->type->isArray() && to.array->type->isArray();
  context.check(
      context.builder.boolean(areArrays && primitiveElement(*from.array->type) == primitiveElement(*to.array->type)),
      {"java/lang/ArrayStoreException"});
  checkCopy(context, from, to, count);
  ir::Builder& b = context.builder;
  const bool inMemory =
      from.array->memory != nullptr && to.array->memory != nullptr && primitiveElement(*from.array->type) != 0;
  if (count->isConstant() && count->bits <= (inMemory ? kSmallArray : kMaxSeparateElements)) {
    std::vector<Slot> elements(count->bits);
    for (int32_t i = 0; i < count->bits; i++) elements[i] = load(context, *from.array, b.add(from.start, b.i32(i)));
    for (int32_t i = 0; i < count->bits; i++) {
      checkClass(context, *to.array, elements[i],
                 [&](const Class&) { return explainMismatch(*from.array->type, *to.array->type); });
      store(context, *to.array, b.add(to.start, b.i32(i)), elements[i]);
    }
  } else if (inMemory) {
    copyInLoop(context, from, to, count);
  } else {
    for (const Object* array : {from.array, to.array}) {
      if (array->kind == Kind::Elements && moveToMemory(context, *array)) context.flow.deadEnd();
    }
    context.refuse("The length of this copy is not known when the kernel is compiled", "Copy the elements in a loop");
  }
}

}  // namespace tornado::bytecode
