#include "passes/schedule/steps/team_values.h"

#include <algorithm>

#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

TeamValues::TeamValues(const TeamPlan& plan, TeamWork& work, Builder start, Value* thread, Value* first, Value* end)
    : plan_(plan), work_(work), start_(start), thread_(thread), first_(first), end_(end) {}

TeamValues::Seat& TeamValues::seatIn(Seating seating) {
  if (const auto found = seats_.find(seating); found != seats_.end()) return found->second;
  Builder& b = start_;
  Value* slot = plus(b, times(b, quotient(b, thread_, seating.divisor), seating.passes), seating.pass);
  if (!seating.isOfOwners && plan_.threads / seating.divisor > plan_.rows) slot = modulo(b, slot, plan_.rows);
  Value* row = plus(b, first_, slot);
  Seat seat{slot, end_ != nullptr ? b.apply(Lt, {row, end_}) : b.boolean(true)};
  if (end_ != nullptr) row = b.apply(Min, {row, plus(b, end_, -1)});
  seat.values[ir::counterOf(plan_.row)] = named(row, nameOf(plan_.row));
  return seats_.emplace(seating, std::move(seat)).first->second;
}

Value* TeamValues::in(Seating seating, Value* value) {
  // Owners have whatever the other threads in their seats have, but not the other way round.
  if (seating.isOfOwners && !seatIn(seating).values.contains(value)) seating.isOfOwners = false;
  ValueMap& known = seatIn(seating).values;
  const auto source = sources_.find(value);
  if (source == sources_.end() || known.contains(value)) return lookUp(known, value);
  if (source->second.op == nullptr) return known[value] = receive(seating, value, source->second);
  repeat(seating, source->second);
  return known.at(value);
}

void TeamValues::repeatOnDemand(Op& op, Value* guard, ir::Region& place) {
  const bool isHanded = std::ranges::any_of(freeValues({{&op}}), [&](const Value* used) { return isHandedDown(used); });
  for (const Value* result : op.results) sources_.emplace(result, Source{&place, isHanded, &op, guard});
}

void TeamValues::passOnDemand(const Value* value, std::vector<Copy> copies, ir::Region& sending,
                              ir::Region& receiving) {
  for (const Copy& copy : copies) seatIn(copy.seating).values[value] = copy.value;
  sources_.emplace(value,
                   Source{.place = &receiving, .isHandedDown = true, .copies = std::move(copies), .sending = &sending});
}

void TeamValues::repeat(Seating seating, const Source& source) {
  Cloner cloner{start_.module};
  for (Value* used : freeValues({{source.op}})) cloner.values[used] = in(seating, used);
  Value* guard = source.op->isPure() ? start_.boolean(true) : in(seating, source.guard);
  Builder b(start_.module, *source.place, source.op->location);
  const std::vector<Value*> results = appendOrZeros(b, guard, [&](Builder& guarded) {
    Op* twin = guarded.region->ops.emplace_back(cloner.copy(*source.op));
    if (source.isHandedDown || !source.guard->is(1)) twin->forgetGuardedFacts();
    return twin->results;
  });
  for (size_t i = 0; i < results.size(); i++) seatIn(seating).values[source.op->results[i]] = results[i];
}

Value* TeamValues::receive(Seating seating, const Value* value, Source& source) {
  if (source.cells == nullptr) {
    source.cells = newArrayFor(start_.module, value, "cells", ir::Space::Shared, plan_.rows);
    Builder b(start_.module, *source.sending, start_.location);
    const Op* job = nullptr;
    for (const Copy& copy : source.copies) {
      Guarded sender(b, copy.sends);
      storeValue(sender.body, source.cells, slotIn(copy.seating), copy.value);
      sender.end();
      job = job != nullptr ? job : sender.branch;
      work_.jobs[sender.branch] = job;
    }
  }
  Builder b(start_.module, *source.place, start_.location);
  return loadValue(b, source.cells, slotIn(seating), value);
}

}  // namespace tornado::passes::steps
