#include "passes/reductions/totals.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "passes/outline/outline.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/replace.h"

namespace tornado::passes {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

namespace {

Value* isLeader(Builder& b) { return b.apply(Eq, {b.threadIndex(LocalId, 0), b.i32(0)}); }

}  // namespace

HostIndices::HostIndices(Builder& host, const Op& launch) : host_(host) {
  const ir::Function& kernel = host.module.kernels[launch.get<attr::Launch>().kernel];
  inside_ = definedIn(kernel.body.ops);
  const auto arguments = std::span(launch.operands).last(kernel.parameters.size());
  for (size_t i = 0; i < arguments.size(); i++) onHost_[kernel.parameters[i]] = arguments[i];
}

Value* HostIndices::of(const Op& op) {
  return op.memory->isGlobal() ? recompute(host_, op.operands[0], inside_, onHost_) : nullptr;
}

Totals::Totals(Builder& host, const Op& launch) {
  HostIndices indices(host, launch);
  ir::walk(host.module.kernels[launch.get<attr::Launch>().kernel].body, [&](Op& op) {
    Value* index = op.code == Reduce ? indices.of(op) : nullptr;
    if (index == nullptr) return;
    const Total wanted{op.memory, index, combineOf(op), op.operands[1]->type};
    const auto key = [](const Total& total) { return std::tie(total.memory, total.index, total.combine, total.type); };
    const auto found = std::ranges::find(totals_, key(wanted), key);
    (found != totals_.end() ? *found : totals_.emplace_back(wanted)).sites.push_back(&op);
  });
}

void Totals::newAccumulators(Builder& b, size_t depth) {
  const auto cell = [&](std::string name, Value* initial) {
    ir::Memory* memory = b.module.newMemory(std::move(name), initial->type, ir::Space::Private, 1);
    b.store(memory, b.i32(0), initial);
    return memory;
  };
  for (Total& total : totals_) {
    total.own = cell(total.memory->name + "_own", identityOf(b, total.combine, total.type));
    total.ownPosition.resize(isComparison(total.combine) ? depth : 0);
    for (ir::Memory*& number : total.ownPosition) number = cell(total.memory->name + "_from", b.i32(-1));
  }
}

void Totals::accumulate(Builder& b, const Total& total, Value* term, const std::vector<Value*>& position) {
  Value* zero = b.i32(0);
  Value* old = b.load(total.own, zero);
  b.store(total.own, zero, combined(b, total.combine, old, term));
  if (total.ownPosition.empty()) return;
  Guarded zeroWins(b, b.apply(And, {b.apply(Eq, {term, b.zero(total.type)}), b.apply(total.combine, {term, old})}));
  for (size_t i = 0; i < position.size(); i++) zeroWins.body.store(total.ownPosition[i], zero, position[i]);
  zeroWins.end();
}

void Totals::begin(Builder& b, const Partition& partition) {
  threads_ = partition.threads();
  newAccumulators(b, partition.position().size());
  std::unordered_map<const Op*, const Total*> totalOf;
  for (Total& total : totals_) {
    total.partials =
        b.module.newMemory(total.memory->name + "_partials", total.type, ir::Space::Temporary, kMostReducingGroups);
    for (const Op* site : total.sites) totalOf[site] = &total;
  }
  replaceOps(b.module, partition.block().body(), [&](Builder& at, const Op& op) {
    const auto found = totalOf.find(&op);
    if (found != totalOf.end()) accumulate(at, *found->second, op.operands[1], partition.position());
    return found != totalOf.end();
  });
}

// Of the threads that hold the best value of a comparison, only the one whose iteration the JVM would keep takes part.
Value* Totals::shareOf(Builder& b, const Total& total) const {
  Value* own = b.load(total.own, b.i32(0));
  if (total.ownPosition.empty()) return own;
  std::vector<Value*> position;
  position.reserve(total.ownPosition.size());
  for (ir::Memory* number : total.ownPosition) position.push_back(b.load(number, b.i32(0)));
  Value* isBest = b.apply(Eq, {own, GroupFold(b, threads_, {{total.combine, own}}).total(b, 0)});
  const bool keepsFirst = total.combine == Lt || total.combine == Gt;
  return b.select(comesFirst(b, threads_, isBest, position, keepsFirst ? Min : Max), own,
                  identityOf(b, total.combine, total.type));
}

void Totals::fold(Builder& b) {
  std::vector<GroupFold::Share> shares;
  shares.reserve(totals_.size());
  for (const Total& total : totals_) shares.push_back({total.combine, shareOf(b, total)});
  fold_.emplace(b, threads_, std::move(shares));
}

void Totals::storePartials(Builder& b) const {
  Guarded leader(b, isLeader(b));
  for (size_t i = 0; i < totals_.size(); i++)
    leader.body.store(totals_[i].partials, leader.body.threadIndex(GroupId, 0), fold_->total(leader.body, i));
  leader.end();
}

void Totals::launchCombiner(Builder& host, Value* groups) {
  if (empty()) return;
  ir::Region code;
  Builder b(host.module, code, host.location);
  newAccumulators(b, 1);
  LoopBody loop = beginCountedLoop(b, b.threadIndex(LocalId, 0), groups);
  for (const Total& total : totals_)
    accumulate(loop.builder, total, loop.builder.load(total.partials, loop.counter), {loop.counter});
  endCountedLoop(loop, b.i32(threads_));
  fold(b);
  Guarded leader(b, isLeader(b));
  for (size_t i = 0; i < totals_.size(); i++) {
    const Total& total = totals_[i];
    Value* value = fold_->total(leader.body, i);
    // If no iteration came to the element, none has checked its index.
    Guarded changes(leader.body, isNotIdentity(leader.body, total.combine, value));
    Builder& at = changes.body;
    at.store(total.memory, total.index, combined(at, total.combine, at.load(total.memory, total.index), value));
    changes.end();
  }
  leader.end();
  b.append(Return);

  ir::Function& kernel = outlineKernel(host, code.ops, {b.i32(1), b.i32(1), b.i32(1)});
  kernel.name += ".combine";
  kernel.mapping = ir::Mapping::FixedGroups;
  kernel.groupSize = threads_;
}

}  // namespace tornado::passes
