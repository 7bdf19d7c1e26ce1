#include "passes/vectorize/row_maps.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "passes/rewriting/clone.h"
#include "passes/vectorize/whole_loop.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using namespace ir;

constexpr int kShortestRow = 8;

// Whether no iteration touches what another writes, and all accesses suit lanes along the loop better than across it.
bool walksRows(const WholeLoop& loop, const Divergence& divergence) {
  const MemorySet written = writtenIn(loop.op->body());
  std::unordered_map<const Memory*, const Value*> writtenAt;
  return !written.empty() && !contains(*loop.op, [&](const Op& op) {
    if (!op.memory) return op.code == Opcode::Loop && &op != loop.op;
    if ((op.code != Opcode::Load && op.code != Opcode::Store) || op.memory->space == Space::Private) return true;
    const Value* index = op.operands[0];
    const std::optional<int32_t> stride = strideIn(index, loop.counter, loop.inside);
    if (!written.contains(op.memory)) return stride != 0 && stride != 1;
    const Shape shape = divergence.shape(index);
    return stride != 1 || shape.isUniform() || shape.stride == 1 ||
           writtenAt.try_emplace(op.memory, index).first->second != index;
  });
}

bool writes(const Op& outer) {
  return contains(outer, [](const Op& op) { return op.code == Opcode::Store; });
}

// A loop's body as two: what stores, and what accumulates.
struct Fission {
  std::vector<Op*> map;
  std::vector<Op*> fold;  // in which a store stands for a load of what it stored
};

std::optional<Fission> divide(const WholeLoop& loop) {
  const Region& body = loop.op->body();
  Fission parts;
  ValueSet carried(body.arguments.begin(), body.arguments.end());
  carried.erase(loop.counter);
  std::unordered_map<const Memory*, int> storesTo;
  walk(body, [&](const Op& op) { storesTo[op.memory] += op.code == Opcode::Store ? 1 : 0; });
  std::unordered_map<const Value*, Op*> storeOf;
  for (Op* op : body.ops) {
    if (op == loop.exitTest || op->isTerminator()) continue;
    if (std::ranges::any_of(freeValues({{op}}), [&](const Value* value) { return carried.contains(value); })) {
      if (writes(*op)) return std::nullopt;
      carried.insert(op->results.begin(), op->results.end());
      continue;
    }
    parts.map.push_back(op);
    if (op->code != Opcode::Store || storesTo[op->memory] > 1 || op->memory->element.isNarrow()) continue;
    Value* value = op->operands[1];
    // There is an element to load only after the exit test.
    const bool followsTest =
        std::find(std::ranges::find(body.ops, loop.exitTest), body.ops.end(), value->op) != body.ops.end();
    if (followsTest) storeOf[value] = op;
  }

  ValueSet needed{loop.exitTest->operands[0]};
  needed.insert(body.terminator()->operands.begin(), body.terminator()->operands.end());
  for (Op* op : body.ops | std::views::reverse) {
    const auto isNeeded = [&](const Value* result) { return needed.contains(result); };
    if (op != loop.exitTest && !op->isTerminator() && std::ranges::none_of(op->results, isNeeded)) continue;
    if (op->results.size() == 1 && storeOf.contains(op->result())) {
      parts.fold.push_back(storeOf.at(op->result()));
      continue;
    }
    // The stores will have happened, and what is expensive should not be computed twice.
    const bool cannotRepeat = contains(*op, [&](const Op& nested) {
      return (nested.memory && storesTo[nested.memory] > 0) ||
             (isInexactFunction(nested.code) && std::ranges::count(parts.map, op) > 0);
    });
    if (cannotRepeat) return std::nullopt;
    for (const Value* value : freeValues({{op}})) needed.insert(value);
    parts.fold.push_back(op);
  }
  std::ranges::reverse(parts.fold);
  return parts;
}

void appendMap(Builder& b, const WholeLoop& loop, const std::vector<Op*>& ops) {
  // The stores are in bounds, so the count fits.
  Value* count = b.sub(b.apply(Opcode::Max, {loop.end, loop.start}), loop.start);
  Op* map = b.append(Opcode::Parallel, {count});
  map->get<attr::Parallel>().isInner = true;
  Builder inside = b.inside(map);
  Value* counter = inside.add(loop.start, b.module.addArgument(*map, kI32, loop.counter->name));
  Cloner{b.module, {{loop.counter, counter}}}.append(map->body(), ops);
  inside.continueTo(map);
}

void keepFold(Module& module, const WholeLoop& loop, const std::vector<Op*>& ops) {
  Region body;
  ValueMap same{{loop.counter, loop.counter}};
  for (Op* op : ops) {
    if (op->code != Opcode::Store) {
      body.ops.push_back(op);
      continue;
    }
    Builder b(module, body, op->location);
    Op* load = b.access(Opcode::Load, op->memory, {recompute(b, op->operands[0], loop.inside, same)});
    load->results = {op->operands[1]};
    load->result()->op = load;
  }
  loop.op->body().ops = body.ops;
}

}  // namespace

bool mapAlongRows(Module& module, Region& code, const Divergence& divergence) {
  bool found = false;
  for (Op* op : std::exchange(code.ops, {})) {
    const std::optional<WholeLoop> loop = matchWholeLoop(*op);
    const bool suits =
        loop && loop->constantCount().value_or(kShortestRow) >= kShortestRow && walksRows(*loop, divergence);
    if (const std::optional<Fission> parts = suits ? divide(*loop) : std::nullopt) {
      Builder b(module, code, op->location);
      appendMap(b, *loop, parts->map);
      keepFold(module, *loop, parts->fold);
      if (!op->results.empty()) code.ops.push_back(op);
      remark("vectors along rows");
      found = true;
      continue;
    }
    for (Region& nested : op->regions) found |= mapAlongRows(module, nested, divergence);
    code.ops.push_back(op);
  }
  return found;
}

}  // namespace tornado::passes
