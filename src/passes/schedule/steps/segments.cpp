#include "passes/schedule/steps/segments.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "passes/analysis/subscripts.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Values = std::vector<Value*>;

constexpr int kRows = 128;    // in a group
constexpr int kInFlight = 8;  // elements of one thread, as a gather waits twice for memory
constexpr int kChunkBytes = 10 << 10;
constexpr size_t kMostCarried = 8;

// Gives an `if` that runs the op, and has taken over its results.
Op& putUnderGuard(ir::Module& module, Op& op, Value* condition) {
  ir::Region ignored;
  Builder b(module, ignored, op.location);
  Guarded guarded(b, condition);
  guarded.body.region->ops.push_back(&op);
  Values results = std::exchange(op.results, {});
  for (Value* result : results) {
    module.addResult(op, result->type);
    result->op = guarded.branch;
  }
  guarded.end(op.results, zerosLike(module, results));
  guarded.branch->results = std::move(results);
  return *guarded.branch;
}

// A loop under the test that it runs at all does not need the test.
void takeOutOfGuard(LoopNest& nest, Op& loop) {
  Op& guard = *nest.around(loop).back();
  const Op* test = guard.code == If ? guard.operands[0]->producer(Lt) : nullptr;
  if (test == nullptr || test->operands != Values{ir::beginOf(loop), ir::endOf(loop)} ||
      &nest.regionOf(loop) != &guard.body() || !runsToItsEnd(guard.body(), guard)) {
    return;
  }
  std::vector<Op*>& arm = guard.body().ops;
  std::vector<Op*> ops;
  for (Op* op : std::span(arm.begin(), std::ranges::find(arm, &loop)))
    ops.push_back(&putUnderGuard(nest.module, *op, guard.operands[0]));
  ops.insert(ops.end(), {&loop, &guard});
  arm.erase(arm.begin(), std::ranges::find(arm, &loop) + 1);
  nest.replace(guard, ops);
}

class Segments {
 public:
  Segments(LoopNest& nest, Op& row, Op& loop)
      : nest_(nest),
        row_(row),
        loop_(loop),
        start_(ir::beginOf(loop)),
        end_(ir::endOf(loop)),
        inRow_(definedIn(workOf(row))) {
    const std::span<Op* const> work = workOf(row);
    const MemorySet written = writtenIn(row.body());
    const auto onlyReads = [&](const Op* op) {
      return op->isPure() || (op->code == Load && op->memory->isGlobal() && !written.contains(op->memory));
    };
    position_ = std::ranges::find(work, &loop) - work.begin();
    require(position_ < work.size(), "the loop is not directly in the row");
    ValueSet own{ir::counterOf(row)};
    for (Op* op : work.first(position_)) {
      require(!canFault(*op) && escapesFrom(*op).empty(), "the row may stop before the loop");
      const bool follows =
          std::ranges::any_of(op->operands, [&](const Value* value) { return guarded_.contains(value->op); });
      if (onlyReads(op) && !follows) continue;
      guarded_.insert(op);
      own.insert(op->results.begin(), op->results.end());
    }
    require(!own.contains(start_) && !own.contains(end_), "the row writes its own bounds");
    require(areNeighbours(start_->producer(Load), end_->producer(Load)),
            "a row does not end where the next one starts");
    require(loop.results.size() <= kMostCarried, "the loop carries too much");

    // What depends on the row other than through the counter is the row's own.
    const Variance byRow(work, {ir::counterOf(row)});
    for (const Value* value : definedIn(work.first(position_))) {
      if (byRow.of(value) != 0) own.insert(value);
    }
    own.insert(ir::carriedBy(loop).begin(), ir::carriedBy(loop).end());
    for (Op* op : workOf(loop)) {
      const bool isOwn = std::ranges::any_of(op->operands, [&](const Value* value) { return own.contains(value); });
      require(op->isPure() || (!isOwn && (op->code == Check || onlyReads(op))), "the loop does more than map and fold");
      if (isOwn) own.insert(op->result());
      (isOwn ? chain_ : map_).push_back(op);
    }
    findInputs();
    require(inputBytes() > 0, "what the fold takes from the map cannot be staged");
  }

  void rewrite() {
    Version& version = nest_.version;
    Value* count = nest_.countOnHost(row_);
    require(count != nullptr && nest_.assumeItRuns(row_), "the host does not know how many rows there are");
    require(version.assume(version.host(Lt, {version.onHost(ir::endOf(row_)), version.i32(INT32_MAX - kRows)})),
            "there are too many rows");
    ir::Region made;
    Builder outside(nest_.module, made, loop_.location);
    ForLoop groups(outside, nameOf(row_), outside.i32(0), version.inKernel(version.divideUp(count, kRows), "groups"),
                   {}, {.isIndependent = true, .binding = ir::Binding::Groups});
    ForLoop threads(groups.body, "thread", outside.i32(0), outside.i32(kRows), {},
                    {.isIndependent = true, .binding = ir::Binding::Threads});
    Builder& b = threads.body;
    thread_ = threads.counter;
    Value* top = plus(b, times(b, groups.counter, kRows), ir::beginOf(row_));
    Value* lastRow = plus(b, ir::endOf(row_), -1);
    Value* wanted = plus(b, top, thread_);
    Value* row = named(b.apply(Min, {wanted, lastRow}), nameOf(row_));
    const auto atRow = [&](Value* value, Value* index) {
      ValueMap at{{ir::counterOf(row_), index}};
      return reload(b, value, inRow_, at);
    };
    Value* first = named(atRow(start_, top), "first");
    Value* last = named(atRow(end_, b.apply(Min, {plus(b, top, kRows - 1), lastRow})), "last");
    const std::span<Op* const> work = workOf(row_);
    Value* isThere = b.apply(Le, {wanted, lastRow});
    for (Op* op : work.first(position_)) {
      b.region->ops.push_back(guarded_.contains(op) ? &putUnderGuard(b.module, *op, isThere) : op);
    }

    const Values folded = appendChunks(b, first, last);
    Guarded exists(b, isThere);
    Builder& rest = exists.body;
    Guarded again(rest, rest.apply(Ne, {rest.load(failed_, b.i32(0)), b.i32(0)}));
    again.body.region->ops.push_back(&loop_);
    const Values results = again.end(loop_.results, folded);
    Cloner cloner{b.module};
    for (size_t i = 0; i < results.size(); i++) cloner.values[loop_.results[i]] = results[i];
    cloner.append(*rest.region, work.subspan(position_ + 1));
    exists.end();
    substitute(b.region->ops, {{ir::counterOf(row_), row}});
    threads.end();
    groups.end();
    nest_.replace(row_, made.ops);
  }

 private:
  bool areNeighbours(const Op* start, const Op* end) const {
    if (start == nullptr || end == nullptr || start->memory != end->memory || start->memory->element != ir::kI32)
      return false;
    Subscripts subscripts;
    return subscripts.hasUnitStride(start->operands[0], ir::counterOf(row_), 1,
                                    Variance(workOf(row_), {ir::counterOf(row_)})) &&
           subscripts.of(end->operands[0]) == subscripts.of(start->operands[0]) + Polynomial::constant(1);
  }

  void findInputs() {
    Values used = freeValues(chain_);
    used.insert(used.end(), nextValuesOf(loop_).begin(), nextValuesOf(loop_).end());
    const ValueSet mapped = definedIn(map_);
    for (Value* value : used) {
      if (mapped.contains(value) && std::ranges::count(inputs_, value) == 0) inputs_.push_back(value);
    }
  }

  // Of one element; 0 if it cannot be staged.
  int inputBytes() const {
    int bytes = 0;
    for (const Value* input : inputs_) bytes += input->type.bytes();
    return bytes > 16 || std::ranges::any_of(inputs_, [](const Value* input) { return input->type.isBool(); }) ? 0
                                                                                                               : bytes;
  }

  Values appendChunks(Builder& b, Value* first, Value* last) {
    const int round = kRows * kInFlight;
    const int chunk = std::max(round, kChunkBytes / inputBytes() / round * round);
    for (const Value* input : inputs_)
      stages_.push_back(b.module.newMemory("staged", input->type, ir::Space::Shared, chunk));
    failed_ = b.module.newMemory("failed", ir::kI32, ir::Space::Shared, 1);
    Guarded leader(b, b.apply(Eq, {thread_, b.i32(0)}));
    leader.body.store(failed_, b.i32(0), b.i32(0));
    leader.end();
    b.append(Barrier);

    const auto inOrder = [&](Value* low, Value* high) { return b.apply(Le, {low, high}); };
    Value* isSane = b.apply(
        And, {b.apply(And, {inOrder(b.i32(0), first), inOrder(first, last)}), inOrder(last, b.i32(INT32_MAX - chunk))});
    Value* isWithin =
        b.apply(And, {b.apply(And, {inOrder(first, start_), inOrder(start_, end_)}), inOrder(end_, last)});
    failUnless(b, b.apply(And, {isSane, isWithin}));
    b.append(Barrier);
    Value* isRegular = b.apply(Eq, {b.load(failed_, b.i32(0)), b.i32(0)});
    b.append(Barrier);
    Value* chunks = b.apply(Div, {b.add(b.sub(last, first), b.i32(chunk - 1)), b.i32(chunk)});
    ForLoop fold(b, "chunk", b.i32(0), b.select(isRegular, chunks, b.i32(0)), ir::initialValuesOf(loop_),
                 {.unroll = 1});
    Value* begin = named(plus(fold.body, first, times(fold.body, fold.counter, chunk)), "begin");
    Value* end = named(fold.body.apply(Min, {plus(fold.body, begin, chunk), last}), "end");
    ForLoop rounds(fold.body, "round", b.i32(0),
                   quotient(fold.body, plus(fold.body, fold.body.sub(end, begin), round - 1), round), {},
                   {.unroll = 1});
    appendMap(rounds.body, plus(rounds.body, times(rounds.body, rounds.counter, round), thread_), kRows, kInFlight,
              begin, end);
    rounds.end();
    fold.body.append(Barrier);
    const Values folded = appendChain(fold.body, begin, end, fold.carried);
    fold.body.append(Barrier);
    return fold.end(folded);
  }

  void failUnless(Builder& b, Value* condition) const {
    Guarded failing(b, b.negate(condition));
    failing.body.store(failed_, b.i32(0), b.i32(1));
    failing.end();
  }

  // A failed check only turns the element's later loads off, so that several elements' loads can be in flight.
  void appendMap(Builder& b, Value* place, int stride, int lanes, Value* begin, Value* end) {
    std::vector<Cloner> elements;
    Values present;
    for (int lane = 0; lane < lanes; lane++) {
      Value* counter = plus(b, plus(b, begin, place), lane * stride);
      elements.push_back({b.module, {{ir::counterOf(loop_), counter}}});
      present.push_back(b.apply(Lt, {counter, end}));
    }
    Values passes = present;
    for (const Op* op : map_) {
      for (int lane = 0; lane < lanes; lane++) {
        Op* twin = elements[lane].copy(*op);
        // Nothing vouches for the arithmetic of an element that no row has.
        twin->forgetGuardedFacts();
        if (op->isPure()) b.region->ops.push_back(twin);
        if (op->code == Check) passes[lane] = b.apply(And, {passes[lane], twin->operands[0]});
        if (op->code != Load) continue;
        Guarded loading(b, passes[lane]);
        loading.body.region->ops.push_back(twin);
        elements[lane].values[op->result()] = loading.end(twin->results, {b.zero(twin->result()->type)})[0];
      }
    }
    Value* allPass = b.boolean(true);
    for (int lane = 0; lane < lanes; lane++) {
      allPass = b.apply(And, {allPass, b.apply(Or, {passes[lane], b.negate(present[lane])})});
      for (size_t i = 0; i < inputs_.size(); i++)
        b.store(stages_[i], plus(b, place, lane * stride), elements[lane].values.at(inputs_[i]));
    }
    failUnless(b, allPass);
  }

  Values appendChain(Builder& b, Value* begin, Value* end, const Values& carried) {
    Value* from = b.apply(Max, {start_, begin});
    Value* place = b.sub(from, begin);
    ForLoop fold(b, "element", b.i32(0), b.sub(b.apply(Min, {end_, end}), from), carried);
    Cloner cloner{b.module, {{ir::counterOf(loop_), plus(fold.body, from, fold.counter)}}};
    for (size_t i = 0; i < inputs_.size(); i++)
      cloner.values[inputs_[i]] = fold.body.load(stages_[i], plus(fold.body, place, fold.counter));
    for (size_t i = 0; i < carried.size(); i++) cloner.values[ir::carriedBy(loop_)[i]] = fold.carried[i];
    for (const Op* op : chain_) fold.body.region->ops.emplace_back(cloner.copy(*op))->forgetGuardedFacts();
    Values next;
    for (Value* value : nextValuesOf(loop_)) next.push_back(lookUp(cloner.values, value));
    return fold.end(next);
  }

  LoopNest& nest_;
  Op& row_;
  Op& loop_;
  Value* start_;
  Value* end_;
  const ValueSet inRow_;
  size_t position_ = 0;                    // of the loop in the row's work
  std::unordered_set<const Op*> guarded_;  // before the loop: what a thread without a row must not do
  std::vector<Op*> map_;                   // depends on the counter alone
  std::vector<Op*> chain_;                 // only computes
  Values inputs_;
  std::vector<ir::Memory*> stages_;
  ir::Memory* failed_ = nullptr;
  Value* thread_ = nullptr;
};

}  // namespace

void segments(LoopNest& nest, const Arguments& arguments) {
  Op& row = arguments.loop(0);
  require(nest.target.isGpu(), "the device has no groups of threads");
  require(nest.band() == std::vector{&row}, "the rows are not the one parallel loop of the nest");
  // The threads are numbered as the rows were, which is all that the order of faults needs. A print needs more.
  requireUnshared(nest, row);
  Op& loop = arguments.loop(1);
  require(&loop != &row, "it names a loop twice");
  takeOutOfGuard(nest, loop);
  Segments(nest, row, loop).rewrite();
  nest.note("shared segments");
}

}  // namespace tornado::passes::steps
