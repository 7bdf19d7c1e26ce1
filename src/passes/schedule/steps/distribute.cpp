#include "passes/schedule/steps/distribute.h"

#include <algorithm>
#include <array>
#include <utility>

#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;

enum Part : uint8_t { kBefore, kChain, kAfter, kParts };

// For each op, the earlier ones that it must follow.
std::vector<std::vector<size_t>> predecessorsIn(std::span<Op* const> work) {
  std::vector<std::vector<size_t>> predecessors(work.size());
  std::unordered_map<const Value*, size_t> makers;
  std::vector<std::pair<const Op*, size_t>> accesses;
  for (size_t i = 0; i < work.size(); i++) {
    walkFrom(*work[i], [&](const Op& op) {
      for (const Value* operand : op.operands) {
        if (makers.contains(operand)) predecessors[i].push_back(makers.at(operand));
      }
      if (op.memory == nullptr) return;
      for (const auto& [other, place] : accesses) {
        const bool writes = op.effect() == ir::Effect::Write || other->effect() == ir::Effect::Write;
        if (place < i && other->memory == op.memory && writes) predecessors[i].push_back(place);
      }
      accesses.emplace_back(&op, i);
    });
    for (const Value* result : work[i]->results) makers[result] = i;
  }
  return predecessors;
}

std::array<std::vector<Op*>, kParts> partsOf(const Op& loop) {
  const std::span<Op* const> work = workOf(loop);
  const std::vector<std::vector<size_t>> predecessors = predecessorsIn(work);
  std::vector<bool> follows(work.size());
  std::vector<bool> leads(work.size());
  for (size_t i = 0; i < work.size(); i++) {
    const std::vector<Value*> used = freeValues(work.subspan(i, 1));
    follows[i] = std::ranges::find_first_of(used, ir::carriedBy(loop)) != used.end() ||
                 std::ranges::any_of(predecessors[i], [&](size_t earlier) { return follows[earlier]; });
  }
  bool needsAfter = false;
  for (size_t i = work.size(); i-- > 0;) {
    if (std::ranges::find_first_of(work[i]->results, nextValuesOf(loop)) != work[i]->results.end()) leads[i] = true;
    for (const size_t earlier : predecessors[i]) leads[earlier] = leads[earlier] || leads[i];
    needsAfter |= follows[i] && !leads[i];
  }
  std::array<std::vector<Op*>, kParts> parts;
  for (size_t i = 0; i < work.size(); i++)
    parts[!leads[i] && needsAfter ? kAfter : follows[i] ? kChain : kBefore].push_back(work[i]);
  return parts;
}

bool usesAny(Op* op, const ValueSet& values) {
  return std::ranges::any_of(freeValues({{op}}), [&](const Value* value) { return values.contains(value); });
}

// Takes out of the arm what does not follow the chain, and gives it.
std::vector<Op*> takeUnchained(ir::Region& arm, ValueSet& chained) {
  std::vector<Op*> taken;
  bool keepsOrder = false;  // an access has stayed, which no later one may pass
  std::erase_if(arm.ops, [&](Op* op) {
    const bool accesses = ir::contains(*op, [](const Op& part) { return part.memory != nullptr; });
    if (!op->isTerminator() && !usesAny(op, chained) && !(keepsOrder && accesses)) {
      taken.push_back(op);
      return true;
    }
    keepsOrder |= accesses;
    chained.insert(op->results.begin(), op->results.end());
    return false;
  });
  return taken;
}

// `if (c) s += f(a[j])` becomes `x = c ? f(a[j]) : 0; if (c) s += x`, so that only the second half is on the chain.
void splitGuards(ir::Module& module, ir::Region& region, ValueSet& chained) {
  for (Op* op : std::exchange(region.ops, {})) {
    const bool splits = op->code == ir::Opcode::If && usesAny(op, chained) && !chained.contains(op->operands[0]);
    for (ir::Region& arm : std::span(op->regions).first(splits ? 2 : 0)) {
      if (!runsToItsEnd(arm, *op)) continue;
      splitGuards(module, arm, chained);
      const std::vector<Op*> taken = takeUnchained(arm, chained);
      if (taken.empty()) continue;
      const ValueSet made = definedIn(taken);
      std::vector<Value*> passed = freeValues(arm.ops);
      std::erase_if(passed, [&](const Value* value) { return !made.contains(value); });
      ir::Builder b(module, region, op->location);
      Guarded ahead(b, &arm == &op->body() ? op->operands[0] : b.negate(op->operands[0]));
      ahead.branch->body().ops = taken;
      const std::vector<Value*> results = ahead.end(passed, zerosLike(module, passed));
      ValueMap outside;
      for (size_t i = 0; i < passed.size(); i++) outside[passed[i]] = results[i];
      substitute(arm.ops, outside);
    }
    if (usesAny(op, chained)) chained.insert(op->results.begin(), op->results.end());
    region.ops.push_back(op);
  }
}

// An iteration may start a private array afresh, which it cannot do if others come between its parts.
void requireScratchInOnePart(const Op& loop, const std::array<std::vector<Op*>, kParts>& parts) {
  for (const ir::Memory* memory : writtenIn(loop.body())) {
    const auto uses = [&](const Op* outer) {
      return ir::contains(*outer, [&](const Op& op) { return op.memory == memory; });
    };
    require(memory->isGlobal() ||
                std::ranges::count_if(parts, [&](const auto& part) { return std::ranges::any_of(part, uses); }) == 1,
            "the chain and the rest share a private array");
  }
}

}  // namespace

void distribute(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  const std::array<std::string, kParts> names{arguments.newName(1), nameOf(loop), arguments.newName(2)};
  requireSequential(nest, loop);
  require(!loop.results.empty(), "the loop carries nothing");
  require(loop.is(&attr::For::isIndependent), "its iterations meet in memory");
  const int most = requireShort(loop);
  ValueSet chained(ir::carriedBy(loop).begin(), ir::carriedBy(loop).end());
  splitGuards(nest.module, loop.body(), chained);
  auto parts = partsOf(loop);
  requireScratchInOnePart(loop, parts);
  // Each part computes the indices that it needs.
  const ValueSet indices = indicesIn(loop);
  for (std::vector<Op*>& part : parts)
    std::erase_if(part, [&](const Op* op) { return op->isPure() && indices.contains(op->result()); });
  require(!parts[kBefore].empty() || !parts[kAfter].empty(), "all of it is on the chain");

  std::array<std::vector<Value*>, kParts> used{freeValues(parts[kBefore]), freeValues(parts[kChain]),
                                               freeValues(parts[kAfter])};
  used[kChain].insert(used[kChain].end(), nextValuesOf(loop).begin(), nextValuesOf(loop).end());
  std::unordered_map<const Value*, ir::Memory*> arrays;
  ir::Region made;
  ir::Builder b(nest.module, made, loop.location);
  std::vector<Value*> results;
  for (const Part part : {kBefore, kChain, kAfter}) {
    if (part != kChain && parts[part].empty()) continue;
    ForLoop each(b, names[part], b.i32(0), ir::endOf(loop),
                 part == kChain ? ir::initialValuesOf(loop) : std::span<Value* const>(), kParallel);
    Cloner cloner{nest.module, {{ir::counterOf(loop), each.counter}}};
    for (size_t i = 0; i < each.carried.size(); i++) cloner.values[ir::carriedBy(loop)[i]] = each.carried[i];
    for (Value* value : used[part]) {
      if (indices.contains(value)) reload(each.body, value, indices, cloner.values);
      if (arrays.contains(value)) cloner.values[value] = loadValue(each.body, arrays.at(value), each.counter, value);
    }
    cloner.append(each.op->body(), parts[part]);
    for (size_t later = part + 1; later < kParts; later++) {
      for (Value* value : used[later]) {
        if (indices.contains(value) || arrays.contains(value) || !cloner.values.contains(value)) continue;
        arrays[value] = newArrayFor(nest.module, value, "staged", ir::Space::Private, most);
        storeValue(each.body, arrays[value], each.counter, cloner.values.at(value));
      }
    }
    std::vector<Value*> next;
    next.reserve(each.carried.size());
    for (size_t i = 0; i < each.carried.size(); i++) next.push_back(lookUp(cloner.values, nextValuesOf(loop)[i]));
    each.end(next);
    if (part == kChain) results = each.op->results;
  }
  nest.replace(loop, made.ops, results);
}

}  // namespace tornado::passes::steps
