#include "passes/schedule/steps/team.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include "passes/analysis/accumulators.h"
#include "passes/analysis/trend.h"
#include "passes/reductions/combine.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"
#include "passes/schedule/steps/surplus_iterations.h"
#include "passes/schedule/steps/team_arrays.h"
#include "passes/schedule/steps/team_passes.h"
#include "passes/schedule/steps/team_values.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Region;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

// Code that all threads pass through. It is kept in pieces, as earlier ones grow when later ones ask for values.
struct Track {
  std::vector<Region*> pieces;
  std::vector<Op*> ownersWork;  // that is still to be written, after the last piece
};

// The conditions under which a row does something. All threads come that way whether or not they hold.
struct Reach {
  Value* condition;
  bool someRowComes = true;
};

class Teamer {
 public:
  Teamer(LoopNest& nest, const TeamPlan& plan, Builder outside, Value* thread, Value* first, Value* end)
      : nest_(nest),
        module_(nest.module),
        plan_(plan),
        written_(writtenIn(plan.row.body())),
        arrays_(nest.module, plan),
        start_(outside),
        thread_(thread),
        first_(first),
        end_(end),
        values_(plan, work_, outside, thread, first, end) {
    seatOwners();
  }

  void run() {
    // The device's compiler may widen a load over the padding, which a sanitizer would take for a mistake.
    if (nest_.target.isSanitized) {
      for (const ir::Memory* array : arrays_.firstTenants())
        arrays_.clearTogether(start_, array, thread_, plan_.threads);
    }
    Track track{{&regions_.emplace_back()}};
    appendOps(track, workOf(plan_.row), {start_.boolean(true)});
    flushOwners(track, {start_.boolean(true)});
    tracks_.emplace_back(start_.region, track);
    for (const auto& [region, each] : tracks_) {
      for (const Region* piece : each.pieces) std::ranges::copy(piece->ops, std::back_inserter(region->ops));
    }
    placeBarriers(module_, *start_.region, work_);
  }

 private:
  // Owners that are neighbours keep a warp busy in a loop. With no loop to run, they are better off in the teams, where
  // the results of shuffles are.
  void seatOwners() {
    bool ownersLoop = false;
    int members = 1;
    const auto visit = [&](const auto& self, const Region& region) -> void {
      for (const Op* op : region.ops) {
        if (plan_.shared.contains(op)) {
          if (!op->results.empty() && plan_.passesOf(*op) == 1) members = TeamPlan::membersOf(*op);
          continue;
        }
        ownersLoop |= ir::repeats(*op) && !plan_.holdsShared(*op);
        for (const Region& nested : op->regions) self(self, nested);
      }
    };
    visit(visit, plan_.row.body());
    owners_ = {.divisor = ownersLoop ? 1 : members, .isOfOwners = true};
    isOwner_ = isFirstOf(owners_.divisor);
  }

  Value* isAmongFirst(int threads) {
    return threads < plan_.threads ? start_.apply(Lt, {thread_, start_.i32(threads)}) : start_.boolean(true);
  }
  Value* isFirstOf(int members) {
    Value* leads = start_.apply(Eq, {modulo(start_, thread_, members), start_.i32(0)});
    return start_.apply(And, {leads, isAmongFirst(plan_.rows * members)});
  }

  Region& newPiece(Track& track) { return *track.pieces.emplace_back(&regions_.emplace_back()); }

  Value* takesPart(Builder& b, Value* isSeated, Seating seating, Reach reach) {
    return b.apply(And, {b.apply(And, {isSeated, values_.existsIn(seating)}), values_.in(seating, reach.condition)});
  }

  void appendOps(Track& track, std::span<Op* const> ops, Reach reach) {
    for (Op* op : ops) {
      require(op->regions.empty() || escapesFrom(*op).empty(), "a jump leaves out some of the shared loops");
      if (op->code == Clear && arrays_.hasMoved(op->memory) && !hasChecked_ && reach.condition->is(1)) {
        flushOwners(track, reach);
        Builder b(module_, newPiece(track), op->location);
        arrays_.clearTogether(b, op->memory, thread_, plan_.threads);
        continue;
      }
      if (!plan_.holdsShared(*op)) {
        appendSerial(track, *op, reach);
        continue;
      }
      require(op->code == For || op->code == If, "a shared loop stands in one that is not counted");
      if (op->code == If) {
        const auto endsItself = [&](const Region& arm) { return arm.terminator()->target == op; };
        require(std::ranges::all_of(op->regions, endsItself), "an arm of an `if` does not come to its end");
        const bool isAlike = !values_.differsByRow(op->operands[0]) && !owned_.contains(op->operands[0]);
        isAlike ? appendBranch(track, *op, reach) : appendChoice(track, *op, reach);
        continue;
      }
      flushOwners(track, reach);
      if (!plan_.shared.contains(op)) {
        appendLoop(track, *op, reach);
      } else if (plan_.shared.at(op) == Sharing::Once) {
        appendOnce(track, *op, reach);
      } else {
        appendShared(track, *op, reach);
      }
    }
  }

  void appendSerial(Track& track, Op& op, Reach reach) {
    const Values used = freeValues({{&op}});
    const auto usesAny = [&](const auto& test) { return std::ranges::any_of(used, test); };
    const bool loads = containsOp(op, Load);
    // What follows a check may rely on it.
    hasChecked_ |= canFault(op);
    if (hasChecked_ ||
        !onlyReads(op, [&](const ir::Memory* memory) { return memory->isGlobal() && !written_.contains(memory); }) ||
        usesAny([&](const Value* value) { return owned_.contains(value) || (loads && values_.isHandedDown(value)); })) {
      track.ownersWork.push_back(&op);
      owned_.insert(op.results.begin(), op.results.end());
    } else if (usesAny([&](const Value* value) { return values_.differsByRow(value); }) ||
               (loads && !reach.someRowComes)) {
      values_.repeatOnDemand(op, reach.condition, *track.pieces.back());
    } else {
      if (!reach.someRowComes) op.forgetGuardedFacts();
      track.pieces.back()->ops.push_back(&op);
    }
  }

  // Adds a value to the row's own code.
  Value* compute(Track& track, Reach reach, const std::function<Value*(Builder&)>& make) {
    Region made;
    Builder b(module_, made, start_.location);
    Value* value = make(b);
    appendOps(track, made.ops, reach);
    return value;
  }

  void passOnFromOwners(Track& track, std::span<Value* const> originals, std::span<Value* const> copies) {
    Region& sending = newPiece(track);
    Region& receiving = newPiece(track);
    newPiece(track);
    for (size_t i = 0; i < originals.size(); i++) {
      owned_.insert(originals[i]);
      values_.passOnDemand(originals[i], {{owners_, copies[i], isOwner_}}, sending, receiving);
    }
  }

  void flushOwners(Track& track, Reach reach) {
    const std::vector<Op*> work = std::exchange(track.ownersWork, {});
    if (work.empty()) return;
    Cloner cloner{module_};
    for (Value* used : freeValues(work)) cloner.values[used] = values_.in(owners_, used);
    Values results;
    for (const Op* op : work) results.insert(results.end(), op->results.begin(), op->results.end());
    Builder b(module_, newPiece(track), work.front()->location);
    Guarded owner(b, takesPart(b, isOwner_, owners_, reach));
    cloner.append(owner.branch->body(), work);
    arrays_.redirect(owner.branch->body(), values_.slotIn(owners_));
    Values copies;
    for (Value* result : results) copies.push_back(cloner.values.at(result));
    work_.jobs[owner.branch] = nullptr;
    Values otherwise = zerosLike(module_, copies);
    for (size_t i = 0; i < results.size(); i++) {
      if (!results[i]->type.isBool() && unchanged_.contains(results[i])) otherwise[i] = unchanged_.at(results[i]);
    }
    passOnFromOwners(track, results, owner.end(copies, otherwise));
  }

  // All rows go the same way.
  void appendBranch(Track& track, const Op& choice, Reach reach) {
    flushOwners(track, reach);
    Op* branch = Builder(module_, newPiece(track), choice.location).append(If, {choice.operands[0]});
    work_.together[branch] = false;
    for (const int side : {0, 1}) {
      const std::vector<Op*>& ops = choice.regions[side].ops;
      Track arm;
      newPiece(arm);
      appendOps(arm, std::span(ops).first(ops.size() - 1), reach);
      flushOwners(arm, reach);
      Values given = ops.back()->operands;
      for (Value*& value : given) value = values_.in(owners_, value);
      Builder(module_, newPiece(arm), choice.location).breakTo(branch, given);
      tracks_.emplace_back(&branch->regions[side], arm);
    }
    for (const Value* result : choice.results) module_.addResult(*branch, result->type, result->name);
    passOnFromOwners(track, choice.results, branch->results);
  }

  // Both arms follow each other, each for its own rows.
  void appendChoice(Track& track, Op& choice, Reach reach) {
    Value* condition = choice.operands[0];
    for (const Region& arm : choice.regions) {
      const Reach inside{
          compute(track, reach,
                  [&](Builder& b) {
                    return b.apply(And, {reach.condition, &arm == &choice.body() ? condition : b.negate(condition)});
                  }),
          false};
      flushOwners(track, reach);
      appendOps(track, std::span(arm.ops).first(arm.ops.size() - 1), inside);
      flushOwners(track, inside);
    }
    for (size_t i = 0; i < choice.results.size(); i++) {
      const auto given = [&](size_t arm) { return choice.regions[arm].terminator()->operands[i]; };
      Op* select = module_.newOp(Select, {condition, given(0), given(1)}, choice.location);
      select->results = {choice.results[i]};
      select->result()->op = select;
      appendSerial(track, *select, reach);
    }
  }

  // The greatest end that a row of the group gives the loop.
  Value* furthestEnd(Track& track, const Op& loop, Reach reach) {
    Value* end = ir::endOf(loop);
    Value* row = ir::counterOf(plan_.row);
    ValueSet varying = definedIn(plan_.row.body().ops);
    std::erase_if(varying, [&](const Value* value) { return !values_.differsByRow(value); });
    Builder b(module_, newPiece(track), loop.location);
    if (reach.condition->is(1) && isMonotone(end, row, Variance(plan_.row.body().ops, {row}))) {
      Value* last = plus(b, first_, plan_.rows - 1);
      ValueMap atFirst{{row, first_}};
      ValueMap atLast{{row, end_ != nullptr ? b.apply(Min, {last, plus(b, end_, -1)}) : last}};
      if (Value* early = recompute(b, end, varying, atFirst))
        return b.apply(Max, {early, recompute(b, end, varying, atLast)});
    }
    ir::Memory* ends = module_.newMemory("ends", ir::kI32, ir::Space::Shared, plan_.rows);
    Value* own = b.select(takesPart(b, isOwner_, owners_, reach), values_.in(owners_, end), ir::beginOf(loop));
    Guarded owner(b, isOwner_);
    owner.body.store(ends, values_.slotIn(owners_), own);
    owner.end();
    ForLoop each(b, "row", b.i32(0), b.i32(plan_.rows), {{ir::beginOf(loop)}});
    return each.end({each.body.apply(Max, {each.carried[0], each.body.load(ends, each.counter)})})[0];
  }

  // All threads run it, as long as any row needs. The owners have what it carries.
  void appendLoop(Track& track, Op& loop, Reach reach) {
    require(!values_.differsByRow(ir::beginOf(loop)), "a loop around shared ones starts elsewhere in each row");
    const bool isRagged = values_.differsByRow(ir::endOf(loop));
    Value* end = isRagged ? furthestEnd(track, loop, reach) : ir::endOf(loop);
    Values initial;
    for (Value* value : ir::initialValuesOf(loop)) initial.push_back(values_.in(owners_, value));
    Builder b(module_, newPiece(track), loop.location);
    ForLoop together(b, nameOf(loop), ir::beginOf(loop), end, initial, {.unroll = 1});
    work_.together[together.op] = !loop.is(&attr::For::isIndependent);
    substitute(loop.body().ops, {{ir::counterOf(loop), together.counter}});

    Track body;
    passOnFromOwners(body, ir::carriedBy(loop), together.carried);
    for (size_t i = 0; i < initial.size(); i++) unchanged_[nextValuesOf(loop)[i]] = together.carried[i];
    Reach inside = reach;
    if (isRagged) {
      inside.condition = compute(body, reach, [&](Builder& each) {
        return each.apply(And, {reach.condition, each.apply(Lt, {together.counter, ir::endOf(loop)})});
      });
      flushOwners(body, reach);
    }
    inside.someRowComes = isRagged || reach.someRowComes;
    appendOps(body, workOf(loop), inside);
    flushOwners(body, inside);
    together.body.region = &newPiece(body);
    Values next;
    for (size_t i = 0; i < initial.size(); i++) {
      next.push_back(values_.in(owners_, nextValuesOf(loop)[i]));
      if (isRagged) next[i] = together.body.select(values_.in(owners_, inside.condition), next[i], together.carried[i]);
    }
    // PoCL 7.1 takes a branch that follows a loop of barriers as if all threads agreed with the first.
    if (nest_.target.backend == ir::Target::Backend::OpenCl) b.append(Barrier);
    passOnFromOwners(track, loop.results, together.end(next));
    tracks_.emplace_back(&together.op->body(), body);
  }

  void appendOnce(Track& track, Op& loop, Reach reach) {
    const auto differs = [&](const Value* value) { return values_.differsByRow(value); };
    const auto isForOneRow = [](const Op& op) {
      return op.memory != nullptr && (op.effect() == ir::Effect::Write) == op.memory->isGlobal();
    };
    require(loop.results.empty() && std::ranges::none_of(freeValues({{&loop}}), differs) &&
                !ir::contains(loop, isForOneRow) && !containsOp(loop, Clear) && reach.someRowComes,
            "a loop to run once does more than copy what all rows have in common");
    // A row that has stopped coming must not see what is copied for the others.
    const Region& own = nest_.regionOf(loop);
    for (const ir::Memory* array : writtenIn(loop.body())) {
      int elsewhere = 0;
      ir::walk(plan_.row.body(), [&](const Op& op) { elsewhere += op.memory == array ? 1 : 0; });
      ir::walk(own, [&](const Op& op) { elsewhere -= op.memory == array ? 1 : 0; });
      require(elsewhere == 0, "what a loop to run once copies is used outside the loop around it");
    }
    Builder b(module_, newPiece(track), loop.location);
    Guarded member(b, isAmongFirst(TeamPlan::membersOf(loop)));
    appendIteration(member.body, loop, thread_, {});
    arrays_.redirect(member.branch->body(), b.i32(0));
    member.end();
    newPiece(track);
  }

  std::vector<Pass> passesOf(Op& loop, const Values& identities) {
    const int members = TeamPlan::membersOf(loop);
    const int count = plan_.passesOf(loop);
    const bool isAlong = plan_.shared.at(&loop) == Sharing::Along;
    Value* first = named(isAlong ? modulo(start_, thread_, members) : quotient(start_, thread_, plan_.rows), "member");
    const Values used = freeValues({{&loop}});
    std::vector<Pass> passes;
    for (int number = 0; number < count; number++) {
      Pass& pass = passes.emplace_back(isAlong ? Seating{members, count, number} : Seating{}, Cloner{module_});
      pass.slot = values_.slotIn(pass.seating);
      ValueMap& own = pass.cloner.values;
      own[ir::counterOf(loop)] = plus(start_, first, isAlong ? 0 : number * plan_.threads / plan_.rows);
      for (Value* value : used) own[value] = values_.in(pass.seating, value);
      for (size_t i = 0; i < identities.size(); i++) own[ir::carriedBy(loop)[i]] = identities[i];
    }
    return passes;
  }

  // Under the guard of the first. The others may be for rows that do not exist, which then repeat the last row's work.
  bool mayRunTogether(Op& loop, Reach reach) const {
    const auto needsOwnRow = [&](const Op& op) {
      if (op.memory == nullptr) return false;
      if (op.effect() == ir::Effect::Write)
        return !arrays_.hasMoved(op.memory) && (end_ != nullptr || !op.memory->isGlobal());
      return end_ != nullptr && !op.memory->isGlobal() && !arrays_.isCommon(op.memory);
    };
    const auto isHandedDown = [&](const Value* value) { return values_.isHandedDown(value); };
    return !values_.differsByRow(reach.condition) && !ir::contains(loop, needsOwnRow) &&
           (end_ == nullptr || std::ranges::none_of(freeValues(workOf(loop)), isHandedDown));
  }

  void appendShared(Track& track, Op& loop, Reach reach) {
    const int members = TeamPlan::membersOf(loop);
    const bool isAlong = plan_.shared.at(&loop) == Sharing::Along;
    std::vector<ir::Opcode> combines;
    Values identities;
    for (const Value* result : loop.results) {
      const std::optional<ir::Opcode> combine = accumulatorOf(loop, combines.size(), nest_.allows.reassociate);
      if (!combine || !isAlong || members > kWarpThreads) refuse("shuffles cannot combine what a shared loop carries");
      identities.push_back(identityOf(start_, combines.emplace_back(*combine), result->type));
    }
    forgetFactsOfSums(loop);
    std::vector<Pass> passes = passesOf(loop, identities);
    const size_t together = mayRunTogether(loop, reach) ? passes.size() : 1;
    Builder b(module_, newPiece(track), loop.location);
    std::vector<std::vector<TeamValues::Copy>> totals(combines.size());
    for (size_t done = 0; done < passes.size(); done += together) {
      const std::span<Pass> some = std::span(passes).subspan(done, together);
      Guarded working(b, takesPart(b, isAmongFirst(plan_.rows * members), some[0].seating, reach));
      work_.jobs[working.branch] = &loop;
      appendPasses(working.branch->body(), workOf(loop), some, arrays_);
      Values otherwise;
      for (size_t i = 0; i < together; i++) otherwise.insert(otherwise.end(), identities.begin(), identities.end());
      const Values partials = working.end(inEach(some, nextValuesOf(loop)), otherwise);
      for (size_t at = 0; at < partials.size(); at++) {
        const size_t i = at % combines.size();
        const Seating seating = some[at / combines.size()].seating;
        Value* total = combineInTeam(b, combines[i], partials[at], members);
        total = b.apply(combines[i], {values_.in(seating, ir::initialValuesOf(loop)[i]), total});
        totals[i].push_back({seating, total, isFirstOf(members)});
      }
    }
    Region& sending = newPiece(track);
    Region& receiving = newPiece(track);
    newPiece(track);
    for (size_t i = 0; i < totals.size(); i++) values_.passOnDemand(loop.results[i], totals[i], sending, receiving);
  }

  static Value* combineInTeam(Builder& b, ir::Opcode combine, Value* value, int members) {
    for (int distance = members / 2; distance > 0; distance /= 2)
      value =
          b.apply(combine, {value, b.module.addResult(*b.append(ShuffleXor, {value, b.i32(distance)}), value->type)});
    return value;
  }

  LoopNest& nest_;
  ir::Module& module_;
  const TeamPlan& plan_;
  const MemorySet written_;
  const TeamArrays arrays_;
  Builder start_;
  Value* thread_;
  Value* first_;
  Value* end_;
  TeamWork work_;
  TeamValues values_;
  Seating owners_;
  Value* isOwner_ = nullptr;
  bool hasChecked_ = false;
  ValueSet owned_;      // values that the owners make
  ValueMap unchanged_;  // for what a loop carries on, what other threads can keep in its place at no cost
  std::deque<Region> regions_;
  std::vector<std::pair<Region*, Track>> tracks_;  // finished, each with the region that it is to fill
};

TeamPlan planOf(const LoopNest& nest, const Arguments& arguments) {
  TeamPlan plan{arguments.loop(0)};
  plan.threads = arguments.number(2, kWarpThreads, nest.target.groupThreads);
  plan.rows = arguments.number(1, 1, plan.threads);
  const auto isPowerOfTwo = [](int64_t number) { return std::has_single_bit(static_cast<uint64_t>(number)); };
  require(isPowerOfTwo(plan.rows) && isPowerOfTwo(plan.threads), "a number is not a power of two");
  constexpr int kMostPasses = 16;
  Sharing sharing = Sharing::Along;
  for (size_t place = 3; place < arguments.size(); place++) {
    if (nest.find(arguments.word(place)) == nullptr) {
      sharing = arguments.keyword<Sharing>(place, {"along", "across", "once"});
      continue;
    }
    const Op& loop = arguments.loop(place);
    const int64_t members = ir::beginOf(loop)->is(0) ? constantCountOf(loop).value_or(0) : 0;
    require(std::ranges::count(nest.around(loop), &plan.row) == 1, "a shared loop is not inside the rows");
    require(loop.is(&attr::For::isIndependent), "the iterations of a shared loop meet in memory");
    require(isPowerOfTwo(members) && members <= plan.threads, "a shared loop does not count to a small power of two");
    plan.shared[&loop] = sharing;
    require(plan.passesOf(loop) <= kMostPasses, "a shared loop is too long");
  }
  require(!plan.shared.empty(), "it names no loop to share");
  for (const auto& [loop, ignored] : plan.shared) {
    require(std::ranges::none_of(workOf(*loop), [&](const Op* op) { return plan.holdsShared(*op); }),
            "one shared loop is inside another");
  }
  return plan;
}

}  // namespace

void team(LoopNest& nest, const Arguments& arguments) {
  Op& row = arguments.loop(0);
  Version& version = nest.version;
  require(nest.target.isGpu(), "the device has no groups of threads");
  requireUnshared(nest, row);
  // The owners are numbered as the rows were, which is all that the order of faults needs.
  require(nest.hasFreeOrder() ? bindingOf(row) == ir::Binding::Serial : nest.band() == std::vector{&row},
          "the rows are bound, or are not alone in a nest whose order shows");
  require(isParallel(row), "the rows depend on each other");
  const auto isPrivate = [](const Op& op) { return op.memory != nullptr && op.memory->space == ir::Space::Private; };
  const MemorySet scratch = scratchOf(nest, row);
  require(!ir::contains(row, [&](const Op& op) { return isPrivate(op) && !scratch.contains(op.memory); }),
          "a private array is not the row's own");
  const TeamPlan plan = planOf(nest, arguments);
  // A thread that faults ends its group at the next barrier, before an earlier row might have faulted too.
  const auto firstFault = std::ranges::find_if(workOf(row), [](const Op* op) { return canFault(*op); });
  require(std::none_of(firstFault, workOf(row).end(), [&](const Op* op) { return plan.holdsShared(*op); }),
          "a check comes before a shared loop");
  Value* count = nest.countOnHost(row);
  require(count != nullptr && nest.assumeItRuns(row), "the host does not know how many rows there are");
  Value* end = version.onHost(ir::endOf(row));
  require(version.assume(version.host(Le, {end, version.i32(INT32_MAX - plan.threads)})), "there are too many rows");
  const bool areWhole = version.isSteady(count) && version.assumeMultiple(count, plan.rows);

  Region made;
  Builder b(nest.module, made, row.location);
  ForLoop groups(b, nameOf(row), b.i32(0), version.inKernel(version.divideUp(count, plan.rows), "groups"), {},
                 {.isIndependent = true, .binding = ir::Binding::Groups});
  ForLoop threads(groups.body, "thread", b.i32(0), b.i32(plan.threads), {},
                  {.isIndependent = true, .binding = ir::Binding::Threads});
  Value* first = plus(threads.body, times(threads.body, groups.counter, plan.rows), ir::beginOf(row));
  Teamer(nest, plan, threads.body, threads.counter, first, areWhole ? nullptr : ir::endOf(row)).run();
  threads.end();
  groups.end();
  nest.replace(row, made.ops);
  nest.simplify();
  nest.note("shared rows");
}

}  // namespace tornado::passes::steps
