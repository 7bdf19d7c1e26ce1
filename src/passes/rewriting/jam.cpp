#include "passes/rewriting/jam.h"

#include <algorithm>
#include <map>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/clone.h"

namespace tornado::passes {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

namespace {

// The lanes' stores are independent, so those that are neighbours in memory can be made neighbours in the code.
void groupNeighbours(std::span<Op*> stores) {
  Subscripts subscripts;
  std::map<Polynomial::Terms, size_t> groups;
  std::unordered_map<const Op*, size_t> groupOf;
  for (const Op* store : stores)
    groupOf[store] =
        groups.emplace(subscripts.of(store->operands[0]).withoutOffset().terms(), groups.size()).first->second;
  std::ranges::stable_sort(stores, {}, [&](const Op* store) { return groupOf.at(store); });
}

}  // namespace

std::vector<Jam::Lane> Jam::lanesOf(Variance::Mask mask) const {
  std::vector<Lane> lanes;
  for (int y = 0; y < ((mask & kAlongY) != 0 ? height_ : 1); y++) {
    for (int x = 0; x < ((mask & kAlongX) != 0 ? width_ : 1); x++) lanes.push_back({x, y});
  }
  return lanes;
}

size_t Jam::placeOf(Variance::Mask mask, Lane lane) const {
  const int y = (mask & kAlongY) != 0 ? lane.y : 0;
  return (mask & kAlongX) != 0 ? (y * width_) + lane.x : y;
}

void Jam::set(const Value* original, const std::function<Value*(Lane)>& make) {
  std::vector<Value*> copies;
  for (const Lane lane : lanesOf(original)) copies.push_back(make(lane));
  copies_[original] = std::move(copies);
}

Value* Jam::at(Value* original, Lane lane) const {
  const auto found = copies_.find(original);
  return found != copies_.end() ? found->second[placeOf(variance_.of(original), lane)] : original;
}

ValueMap Jam::inputsOf(std::span<Op* const> ops, Lane lane) const {
  ValueMap inputs;
  for (Value* input : freeValues(ops)) inputs[input] = at(input, lane);
  return inputs;
}

std::vector<Value*> Jam::spread(const std::vector<Value*>& values, const std::vector<Value*>& like) const {
  std::vector<Value*> all;
  for (size_t i = 0; i < values.size(); i++) {
    for (const Lane lane : lanesOf(like[i])) all.push_back(at(values[i], lane));
  }
  return all;
}

void Jam::append(ir::Builder& builder, std::span<Op* const> ops) {
  for (Op* op : ops) {
    if (!op->results.empty() && copies_.contains(op->result())) continue;
    if (op->isTerminator()) {
      Op* jump = builder.region->ops.emplace_back(copyHead(builder.module, *op));
      if (op->target == nullptr) continue;
      jump->operands = spread(op->operands, op->code == Break ? op->target->results : op->target->body().arguments);
      jump->target = targets_.at(op->target);
    } else if (!op->regions.empty() && (variance_.ofControl(*op) & (kAlongX | kAlongY)) == 0) {
      appendShared(builder, *op);
    } else {
      appendCopies(builder, *op);
    }
  }
}

void Jam::appendShared(ir::Builder& builder, const Op& op) {
  ir::Module& module = builder.module;
  Op* twin = targets_[&op] = builder.region->ops.emplace_back(copyHead(module, op));
  twin->operands = spread(op.operands, op.code == Loop ? op.body().arguments : op.operands);
  for (const Value* argument : op.body().arguments)
    set(argument, [&](Lane) { return module.addArgument(*twin, argument->type, argument->name); });
  for (size_t i = 0; i < op.regions.size(); i++) {
    ir::Builder inside = builder.inside(twin, static_cast<int>(i));
    append(inside, op.regions[i].ops);
  }
  for (const Value* result : op.results)
    set(result, [&](Lane) { return module.addResult(*twin, result->type, result->name); });
}

void Jam::appendCopies(ir::Builder& builder, Op& op) {
  // A term counts once for each lane, even if all have the same.
  const Variance::Mask mask = containsOp(op, Reduce) ? kAlongX | kAlongY : variance_.of(op);
  std::vector<Op*> twins;
  for (const Lane lane : lanesOf(mask))
    twins.push_back(builder.region->ops.emplace_back(Cloner{builder.module, inputsOf({{&op}}, lane)}.copy(op)));
  if (op.code == Store) groupNeighbours(std::span(builder.region->ops).last(twins.size()));
  for (size_t i = 0; i < op.results.size(); i++)
    set(op.results[i], [&](Lane lane) { return twins[placeOf(mask, lane)]->results[i]; });
}

void Jam::appendRest(ir::Builder& builder, const Op& parallel, std::span<Op* const> ops, Lane lane) const {
  Cloner{builder.module, inputsOf(ops, lane)}.appendIteration(builder, parallel, ops);
}

}  // namespace tornado::passes
