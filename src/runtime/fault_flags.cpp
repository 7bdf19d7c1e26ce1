#include "runtime/fault_flags.h"

#include <algorithm>

#include "ir/fault_flag.h"

namespace tornado::runtime {
namespace {

// Going by the kernels that are likely to run.
struct Outlook {
  bool canFault = false;
  bool launchesAgain = false;  // after a launch that can fault
};

Outlook outlookOf(const CompiledTask& task) {
  const ir::Module& module = task.code().module;
  const auto isLikelyLaunch = [&](const ir::Op& op) {
    return op.code == ir::Opcode::Launch && task.kernels().isLikely(op.get<attr::Launch>().kernel);
  };
  Outlook outlook;
  bool repeats = false;
  ir::walk(module.entry.body, [&](const ir::Op& op) {
    repeats |= op.code == ir::Opcode::Loop && ir::contains(op, isLikelyLaunch);
    if (!isLikelyLaunch(op)) return;
    outlook.launchesAgain |= outlook.canFault;
    outlook.canFault |= ir::canFault(module.kernels[op.get<attr::Launch>().kernel]);
  });
  outlook.launchesAgain |= outlook.canFault && repeats;
  return outlook;
}

void addFaultFlag(const CompiledTask& task) {
  ir::Module& module = task.code().module;
  // On the CPU device a wait costs nothing.
  if (task.queue().device().info().isHost() || module.isHandWritten() || task.kernels().hasAnyKernel()) return;
  if (std::ranges::any_of(module.memories, [](const ir::Memory& memory) { return ir::isFaultFlag(&memory); })) return;
  ir::Memory* flag = module.newMemory(std::string(ir::kFaultFlagName), ir::kI32, ir::Space::Temporary, 1);
  for (ir::Function& kernel : module.kernels) kernel.buffers.push_back(flag);
}

}  // namespace

void addFaultFlags(GraphState& graph) {
  bool followsFallible = false;
  for (size_t i = 0; i < graph.tasks.size();) {
    const TaskState& task = graph.tasks[i];
    i += task.fused ? task.fused->size() : 1;
    const CompiledTask* compiled = task.fused ? &task.fused->usualKernel() : task.compiled.get();
    if (compiled == nullptr) continue;
    const Outlook outlook = outlookOf(*compiled);
    if (followsFallible || outlook.launchesAgain || (outlook.canFault && i < graph.tasks.size()))
      addFaultFlag(*compiled);
    followsFallible |= outlook.canFault;
  }
}

}  // namespace tornado::runtime
