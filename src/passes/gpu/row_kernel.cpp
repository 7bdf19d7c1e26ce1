#include "passes/gpu/row_kernel.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "passes/reductions/combine.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/jam.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Values = std::vector<Value*>;
using Kind = RowPlan::Kind;

constexpr int kChainUnroll = 16;
constexpr int kRunsUnroll = 2;

// Where a thread stands in its group.
struct Place {
  Value* thread = nullptr;
  Value* member = nullptr;  // of its team
  Value* slot = nullptr;    // its row, within the group
  Value* exists = nullptr;  // whether that is a row at all; if not, the team repeats the last and stores nothing
};

// What a kernel's loops have in common.
struct Group {
  Version& version;
  const RowPlan& plan;
  Variance byRow;
  Place place;
  std::map<std::pair<size_t, ir::Scalar>, ir::Memory*> stages;
  std::vector<Values> kept;  // by the plan's stretches, then by lane
  Subscripts subscripts;
  std::unordered_set<const Op*> contested;  // see contestedReads()
};

// A team that only repeats the last row would race with that row's own team if it read what the kernel writes. It takes
// zeroes for the results of these ops instead, which is harmless as long as no index follows from them.
std::unordered_set<const Op*> contestedReads(const Nest& nest) {
  const ir::Region& body = nest.loops[0]->body();
  const MemorySet written = writtenIn(body);
  const auto readsWritten = [&](const Op& op) { return op.code == Load && written.contains(op.memory); };
  const auto givesIndex = [&](Value* value) {
    const Variance derived(body.ops, {value});
    return ir::contains(*nest.loops[0],
                        [&](const Op& op) { return op.memory != nullptr && derived.of(op.operands[0]) != 0; });
  };
  std::unordered_set<const Op*> reads;
  ir::walk(body, [&](const Op& op) {
    if (op.code == Loop || op.results.empty() || !ir::contains(op, readsWritten)) return;
    if (std::ranges::none_of(op.results, givesIndex)) reads.insert(&op);
  });
  return reads;
}

Values endOrZeroes(Guarded& reading, const Values& read) {
  Values zeroes;
  for (const Value* value : read) zeroes.push_back(reading.body.zero(value->type));
  return reading.end(read, zeroes);
}

class LoopWriter {
 public:
  LoopWriter(Group& group, const RowLoop& row)
      : group_(group),
        plan_(group.plan),
        place_(group.place),
        row_(row),
        isStaged_(plan_.team > 1 && !row.isAssociative),
        inside_(definedIn(row.loop.body)) {
    for (const Op* load : plan_.kind == Kind::Resident ? std::vector<Op*>{} : row.reloadable) {
      const bool isCommon = group.byRow.of(load->result()) == 0 && plan_.span() <= plan_.rows * plan_.team;
      if (isCommon) common_.push_back(load->result());
      if (!isCommon && plan_.kind == Kind::Streaming) own_.push_back(load->result());
    }
  }

  // Gives the carried values after the loop, which every member knows.
  Values write(Builder& b) {
    b.location = row_.loop.op->location;
    Values carried = startValues(b);
    if (plan_.kind == Kind::Resident) {
      carried = foldStaged(b, appendRuns(b, b.i32(0), b.i32(0), plan_.runs, {}, carried), nullptr);
    } else {
      Value* count = group_.version.inKernel(row_.count, "length");
      carried = appendSteps(b, quotient(b, count, plan_.span()), carried);
      if (!group_.version.assumeMultiple(row_.count, plan_.span())) carried = appendRemainder(b, count, carried);
    }
    if (isStaged_) return exchange(b, carried, isOwner(b), place_.thread, place_.slot);
    for (size_t i = 0; plan_.team > 1 && i < carried.size(); i++) {
      const SimpleLoop::Carried& value = row_.loop.carried[i];
      for (int distance = plan_.team / 2; distance > 0; distance /= 2) {
        Value* other = b.module.addResult(*b.append(ShuffleXor, {carried[i], b.i32(distance)}), carried[i]->type);
        carried[i] = b.apply(value.next->op->code, {carried[i], other});
      }
      carried[i] = b.apply(value.next->op->code, {value.initial, carried[i]});
    }
    return carried;
  }

 private:
  // The padding spreads the rows over the banks.
  int pitch() const { return plan_.span() + kRun; }
  // The group's first threads each fold one row.
  Value* isOwner(Builder& b) const { return b.apply(Lt, {place_.thread, b.i32(plan_.rows)}); }
  int offsetOf(int lane) const { return (lane / plan_.width * plan_.width * plan_.team) + (lane % plan_.width); }

  // Passes values of a row from the thread that `sends` to those that read the same cell.
  Values exchange(Builder& b, Values values, Value* sends, Value* from, Value* to) const {
    if (values.empty()) return values;
    std::vector<ir::Memory*> cells;
    Guarded sender(b, sends);
    for (Value* value : values) {
      Value* number = value->type.isBool() ? sender.body.select(value, b.i32(1), b.i32(0)) : value;
      sender.body.store(cells.emplace_back(b.module.newMemory("cells", number->type, ir::Space::Shared, plan_.rows)),
                        from, number);
    }
    sender.end();
    b.append(Barrier);
    for (size_t i = 0; i < values.size(); i++) {
      Value* number = b.load(cells[i], to);
      values[i] = values[i]->type.isBool() ? b.apply(Ne, {number, b.i32(0)}) : number;
    }
    return values;
  }

  Values startValues(Builder& b) {
    Values carried;
    for (const SimpleLoop::Carried& value : row_.loop.carried) {
      const bool isShared = plan_.team > 1 && !isStaged_;
      carried.push_back(isShared ? identityOf(b, value.next->op->code, value.next->type) : value.initial);
    }
    if (!isStaged_) return carried;
    // An owner folds another row than its team's, so it needs that row's values.
    Values needed = freeValues(row_.chain);
    needed.insert(needed.end(), carried.begin(), carried.end());
    for (const SimpleLoop::Carried& value : row_.loop.carried) needed.push_back(value.next);
    std::erase_if(needed, [&](const Value* value) {
      return group_.byRow.of(value) == 0 || inside_.contains(value) || value->op == row_.loop.op;
    });
    const Values handed =
        exchange(b, needed, b.apply(Eq, {place_.member, b.i32(0)}), place_.slot, modulo(b, place_.thread, plan_.rows));
    for (size_t i = 0; i < needed.size(); i++) ofOwner_[needed[i]] = handed[i];
    for (Value*& value : carried) value = lookUp(ofOwner_, value);
    return carried;
  }

  Value* counterAt(Builder& b, Value* element) const {
    return plus(b, element, group_.version.inKernel(row_.loop.start, "start"));
  }

  // Each thread fetches one element of what the rows have in common.
  Values fetchCommon(Builder& b, Value* step) const {
    Guarded fetching(b, b.apply(Lt, {place_.thread, b.i32(plan_.span())}));
    ValueMap at{
        {row_.loop.counter,
         counterAt(fetching.body, plus(fetching.body, times(fetching.body, step, plan_.span()), place_.thread))}};
    Values fetched;
    Values zeros;
    for (Value* value : common_) {
      fetched.push_back(reload(fetching.body, value, inside_, at));
      zeros.push_back(b.zero(value->type));
    }
    return fetching.end(fetched, zeros);
  }

  Values fetchOwn(Builder& b, Value* step) const {
    Value* first = counterAt(b, plus(b, times(b, step, plan_.span()), times(b, place_.member, plan_.width)));
    Values fetched;
    for (int lane = 0; lane < plan_.width * plan_.runs; lane++) {
      ValueMap at{{row_.loop.counter, plus(b, first, offsetOf(lane))}};
      for (Value* value : own_) fetched.push_back(reload(b, value, inside_, at));
    }
    return fetched;
  }

  // The common values of one type are interleaved, so that one access reads several.
  std::pair<ir::Memory*, Value*> commonCell(Builder& b, size_t number, Value* element) {
    const ir::Type type = common_[number]->type;
    const auto countIn = [&](size_t end) {
      return static_cast<int>(std::ranges::count(common_.begin(), common_.begin() + end, type, &Value::type));
    };
    const int all = countIn(common_.size());
    ir::Memory*& tile = commonTiles_[type.scalar];
    if (tile == nullptr) tile = b.module.newMemory("common", type, ir::Space::Shared, all * plan_.span());
    return {tile, plus(b, times(b, element, all), countIn(number))};
  }

  Values appendSteps(Builder& outside, Value* steps, Values carried) {
    const size_t results = carried.size();
    append(carried, fetchCommon(outside, outside.i32(0)));
    append(carried, fetchOwn(outside, outside.i32(0)));
    Fold fold(outside, steps, carried, 1);
    Builder& b = fold.body;
    const std::span<Value* const> fetched = std::span(fold.carried).subspan(results);
    Guarded staging(b, b.apply(Lt, {place_.thread, b.i32(plan_.span())}));
    for (size_t i = 0; i < common_.size(); i++) {
      const auto [tile, index] = commonCell(staging.body, i, place_.thread);
      staging.body.store(tile, index, fetched[i]);
    }
    staging.end();
    if (isStaged_ || !common_.empty()) b.append(Barrier);

    Value* following = plus(b, fold.counter, 1);
    const auto unlessLast = [&](std::span<Value* const> old, const auto& fetch) {
      Guarded more(b, b.apply(Lt, {following, steps}));
      return more.end(fetch(more.body), {old.begin(), old.end()});
    };
    Values ahead = unlessLast(fetched.first(common_.size()), [&](Builder& at) { return fetchCommon(at, following); });
    Value* first = times(b, fold.counter, plan_.span());
    carried.assign(fold.carried.begin(), fold.carried.begin() + results);
    if (plan_.kind == Kind::Arithmetic) {
      Fold runs(b, b.i32(plan_.runs), carried, kRunsUnroll);
      Value* done = times(runs.body, runs.counter, plan_.team * plan_.width);
      carried = runs.end(appendRuns(runs.body, first, done, 1, {}, runs.carried));
    } else {
      carried = appendRuns(b, first, b.i32(0), plan_.runs, fetched.subspan(common_.size()), carried);
    }
    append(ahead, unlessLast(fetched.subspan(common_.size()), [&](Builder& at) { return fetchOwn(at, following); }));
    if (!isStaged_ && !common_.empty()) b.append(Barrier);
    carried = foldStaged(b, carried, nullptr);
    append(carried, ahead);
    carried = fold.end(carried);
    carried.resize(results);
    return carried;
  }

  static void append(Values& values, const Values& more) { values.insert(values.end(), more.begin(), more.end()); }

  // The step starts at element `first`, and `done` of its elements come before these runs.
  Values appendRuns(Builder& b, Value* first, Value* done, int runs, std::span<Value* const> fetched,
                    const Values& carried) {
    Jam jam(row_.variance, plan_.width * runs, 1);
    Value* own = plus(b, done, times(b, place_.member, plan_.width));
    Value* counter = counterAt(b, plus(b, first, own));
    jam.set(row_.loop.counter, [&](Jam::Lane lane) { return plus(b, counter, offsetOf(lane.x)); });
    for (size_t i = 0; i < own_.size(); i++)
      jam.set(own_[i], [&](Jam::Lane lane) { return fetched[(lane.x * own_.size()) + i]; });
    for (size_t i = 0; i < common_.size(); i++) {
      jam.set(common_[i], [&](Jam::Lane lane) {
        const auto [tile, index] = commonCell(b, i, plus(b, own, offsetOf(lane.x)));
        return b.load(tile, index);
      });
    }
    return appendElements(b, jam, own, carried);
  }

  Values appendRemainder(Builder& b, Value* count, const Values& carried) {
    Value* left = modulo(b, count, plan_.span());
    if (isStaged_) b.append(Barrier);
    Fold rest(b, quotient(b, plus(b, left, plan_.team - 1), plan_.team), carried, 1);
    Value* own = plus(rest.body, times(rest.body, rest.counter, plan_.team), place_.member);
    Guarded present(rest.body, rest.body.apply(Lt, {own, left}));
    Jam jam(row_.variance, 1, 1);
    jam.set(row_.loop.counter,
            [&](Jam::Lane) { return counterAt(present.body, plus(present.body, present.body.sub(count, left), own)); });
    const Values folded = present.end(appendElements(present.body, jam, own, rest.carried), rest.carried);
    return foldStaged(b, rest.end(folded), left);
  }

  // Maps the jam's elements, and then stages or folds them.
  Values appendElements(Builder& b, Jam& jam, Value* own, Values carried) {
    for (Op* op : row_.map) appendMapOp(b, jam, op);
    Value* staging = plus(b, times(b, place_.slot, pitch()), own);
    for (const Jam::Lane lane : jam.lanesOf(Jam::kAlongX)) {
      Values inputs;
      for (Value* input : row_.inputs) inputs.push_back(jam.at(input, lane));
      if (!isStaged_) carried = appendChain(b, inputs, carried);
      for (size_t i = 0; isStaged_ && i < inputs.size(); i++)
        b.store(stageFor(i), plus(b, staging, offsetOf(lane.x)), inputs[i]);
    }
    return carried;
  }

  void appendMapOp(Builder& b, Jam& jam, Op* op) {
    const std::optional<Stretch> stretch = stretchOf(row_, *op, group_.subscripts);
    const auto kept = stretch ? std::ranges::find(plan_.kept, *stretch, &RowPlan::Kept::stretch) : plan_.kept.end();
    Values* registers = kept != plan_.kept.end() ? &group_.kept[kept - plan_.kept.begin()] : nullptr;
    if (registers != nullptr && op->code == Load && !registers->empty()) {
      jam.set(op->result(), [&](Jam::Lane lane) { return (*registers)[lane.x]; });
      return;
    }
    if (group_.contested.contains(op)) {
      appendContested(b, jam, op);
    } else if (!containsOp(*op, Store)) {
      jam.append(b, {{op}});
    } else if (registers == nullptr || op == kept->lastStore) {
      Guarded storing(b, place_.exists);
      jam.append(storing.body, {{op}});
      storing.end();
    }
    if (registers == nullptr) return;
    registers->clear();
    for (const Jam::Lane lane : jam.lanesOf(Jam::kAlongX))
      registers->push_back(jam.at(op->code == Load ? op->result() : op->operands[1], lane));
  }

  void appendContested(Builder& b, Jam& jam, Op* op) const {
    Guarded reading(b, place_.exists);
    jam.append(reading.body, {{op}});
    Values read;
    for (Value* result : op->results) {
      for (const Jam::Lane lane : jam.lanesOf(result)) read.push_back(jam.at(result, lane));
    }
    read = endOrZeroes(reading, read);
    size_t next = 0;
    for (const Value* result : op->results) jam.set(result, [&](Jam::Lane) { return read[next++]; });
  }

  // Of a whole step, unless `count` is given.
  Values foldStaged(Builder& b, const Values& carried, Value* count) {
    if (!isStaged_) return carried;
    b.append(Barrier);
    Guarded owner(b, isOwner(b));
    const int width = count != nullptr ? 1 : std::min(kRun, plan_.span());
    Value* start = times(owner.body, place_.thread, pitch());
    Fold fold(owner.body, count != nullptr ? count : b.i32(plan_.span() / width), carried,
              count != nullptr ? 1 : std::max(1, kChainUnroll / static_cast<int>(row_.chain.size() + 1) * 2));
    Value* first = plus(fold.body, start, times(fold.body, fold.counter, width));
    Values folded = fold.carried;
    for (int element = 0; element < width; element++) {
      Values inputs;
      for (size_t i = 0; i < row_.inputs.size(); i++)
        inputs.push_back(fold.body.load(stageFor(i), plus(fold.body, first, element)));
      folded = appendChain(fold.body, inputs, folded);
    }
    return owner.end(fold.end(folded), carried);
  }

  Values appendChain(Builder& b, const Values& inputs, const Values& carried) const {
    Cloner cloner{b.module, ofOwner_};
    for (size_t i = 0; i < inputs.size(); i++) cloner.values[row_.inputs[i]] = inputs[i];
    for (size_t i = 0; i < carried.size(); i++) cloner.values[row_.loop.carried[i].argument] = carried[i];
    cloner.append(*b.region, row_.chain);
    Values next;
    for (const SimpleLoop::Carried& value : row_.loop.carried) next.push_back(lookUp(cloner.values, value.next));
    return next;
  }

  ir::Memory* stageFor(size_t input) {
    const ir::Type type = row_.inputs[input]->type;
    ir::Memory*& stage = group_.stages[{input, type.scalar}];
    if (stage == nullptr)
      stage = group_.version.module.newMemory("staged", type, ir::Space::Shared, pitch() * plan_.rows);
    return stage;
  }

  Group& group_;
  const RowPlan& plan_;
  const Place& place_;
  const RowLoop& row_;
  const bool isStaged_;
  const ValueSet inside_;
  Values common_;  // loads that are the same for all rows
  Values own_;     // other loads that are fetched ahead
  std::map<ir::Scalar, ir::Memory*> commonTiles_;
  ValueMap ofOwner_;
};

// Whether the op stores what another member may read or write elsewhere in the row.
bool needsOrdering(Op& op, const RowPlan& plan) {
  return plan.team > 1 && ir::contains(op, [&](const Op& store) {
           const auto isKept = [&](const RowPlan::Kept& kept) { return kept.stretch.memory == store.memory; };
           return store.code == Store && std::ranges::none_of(plan.kept, isKept);
         });
}

}  // namespace

std::optional<Stretch> stretchOf(const RowLoop& row, const Op& op, Subscripts& subscripts) {
  if (op.memory == nullptr || !subscripts.hasUnitStride(op.operands[0], row.loop.counter, Jam::kAlongX, row.variance))
    return std::nullopt;
  return Stretch{op.memory, subscripts.of(op.operands[0]).splitAt(row.loop.counter->id).first};
}

void writeRowKernel(Version& version, const Nest& nest, const std::vector<RowLoop>& loops, const RowPlan& plan) {
  Group group{version, plan, Variance(nest.body(), nest.indices)};
  group.kept.resize(plan.kept.size());
  ir::Function& kernel = version.kernel;
  kernel.body.ops.clear();
  Builder b(version.module, kernel.body, nest.loops[0]->location);
  Place& place = group.place;
  place.thread = named(b.threadIndex(LocalId, 0), "thread");
  place.member = named(modulo(b, place.thread, plan.team), "member");
  place.slot = quotient(b, place.thread, plan.team);
  Value* row = plus(b, times(b, b.threadIndex(GroupId, 0), plan.rows), place.slot);
  place.exists = b.boolean(true);
  if (!version.assumeMultiple(nest.counts[0], plan.rows)) {
    place.exists = b.apply(Lt, {row, nest.loops[0]->operands[0]});
    row = b.apply(Min, {row, plus(b, nest.loops[0]->operands[0], -1)});
    group.contested = contestedReads(nest);
  }
  ValueMap replaced{{nest.indices[0], named(row, nest.indices[0]->name)}};

  // Every member repeats the code around the loops, but only one stores.
  auto loop = loops.begin();
  for (Op* op : nest.body()) {
    const bool isOrdered = needsOrdering(*op, plan);
    if (isOrdered) b.append(WarpBarrier);
    if (op->code == Loop) {
      const Values carried = LoopWriter(group, *loop).write(b);
      for (size_t i = 0; i < op->results.size(); i++)
        replaced[op->results[i]] = lookUp(replaced, carried[loop->loop.resultSources[i]]);
      ++loop;
    } else if (op->code == Store) {
      Guarded leader(b, b.apply(And, {place.exists, b.apply(Eq, {place.member, b.i32(0)})}));
      leader.body.region->ops.push_back(op);
      leader.end();
    } else if (group.contested.contains(op)) {
      Guarded reading(b, place.exists);
      const Op* copy = reading.body.region->ops.emplace_back(Cloner{b.module}.copy(*op));
      const Values read = endOrZeroes(reading, copy->results);
      for (size_t i = 0; i < read.size(); i++) replaced[op->results[i]] = read[i];
    } else if (!op->isTerminator()) {
      kernel.body.ops.push_back(op);
    }
    if (isOrdered) b.append(WarpBarrier);
  }
  b.append(Return);
  substitute(kernel.body.ops, replaced);
  runAsGroups(version, plan.rows * plan.team, version.divideUp(nest.counts[0], plan.rows));
}

}  // namespace tornado::passes
