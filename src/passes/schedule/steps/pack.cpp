#include "passes/schedule/steps/pack.h"

#include <algorithm>
#include <bit>

#include "passes/analysis/in_bounds.h"
#include "passes/analysis/nest_dependence.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

// A loop along which a panel extends. Its counter is never below `first`, and takes at most `extent` values.
struct Axis {
  Op* loop;
  Value* first = nullptr;
  Value* extent = nullptr;
};

struct Panel {
  Op* load;
  std::vector<Axis> axes = {};
  bool isAlwaysRead = true;  // all of it, in any iteration of the loop
};

class Packer {
 public:
  Packer(LoopNest& nest, ir::Memory& array, Op& loop)
      : nest_(nest), version_(nest.version), array_(array), loop_(loop), inside_(definedIn({{&loop}})) {}

  void run() {
    std::vector<Panel> panels;
    ir::walk(loop_.body(), [&](Op& op) {
      if (op.code != Load || op.memory != &array_ || op.results.size() != 1) return;
      if (Panel panel = describe(op); !panel.axes.empty() && isUndisturbed(op)) panels.push_back(std::move(panel));
    });
    require(!panels.empty(), "no inner loop reads the same elements of it in every iteration");
    const int capacity = kMostPackedBytes / static_cast<int>(panels.size()) / array_.element.widened().bytes();
    for (Panel& panel : panels) pack(panel, capacity);
    nest_.note("packed panels");
  }

 private:
  // Whether the value can be computed before the loop, given the counters of these loops.
  bool followsFrom(Value* value, const std::vector<Op*>& loops) const {
    ir::Region unused;
    Builder b(nest_.module, unused);
    ValueMap counters;
    for (const Op* loop : loops) counters[ir::counterOf(*loop)] = ir::counterOf(*loop);
    return recompute(b, value, inside_, counters) != nullptr;
  }

  bool hasBoundsFrom(const Op& loop, const std::vector<Op*>& loops) const {
    return followsFrom(ir::beginOf(loop), loops) && followsFrom(ir::endOf(loop), loops);
  }

  Panel describe(Op& load) const {
    std::vector<Op*> path = nest_.around(load);
    path.erase(path.begin(), std::ranges::find(path, &loop_) + 1);
    std::vector<Op*> loops = path;
    std::erase_if(loops, [](const Op* op) { return op->code != For; });
    Panel panel{&load};
    if (!followsFrom(load.operands[0], loops)) return panel;
    for (Op* loop : std::vector(loops)) {
      std::vector<Op*> others = loops;
      std::erase(others, loop);
      if (followsFrom(load.operands[0], others)) loops = others;
    }
    for (Op* loop : loops) panel.axes.push_back({loop});
    panel.isAlwaysRead = path == loops && nest_.hasFreeOrder() &&
                         std::ranges::all_of(loops, [&](const Op* loop) { return hasBoundsFrom(*loop, loops); });
    return panel;
  }

  bool isUndisturbed(const Op& load) const {
    return !ir::contains(loop_, [&](const Op& op) {
      if (op.effect() == ir::Effect::Sync || ir::isAtomic(op.code)) return true;
      return op.memory == &array_ && op.effect() == ir::Effect::Write &&
             (op.code != Store || !neverMeet(version_, {{&loop_}}, op, load));
    });
  }

  // Gives the elements that the panel may have, on the host.
  Value* measure(Panel& panel) {
    BoundsAnalysis bounds(version_);
    Value* elements = version_.i64(1);
    for (Axis& axis : panel.axes) {
      Value* low = bounds.of(ir::beginOf(*axis.loop)).low;
      Value* high = bounds.of(ir::endOf(*axis.loop)).high;
      require(low != nullptr && high != nullptr, "the host knows nothing of an inner loop's bounds");
      Value* extent = version_.host(Max, {version_.host(Sub, {high, low}), version_.i64(1)});
      elements = version_.host(Mul, {elements, version_.host(Min, {extent, version_.i64(kMostPackedBytes + 1)})});
      elements = version_.host(Min, {elements, version_.i64(INT32_MAX)});
      axis.first = version_.inKernel(version_.convert(low, ir::kI32), "first");
      axis.extent = version_.inKernel(version_.convert(extent, ir::kI32), "extent");
    }
    return elements;
  }

  static Value* placeIn(Builder& b, const Panel& panel, const ValueMap& counters) {
    Value* place = b.i32(0);
    for (const Axis& axis : panel.axes) {
      Value* along = b.sub(lookUp(counters, ir::counterOf(*axis.loop)), axis.first);
      if (Op* difference = along->producer(Sub); difference != nullptr && !axis.first->is(0)) difference->markSafe();
      place = plus(b, times(b, place, axis.extent), along);
    }
    return place;
  }

  void pack(Panel& panel, int capacity) {
    Value* elements = measure(panel);
    require(version_.assume(version_.host(Le, {elements, version_.i64(capacity)})), "the copy would be too large");
    // Room to grow, so that other sizes find the same kernel.
    constexpr uint64_t kLeastCapacity = 1024;
    const uint64_t expected = version_.expected(elements).value_or(capacity);
    const uint64_t room = elements->isConstant() ? expected : std::max(std::bit_ceil(2 * expected), kLeastCapacity);
    capacity = static_cast<int>(std::min<uint64_t>(capacity, room));
    version_.assume(version_.host(Le, {elements, version_.i64(capacity)}));
    Op& load = *panel.load;
    ir::Memory* copy = nest_.module.newMemory("panel", load.result()->type, ir::Space::Private, capacity);

    ir::Region before;
    Builder outside(nest_.module, before, load.location);
    Guarded runs(outside, outside.apply(Lt, {ir::beginOf(loop_), ir::endOf(loop_)}));
    ValueMap counters;
    Op* read = fill(runs.body, panel, 0, counters, *copy);
    runs.end();
    before.ops.push_back(&loop_);
    nest_.replace(loop_, before.ops);
    if (!panel.isAlwaysRead) allowExtraReads(*read);

    ir::Region use;
    Builder b(nest_.module, use, load.location);
    load.operands = {placeIn(b, panel, {})};
    load.memory = copy;
    use.ops.push_back(&load);
    nest_.replace(load, use.ops);
  }

  // Gives the load that it makes.
  Op* fill(Builder& b, const Panel& panel, size_t depth, ValueMap& counters, ir::Memory& copy) {
    if (depth == panel.axes.size()) {
      Value* value = b.load(&array_, recompute(b, panel.load->operands[0], inside_, counters));
      b.store(&copy, placeIn(b, panel, counters), value);
      return value->op;
    }
    const Axis& axis = panel.axes[depth];
    Value* begin = recompute(b, ir::beginOf(*axis.loop), inside_, counters);
    Value* end = recompute(b, ir::endOf(*axis.loop), inside_, counters);
    ForLoop each(b, nameOf(*axis.loop) + "_pack", begin != nullptr ? begin : axis.first,
                 end != nullptr ? end : b.add(axis.first, axis.extent));
    ValueMap within = counters;
    within[ir::counterOf(*axis.loop)] = each.counter;
    Op* read = fill(each.body, panel, depth + 1, within, copy);
    each.end();
    return read;
  }

  void allowExtraReads(const Op& read) {
    BoundsAnalysis bounds(version_);
    require(mayReadAnywhere(array_, nest_.target.isSanitized) && assumeInBounds(version_, bounds, read),
            "it might read elements that the kernel may not");
  }

  LoopNest& nest_;
  Version& version_;
  ir::Memory& array_;
  Op& loop_;
  ValueSet inside_;
};

}  // namespace

void pack(LoopNest& nest, const Arguments& arguments) {
  ir::Memory& array = arguments.memory(0);
  Op& loop = arguments.loop(1);
  require(array.isGlobal(), "the array is not in global memory");
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  Packer(nest, array, loop).run();
}

}  // namespace tornado::passes::steps
