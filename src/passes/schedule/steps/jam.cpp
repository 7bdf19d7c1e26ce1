#include "passes/schedule/steps/jam.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "passes/analysis/nest_dependence.h"
#include "passes/analysis/subscripts.h"
#include "passes/analysis/variance.h"
#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/surplus_iterations.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;
using Mask = Variance::Mask;
using enum ir::Opcode;

// The iterations of the jammed loops, numbered with the innermost counting fastest.
class Copies {
 public:
  explicit Copies(const std::vector<Op*>& loops) : loops_(loops) {}

  Mask all() const { return (1U << loops_.size()) - 1; }
  Values counters() const {
    Values counters;
    for (const Op* loop : loops_) counters.push_back(ir::counterOf(*loop));
    return counters;
  }
  // Those that differ in the loops of the mask, and are first in the others.
  std::vector<int> along(Mask mask) const {
    std::vector<int> copies{0};
    for (size_t i = 0; i < loops_.size(); i++) {
      std::vector<int> more;
      for (const int outer : copies) {
        for (int k = 0; k < ((mask >> i & 1) != 0 ? countOf(i) : 1); k++) more.push_back((outer * countOf(i)) + k);
      }
      copies = std::move(more);
    }
    return copies;
  }
  // Where in along(mask) the copy is that agrees with this one.
  size_t placeOf(int copy, Mask mask) const {
    size_t place = 0;
    for (size_t i = 0; i < loops_.size(); i++) {
      if ((mask >> i & 1) != 0) place = (place * countOf(i)) + iterationOf(copy, i);
    }
    return place;
  }
  Value* counterIn(ir::Module& module, int copy, size_t loop) const {
    return module.constant(ir::kI32, ir::beginOf(*loops_[loop])->bits + iterationOf(copy, loop));
  }

 private:
  int countOf(size_t loop) const { return static_cast<int>(constantCountOf(*loops_[loop]).value_or(1)); }
  int iterationOf(int copy, size_t loop) const {
    for (size_t inner = loop + 1; inner < loops_.size(); inner++) copy /= countOf(inner);
    return copy % countOf(loop);
  }

  const std::vector<Op*>& loops_;
};

// Cuts a loop whose bounds differ between copies into the iterations that all have, and guarded ones on either side.
void shareCommonIterations(LoopNest& nest, Op& loop, const Copies& copies, const Variance& variance) {
  Value* begin = ir::beginOf(loop);
  Value* end = ir::endOf(loop);
  const Values counters = copies.counters();
  ValueSet varying = definedIn(nest.body().ops);
  std::erase_if(varying, [&](const Value* value) { return variance.of(value) == 0; });
  ir::Region made;
  Builder b(nest.module, made, loop.location);
  const auto extreme = [&](ir::Opcode pick, Value* bound) {
    Value* result = nullptr;
    for (const int copy : copies.along(variance.of(bound))) {
      ValueMap at;
      for (size_t i = 0; i < counters.size(); i++) at[counters[i]] = copies.counterIn(nest.module, copy, i);
      Value* own = recompute(b, bound, varying, at);
      if (own == nullptr) return own;
      result = result == nullptr ? own : b.apply(pick, {result, own});
    }
    return result;
  };
  Value* lastBegin = extreme(Max, begin);
  Value* firstEnd = extreme(Min, end);
  if (lastBegin == nullptr || firstEnd == nullptr) return;

  Values carried(ir::initialValuesOf(loop).begin(), ir::initialValuesOf(loop).end());
  const auto appendEdge = [&](const char* suffix, Value* from, Value* to) {
    ForLoop edge(b, nameOf(loop) + suffix, from, to, carried, {.unroll = 1});
    Builder& each = edge.body;
    Guarded inside(each, each.apply(And, {each.apply(Ge, {edge.counter, begin}), each.apply(Lt, {edge.counter, end})}));
    carried = edge.end(inside.end(appendIteration(inside.body, loop, edge.counter, edge.carried), edge.carried));
  };
  if (variance.of(begin) != 0) appendEdge("_head", extreme(Min, begin), b.apply(Min, {lastBegin, extreme(Max, end)}));
  ForLoop common(b, nameOf(loop), lastBegin, firstEnd, carried, loop.get<attr::For>());
  carried = common.end(appendIteration(common.body, loop, common.counter, common.carried));
  if (variance.of(end) != 0) appendEdge("_tail", b.apply(Max, {lastBegin, firstEnd}), extreme(Max, end));
  nest.replace(loop, made.ops, carried);
}

// The outermost loop whose bounds differ between copies, if all copies reach it and it has not been tried.
Op* findRagged(const ir::Region& region, const Variance& variance, const std::vector<const Op*>& tried) {
  for (Op* op : region.ops) {
    if (variance.ofControl(*op) != 0) {
      if (op->code == For && std::ranges::count(tried, op) == 0) return op;
      continue;
    }
    for (const ir::Region& nested : op->regions) {
      if (Op* found = findRagged(nested, variance, tried)) return found;
    }
  }
  return nullptr;
}

// The copies' stores are independent, so those that are neighbours in memory can be made neighbours in the code.
void groupNeighbours(std::span<Op*> stores) {
  Subscripts subscripts;
  std::map<Polynomial::Terms, size_t> groups;
  std::unordered_map<const Op*, size_t> groupOf;
  for (const Op* store : stores) {
    const Polynomial start = subscripts.of(store->operands[0]).withoutOffset();
    groupOf[store] = groups.emplace(start.terms(), groups.size()).first->second;
  }
  std::ranges::stable_sort(stores, {}, [&](const Op* store) { return groupOf.at(store); });
}

class Jammer {
 public:
  Jammer(ir::Module& module, const Copies& copies, const Variance& variance, const MemorySet& scratch)
      : module_(module), copies_(copies), variance_(variance), scratch_(scratch) {
    const Values counters = copies.counters();
    for (size_t i = 0; i < counters.size(); i++)
      define(counters[i], [&](int copy) { return copies.counterIn(module, copy, i); });
  }

  void append(ir::Region& region, std::span<Op* const> ops) {
    for (Op* op : ops) {
      if (op->isTerminator()) {
        Op* jump = region.ops.emplace_back(copyHead(module_, *op));
        if (op->target == nullptr) continue;
        jump->operands = spread(op->operands, op->code == Break ? op->target->results : ir::carriedBy(*op->target));
        jump->target = targets_.at(op->target);
      } else if (!op->regions.empty() && variance_.ofControl(*op) == 0) {
        appendShared(region, *op);
      } else {
        appendCopies(region, *op);
      }
    }
  }

 private:
  void define(const Value* original, const std::function<Value*(int)>& make) {
    Values& values = values_[original];
    for (const int copy : copies_.along(variance_.of(original))) values.push_back(make(copy));
  }

  Value* in(int copy, Value* original) const {
    const auto found = values_.find(original);
    return found != values_.end() ? found->second[copies_.placeOf(copy, variance_.of(original))] : original;
  }

  Values spread(std::span<Value* const> values, std::span<Value* const> like) const {
    Values all;
    for (size_t i = 0; i < values.size(); i++) {
      for (const int copy : copies_.along(variance_.of(like[i]))) all.push_back(in(copy, values[i]));
    }
    return all;
  }

  void appendShared(ir::Region& region, const Op& op) {
    Op* twin = targets_[&op] = region.ops.emplace_back(copyHead(module_, op));
    const std::span<Value* const> carried = ir::repeats(op) ? ir::carriedBy(op) : std::span<Value* const>();
    const std::span<Value* const> controls = std::span(op.operands).first(op.operands.size() - carried.size());
    twin->operands = spread(controls, controls);
    for (Value* initial : spread(std::span(op.operands).last(carried.size()), carried))
      twin->operands.push_back(initial);
    for (const Value* argument : op.body().arguments)
      define(argument, [&](int) { return module_.addArgument(*twin, argument->type, argument->name); });
    for (size_t i = 0; i < op.regions.size(); i++) append(twin->regions[i], op.regions[i].ops);
    for (const Value* result : op.results)
      define(result, [&](int) { return module_.addResult(*twin, result->type, result->name); });
  }

  // Two equal stores are as good as one, which does not hold for other writes, or for a load and a store together.
  Mask maskOf(Op& op) const {
    const bool counts = ir::contains(op, [&](const Op& part) {
      return scratch_.contains(part.memory) || (part.effect() == ir::Effect::Write && part.code != Store);
    });
    return counts ? copies_.all() : variance_.of(op);
  }

  void appendCopies(ir::Region& region, Op& op) {
    const Mask mask = maskOf(op);
    require(mask == 0 || !ir::contains(op, [](const Op& part) { return part.effect() == ir::Effect::Sync; }),
            "its iterations wait for other threads in different ways");
    const Values inputs = freeValues({{&op}});
    std::vector<Op*> twins;
    for (const int copy : copies_.along(mask)) {
      Cloner cloner{module_};
      for (Value* input : inputs) cloner.values[input] = in(copy, input);
      if (!scratch_.empty()) walkFrom(op, [&](const Op& part) { giveOwnArray(cloner, part.memory, copy); });
      twins.push_back(region.ops.emplace_back(cloner.copy(op)));
    }
    if (op.code == Store) groupNeighbours(std::span(region.ops).last(twins.size()));
    for (size_t i = 0; i < op.results.size(); i++)
      define(op.results[i], [&](int copy) { return twins[copies_.placeOf(copy, mask)]->results[i]; });
  }

  void giveOwnArray(Cloner& cloner, const ir::Memory* memory, int copy) {
    if (!scratch_.contains(memory)) return;
    ir::Memory*& own = arrays_[{memory->id, copy}];
    if (own == nullptr) own = module_.newMemory(memory->name, memory->element, memory->space, memory->length);
    cloner.memories[memory] = own;
  }

  ir::Module& module_;
  const Copies& copies_;
  const Variance& variance_;
  const MemorySet& scratch_;
  std::unordered_map<const Value*, Values> values_;
  std::unordered_map<const Op*, Op*> targets_;
  std::map<std::pair<uint32_t, int>, ir::Memory*> arrays_;
};

// The private arrays that the loop reads, and that are written in the same way inside and outside it.
MemorySet rewrittenOutside(const LoopNest& nest, const Op& loop) {
  std::map<std::pair<const ir::Memory*, ir::Opcode>, int> inside;
  ir::walk(loop.body(), [&](const Op& op) {
    if (op.memory != nullptr && op.memory->space == ir::Space::Private) inside[{op.memory, op.code}]++;
  });
  MemorySet arrays;
  ir::walk(nest.body(), [&](const Op& op) {
    const auto left = inside.find({op.memory, op.code});
    if (left != inside.end() && op.code != Load && left->second-- == 0 && inside.contains({op.memory, Load}))
      arrays.insert(op.memory);
  });
  return arrays;
}

// The copies share a private array that is also used outside the loops. It may be scratch all the same, if an earlier
// step has repeated their body, and then interleaving the copies would mix up their values.
void requireOwnElements(LoopNest& nest, const std::vector<Op*>& loops) {
  const MemorySet shared = rewrittenOutside(nest, *loops.back());
  for (Op* loop : loops) {
    require(shared.empty() || keepApart(nest.version, {{loop}}, {{loop}}, shared),
            "the copies would share a private array");
  }
}

}  // namespace

void jam(LoopNest& nest, const Arguments& arguments) {
  constexpr int64_t kMostCopies = 256;
  constexpr int64_t kMostWeight = 40'000;
  constexpr int64_t kMostScratchBytes = 64 << 10;
  constexpr size_t kMostRagged = 8;
  const std::vector<Op*> loops = arguments.loops();
  nest.requireFreeOrder();
  int64_t count = 1;
  for (size_t i = 0; i < loops.size(); i++) {
    require(isParallel(*loops[i]), "its iterations depend on each other");
    require(bindingOf(*loops[i]) == ir::Binding::Serial, "a loop is bound");
    require(constantCountOf(*loops[i]).value_or(0) > 0, "a count is not a constant");
    require(i == 0 || soleLoopIn(loops[i - 1]->body()) == loops[i], "the loops are not perfectly nested in that order");
    count *= constantCountOf(*loops[i]).value_or(1);
    require(count <= kMostCopies, "there would be too many copies");
    if (i > 0) sinkIntoSoleLoop(nest.module, loops[i - 1]->body());
  }
  Op& innermost = *loops.back();
  require(count * weightOf(workOf(innermost)) <= kMostWeight, "the code would be too long");
  const MemorySet scratch = scratchOf(nest, innermost);
  requireOwnElements(nest, loops);
  const auto addBytes = [](int64_t sum, const ir::Memory* array) {
    return sum + (int64_t{array->length} * array->element.bytes());
  };
  require(count * std::accumulate(scratch.begin(), scratch.end(), int64_t{0}, addBytes) <= kMostScratchBytes,
          "the copies' private arrays would be too large");

  const Copies copies(loops);
  Variance variance(workOf(innermost), copies.counters(), scratch);
  for (std::vector<const Op*> tried; tried.size() < kMostRagged;) {
    Op* ragged = findRagged(innermost.body(), variance, tried);
    if (ragged == nullptr) break;
    tried.push_back(ragged);
    if (bindingOf(*ragged) == ir::Binding::Serial) shareCommonIterations(nest, *ragged, copies, variance);
    variance = Variance(workOf(innermost), copies.counters(), scratch);
  }
  ir::Region made;
  Jammer(nest.module, copies, variance, scratch).append(made, workOf(innermost));
  nest.replace(*loops.front(), made.ops);
  nest.simplify();
}

}  // namespace tornado::passes::steps
