#include "passes/schedule/steps/split.h"

#include <algorithm>

#include "passes/analysis/bounds.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

enum class Tail : uint8_t { Exact, Short, Guard, Clamp, Peel, Branch, Shift };

class Splitter {
 public:
  Splitter(LoopNest& nest, Op& loop, std::string name, int size, Tail tail)
      : nest_(nest),
        version_(nest.version),
        loop_(loop),
        name_(std::move(name)),
        size_(size),
        tail_(tail),
        kind_{.isIndependent = loop.is(&attr::For::isIndependent)} {}

  void run() {
    assumeNoOverflow();
    Value* count = nest_.countOnHost(loop_);
    if (count != nullptr && assumeWholeTiles(count)) {
      tail_ = Tail::Exact;
    } else {
      require(tail_ != Tail::Exact, "its count is not expected to be a multiple of the size");
      require(tail_ != Tail::Shift ||
                  (count != nullptr && version_.assume(version_.host(Ge, {count, version_.i32(size_)}))),
              "it may be shorter than a tile");
    }
    ir::Region made;
    Builder b(nest_.module, made, loop_.location);
    Value* tiles = countTiles(b, count);
    ForLoop outer(b, nameOf(loop_), b.i32(0), tiles, ir::initialValuesOf(loop_), kind_);
    Value* first = plus(outer.body, times(outer.body, outer.counter, size_), ir::beginOf(loop_));
    Values results = outer.end(appendTile(outer.body, first, outer.carried));
    if (tail_ == Tail::Peel) {
      ForLoop rest(b, name_ + "_rest", plus(b, times(b, tiles, size_), ir::beginOf(loop_)), ir::endOf(loop_), results,
                   kind_);
      results = rest.end(appendIteration(rest.body, loop_, rest.counter, rest.carried));
    }
    nest_.replace(loop_, made.ops, results);
  }

 private:
  void assumeNoOverflow() {
    BoundsAnalysis bounds(version_);
    Value* low = bounds.of(ir::beginOf(loop_)).low;
    Value* high = bounds.of(ir::endOf(loop_)).high;
    require(low != nullptr && high != nullptr, "the host knows nothing of its bounds");
    Value* reach = version_.host(Sub, {high, version_.host(Min, {low, version_.i64(0)})});
    require(version_.assume(version_.host(Le, {reach, version_.i64(INT32_MAX - size_)})), "it is too long");
  }

  bool assumeWholeTiles(Value* count) {
    Value* isWhole = version_.host(Eq, {version_.host(Rem, {count, version_.i32(size_)}), version_.i32(0)});
    return version_.isSteady(count) && version_.assume(isWhole);
  }

  Value* countTiles(Builder& b, Value* onHost) {
    const int roundUp = tail_ == Tail::Exact || tail_ == Tail::Peel ? 0 : size_ - 1;
    if (onHost != nullptr) {
      Value* padded = version_.host(Add, {onHost, version_.i32(roundUp)});
      return version_.inKernel(version_.host(Div, {padded, version_.i32(size_)}), "tiles");
    }
    Value* count = b.sub(b.apply(Max, {ir::endOf(loop_), ir::beginOf(loop_)}), ir::beginOf(loop_));
    return b.apply(Div, {plus(b, count, roundUp), b.i32(size_)});
  }

  Values appendTile(Builder& b, Value* first, const Values& carried) {
    if (tail_ == Tail::Exact || tail_ == Tail::Peel) return appendPart(b, name_, first, b.i32(size_), carried);
    if (tail_ == Tail::Guard || tail_ == Tail::Clamp) return appendPadded(b, first, carried);
    if (tail_ == Tail::Shift) return appendShifted(b, first);
    Value* left = b.sub(ir::endOf(loop_), first);
    if (tail_ == Tail::Short) return appendPart(b, name_, first, b.apply(Min, {left, b.i32(size_)}), carried);

    Op* choice = b.append(If, {b.apply(Ge, {left, b.i32(size_)})});
    Builder whole = b.inside(choice, 0);
    whole.breakTo(choice, appendPart(whole, name_, first, b.i32(size_), carried));
    Builder rest = b.inside(choice, 1);
    rest.breakTo(choice, appendPart(rest, name_ + "_rest", first, left, carried));
    for (const Value* value : carried) b.module.addResult(*choice, value->type, value->name);
    return choice->results;
  }

  Values appendPart(Builder& b, const std::string& name, Value* first, Value* count, const Values& carried) {
    ForLoop inner(b, name, b.i32(0), count, carried, kind_);
    return inner.end(appendIteration(inner.body, loop_, plus(inner.body, first, inner.counter), inner.carried));
  }

  Values appendPadded(Builder& outside, Value* first, const Values& carried) {
    ForLoop inner(outside, name_, outside.i32(0), outside.i32(size_), carried, kind_);
    Builder& b = inner.body;
    Value* index = plus(b, first, inner.counter);
    Value* exists = b.apply(Lt, {index, ir::endOf(loop_)});
    if (tail_ == Tail::Guard) {
      require(!ir::contains(loop_, [](const Op& op) { return op.effect() == ir::Effect::Sync; }),
              "threads wait for each other in it");
      Guarded guarded(b, exists);
      return inner.end(guarded.end(appendIteration(guarded.body, loop_, index, inner.carried), inner.carried));
    }
    require(isParallel(loop_), "only a parallel loop can repeat an iteration");
    appendIteration(b, loop_, b.apply(Min, {index, plus(b, ir::endOf(loop_), -1)}), {});
    inner.end();
    muteSurplusIterations(nest_, inner.op->body(), exists, loop_);
    return {};
  }

  Values appendShifted(Builder& outside, Value* first) {
    require(isParallel(loop_), "only a parallel loop can repeat an iteration");
    Value* start = outside.apply(Min, {first, plus(outside, ir::endOf(loop_), -size_)});
    ForLoop inner(outside, name_, outside.i32(0), outside.i32(size_), {}, kind_);
    Value* index = plus(inner.body, named(start, "first_" + nameOf(loop_)), inner.counter);
    Value* exists = inner.body.apply(Ge, {index, first});
    appendIteration(inner.body, loop_, index, {});
    inner.end();
    muteSurplusIterations(nest_, inner.op->body(), exists, loop_);
    return {};
  }

  LoopNest& nest_;
  Version& version_;
  Op& loop_;
  std::string name_;
  int size_;
  Tail tail_;
  attr::For kind_;
};

}  // namespace

void split(LoopNest& nest, const Arguments& arguments) {
  constexpr int kLargestTile = 1 << 20;
  Op& loop = arguments.loop(0);
  const auto tail = arguments.keyword<Tail>(3, {"exact", "short", "guard", "clamp", "peel", "branch", "shift"});
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  if (tail == Tail::Clamp || tail == Tail::Shift) nest.requireFreeOrder();
  Splitter(nest, loop, arguments.newName(1), arguments.number(2, 1, kLargestTile), tail).run();
}

}  // namespace tornado::passes::steps
