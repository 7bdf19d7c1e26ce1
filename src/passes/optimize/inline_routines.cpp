#include "passes/optimize/inline_routines.h"

#include <map>
#include <utility>

#include "passes/rewriting/clone.h"
#include "passes/rewriting/for_loops.h"

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

// What a kernel may gain, in the units of weightOf().
constexpr int kMostGrowth = 10'000;

void replaceByBody(ir::Module& module, Op& call, const ir::Function& routine) {
  Cloner cloner{module};
  for (size_t i = 0; i < call.operands.size(); i++) cloner.values[routine.parameters[i]] = call.operands[i];
  if (call.memory != nullptr) cloner.memories[routine.buffers.front()] = std::exchange(call.memory, nullptr);
  call.become(Block);
  call.operands.clear();
  cloner.append(call.regions.emplace_back(), routine.body.ops);
  ir::walk(call.body(), [&](Op& op) {
    if (op.location == nullptr) op.location = call.location;
    if (op.code != Return) return;
    op.become(Break);
    op.target = &call;
  });
}

void inlineIn(ir::Module& module, const ir::Region& region, int& room) {
  for (Op* op : region.ops) {
    if (op->code == Call) {
      const ir::Function& routine = module.routines[op->get<attr::Call>().routine];
      if (routine.isRare || room <= 0) continue;
      room -= weightOf(routine.body.ops);
      replaceByBody(module, *op, routine);
    }
    for (const ir::Region& nested : std::span(op->regions).subspan(op->is(&attr::If::isRare) ? 1 : 0))
      inlineIn(module, nested, room);
  }
}

}  // namespace

bool inlineRoutines(ir::Module& module, ir::Function& kernel) {
  int room = kMostGrowth;
  inlineIn(module, kernel.body, room);
  return room != kMostGrowth;
}

void removeUncalledRoutines(ir::Module& module) {
  std::map<int32_t, std::vector<Op*>> calls;
  const auto follow = [&](const auto& self, const ir::Function& function) -> void {
    ir::walk(function.body, [&](Op& op) {
      if (op.code != Call) return;
      const int32_t number = op.get<attr::Call>().routine;
      calls[number].push_back(&op);
      if (calls[number].size() == 1) self(self, module.routines[number]);
    });
  };
  for (const ir::Function& kernel : module.kernels) follow(follow, kernel);
  std::deque<ir::Function> kept;
  for (const auto& [number, ops] : calls) {
    for (Op* call : ops) call->get<attr::Call>().routine = static_cast<int32_t>(kept.size());
    kept.push_back(std::move(module.routines[number]));
  }
  module.routines = std::move(kept);
}

}  // namespace tornado::passes
