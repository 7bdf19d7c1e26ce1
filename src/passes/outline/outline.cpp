#include "passes/outline/outline.h"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/rewriting/rewrite.h"
#include "passes/rewriting/uses.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Opcode;
using ir::Region;
using ir::Value;

// For a loop whose count only the device can know: a warp, which strides over it.
constexpr int kGuessedExtent = 32;
// A lone thread keeps larger arrays in a buffer.
constexpr int64_t kMaxSerialPrivateBytes = 4096;

// The host could read elements one by one, but it neither writes them nor runs long.
bool needsDevice(const Op& outer) {
  if (outer.code == Opcode::Clear && outer.memory->isGlobal()) return false;
  return ir::contains(outer, [](const Op& op) {
    return op.code == Opcode::Loop || (op.memory != nullptr && (op.code != Opcode::Load || !op.memory->isGlobal()));
  });
}

bool followsHostLoop(const Value* value, int depth = 0) {
  constexpr int kDeepest = 8;
  if (value->kind != Value::Kind::Result || !value->op->isPure()) return value->kind == Value::Kind::Argument;
  return depth < kDeepest &&
         std::ranges::any_of(value->op->operands, [&](const Value* part) { return followsHostLoop(part, depth + 1); });
}

// Whatever is not inside one parallel op throughout may have to outlive a kernel.
void moveSharedArraysToBuffers(ir::Module& module) {
  std::unordered_map<const ir::Memory*, const Op*> homes;
  const bool hasPhases =
      std::ranges::any_of(module.entry.body.ops, [](const Op* op) { return containsOp(*op, Opcode::Parallel); });
  const auto visit = [&](const auto& self, const Region& region, const Op* nest) -> void {
    for (const Op* op : region.ops) {
      for (const Region& nested : op->regions)
        self(self, nested, nest == nullptr && op->code == Opcode::Parallel ? op : nest);
      ir::Memory* memory = op->memory;
      if (memory == nullptr || memory->space != ir::Space::Private) continue;
      const bool isLarge = int64_t{memory->length} * memory->element.bytes() > kMaxSerialPrivateBytes;
      if (homes.emplace(memory, nest).first->second != nest || (nest == nullptr && (hasPhases || isLarge)))
        memory->space = ir::Space::Temporary;
    }
  };
  visit(visit, module.entry.body, nullptr);
}

// Rewrites an op that jumps beyond itself as a block that says where it wants to go, and guards that then go there.
std::vector<Op*> containJumps(ir::Module& module, Op& op, const std::vector<Op*>& escapes) {
  Region outside;
  Builder b(module, outside, op.location);
  Op* block = b.append(Opcode::Block);
  Value* way = module.addResult(*block, ir::kI32, "way_out");
  Builder inside = b.inside(block);
  inside.region->ops.push_back(&op);
  inside.breakTo(block, op.results);
  std::vector<Op*> jumps{block->body().terminator()};
  jumps.insert(jumps.end(), escapes.begin(), escapes.end());

  std::vector<std::vector<Value*>> carried;
  for (const Op* jump : jumps) {
    std::vector<Value*>& results = carried.emplace_back();
    for (const Value* value : jump->operands) results.push_back(module.addResult(*block, value->type, value->name));
  }
  for (int32_t i = 0; i < std::ssize(jumps); i++) {
    Op& jump = *jumps[i];
    if (i > 0)
      b.inside(b.guard(b.apply(Opcode::Eq, {way, b.i32(i)}))).append(jump.code, carried[i])->target = jump.target;
    std::vector<Value*> operands{b.i32(i)};
    for (int32_t other = 0; other < std::ssize(jumps); other++) {
      for (size_t k = 0; k < carried[other].size(); k++)
        operands.push_back(other == i ? jump.operands[k] : b.zero(carried[other][k]->type));
    }
    jump = {.code = Opcode::Break, .operands = std::move(operands), .target = block, .location = jump.location};
  }
  return outside.ops;
}

class Outliner {
 public:
  explicit Outliner(ir::Module& module) : module_(module), uses_(countUses(module.entry.body.ops)) {}

  void visit(Region& region) {
    std::vector<Op*> ops = std::exchange(region.ops, {});
    std::vector<Op*> stretch;
    for (size_t i = 0; i < ops.size(); i++) {
      Op& op = *ops[i];
      const bool launches = containsOp(op, Opcode::Parallel);
      const std::vector<Op*> escapes = launches || op.isTerminator() ? std::vector<Op*>{} : escapesFrom(op);
      if (!escapes.empty() && needsDevice(op)) {
        const std::vector<Op*> contained = containJumps(module_, op, escapes);
        ValueMap results;
        for (size_t k = 0; k < op.results.size(); k++) results[op.results[k]] = contained[0]->results[k + 1];
        substitute(untilLastUse(std::span(ops).subspan(i + 1), op.results, {}), results);
        recount(op, contained);
        ops.insert(ops.begin() + i + 1, contained.begin(), contained.end());
      } else if (!launches && !op.isTerminator() && escapes.empty() &&
                 (op.code != Opcode::Clear || !op.memory->isGlobal())) {
        stretch.push_back(&op);
      } else {
        appendStretch(region, std::exchange(stretch, {}), std::span(ops).subspan(i));
        if (op.code == Opcode::Parallel) {
          launchNest(region, op);
          continue;
        }
        for (Region& nested : op.regions) visit(nested);
        // The fault before it may be a kernel's, which the host has not seen yet.
        if (op.code == Opcode::Unreachable) op.become(Opcode::Return);
        region.ops.push_back(&op);
      }
    }
  }

 private:
  // The start of `later` that has all the uses of the values, but for those in `earlier`. Without it, each of a long
  // task's kernels would have all the rest searched.
  std::span<Op* const> untilLastUse(std::span<Op* const> later, const auto& values, std::span<Op* const> earlier) {
    const ValueSet wanted(values.begin(), values.end());
    int left = 0;
    for (const Value* value : wanted) left += uses_[value];
    const auto count = [&](const Op& op) {
      for (const Value* operand : op.operands) left -= wanted.contains(operand) ? 1 : 0;
    };
    for (Op* op : earlier) walkFrom(*op, count);
    size_t end = 0;
    while (left > 0 && end < later.size()) walkFrom(*later[end++], count);
    return later.first(end);
  }

  // After containJumps. The block's results take over the op's uses, and the block and its guards make more.
  void recount(const Op& op, const std::vector<Op*>& contained) {
    UseCounts added = countUses(contained);
    for (size_t k = 0; k < op.results.size(); k++) added[contained[0]->results[k + 1]] = uses_[op.results[k]];
    for (const Op* made : contained) {
      for (const Value* result : made->results) uses_[result] = added[result];
    }
  }

  // Values that the stretch computes for `later` ops come back through a buffer each.
  void appendStretch(Region& host, const std::vector<Op*>& stretch, std::span<Op* const> later) {
    if (std::ranges::none_of(stretch, [](const Op* op) { return needsDevice(*op); })) {
      host.ops.insert(host.ops.end(), stretch.begin(), stretch.end());
      return;
    }
    Region body;
    ValueSet onDevice;
    for (Op* op : stretch) {
      // A check before all the work, as that of `sum[0] = 0`, then leaves a kernel that cannot fault.
      const bool mayStay = op->isPure() || (op->code == Opcode::Check && body.ops.empty());
      const bool staysOnHost =
          mayStay && std::ranges::none_of(op->operands, [&](const Value* value) { return onDevice.contains(value); });
      (staysOnHost ? host : body).ops.push_back(op);
      if (!staysOnHost) onDevice.insert(op->results.begin(), op->results.end());
    }
    Builder device(module_, body, body.ops.back()->location);
    later = untilLastUse(later, onDevice, stretch);
    std::vector<std::pair<Value*, ir::Memory*>> outputs;
    for (Value* value : freeValues(later)) {
      if (!onDevice.contains(value)) continue;
      ir::Memory* cell = module_.newMemory(value->name + "_out", value->type.isBool() ? ir::kI32 : value->type,
                                           ir::Space::Temporary, 1);
      device.store(cell, device.i32(0),
                   value->type.isBool() ? device.select(value, device.i32(1), device.i32(0)) : value);
      outputs.emplace_back(value, cell);
    }
    device.append(Opcode::Return);
    Builder b(module_, host, body.ops.front()->location);
    outlineKernel(b, body.ops, {b.i32(1), b.i32(1), b.i32(1)});
    ValueMap fetched;
    for (const auto& [value, cell] : outputs) {
      Value* loaded = b.load(cell, b.i32(0));
      (fetched[value] = value->type.isBool() ? b.apply(Opcode::Ne, {loaded, b.i32(0)}) : loaded)->name = value->name;
    }
    substitute(later, fetched);
  }

  void launchNest(Region& host, Op& outermost) {
    Builder b(module_, host, outermost.location);
    // The last step of an elimination has nothing to do, and would need a more general kernel than all the others.
    Op* guard = followsHostLoop(outermost.operands[0]) ? b.guard(b.apply(Opcode::Gt, {outermost.operands[0], b.i32(0)}))
                                                       : nullptr;
    if (guard != nullptr) b.region = &guard->body();
    std::array<Value*, 3> extent{b.i32(1), b.i32(1), b.i32(1)};
    const ValueSet inside = definedIn({{&outermost}});
    // A triangular nest is widest at one end.
    ValueMap atFirst;
    ValueMap atLast;
    walkFrom(outermost, [&](Op& op) {
      if (op.code != Opcode::Parallel) return;
      ValueMap fixed;
      Value* count = recompute(b, op.operands[0], inside, fixed);
      op.get<attr::Parallel>().isRagged = count == nullptr;
      if (count == nullptr) {
        Value* first = recompute(b, op.operands[0], inside, atFirst);
        count = first != nullptr ? b.apply(Opcode::Max, {first, recompute(b, op.operands[0], inside, atLast)})
                                 : b.i32(kGuessedExtent);
      }
      // The outer loops' checks have to run even if an inner loop is empty.
      extent[op.get<attr::Parallel>().axis] = &op == &outermost ? count : b.apply(Opcode::Max, {count, b.i32(1)});
      atFirst[op.body().arguments[0]] = b.i32(0);
      atLast[op.body().arguments[0]] = b.sub(count, b.i32(1));
    });
    outlineKernel(b, {&outermost, module_.newOp(Opcode::Return, {}, outermost.location)}, extent).dimensions =
        outermost.get<attr::Parallel>().axis + 1;
    if (guard != nullptr) b.breakTo(guard);
  }

  ir::Module& module_;
  UseCounts uses_;  // of the values that are still to be placed
};

}  // namespace

void listBuffers(ir::Function& kernel) {
  std::map<uint32_t, ir::Memory*> used;
  ir::walk(kernel.body, [&](const Op& op) {
    if (op.memory != nullptr && op.memory->isGlobal()) used.emplace(op.memory->id, op.memory);
  });
  kernel.buffers.clear();
  for (const auto& [id, memory] : used) kernel.buffers.push_back(memory);
}

ir::Function& outlineKernel(Builder& host, std::vector<Op*> body, const std::array<Value*, 3>& extent) {
  ir::Module& module = host.module;
  std::vector<Value*> inputs = freeValues(body);
  std::ranges::sort(inputs, {}, &Value::id);
  Op* launch = host.append(Opcode::Launch, {extent.begin(), extent.end()});
  launch->operands.insert(launch->operands.end(), inputs.begin(), inputs.end());
  launch->get<attr::Launch>().kernel = static_cast<int32_t>(module.kernels.size());

  ir::Function& kernel = module.kernels.emplace_back(ir::Function{module.entry.name});
  ValueMap parameters;
  for (const Value* input : inputs) {
    parameters[input] =
        kernel.parameters.emplace_back(module.newValue(input->type, Value::Kind::Parameter, nullptr, input->name));
  }
  substitute(body, parameters);
  kernel.body.ops = std::move(body);
  listBuffers(kernel);
  return kernel;
}

void outlineKernels(ir::Module& module) {
  ir::Function& entry = module.entry;
  const ir::Mapping mapping = std::exchange(entry.mapping, ir::Mapping::Loops);
  if (mapping == ir::Mapping::Loops) moveSharedArraysToBuffers(module);
  if (std::ranges::any_of(entry.body.ops, [](const Op* op) { return containsOp(*op, Opcode::Parallel); })) {
    Outliner(module).visit(entry.body);
    return;
  }
  Builder b(module, entry.body, entry.body.ops.front()->location);
  outlineKernel(b, std::exchange(entry.body.ops, {}), {b.i32(1), b.i32(1), b.i32(1)}).mapping = mapping;
  b.append(Opcode::Return);
}

}  // namespace tornado::passes
