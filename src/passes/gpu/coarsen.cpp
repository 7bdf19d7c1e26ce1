#include "passes/gpu/coarsen.h"

#include <algorithm>
#include <utility>

#include "passes/analysis/subscripts.h"
#include "passes/gpu/interior.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/jam.h"
#include "passes/simplify/simplify.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr int kMaxTileWeight = 6000;
constexpr int kTilesInLine = 8;  // of the cache
// In accesses. A larger window has more rows in common, which repays a taller tile.
constexpr size_t kSmallWindow = 12;
// Below this, the threads are worth more than the wide accesses.
constexpr int64_t kLeastIterations = 1024;

// Tiles along one dimension start at multiples of `size`, less `shift`.
struct Axis {
  int size = 1;
  std::optional<int> shift;
  // i32 values on the host. The tiles cover the indices from `begin` up to `end`.
  Value* firstTile = nullptr;
  Value* idle = nullptr;   // threads before the first tile, so that warps start at a cache line
  Value* tiles = nullptr;  // with the idle ones
  Value* begin = nullptr;
  Value* end = nullptr;
  Value* count = nullptr;
};

class Coarsener {
 public:
  Coarsener(Version& version, const Nest& nest) : version_(version), nest_(nest) {}

  bool run() {
    if (!mayInterleave(nest_.body()) || containsOp(*nest_.loops[0], Loop) || !version_.assumeNoGrid()) return false;
    whole_ = Cloner{version_.module}.copy(*nest_.loops[0]);
    const Box box = restrictToInterior(version_, nest_);
    simplify(version_.module, version_.kernel);
    if (!chooseTile()) return false;
    // A transposed store is contiguous across the rows of a warp.
    version_.kernel.groupWidth = axes_[1].shift ? kTilesInLine : kWarpThreads;
    if (!placeTiles(box)) return false;

    const std::vector<Op*> interior = std::exchange(nest_.body(), {});
    Builder b(version_.module, nest_.loops[0]->body(), nest_.loops[0]->location);
    Value* idle = axes_[0].idle;
    Guarded busy(b, idle->is(0) ? b.boolean(true) : b.apply(Ge, {nest_.indices[0], version_.inKernel(idle, "idle")}));
    appendTile(busy.body, interior);
    busy.end();
    if (!appendBorder(b)) return false;
    b.continueTo(nest_.loops[0]);
    for (size_t d = 0; d < dimensions(); d++) {
      nest_.loops[d]->operands[0] = version_.inKernel(axes_[d].tiles, "tiles");
      nest_.indices[d]->name = d == 0 ? "tile_x" : "tile_y";
      version_.extent[d] = axes_[d].tiles;
    }
    remark("several elements a thread");
    return true;
  }

 private:
  size_t dimensions() const { return std::min<size_t>(nest_.depth(), 2); }

  // Stores decide the alignment, as a narrow store wastes more than a narrow load.
  bool chooseTile() {
    const Variance variance(nest_.body(), nest_.indices);
    std::vector<const Op*> accesses;
    ir::walk(nest_.loops[0]->body(), [&](const Op& op) {
      if (op.memory != nullptr && op.code != Reduce && (variance.of(op.operands[0]) & Jam::kAlongX) != 0)
        accesses.push_back(&op);
    });
    std::ranges::stable_partition(accesses, [](const Op* op) { return op->code == Store; });
    if (!std::ranges::all_of(accesses, [&](const Op* op) { return align(*op, variance); }) || !axes_[0].shift)
      return false;
    axes_[0].size = kRun;
    const int weight = weightOf(nest_.body()) * kRun;
    if (axes_[1].shift) {
      axes_[1].size = kRun;
    } else if (nest_.depth() > 1 && rowsShareElements(accesses, variance)) {
      axes_[1].size = accesses.size() > kSmallWindow ? 2 * kRun : kRun;
      while (axes_[1].size > 1 && weight * axes_[1].size > kMaxTileWeight) axes_[1].size /= 2;
    }
    return weight * axes_[1].size <= kMaxTileWeight;
  }

  bool align(const Op& access, const Variance& variance) {
    Value* index = access.operands[0];
    for (size_t d = 0; d < dimensions(); d++) {
      if (!subscripts_.hasUnitStride(index, nest_.indices[d], 1U << d, variance)) continue;
      const Polynomial rest = subscripts_.of(index).splitAt(nest_.indices[d]->id).first;
      const int shift = rest.offset() & (kRun - 1);
      if (!subscripts_.isMultiple(rest.withoutOffset(), kRun)) return access.code == Load && d == 0;
      if (!axes_[d].shift) axes_[d].shift = shift;
      return access.code == Load || axes_[d].shift == shift;
    }
    return false;
  }

  bool rowsShareElements(const std::vector<const Op*>& accesses, const Variance& variance) {
    return std::ranges::any_of(accesses, [&](const Op* upper) {
      const auto stride = subscripts_.stride(upper->operands[0], nest_.indices[1], Jam::kAlongY, variance);
      if (upper->code != Load || !stride || stride->isZero()) return false;
      const Polynomial below = subscripts_.of(upper->operands[0]) + *stride;
      return std::ranges::any_of(accesses, [&](const Op* lower) {
        return lower->memory == upper->memory && subscripts_.of(lower->operands[0]) == below;
      });
    });
  }

  bool placeTiles(const Box& box) {
    Version& v = version_;
    int64_t iterations = 1;
    for (size_t d = 0; d < 2; d++) {
      Axis& axis = axes_[d];
      // Rows that need no alignment start where the interior does.
      if (!axis.shift) axis.shift = static_cast<int>(-v.expected(box.begin[d]).value_or(0) & (axis.size - 1));
      Value* shift = v.i64(*axis.shift);
      Value* size = v.i64(axis.size);
      Value* first = v.host(Div, {v.host(Add, {v.host(Add, {box.begin[d], shift}), v.i64(axis.size - 1)}), size});
      Value* last = v.host(Div, {v.host(Add, {box.end[d], shift}), size});
      if (!v.assume(v.host(And, {v.host(Gt, {last, first}), v.host(Lt, {box.end[d], v.i64(INT32_MAX - kRun)})})))
        return false;
      const auto indexOf = [&](Value* tile) {
        return v.convert(v.host(Sub, {v.host(Mul, {tile, size}), shift}), ir::kI32);
      };
      Value* idle = d == 0 ? v.host(And, {first, v.i64(kTilesInLine - 1)}) : v.i64(0);
      axis.idle = v.convert(idle, ir::kI32);
      axis.firstTile = v.convert(v.host(Sub, {first, idle}), ir::kI32);
      axis.tiles = v.convert(v.host(Add, {v.host(Sub, {last, first}), idle}), ir::kI32);
      axis.begin = indexOf(first);
      axis.end = indexOf(last);
      axis.count = d < nest_.depth() ? nest_.counts[d] : v.i32(1);
      iterations *= v.expected(axis.count).value_or(kLeastIterations);
    }
    return iterations >= kLeastIterations;
  }

  void appendTile(Builder& b, std::vector<Op*> ops) {
    std::vector<Value*> roots = nest_.indices;
    roots.resize(2, nullptr);
    const Variance variance(ops, roots);
    bool isOrdered = false;
    std::vector<Op*> together;
    std::vector<Op*> oneByOne;
    for (Op* op : ops) {
      isOrdered |= op->isTerminator() || !escapesFrom(*op).empty();
      (isOrdered ? oneByOne : together).push_back(op);
    }

    Jam jam(variance, axes_[0].size, axes_[1].size);
    for (size_t d = 0; d < dimensions(); d++) {
      const Axis& axis = axes_[d];
      Value* tile = plus(b, nest_.indices[d], version_.inKernel(axis.firstTile, "first_tile"));
      Value* first = named(plus(b, times(b, tile, axis.size), -*axis.shift), nest_.indices[d]->name);
      jam.set(nest_.indices[d], [&](Jam::Lane lane) { return plus(b, first, d == 0 ? lane.x : lane.y); });
    }
    jam.append(b, together);
    for (const Jam::Lane lane : jam.lanesOf(Jam::kAlongX | Jam::kAlongY))
      jam.appendRest(b, *nest_.loops[0], oneByOne, lane);
  }

  // The border's iterations are numbered: first those beside the tiles, row by row, then the rows above and below.
  bool appendBorder(Builder& b) {
    Version& v = version_;
    const Axis& x = axes_[0];
    const Axis& y = axes_[1];
    const auto product = [&](Value* p, Value* q) {
      return v.host(Mul, {v.convert(p, ir::kI64), v.convert(q, ir::kI64)});
    };
    Value* width = v.host(Sub, {x.end, x.begin});
    Value* height = v.host(Sub, {y.end, y.begin});
    Value* border = v.host(Sub, {product(x.count, y.count), product(width, height)});
    if (v.expected(border) == 0) return v.assume(v.host(Eq, {border, v.i64(0)}));
    Value* threads = product(x.tiles, y.tiles);
    if (!v.assume(v.host(Le, {v.host(Add, {border, threads}), v.i64(INT32_MAX)}))) return false;

    const auto in = [&](Value* value, const char* name) { return v.inKernel(v.convert(value, ir::kI32), name); };
    Value* thread = nest_.indices[0];
    if (dimensions() > 1) thread = plus(b, times(b, nest_.indices[1], in(x.tiles, "tiles")), thread);
    LoopBody loop = beginCountedLoop(b, thread, in(border, "border"));
    loop.loop->get<attr::Loop>().unroll = 1;
    Builder& each = loop.builder;
    const auto skipping = [&](Value* index, const Axis& axis, Value* gap) {
      return each.select(each.apply(Lt, {index, in(axis.begin, "begin")}), index, each.add(index, in(gap, "inner")));
    };
    Cloner cloner{v.module};
    if (dimensions() == 1) {
      cloner.values[whole_->body().arguments[0]] = skipping(loop.counter, x, width);
    } else {
      Value* sides = v.host(Sub, {x.count, width});
      Value* beside = in(product(sides, height), "beside");
      Value* isBeside = each.apply(Lt, {loop.counter, beside});
      Value* number = each.select(isBeside, loop.counter, each.sub(loop.counter, beside));
      Value* length = each.select(isBeside, in(sides, "sides"), in(x.count, "columns"));
      Value* row = each.apply(Div, {number, length});
      Value* column = each.sub(number, each.mul(row, length));
      cloner.values[whole_->body().arguments[0]] = each.select(isBeside, skipping(column, x, width), column);
      cloner.values[nest_.indices[1]] =
          each.select(isBeside, each.add(row, in(y.begin, "begin")), skipping(row, y, height));
    }
    cloner.appendIteration(each, *whole_, whole_->body().ops);
    endCountedLoop(loop, in(threads, "threads"));
    return true;
  }

  Version& version_;
  const Nest& nest_;
  const Op* whole_ = nullptr;  // the innermost loop as it was, right for any iteration
  std::array<Axis, 2> axes_;
  Subscripts subscripts_;
};

}  // namespace

bool coarsen(Version& version, const Nest& nest) { return Coarsener(version, nest).run(); }

}  // namespace tornado::passes
