#include "passes/gpu/segments.h"

#include <algorithm>

#include "ir/loops.h"
#include "passes/analysis/subscripts.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/jam.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Values = std::vector<Value*>;

constexpr int kRows = 128;    // in a group
constexpr int kInFlight = 8;  // elements of one thread, as a gather waits twice for memory
constexpr int kChunkBytes = 10 << 10;
constexpr size_t kMaxCarried = 8;
// The roots of the variance, after the counter and an unused one.
constexpr Variance::Mask kNotShared = ~(Jam::kAlongX | Jam::kAlongY);

class Segments {
 public:
  Segments(Version& version, const Nest& nest) : version_(version), nest_(nest), outside_(definedIn(nest.body())) {}

  bool match() {
    const std::vector<Op*>& body = nest_.body();
    const MemorySet written = writtenIn(nest_.loops[0]->body());
    const auto onlyReads = [&](const Op* op) {
      return op->isPure() || (op->code == Load && op->memory->isGlobal() && !written.contains(op->memory));
    };
    position_ = std::ranges::find_if_not(body, onlyReads) - body.begin();
    loop_ = body[position_];
    if (loop_->code != Loop || loop_->operands.size() > kMaxCarried) return false;
    const ir::LoopInfo info(*loop_);
    const auto counted = ir::matchCountedLoop(*loop_, info);
    if (!counted || counted->comparison != Lt || counted->increment->code != Add || info.exits().size() != 1 ||
        info.exits()[0]->target != loop_ || !ir::LoopInfo::step(*counted->increment, counted->variable)->is(1) ||
        !areNeighbours(counted->start->producer(Load), counted->bound->producer(Load))) {
      return false;
    }
    counted_ = *counted;
    for (size_t i = 0; i < loop_->operands.size(); i++) {
      if (i != counted_.argument) carried_.push_back(i);
    }
    const auto isCarried = [&](const Value* value) { return value->op == loop_ && value != counted_.variable; };
    if (!std::ranges::all_of(info.exits()[0]->operands, isCarried)) return false;

    Values roots{counted_.variable, nullptr, nest_.indices[0]};
    for (const size_t i : carried_) roots.push_back(loop_->body().arguments[i]);
    variance_.emplace(body, roots);
    for (Op* op : loop_->body().ops) {
      if (op == counted_.exitTest || op->isTerminator()) continue;
      if (!op->isPure() && (isOwn(*op) || (op->code != Check && !onlyReads(op)))) return false;
      (isOwn(*op) ? chain_ : map_).push_back(op);
    }
    findInputs();
    return loop_->body().terminator()->target == loop_ && !inputs_.empty() && inputBytes() > 0;
  }

  bool rewrite() {
    Version& v = version_;
    if (!assumeNotEmpty(v, nest_) || !v.assumeNoGrid() ||
        !v.assume(v.host(Lt, {nest_.counts[0], v.i32(INT32_MAX - kRows)})))
      return false;
    v.kernel.body.ops.clear();
    Builder b(v.module, v.kernel.body, loop_->location);
    thread_ = named(b.threadIndex(LocalId, 0), "thread");
    Value* top = times(b, b.threadIndex(GroupId, 0), kRows);
    Value* lastRow = plus(b, nest_.loops[0]->operands[0], -1);
    Value* wanted = plus(b, top, thread_);
    Value* row = named(b.apply(Min, {wanted, lastRow}), nest_.indices[0]->name);
    const auto atRow = [&](Value* value, Value* index) {
      ValueMap at{{nest_.indices[0], index}};
      return reload(b, value, outside_, at);
    };
    Value* first = named(atRow(counted_.start, top), "first");
    Value* last = named(atRow(counted_.bound, b.apply(Min, {plus(b, top, kRows - 1), lastRow})), "last");
    const std::span<Op* const> body = nest_.body();
    b.region->ops.insert(b.region->ops.end(), body.begin(), body.begin() + position_);

    const Values folded = appendChunks(b, first, last);
    Guarded surplus(b, b.apply(Gt, {wanted, lastRow}));
    surplus.body.append(Return);
    Op* again = b.append(If, {b.apply(Ne, {b.load(failed_, b.i32(0)), b.i32(0)})});
    again->body().ops.push_back(loop_);
    b.inside(again).breakTo(again, loop_->results);
    Values results;
    for (const Value* source : ir::guardedJump(*counted_.exitTest)->operands) {
      const size_t argument = std::ranges::find(loop_->body().arguments, source) - loop_->body().arguments.begin();
      results.push_back(folded[std::ranges::find(carried_, argument) - carried_.begin()]);
    }
    b.inside(again, 1).breakTo(again, results);
    Cloner rest{v.module};
    for (const Value* result : loop_->results)
      rest.values[result] = v.module.addResult(*again, result->type, result->name);
    rest.appendIteration(b, *nest_.loops[0], body.subspan(position_ + 1));
    b.append(Return);
    substitute(b.region->ops, {{nest_.indices[0], row}});
    runAsGroups(v, kRows, v.divideUp(nest_.counts[0], kRows));
    remark("shared segments");
    return true;
  }

 private:
  // Whether the op depends on the row other than through the counter.
  bool isOwn(const Op& op) const {
    return std::ranges::any_of(op.operands, [&](const Value* value) {
      if (value == counted_.variable) return false;
      if (value->op != nullptr && std::ranges::count(map_, value->op) != 0) return false;
      return (variance_->of(value) & kNotShared) != 0;
    });
  }

  bool areNeighbours(const Op* start, const Op* end) const {
    if (start == nullptr || end == nullptr || start->memory != end->memory || start->memory->element != ir::kI32)
      return false;
    Subscripts subscripts;
    return subscripts.hasUnitStride(start->operands[0], nest_.indices[0], 1, Variance(nest_.body(), nest_.indices)) &&
           subscripts.of(end->operands[0]) == subscripts.of(start->operands[0]) + Polynomial::constant(1);
  }

  void findInputs() {
    Values used = freeValues(chain_);
    for (const size_t i : carried_) used.push_back(loop_->body().terminator()->operands[i]);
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
        b.apply(And, {b.apply(And, {inOrder(first, counted_.start), inOrder(counted_.start, counted_.bound)}),
                      inOrder(counted_.bound, last)});
    failUnless(b, b.apply(And, {isSane, isWithin}));
    b.append(Barrier);
    Value* isRegular = b.apply(Eq, {b.load(failed_, b.i32(0)), b.i32(0)});
    b.append(Barrier);
    Value* chunks = b.apply(Div, {b.add(b.sub(last, first), b.i32(chunk - 1)), b.i32(chunk)});
    Values initial;
    for (const size_t i : carried_) initial.push_back(loop_->operands[i]);
    Fold fold(b, b.select(isRegular, chunks, b.i32(0)), initial, 1);
    Value* begin = named(plus(fold.body, first, times(fold.body, fold.counter, chunk)), "begin");
    Value* end = named(fold.body.apply(Min, {plus(fold.body, begin, chunk), last}), "end");
    Fold rounds(fold.body, quotient(fold.body, plus(fold.body, fold.body.sub(end, begin), round - 1), round), {}, 1);
    appendMap(rounds.body, plus(rounds.body, times(rounds.body, rounds.counter, round), thread_), kRows, kInFlight,
              begin, end);
    rounds.end({});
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
      elements.push_back({b.module, {{counted_.variable, counter}}});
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
    Value* from = b.apply(Max, {counted_.start, begin});
    Value* place = b.sub(from, begin);
    Fold fold(b, b.sub(b.apply(Min, {counted_.bound, end}), from), carried);
    Cloner cloner{b.module, {{counted_.variable, plus(fold.body, from, fold.counter)}}};
    for (size_t i = 0; i < inputs_.size(); i++)
      cloner.values[inputs_[i]] = fold.body.load(stages_[i], plus(fold.body, place, fold.counter));
    for (size_t i = 0; i < carried_.size(); i++) cloner.values[loop_->body().arguments[carried_[i]]] = fold.carried[i];
    for (const Op* op : chain_) fold.body.region->ops.emplace_back(cloner.copy(*op))->forgetGuardedFacts();
    Values next;
    for (const size_t i : carried_) next.push_back(lookUp(cloner.values, loop_->body().terminator()->operands[i]));
    return fold.end(next);
  }

  Version& version_;
  const Nest& nest_;
  const ValueSet outside_;
  size_t position_ = 0;  // of the loop in the nest's body
  Op* loop_ = nullptr;
  ir::CountedLoop counted_;
  std::vector<size_t> carried_;  // the loop's other arguments
  std::optional<Variance> variance_;
  std::vector<Op*> map_;    // depends on the counter alone
  std::vector<Op*> chain_;  // only computes
  Values inputs_;
  std::vector<ir::Memory*> stages_;
  ir::Memory* failed_ = nullptr;
  Value* thread_ = nullptr;
};

}  // namespace

bool shareSegments(Version& version, const Nest& nest) {
  // A print's place in the output comes from its parallel loop.
  if (nest.depth() != 1 || version.module.printLog != nullptr) return false;
  Segments segments(version, nest);
  return segments.match() && segments.rewrite();
}

}  // namespace tornado::passes
