// Boxing, cloning, array copies, and the leaves of the off-heap arrays.
#include <algorithm>

#include "bytecode/arrays.h"
#include "bytecode/fields.h"
#include "bytecode/intrinsics.h"
#include "bytecode/names.h"

namespace tornado::bytecode {
namespace {

bool callOffHeapArray(Context& context, Method& method) {
  Flow& flow = context.flow;
  const std::string_view name = method.member.name;
  if (name == "<init>" && method.member.descriptor == "(I)V") {
    const std::vector<Slot> arguments = flow.pop(2);
    std::ranges::replace(flow.frame().stack, arguments[0], Slot(newArray(context, method.owner, arguments[1].value)));
    return true;
  }
  if (name != "getSize" && name != "load" && name != "store") return false;
  const std::vector<Slot> arguments = flow.pop(parameterDescriptors(method.member.descriptor).size() + 1);
  flow.forEachAlternative(arguments[0], [&](Object& array) {
    if (name == "store") {
      storeElement(context, array, arguments[1].value, arguments[2]);
    } else {
      flow.push(name == "load" ? loadElement(context, array, arguments[1].value) : lengthOf(context, array));
    }
  });
  return true;
}

Object* clone(Context& context, Object& original) {
  Class& type = *original.type;
  if (type.isArray()) {
    Object* copy = newArray(context, type, lengthOf(context, original));
    copyElements(context, {&original, context.builder.i32(0)}, {copy, context.builder.i32(0)},
                 lengthOf(context, original));
    return copy;
  }
  context.check(context.builder.boolean(type.isSubtypeOf(context.classes.named("java/lang/Cloneable"))),
                {"java/lang/CloneNotSupportedException"});
  Object* copy = newInstance(context, type);
  for (const Field& field : type.instanceFields())
    writeField(context, *copy, field, readField(context, original, field));
  return copy;
}

void arraycopy(Context& context) {
  const std::vector<Slot> arguments = context.flow.pop(5);
  const Slot source = context.nonNull(arguments[0]);
  const Slot destination = context.nonNull(arguments[2]);
  context.flow.forEachAlternative(source, [&](Object& from) {
    context.flow.forEachAlternative(destination, [&](Object& to) {
      copyElements(context, {&from, arguments[1].value}, {&to, arguments[3].value}, arguments[4].value);
    });
  });
}

}  // namespace

bool callLanguageIntrinsic(Context& context, Method& method) {
  Flow& flow = context.flow;
  const std::string& owner = method.owner.name;
  const std::string_view name = method.member.name;
  if (primitiveElement(method.owner) != 0) return callOffHeapArray(context, method);
  if (const char primitive = boxedPrimitive(owner); name == "valueOf" && primitive == method.member.descriptor[1]) {
    flow.push(box(context, primitive, flow.pop().value));
  } else if (owner == "java/lang/Object" && name == "clone") {
    flow.forEachAlternative(flow.pop(), [&](Object& object) { flow.push(clone(context, object)); });
  } else if (owner == "java/lang/Object" && name == "getClass") {
    flow.forEachAlternative(flow.pop(),
                            [&](const Object& object) { flow.push(classObject(context, context.classOf(object))); });
  } else if (owner == "java/lang/System" && name == "arraycopy") {
    arraycopy(context);
  } else if (owner == "java/util/Objects" && name == "checkIndex" && method.member.descriptor == "(II)I") {
    const std::vector<Slot> arguments = flow.pop(2);
    ir::Value* length = context.builder.apply(ir::Opcode::Max, {arguments[1].value, context.builder.i32(0)});
    context.checkIndex(arguments[0].value, length, "java/lang/IndexOutOfBoundsException");
    flow.push(arguments[0]);
  } else {
    return false;
  }
  return true;
}

}  // namespace tornado::bytecode
