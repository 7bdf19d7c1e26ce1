#include "passes/schedule/steps/peel.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "passes/analysis/interior.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kWords = 4;
constexpr int kLargestTile = 64;
constexpr int kThreadsInLine = 32;  // of the cache, at an element each

// All values are i64s on the host.
struct Axis {
  Op* loop = nullptr;
  std::string inner;
  int size = 1;
  std::optional<int> remainder;
  Value* begin = nullptr;  // of the loop
  Value* count = nullptr;
  Value* first = nullptr;  // iteration in a tile
  Value* covered = nullptr;
  Value* tiles = nullptr;  // with the idle ones
  int idle = 0;
};

class Peeler {
 public:
  Peeler(LoopNest& nest, std::vector<Axis> axes) : nest_(nest), v_(nest.version), axes_(std::move(axes)) {}

  void run() {
    Op& innermost = *axes_.back().loop;
    std::vector<Op*> loops;
    loops.reserve(axes_.size());
    for (const Axis& axis : axes_) loops.push_back(axis.loop);
    // The tiles and the border each compute what they need, which takes fewer registers than keeping it for both.
    if (ir::Region& around = nest_.regionOf(*loops.front()); soleLoopIn(around) == loops.front())
      sinkIntoSoleLoop(nest_.module, around);
    if (loops.size() > 1) sinkIntoSoleLoop(nest_.module, loops.front()->body());
    Cloner whole{nest_.module};
    // With arrays of its own in the border, those of the tiles are still seen to be scratch.
    const MemorySet scratch = scratchOf(nest_, innermost);
    ir::walk(innermost.body(), [&](const Op& op) {
      const ir::Memory* array = op.memory;
      if (scratch.contains(array) && !whole.memories.contains(array))
        whole.memories[array] = nest_.module.newMemory(array->name, array->element, array->space, array->length);
    });
    const Op* asWritten = whole.copy(innermost);
    const std::vector<Bounds> box = restrictToInterior(v_, loops);
    for (size_t i = 0; i < axes_.size(); i++) placeTiles(axes_[i], box[i], i + 1 == axes_.size());

    ir::Region made;
    Builder outside(nest_.module, made, innermost.location);
    std::deque<ForLoop> tiles;
    Value* tile = outside.i32(0);
    for (const Axis& axis : axes_) {
      Value* count = inKernel(axis.tiles, "tiles");
      ForLoop& each =
          tiles.emplace_back(tiles.empty() ? outside : tiles.back().body, nameOf(*axis.loop), outside.i32(0), count,
                             std::span<Value* const>(), attr::For{.isIndependent = true});
      tile = plus(each.body, times(each.body, tile, count), each.counter);
    }
    appendTile(tiles);
    appendBorder(tiles.back().body, tile, *asWritten);
    for (; !tiles.empty(); tiles.pop_back()) tiles.back().end();
    nest_.replace(*loops.front(), made.ops);
    nest_.simplify();
  }

 private:
  Value* inKernel(Value* value, const char* name) { return v_.inKernel(v_.convert(value, ir::kI32), name); }

  void placeTiles(Axis& axis, Bounds interior, bool isAlongX) {
    axis.count = v_.convert(nest_.countOnHost(*axis.loop), ir::kI64);
    axis.begin = v_.convert(v_.onHost(ir::beginOf(*axis.loop)), ir::kI64);
    axis.first = interior.low;
    if (axis.remainder) {
      Value* gap = v_.host(And, {v_.host(Sub, {v_.i64(*axis.remainder), interior.low}), v_.i64(axis.size - 1)});
      axis.first = v_.host(Add, {interior.low, gap});
    }
    Value* length = v_.host(Sub, {v_.host(Add, {interior.high, v_.i64(1)}), axis.first});
    Value* whole = v_.host(Div, {length, v_.i64(axis.size)});
    require(v_.assume(v_.host(Gt, {whole, v_.i64(0)})), "no tile would be whole");
    require(v_.assume(v_.host(And, {v_.host(Gt, {axis.first, v_.i64(INT32_MIN / 2)}),
                                    v_.host(Lt, {axis.count, v_.i64(INT32_MAX / 2)})})),
            "it is too long");
    axis.covered = v_.host(Mul, {whole, v_.i64(axis.size)});
    if (isAlongX && axis.remainder)
      axis.idle =
          static_cast<int>(((v_.expected(axis.first).value_or(0) + axis.size - 1) & (kThreadsInLine - 1)) / axis.size);
    axis.tiles = v_.host(Add, {whole, v_.i64(axis.idle)});
  }

  void appendTile(std::deque<ForLoop>& tiles) {
    Builder& outside = tiles.back().body;
    const int idle = axes_.back().idle;
    Guarded isBusy(outside,
                   idle == 0 ? outside.boolean(true) : outside.apply(Ge, {tiles.back().counter, outside.i32(idle)}));
    std::deque<ForLoop> within;
    Cloner cloner{nest_.module};
    for (size_t i = 0; i < axes_.size(); i++) {
      const Axis& axis = axes_[i];
      Builder& b = within.empty() ? isBusy.body : within.back().body;
      Value* origin = v_.host(Sub, {axis.first, v_.i64((axis.idle * axis.size) + axis.remainder.value_or(0))});
      Value* start = inKernel(origin, "origin");
      // The mask changes nothing, but shows the alignment.
      if (axis.remainder) start = b.apply(And, {start, b.i32(-axis.size)});
      start = plus(b, plus(b, times(b, tiles[i].counter, axis.size), start), axis.remainder.value_or(0));
      named(start, "first_" + nameOf(*axis.loop));
      ForLoop& each = within.emplace_back(b, axis.inner, b.i32(0), b.i32(axis.size), std::span<Value* const>(),
                                          attr::For{.isIndependent = true});
      cloner.values[ir::counterOf(*axis.loop)] = plus(each.body, start, each.counter);
    }
    cloner.append(within.back().op->body(), workOf(*axes_.back().loop));
    for (; !within.empty(); within.pop_back()) within.back().end();
    isBusy.end();
  }

  // The counter of the iteration that has this number among those on either side of the tiles.
  Value* beside(Builder& b, const Axis& axis, Value* number) {
    Value* index = plus(b, number, inKernel(axis.begin, "begin"));
    return b.select(b.apply(Lt, {index, inKernel(axis.first, "first")}), index,
                    b.add(index, inKernel(axis.covered, "covered")));
  }

  // The border's iterations are numbered: first those beside the tiles, row by row, then the rows above and below.
  void appendBorder(Builder& outside, Value* tile, const Op& work) {
    const auto product = [&](Value* Axis::* part) {
      return axes_.size() == 1 ? axes_[0].*part : v_.host(Mul, {axes_[0].*part, axes_[1].*part});
    };
    Value* border = v_.host(Sub, {product(&Axis::count), product(&Axis::covered)});
    require(v_.assume(v_.host(Le, {v_.host(Add, {border, product(&Axis::tiles)}), v_.i64(INT32_MAX)})),
            "it is too long");
    if (v_.isSteady(border) && v_.assume(v_.host(Eq, {border, v_.i64(0)}))) return;

    LoopBody loop = beginCountedLoop(outside, tile, inKernel(border, "border"));
    loop.loop->get<attr::Loop>().unroll = 1;
    Builder& b = loop.builder;
    const Axis& x = axes_.back();
    Cloner cloner{nest_.module};
    if (axes_.size() == 1) {
      cloner.values[ir::counterOf(work)] = beside(b, x, loop.counter);
    } else {
      const Axis& y = axes_.front();
      Value* sides = v_.host(Sub, {x.count, x.covered});
      Value* atSides = inKernel(v_.host(Mul, {sides, y.covered}), "at_sides");
      Value* isBeside = b.apply(Lt, {loop.counter, atSides});
      Value* number = b.select(isBeside, loop.counter, b.sub(loop.counter, atSides));
      Value* length = b.select(isBeside, inKernel(sides, "sides"), inKernel(x.count, "columns"));
      Value* row = b.apply(Div, {number, length});
      if (Op* division = row->producer(Div)) division->markSafe();
      Value* column = b.sub(number, times(b, row, length));
      Value* skipping = beside(b, x, column);
      cloner.values[ir::counterOf(work)] = b.select(isBeside, skipping, b.add(column, inKernel(x.begin, "begin")));
      Value* within = b.add(row, inKernel(y.first, "first"));
      cloner.values[ir::counterOf(*y.loop)] = b.select(isBeside, within, beside(b, y, row));
    }
    cloner.append(*b.region, workOf(work));
    endCountedLoop(loop, inKernel(product(&Axis::tiles), "all_tiles"));
  }

  LoopNest& nest_;
  Version& v_;
  std::vector<Axis> axes_;  // from the outside in
};

}  // namespace

void peel(LoopNest& nest, const Arguments& arguments) {
  nest.requireFreeOrder();
  require(arguments.size() == kWords || arguments.size() == size_t{2} * kWords,
          "it takes four words for each of one or two loops");
  std::vector<Axis> axes;
  for (size_t at = 0; at < arguments.size(); at += kWords) {
    Axis axis{&arguments.loop(at), arguments.newName(at + 1), arguments.number(at + 2, 1, kLargestTile)};
    if (arguments.word(at + 3) != "any") axis.remainder = arguments.number(at + 3, 0, axis.size - 1);
    require(!axis.remainder || std::has_single_bit(static_cast<unsigned>(axis.size)), "the size is not a power of two");
    require(isParallel(*axis.loop), "its iterations depend on each other");
    require(bindingOf(*axis.loop) == ir::Binding::Serial, "a loop is bound");
    require(axes.empty() || soleLoopIn(axes[0].loop->body()) == axis.loop, "the loops are not perfectly nested");
    axes.push_back(std::move(axis));
  }
  for (const Op* inner : loopsIn(axes.back().loop->body()))
    require(bindingOf(*inner) == ir::Binding::Serial, "a loop is bound");
  require(!ir::contains(*axes[0].loop, [](const Op& op) { return op.effect() == ir::Effect::Sync; }),
          "threads wait for each other in it");
  for (const Axis& axis : axes) require(nest.countOnHost(*axis.loop) != nullptr, "the host does not know its count");
  Peeler(nest, std::move(axes)).run();
}

}  // namespace tornado::passes::steps
