// What threads share: KernelContext, AtomicInteger and AtomicLong.
#include <algorithm>

#include "bytecode/arrays.h"
#include "bytecode/intrinsics.h"
#include "bytecode/names.h"
#include "ir/groups.h"

namespace tornado::bytecode {
namespace {

using ir::Opcode;
using ir::Value;

constexpr std::string_view kKernelContext = "uk/ac/manchester/tornado/api/KernelContext";

Value* shuffle(ir::Builder& b, Opcode code, Value* value, Value* lane) {
  return b.module.addResult(*b.append(code, {value, lane}), value->type);
}

bool callKernelContext(Context& context, Method& method) {
  Flow& flow = context.flow;
  ir::Builder& b = context.builder;
  const std::string_view name = method.member.name;
  if (name.ends_with("Barrier")) {
    flow.pop();
    b.append(Opcode::Barrier);
  } else if (name.starts_with("allocate")) {
    flow.push(
        newSharedArray(context, method.owner.find(returnDescriptor(method.member.descriptor)), flow.pop(2)[1].value));
  } else if (name == "atomicAdd") {
    const std::vector<Slot> arguments = flow.pop(4);
    flow.forEachAlternative(context.nonNull(arguments[1]), [&](Object& array) {
      addToElementAtomically(context, array, arguments[2].value, arguments[3].value);
    });
  } else if (name == "simdSum") {
    Value* sum = shuffle(b, Opcode::ShuffleXor, flow.pop(2)[1].value, b.i32(0));
    sum->op->get<attr::Shuffle>().sumsWarp = true;
    flow.push(sum);
  } else if (name == "simdShuffleDown") {
    const std::vector<Slot> arguments = flow.pop(3);
    flow.push(shuffle(b, Opcode::ShuffleDown, arguments[1].value, arguments[2].value));
  } else if (name == "simdBroadcastFirst") {
    flow.push(shuffle(b, Opcode::Shuffle, flow.pop(2)[1].value, b.i32(0)));
  } else {
    return callTensorIntrinsic(context, method);
  }
  return true;
}

// An atomic that the kernel makes is a private memory, as it may be shared by the iterations of a later loop.
void constructAtomic(Context& context, Method& method, ir::Type type, const std::vector<Slot>& arguments) {
  if (arguments[0].object->type != &method.owner)
    context.refuse("A kernel cannot make a subclass of " + javaName(method.owner.name),
                   "Hold the atomic in a field instead");
  ir::Builder& b = context.builder;
  ir::Memory* memory = b.module.newMemory("", type, ir::Space::Private, 1);
  b.access(Opcode::Clear, memory, {});
  if (arguments.size() > 1) b.store(memory, b.i32(0), arguments[1].value);
  Object* atomic = context.flow.objects.add({.kind = Object::Kind::Array, .type = &method.owner, .memory = memory});
  std::ranges::replace(context.flow.frame().stack, arguments[0], Slot(atomic));
}

bool callAtomic(Context& context, Method& method, std::string_view descriptor) {
  ir::Builder& b = context.builder;
  const ir::Type type = storageType(descriptor[0]);
  const std::string_view name = method.member.name;
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  const bool reads = name == "get" || name == "getPlain" || name == "getOpaque" || name == "getAcquire";
  const bool adds = name == "addAndGet" || name == "getAndAdd" || has("crement");
  const bool compares = has("ompareAnd");
  const bool sets = name == "getAndSet" || name == "lazySet" || name.starts_with("set");
  if (name != "<init>" && !reads && !adds && !compares && !sets) return false;
  const std::vector<Slot> arguments = context.flow.pop(parameterDescriptors(method.member.descriptor).size() + 1);
  if (name == "<init>") {
    constructAtomic(context, method, type, arguments);
    return true;
  }
  std::vector<Value*> operands{b.i32(0)};
  for (size_t i = 1; i < arguments.size(); i++) operands.push_back(arguments[i].value);
  if (operands.size() == 1) operands.push_back(b.module.constant(type, reads ? 0 : has("ncrement") ? 1 : -1));
  context.flow.forEachAlternative(arguments[0], [&](Object& atomic) {
    ir::Memory* memory = atomic.memory != nullptr
                             ? atomic.memory
                             : context.hostObjects.memoryOf(&atomic, method.owner.resolveField("value", descriptor));
    Value* result = b.access(compares ? Opcode::AtomicCas
                             : sets   ? Opcode::AtomicExchange
                                      : Opcode::AtomicAdd,
                             memory, operands)
                        ->result();
    if (name.ends_with("AndGet")) result = b.add(result, operands[1]);
    if (has("ompareAndSet")) result = b.select(b.apply(Opcode::Eq, {result, operands[1]}), b.i32(1), b.i32(0));
    if (returnDescriptor(method.member.descriptor) != "V") context.flow.push(result);
  });
  return true;
}

}  // namespace

bool callParallelIntrinsic(Context& context, Method& method) {
  const std::string& owner = method.owner.name;
  if (owner == "java/util/concurrent/atomic/AtomicInteger") return callAtomic(context, method, "I");
  if (owner == "java/util/concurrent/atomic/AtomicLong") return callAtomic(context, method, "J");
  return owner == kKernelContext && callKernelContext(context, method);
}

Value* threadIndexField(Context& context, const Field& field) {
  if (field.owner->name != kKernelContext) return nullptr;
  ir::Builder& b = context.builder;
  const std::string_view name = field.member->name;
  const int axis = std::tolower(name.back()) - 'x';
  if (name.starts_with("globalId")) return b.globalId(axis);
  if (name.starts_with("localId")) return b.threadIndex(Opcode::LocalId, axis);
  if (name.starts_with("groupId")) return b.threadIndex(Opcode::GroupId, axis);
  Value* groupSize = b.threadIndex(Opcode::GroupSize, axis);
  return name.starts_with("local") ? groupSize : b.mul(b.threadIndex(Opcode::GroupCount, axis), groupSize);
}

}  // namespace tornado::bytecode
