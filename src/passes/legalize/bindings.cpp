#include "passes/legalize/bindings.h"

#include <algorithm>

#include "passes/analysis/bounds.h"
#include "passes/legalize/group_bindings.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes {
namespace {

using ir::Binding;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr size_t kAxes = 3;

std::vector<Op*> boundTo(const LoopNest& nest, Binding binding) {
  std::vector<Op*> loops = nest.loops();
  std::erase_if(loops, [&](const Op* loop) { return bindingOf(*loop) != binding; });
  return loops;
}

void bindBand(const LoopNest& nest) {
  std::vector<Op*> band = nest.band();
  band.erase(std::ranges::find(band, Binding::Lanes, [](const Op* loop) { return bindingOf(*loop); }), band.end());
  require(!band.empty(), "no parallel loop is outermost");
  band.resize(std::min(band.size(), kAxes));
  for (size_t i = 0; i < band.size(); i++)
    band[i]->attributes = attr::For{true, Binding::Grid, static_cast<int32_t>(band.size() - 1 - i)};
}

// Gives the most iterations that it has, on the host, or null.
Value* makeParallel(LoopNest& nest, Op& loop, attr::Parallel attributes) {
  Version& version = nest.version;
  ir::Region before;
  ir::Builder b(nest.module, before, loop.location);
  Value* begin = ir::beginOf(loop);
  Value* most = nest.countOnHost(loop);
  Value* count = most != nullptr ? version.inKernel(most, "count") : ir::endOf(loop);
  if (most == nullptr) {
    BoundsAnalysis bounds(version);
    Value* low = bounds.of(begin).low;
    Value* high = bounds.of(ir::endOf(loop)).high;
    Value* span = low != nullptr && high != nullptr ? version.host(Sub, {high, low}) : nullptr;
    if (span != nullptr && version.assume(version.host(Le, {span, version.i64(INT32_MAX)})))
      most = version.convert(version.host(Max, {span, version.i64(1)}), ir::kI32);
    require(most != nullptr || begin->is(0), "the host knows nothing of a bound loop's bounds");
    if (!begin->is(0)) count = b.sub(b.apply(Max, {count, begin}), begin);
    attributes.isRagged = !attributes.isInner;
    require(attributes.isInner || version.kernel.groupWidth == 0 || nest.target.threads == ir::Target::Threads::Lanes,
            "the counts of a loop on the grid differ");
  } else {
    begin = version.inKernel(version.onHost(begin), "first");
  }
  before.ops.push_back(&loop);
  nest.replace(loop, before.ops);

  if (!begin->is(0)) {
    ir::Region start;
    ir::Builder first(nest.module, start, loop.location);
    Value* counter = ir::counterOf(loop);
    Value* number = loop.body().arguments[0] =
        nest.module.newValue(ir::kI32, Value::Kind::Argument, &loop, "iteration");
    substitute(loop.body().ops, {{counter, named(plus(first, number, begin), counter->name)}});
    loop.body().ops.insert(loop.body().ops.begin(), start.ops.begin(), start.ops.end());
  }
  loop.operands = {count};
  loop.become(Parallel);
  loop.attributes = attributes;
  return most;
}

// Threads repeat the code around an inner loop of the grid.
void requireRepeatable(const Op& outer, const Op& inner) {
  const MemorySet written = writtenIn(inner.body());
  const auto visit = [&](const auto& self, const ir::Region& region) -> void {
    for (const Op* op : region.ops) {
      // The lowering of reductions runs such an op only once.
      if (op == &inner || op->code == Reduce) continue;
      const bool isShared = op->memory != nullptr && op->memory->space != ir::Space::Private;
      const bool surrounds = ir::repeats(*op) && ir::contains(*op, [&](const Op& part) { return &part == &inner; });
      require(!surrounds && !(isShared && (op->effect() == ir::Effect::Write || written.contains(op->memory))),
              "a loop on the grid is not the only work of the one around it");
      for (const ir::Region& nested : op->regions) self(self, nested);
    }
  };
  visit(visit, outer.body());
}

// What `shape` takes for granted.
void requireThreadForEach(Version& version) {
  constexpr int kMostGroups = 65535;  // along y and z
  constexpr int kMostThreads = INT32_MAX - 1024;
  const int exactWidth = version.kernel.groupSize;
  for (int axis = 0; axis < version.kernel.dimensions; axis++) {
    Value* count = version.extent[axis];
    require(version.assume(version.host(Le, {count, version.i32(axis == 0 ? kMostThreads : kMostGroups)})),
            "a loop has too many iterations to give each a thread");
    require(exactWidth == 0 || version.assume(version.host(Gt, {count, version.i32(1)})), "a loop is too short");
  }
  require(exactWidth == 0 || version.assumeMultiple(version.extent[0], exactWidth), "some threads would be surplus");
}

void lowerGrid(LoopNest& nest) {
  if (boundTo(nest, Binding::Grid).empty()) bindBand(nest);
  const std::vector<Op*> grid = boundTo(nest, Binding::Grid);
  const std::vector<Op*> lanes = boundTo(nest, Binding::Lanes);
  require(soleLoopIn(nest.body()) == grid.front(), "the outermost loop is not on the grid");
  require(nest.countOnHost(*grid.front()) != nullptr, "the host does not know the outermost count");
  for (size_t i = 0; i < grid.size(); i++) {
    require(std::cmp_equal(grid[i]->get<attr::For>().axis, grid.size() - 1 - i), "the grid's axes do not fall to x");
    if (i == 0) continue;
    require(std::ranges::count(nest.around(*grid[i]), grid[i - 1]) == 1, "the grid's loops are not nested");
    requireRepeatable(*grid[i - 1], *grid[i]);
  }
  for (const Op* loop : lanes) {
    const std::vector<Op*> around = nest.around(*loop);
    require(std::ranges::count(around, grid.back()) == 1 && std::ranges::find_first_of(around, lanes) == around.end(),
            "a loop of lanes is outside the grid's loops, or inside another");
  }
  require(!ir::contains(*grid.front(), [](const Op& op) { return op.effect() == ir::Effect::Sync; }),
          "threads wait for each other, but are in no group");

  Version& version = nest.version;
  const std::array<Value*, kAxes> asWritten = version.extent;
  version.extent.fill(version.i32(1));
  version.kernel.dimensions = static_cast<int>(grid.size());
  sinkIntoSoleLoop(nest.module, nest.body());
  // From the inside out, as the range of an inner bound follows from the `for` ops around it.
  for (Op* loop : lanes) makeParallel(nest, *loop, {.isInner = true});
  for (int axis = 0; axis < version.kernel.dimensions; axis++) {
    Value* most = makeParallel(nest, *grid[grid.size() - 1 - axis], {.axis = axis});
    version.extent[axis] = most != nullptr ? most : asWritten[axis];
  }
  if (version.kernel.groupWidth != 0) requireThreadForEach(version);
  // What the old bounds needed.
  nest.body().ops.erase(nest.body().ops.begin(), nest.body().ops.end() - 2);
}

}  // namespace

void lowerBindings(LoopNest& nest) {
  if (boundTo(nest, Binding::Groups).empty() && boundTo(nest, Binding::Threads).empty()) return lowerGrid(nest);
  require(boundTo(nest, Binding::Grid).empty(), "it binds loops both to the grid and to groups or threads");
  lowerGroupBindings(nest);
}

}  // namespace tornado::passes
