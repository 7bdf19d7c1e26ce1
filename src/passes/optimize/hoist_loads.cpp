#include "passes/optimize/hoist_loads.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// Each takes a register throughout the loop.
constexpr size_t kMostLoads = 16;

bool letsOthersWrite(const Op& op) { return op.effect() == ir::Effect::Sync || ir::isAtomic(op.code); }
bool canFail(const Op& op) { return op.effect() == ir::Effect::Fault; }

// Only those that the first iteration is sure to make once it has passed the loop's test, as others may be out of
// bounds.
std::vector<Op*> findSteadyLoads(Op& loop, const ir::LoopInfo& info, const MemorySet& writtenAnywhere) {
  const MemorySet written = ir::contains(loop, letsOthersWrite) ? writtenAnywhere : writtenIn(loop.body());
  std::vector<Op*> loads;
  ValueSet steady;
  const auto isSteady = [&](const Value* value) { return info.isInvariant(value) || steady.contains(value); };
  const Op* test = info.exitTest();
  for (Op* op : loop.body().ops) {
    if (loads.size() == kMostLoads || (op != test && (ir::contains(*op, canFail) || !escapesFrom(*op).empty()))) break;
    const bool loadsSame = op->code == Load && op->results.size() == 1 && !written.contains(op->memory);
    if (!(op->isPure() || loadsSame) || op->results.size() != 1 || !std::ranges::all_of(op->operands, isSteady))
      continue;
    steady.insert(op->result());
    if (loadsSame) loads.push_back(op);
  }
  return loads;
}

void hoistFrom(ir::Builder& b, Op& loop, const MemorySet& writtenAnywhere) {
  const ir::LoopInfo info(loop);
  if (info.exitTest() == nullptr) return;
  const std::vector<Op*> loads = findSteadyLoads(loop, info, writtenAnywhere);
  if (loads.empty()) return;

  const ValueSet inside = definedIn({{&loop}});
  ValueMap first;
  for (size_t i = 0; i < loop.operands.size(); i++) first[loop.body().arguments[i]] = loop.operands[i];
  Guarded runs(b, b.negate(reload(b, info.exitTest()->operands[0], inside, first)));
  std::vector<Value*> values;
  std::vector<Value*> zeros;
  for (const Op* load : loads) {
    values.push_back(reload(runs.body, load->result(), inside, first));
    zeros.push_back(b.zero(load->result()->type));
  }
  values = runs.end(values, zeros);
  ValueMap hoisted;
  for (size_t i = 0; i < loads.size(); i++) hoisted[loads[i]->result()] = values[i];
  std::erase_if(loop.body().ops, [&](const Op* op) { return std::ranges::count(loads, op) != 0; });
  substitute(loop.body().ops, hoisted);
}

void visit(ir::Module& module, ir::Region& region, const MemorySet& writtenAnywhere) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) visit(module, nested, writtenAnywhere);
    ir::Builder b(module, region, op->location);
    if (op->code == Loop) hoistFrom(b, *op, writtenAnywhere);
    region.ops.push_back(op);
  }
}

}  // namespace

void hoistLoads(ir::Module& module, ir::Function& function) { visit(module, function.body, writtenIn(function.body)); }

}  // namespace tornado::passes
