#include "passes/simplify/cleanup.h"

#include <map>

#include "passes/outline/outline.h"
#include "passes/rewriting/rewrite.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Opcode;

void removeUnlaunchedKernels(ir::Module& module) {
  std::map<int32_t, Op*> launches;
  ir::walk(module.entry.body, [&](Op& op) {
    if (op.code == Opcode::Launch) launches.emplace(op.get<attr::Launch>().kernel, &op);
  });
  std::deque<ir::Function> kept;
  for (const auto& [number, launch] : launches) {
    launch->get<attr::Launch>().kernel = static_cast<int32_t>(kept.size());
    kept.push_back(std::move(module.kernels[number]));
  }
  module.kernels = std::move(kept);
}

void renumberFaultSites(ir::Module& module) {
  std::vector<ir::FaultSite> sites;
  std::map<int32_t, int32_t> numbers;
  forEachFunction(module, [&](const ir::Function& function) {
    ir::walk(function.body, [&](Op& op) {
      if (op.effect() != ir::Effect::Fault) return;
      const auto [entry, isNew] = numbers.emplace(op.get<attr::Fault>().site, static_cast<int32_t>(sites.size()));
      if (isNew) sites.push_back(module.faultSites[op.get<attr::Fault>().site]);
      op.get<attr::Fault>().site = entry->second;
    });
  });
  module.faultSites = std::move(sites);
}

}  // namespace

void removeUnusedParameters(ir::Function& kernel, Op& launch) {
  const std::vector<ir::Value*> inputs = freeValues(kernel.body.ops);
  const ValueSet used(inputs.begin(), inputs.end());
  const size_t extents = launch.operands.size() - kernel.parameters.size();
  for (size_t i = kernel.parameters.size(); i-- > 0;) {
    if (used.contains(kernel.parameters[i])) continue;
    kernel.parameters.erase(kernel.parameters.begin() + i);
    launch.operands.erase(launch.operands.begin() + extents + i);
  }
}

void removeUnused(ir::Module& module) {
  removeUnlaunchedKernels(module);
  for (ir::Function& kernel : module.kernels) {
    removeDeadCode(module, kernel);
    listBuffers(kernel);
  }
  ir::walk(module.entry.body, [&](Op& op) {
    if (op.code == Opcode::Launch) removeUnusedParameters(module.kernels[op.get<attr::Launch>().kernel], op);
  });
  removeDeadCode(module, module.entry);
  renumberFaultSites(module);
}

}  // namespace tornado::passes
