#include "bytecode/translate.h"

#include <algorithm>
#include <stdexcept>

#include "bytecode/calls.h"
#include "bytecode/initialization.h"
#include "bytecode/linking.h"
#include "bytecode/names.h"
#include "support/error.h"
#include "support/log.h"

namespace tornado::bytecode {
namespace {

bool needsThreadGroups(const ir::Op& op) {
  return op.effect() == ir::Effect::Sync || info(op.code).signature == ir::Signature::ThreadIndex ||
         (op.memory != nullptr && op.memory->space == ir::Space::Shared);
}

// The outermost method that the user named.
std::string nameOf(const ir::Function& function) {
  const ir::Location* chosen = nullptr;
  const auto isLambda = [](const ir::Location* frame) { return frame->method.starts_with("lambda$"); };
  ir::walk(function.body, [&](const ir::Op& op) {
    if (op.isPure() || op.effect() == ir::Effect::Control || (chosen != nullptr && !isLambda(chosen))) return;
    for (const ir::Location* frame = ir::userLocation(op.location); frame != nullptr; frame = frame->caller) {
      if (chosen == nullptr || !isLambda(frame)) chosen = frame;
    }
  });
  return chosen != nullptr ? chosen->className.substr(chosen->className.rfind('.') + 1) + '.' + chosen->method : "task";
}

void chooseSchedule(Context& context, bool takesKernelContext) {
  ir::Function& entry = context.translation.module.entry;
  bool usesGroups = false;
  bool hasParallelLoop = false;
  ir::walk(entry.body, [&](const ir::Op& op) {
    usesGroups |= needsThreadGroups(op);
    hasParallelLoop |= op.is(&attr::Loop::isMarked);
  });
  if (usesGroups || (takesKernelContext && !hasParallelLoop)) {
    entry.mapping = ir::Mapping::UserGrid;
  } else if (context.loopWithoutAnnotations != nullptr) {
    warn(
        "A loop runs in order, as no class file tells whether it is @Parallel: the JVM runs other code than the file "
        "has, or the loader serves none. Restart the JVM with the class's current file.{}",
        ir::callChain(context.loopWithoutAnnotations));
  }
}

void translateOnce(Context& context, const Task& task) {
  Flow& flow = context.flow;
  std::string descriptor = "(";
  bool takesKernelContext = false;
  flow.function([&] {
    const Slot code = context.hostObjects.root(task.code, true);
    flow.push(code);
    for (const ObjectId id : task.arguments) {
      const Slot argument = context.hostObjects.root(id);
      takesKernelContext |=
          argument.object != context.null && argument.object->type->name == fmt::format("{}KernelContext", kApiPackage);
      descriptor += "Ljava/lang/Object;";
      flow.push(argument);
    }
    Method* apply = resolveMethod(*context.nonNull(code).object->type, "apply", descriptor + ")V");
    if (apply == nullptr)
      fail(ErrorKind::InvalidArgument, "the task's code does not take {} arguments", task.arguments.size());
    callDirect(context, *apply);
  });
  if (context.mustRetry) throw Restart();
  initializePostponed(context);
  context.hostObjects.finish();
  chooseSchedule(context, takesKernelContext);
  context.volatileReads.refuseWaitingLoops(context);
  context.translation.module.entry.name = nameOf(context.translation.module.entry);
}

void listReducedArrays(const Translation& translation, std::vector<ObjectId>* list) {
  if (list == nullptr) return;
  list->clear();
  for (const auto& [id, source] : translation.memories) {
    if (translation.module.memories[id].reduction) list->push_back(source.object);
  }
}

}  // namespace

Translation translate(Host& host, const Task& task, std::vector<ObjectId>* reducedArrays) {
  Classes classes(host);
  Decisions decisions;
  Effort effort;
  while (true) {
    Context context(classes, decisions, effort);
    try {
      translateOnce(context, task);
      listReducedArrays(context.translation, reducedArrays);
      return std::move(context.translation);
    } catch (const Restart&) {
      continue;
    } catch (const Error& error) {
      listReducedArrays(context.translation, reducedArrays);
      if (!context.mustRetry || effort.isExhausted())
        fail(error.kind(), "{}{}", error.what(), ir::callChain(context.builder.location));
    } catch (const std::out_of_range&) {
      fail(ErrorKind::Unsupported, "A class file is malformed, or is not the one that the JVM loaded.{}",
           ir::callChain(context.builder.location));
    }
  }
}

}  // namespace tornado::bytecode
