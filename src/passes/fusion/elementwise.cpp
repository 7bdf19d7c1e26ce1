#include "passes/fusion/elementwise.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "passes/fusion/importer.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

// A longer kernel is not waiting for memory, and would only crowd its neighbours' registers.
constexpr size_t kMostOps = 1000;

bool isBranching(const Op& op) { return op.code == Opcode::If || op.code == Opcode::Block || op.code == Opcode::Break; }

bool onlyChoosesLaunches(const ir::Function& entry) {
  bool fits = true;
  ir::walk(entry.body, [&](const Op& op) {
    fits &= op.isPure() || isBranching(op) || op.code == Opcode::Check || op.code == Opcode::Launch ||
            op.code == Opcode::Independent || op.code == Opcode::Return;
  });
  return fits;
}

bool isElementAccess(const Op& op) {
  if (op.code == Opcode::Reduce) return op.memory->space == ir::Space::Argument;
  const bool isSingle =
      (op.code == Opcode::Load && op.results.size() == 1) || (op.code == Opcode::Store && op.operands.size() == 2);
  return isSingle && op.memory->space == ir::Space::Argument && !op.memory->reduction;
}

// The parallel op that ends a region around the innermost loop, if only computations and loads precede it.
const Op* nextLoop(const ir::Region& region, ElementwiseKernel& kernel) {
  if (region.ops.size() < 2) return nullptr;
  for (const Op* op : std::span(region.ops).first(region.ops.size() - 2)) {
    if (op->code == Opcode::Load && isElementAccess(*op)) {
      kernel.accesses.push_back(op);
    } else if (!ir::canEvaluate(op->code)) {
      return nullptr;
    }
  }
  const Op* loop = region.ops[region.ops.size() - 2];
  return loop->code == Opcode::Parallel && !loop->is(&attr::Parallel::isRagged) ? loop : nullptr;
}

std::optional<ElementwiseKernel> match(const ir::Module& module, const ir::Function& function) {
  if (function.mapping != ir::Mapping::Loops || function.dimensions == 0 || function.keepsIterationsApart)
    return std::nullopt;
  ElementwiseKernel kernel{&module, &function};
  const ir::Region* region = &function.body;
  for (int depth = 0; depth < function.dimensions; ++depth) {
    const Op* loop = nextLoop(*region, kernel);
    if (loop == nullptr) return std::nullopt;
    kernel.nest.push_back(loop);
    region = &loop->body();
  }
  kernel.outerAccesses = kernel.accesses.size();

  bool fits = true;
  size_t size = 0;
  ir::walk(*region, [&](const Op& op) {
    ++size;
    if (isElementAccess(op)) {
      kernel.accesses.push_back(&op);
    } else {
      fits &= ir::canEvaluate(op.code) || isBranching(op) ||
              (op.code == Opcode::Continue && op.target == kernel.nest.back());
    }
  });
  if (!fits || size > kMostOps) return std::nullopt;
  return kernel;
}

}  // namespace

bool setsStartValues(const ir::Function& kernel) {
  const auto fits = [](const Op* op) {
    return op->code == Opcode::Return ||
           (op->code == Opcode::Store && std::ranges::all_of(op->operands, &ir::Value::isConstant));
  };
  return kernel.mapping == ir::Mapping::Loops && !kernel.body.ops.empty() && std::ranges::all_of(kernel.body.ops, fits);
}

std::unique_ptr<const ElementwiseTask> copyIfElementwise(const ir::Module& lowered) {
  const auto isElementwise = [&](const ir::Function& kernel) { return match(lowered, kernel).has_value(); };
  if (lowered.isHandWritten() || !onlyChoosesLaunches(lowered.entry) ||
      std::ranges::none_of(lowered.kernels, isElementwise)) {
    return nullptr;
  }

  auto task = std::make_unique<ElementwiseTask>();
  ir::Module& module = task->module;
  std::vector<ir::Memory*> memories;
  memories.reserve(lowered.memories.size());
  for (const ir::Memory& memory : lowered.memories) memories.push_back(&module.memories.emplace_back(memory));
  Importer importer(module, std::move(memories));
  const auto copy = [&](const ir::Function& from, ir::Function& into) {
    into.name = from.name;
    into.dimensions = from.dimensions;
    importer.addParameters(from, into);
    importer.copy(from.body, into.body);
  };

  copy(lowered.entry, module.entry);
  for (const ir::Function& test : lowered.tests) {
    copy(test, module.tests.emplace_back());
    module.tests.back().name.clear();  // the task itself gives the warning
  }
  for (const ir::Function& kernel : lowered.kernels) {
    ir::Function& into = module.kernels.emplace_back();
    if (isElementwise(kernel) || setsStartValues(kernel)) copy(kernel, into);
    task->kernels.push_back(match(module, into));
  }
  return task;
}

}  // namespace tornado::passes
