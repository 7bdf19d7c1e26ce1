#include "passes/schedule/steps/stage.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/shared_table.h"
#include "passes/specialize/hoist_checks.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

constexpr size_t kMostLoops = 32;

bool isOnThreads(const Op* op) { return op->code == For && bindingOf(*op) == ir::Binding::Threads; }
bool makesCopies(const Op* op) {
  return op->code == For && isParallel(*op) && !isOnThreads(op) && constantCountOf(*op).value_or(0) > 0;
}

// From the outermost loop that is bound to threads down to this one.
std::vector<Op*> pathTo(const LoopNest& nest, Op& loop) {
  std::vector<Op*> path = nest.around(loop);
  path.push_back(&loop);
  path.erase(path.begin(), std::ranges::find_if(path, isOnThreads));
  require(!path.empty() && std::ranges::none_of(loopsIn(loop.body()), isOnThreads),
          "it is not within the threads' loops");
  return path;
}

Values coveredCounters(const std::vector<Op*>& path) {
  Values counters;
  for (const Op* op : path) {
    if (isOnThreads(op) || makesCopies(op)) counters.push_back(ir::counterOf(*op));
  }
  for (const Op* inner : loopsIn(path.back()->body())) counters.push_back(ir::counterOf(*inner));
  require(counters.size() <= kMostLoops, "it has too many loops");
  return counters;
}

class Stager {
 public:
  Stager(LoopNest& nest, Op& loop)
      : nest_(nest),
        loop_(loop),
        path_(pathTo(nest, loop)),
        covered_(coveredCounters(path_)),
        variance_(nest.body().ops, covered_),
        written_(writtenIn(nest.body())),
        staging_{nest, variance_, definedIn(workOf(loop))} {
    for (const Op* op : path_) require(variance_.ofControl(*op) == 0, "only some threads would come to the copy");
    ir::walk(nest.body(), [&](const Op& op) {
      require(!ir::isAtomic(op.code) && (op.effect() != ir::Effect::Sync || op.code == Barrier),
              "threads get values from each other");
      for (const Value* operand : op.operands) users_[operand].push_back(&op);
    });
  }

  void add(ir::Memory& memory) {
    require(memory.isGlobal() && !written_.contains(&memory), "only a buffer that the kernel does not write is staged");
    std::vector<Op*> loads;
    const Variance motion(workOf(loop_), innerCounters());
    ir::walk(loop_.body(), [&](Op& op) {
      if (op.memory != &memory || op.code != Load || !canRecompute(op.result()) || movesWithStagedLoop(op)) return;
      // What a serial loop does not move is not worth a copy in each of its iterations.
      if ((isOnThreads(&loop_) ? variance_ : motion).of(op.result()) != 0) loads.push_back(&op);
    });
    const TileCounters counters{variance_, [&](const Value* value) { return rangeOf(value); }};
    const std::vector<TileFootprint> footprints = footprintsOf(loads, counters, staging_.subscripts);

    for (const TileFootprint& footprint : footprints) {
      Values results;
      for (const Op* load : footprint.loads) results.push_back(load->result());
      if (results.size() == 1) results[0] = lastDerived(results[0]);
      const bool isReached =
          footprint.isFull && std::ranges::all_of(footprint.loads, [&](const Op* load) { return alwaysRuns(*load); });
      tables_.push_back({SharedTable(staging_, footprint, results[0], isReached), results});
    }
  }

  void finish() {
    require(!tables_.empty(), "no load of those arrays has a footprint of a fixed size");
    ir::Region copy;
    ir::Builder b(nest_.module, copy, loop_.location);
    staging_.thread = b.i32(0);
    for (const Op* op : path_ | std::views::filter(isOnThreads)) {
      const int count = static_cast<int>(constantCountOf(*op).value_or(1));
      staging_.thread = plus(b, times(b, staging_.thread, count), b.sub(ir::counterOf(*op), ir::beginOf(*op)));
    }
    for (auto& [table, results] : tables_) table.appendFetch(b);
    // The last copy may still be in use.
    if (isRepeated()) b.append(Barrier);
    for (const auto& [table, results] : tables_) table.appendStores(b);
    b.append(Barrier);

    ValueMap replaced;
    for (const auto& [table, results] : tables_) {
      for (size_t i = 0; i < results.size(); i++) {
        ir::Region read;
        ir::Builder at(nest_.module, read, results[i]->op->location);
        replaced[results[i]] = named(table.appendRead(at, i), results[i]->name);
        const Op& place = placeToRead(*results[i]->op);
        std::vector<Op*>& ops = nest_.regionOf(place).ops;
        ops.insert(std::ranges::find(ops, &place), read.ops.begin(), read.ops.end());
      }
    }
    substitute(loop_.body().ops, replaced);
    loop_.body().ops.insert(loop_.body().ops.begin(), copy.ops.begin(), copy.ops.end());
    // Their iterations now take turns in the tables.
    for (Op* op : path_) {
      if (op->code == For && !isOnThreads(op) && !makesCopies(op)) op->get<attr::For>().isIndependent = false;
    }
    nest_.simplify();
    hoistChecks(nest_.version);  // marks the new arithmetic that cannot overflow
  }

  void describeThreads() {
    for (const Op* op : path_ | std::views::reverse) {
      if (makesCopies(op)) staging_.copies.push_back(ir::counterOf(*op));
      if (!isOnThreads(op)) continue;
      staging_.threads.push_back(ir::counterOf(*op));
      const int64_t threads = staging_.threadCount * constantCountOf(*op).value_or(1);
      require(threads <= nest_.target.groupThreads, "a group would have too many threads");
      staging_.threadCount = static_cast<int>(threads);
    }
    const std::vector<Op*> inner = loopsIn(loop_.body());
    for (const Op* op : inner | std::views::filter(makesCopies))
      staging_.copies.insert(staging_.copies.begin(), ir::counterOf(*op));
  }

 private:
  struct Table {
    SharedTable table;
    Values results;  // that it replaces, by load
  };

  Values innerCounters() const {
    Values counters{ir::counterOf(loop_)};
    for (const Op* inner : loopsIn(loop_.body())) counters.push_back(ir::counterOf(*inner));
    return counters;
  }

  // Bounds that come from arguments are assumed to stay what they are.
  std::optional<TileCounters::Range> rangeOf(const Value* counter) {
    if (std::ranges::count(covered_, counter) == 0) return std::nullopt;
    Version& version = nest_.version;
    Op& loop = *counter->op;
    const std::array bounds{version.onHost(ir::beginOf(loop)), version.onHost(ir::endOf(loop))};
    if (!std::ranges::all_of(bounds, [&](const Value* bound) { return bound != nullptr && version.isSteady(bound); }))
      return std::nullopt;
    const std::optional<ir::Bits> begin = version.assumeConstant(bounds[0]);
    const std::optional<ir::Bits> end = version.assumeConstant(bounds[1]);
    if (!begin || !end || *end <= *begin) return std::nullopt;
    loop.operands[0] = version.i32(*begin);
    loop.operands[1] = version.i32(*end);
    return TileCounters::Range{*begin, *end - *begin};
  }

  bool canRecompute(const Value* value) {
    if (!staging_.mustRecompute(value) || std::ranges::count(covered_, value) != 0) return true;
    if (const auto found = recomputable_.find(value); found != recomputable_.end()) return found->second;
    const Op& op = *value->op;
    const bool reads =
        op.code == Load && op.results.size() == 1 && op.memory->isGlobal() && !written_.contains(op.memory);
    return recomputable_[value] = (op.isPure() || reads) && std::ranges::all_of(op.operands, [&](const Value* operand) {
                                    return canRecompute(operand);
                                  });
  }

  // What is made of the element alone, such as a scaled or widened value, is then computed once for the group.
  Value* lastDerived(Value* value) {
    const std::vector<const Op*>& users = users_[value];
    if (users.size() != 1 || !users[0]->isPure()) return value;
    Value* derived = users[0]->result();
    const auto isAtHand = [&](const Value* operand) { return operand == value || !staging_.mustRecompute(operand); };
    const bool fits = !derived->type.isBool() && derived->type.bytes() <= value->type.bytes();
    return fits && std::ranges::all_of(users[0]->operands, isAtHand) ? lastDerived(derived) : value;
  }

  bool movesWithStagedLoop(const Op& load) const {
    const std::vector<Op*> around = nest_.around(load);
    return std::any_of(std::ranges::find(around, &loop_) + 1, around.end(), [&](const Op* op) {
      if (op->code != For || !containsOp(*op, Barrier)) return false;
      const auto place = std::ranges::find(covered_, ir::counterOf(*op)) - covered_.begin();
      return (variance_.of(load.result()) >> place & 1) != 0;
    });
  }

  // All of a table can be read, so a read need not stay under guards in which jammed copies differ.
  const Op& placeToRead(const Op& op) const {
    Variance::Mask copies = 0;
    for (const Value* counter : staging_.copies) copies |= variance_.of(counter);
    const Op* place = &op;
    const std::vector<Op*> around = nest_.around(op);
    for (const Op* outer : around | std::views::reverse) {
      if (ir::repeats(*outer)) break;
      if ((variance_.ofControl(*outer) & copies) != 0) place = outer;
    }
    return *place;
  }

  bool alwaysRuns(const Op& load) const {
    const std::vector<Op*> around = nest_.around(load);
    return std::all_of(std::ranges::find(around, &loop_) + 1, around.end(),
                       [](const Op* op) { return op->code == For && constantCountOf(*op).value_or(0) > 0; }) &&
           !containsOp(loop_, Unreachable);
  }

  bool isRepeated() const {
    std::vector<Op*> around = nest_.around(loop_);
    around.push_back(&loop_);
    return std::ranges::any_of(around, [](const Op* op) {
      return op->code == Loop || (op->code == For && bindingOf(*op) == ir::Binding::Serial);
    });
  }

  LoopNest& nest_;
  Op& loop_;
  std::vector<Op*> path_;
  Values covered_;
  Variance variance_;
  MemorySet written_;
  Staging staging_;
  std::unordered_map<const Value*, std::vector<const Op*>> users_;
  std::unordered_map<const Value*, bool> recomputable_;
  std::deque<Table> tables_;
};

}  // namespace

void stage(LoopNest& nest, const Arguments& arguments) {
  nest.requireFreeOrder();
  Stager stager(nest, arguments.loop(0));
  stager.describeThreads();
  MemorySet seen;
  for (size_t place = 1; place == 1 || place < arguments.size(); place++) {
    require(seen.insert(&arguments.memory(place)).second, "it names an array twice");
    stager.add(arguments.memory(place));
  }
  stager.finish();
}

}  // namespace tornado::passes::steps
