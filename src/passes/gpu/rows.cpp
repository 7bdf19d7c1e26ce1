#include "passes/gpu/rows.h"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/clone.h"
#include "passes/gpu/row_loops.h"
#include "passes/reduction.h"
#include "passes/specialize/jam.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Values = std::vector<Value*>;

constexpr int kSharedBytes = 48 << 10;
constexpr int64_t kLeastLength = 32;
constexpr int64_t kUnknownSize = 1024;
constexpr int kMaxResidentWeight = 6000;

// How a team covers a stretch of a row: each member takes `runs` runs of `width` elements, a team's worth apart.
struct Layout {
  int width = 1;
  int runs = 1;

  int elements() const { return width * runs; }
};

// The elements of a row that a loop reaches through one subscript.
struct Stretch {
  const ir::Memory* memory;
  Polynomial start;

  bool operator==(const Stretch&) const = default;
};

class RowSharer {
 public:
  RowSharer(Version& version, const Nest& nest, std::vector<RowLoop> loops)
      : version_(version), nest_(nest), loops_(std::move(loops)), written_(writtenIn(nest.loops[0]->body())) {}

  bool run(const GpuTraits& gpu) {
    if (!pays(gpu) || !assumeNotEmpty(version_, nest_) || !version_.assumeNoGrid() ||
        !version_.assume(version_.host(Lt, {nest_.counts[0], version_.i32(INT32_MAX - threads_)}))) {
      return false;
    }
    if (!makeResident()) chooseStreaming();
    if (stagedBytes() > kSharedBytes) return false;

    ir::Function& kernel = version_.kernel;
    kernel.body.ops.clear();
    Builder b(version_.module, kernel.body, nest_.loops[0]->location);
    Value* thread = b.threadIndex(LocalId, 0);
    member_ = named(modulo(b, thread, team_), "member");
    Value* team = quotient(b, thread, team_);
    staging_ = named(times(b, team, pitch()), "staging");
    Value* row = named(plus(b, times(b, b.threadIndex(GroupId, 0), threads_ / team_), team), nest_.indices[0]->name);
    b.inside(b.guard(b.apply(Ge, {row, nest_.loops[0]->operands[0]}))).append(Return);
    ValueMap replaced{{nest_.indices[0], row}};
    appendRow(b, replaced);
    b.append(Return);
    // A loop's result can be an earlier one's.
    for (auto& [original, value] : replaced) {
      while (replaced.contains(value)) value = replaced.at(value);
    }
    substitute(kernel.body.ops, replaced);

    kernel.schedule = ir::Schedule::FixedGroups;
    kernel.dimensions = 0;
    kernel.groupSize = threads_;
    version_.extent[0] = version_.divideUp(nest_.counts[0], threads_ / team_);
    remark(isResident_ ? "rows in registers" : "shared rows");
    return true;
  }

 private:
  int64_t sizeOf(const Value* count) { return version_.expected(count).value_or(kUnknownSize); }
  int pitch() const { return (team_ * layout_.elements()) + kRun; }

  // It pays if accesses run along the rows rather than across them, or if there are too few rows for their arithmetic.
  bool pays(const GpuTraits& gpu) {
    const Variance byRow(nest_.body(), nest_.indices);
    int along = 0;
    int across = 0;
    int mapWeight = 0;
    int chainWeight = 0;
    for (const RowLoop& row : loops_) {
      if (sizeOf(row.count) < kLeastLength) return false;
      mapWeight += weightOf(row.map);
      chainWeight += weightOf(row.chain);
      ir::walk(row.loop.op->body(), [&](const Op& op) {
        if (op.memory == nullptr || byRow.of(op.operands[0]) == 0 || row.variance.of(op.operands[0]) == 0) return;
        const auto stride = subscripts_.stride(op.operands[0], row.loop.counter, Jam::kAlongX, row.variance);
        (stride && stride->isConstant() ? along : across)++;
        isAligned_ &= stride != Polynomial::constant(1) || subscripts_.isMultiple(startOf(row, op), kRun);
      });
      isAligned_ &= row.loop.start->is(0);
    }
    constexpr int kThreadsToFill = 512;  // a multiprocessor
    constexpr int kHeavyMap = 8;
    isForArithmetic_ = along == 0;
    if (!isForArithmetic_) return along > across;
    return across == 0 && mapWeight > kHeavyMap * chainWeight && !loops_.empty() && knob("K_ARITH", 1) &&
           sizeOf(nest_.counts[0]) * knob("K_FILL", 2) <= int64_t{kThreadsToFill} * gpu.multiprocessors;
  }

  Polynomial startOf(const RowLoop& row, const Op& access) {
    return subscripts_.of(access.operands[0]).splitAt(row.loop.counter->id).first;
  }

  std::optional<Stretch> stretchOf(const RowLoop& row, const Op& op) {
    if (op.memory == nullptr ||
        !subscripts_.hasUnitStride(op.operands[0], row.loop.counter, Jam::kAlongX, row.variance))
      return std::nullopt;
    return Stretch{op.memory, startOf(row, op)};
  }

  void chooseStreaming() {
    const bool inOrder = !std::ranges::all_of(loops_, &RowLoop::isAssociative);
    int64_t length = INT32_MAX;
    for (const RowLoop& row : loops_) length = std::min(length, sizeOf(row.count));
    team_ = isForArithmetic_ ? knob("K_AT", 4) : inOrder ? knob("K_ST", 8) : kWarpThreads;
    layout_ = isForArithmetic_ ? Layout{1, knob("K_AU", 4)} : isAligned_ ? Layout{kRun, knob("K_SU", 4)} : Layout{1, 8};
    while (layout_.runs > 1 && (team_ * layout_.elements() > length || stagedBytes() > kSharedBytes / 2))
      layout_.runs /= 2;
    while (team_ * layout_.elements() > length) team_ /= 2;
  }

  // Decides whether the team takes the whole row at once, and which stretches it then keeps.
  bool makeResident() {
    const auto isAlike = [&](const RowLoop& row) { return row.count == loops_[0].count; };
    const std::optional<ir::Bits> length = version_.expected(loops_[0].count);
    if (!length || !isAligned_ || isForArithmetic_ || !std::ranges::all_of(loops_, isAlike)) return false;
    const int kFew = knob("K_RE", 32);
    const int kMost = 128;
    for (team_ = kRun; team_ < kWarpThreads && *length > int64_t{team_} * kFew;) team_ *= 2;
    layout_ = {kRun, static_cast<int>(*length / team_ / kRun)};
    if (*length % (int64_t{team_} * kRun) != 0 || layout_.elements() > kMost || stagedBytes() > kSharedBytes ||
        layout_.elements() * weightOf(nest_.body()) > kMaxResidentWeight * 2) {
      return false;
    }

    std::vector<std::pair<Stretch, const Op*>> accesses;
    for (const RowLoop& row : loops_) {
      for (const Op* op : row.map) {
        if (const auto stretch = stretchOf(row, *op)) accesses.emplace_back(*stretch, op);
      }
    }
    for (const auto& [stretch, op] : accesses) {
      const auto same = std::ranges::count(accesses, stretch, &std::pair<Stretch, const Op*>::first);
      std::ptrdiff_t all = 0;
      ir::walk(nest_.loops[0]->body(), [&](const Op& other) { all += other.memory == op->memory ? 1 : 0; });
      const bool isWritten = written_.contains(op->memory);
      if (same < 2 || (isWritten && (same != all || op->memory->element.isNarrow()))) continue;
      if (std::ranges::count(kept_, stretch, &Kept::stretch) == 0) kept_.push_back({stretch});
      if (op->code == Store) std::ranges::find(kept_, stretch, &Kept::stretch)->lastStore = op;
    }
    isResident_ = !kept_.empty();
    if (isResident_) version_.assumeConstant(loops_[0].count);
    return isResident_;
  }

  int stagedBytes() const {
    std::map<std::pair<size_t, ir::Scalar>, int> slots;
    for (const RowLoop& row : loops_) {
      for (size_t i = 0; !row.isAssociative && i < row.inputs.size(); i++)
        slots[{i, row.inputs[i]->type.scalar}] = row.inputs[i]->type.bytes();
    }
    int bytes = 0;
    for (const auto& [slot, size] : slots) bytes += size * pitch() * (threads_ / team_);
    return bytes;
  }

  // Every member repeats the code around the loops, but only one stores.
  void appendRow(Builder& b, ValueMap& replaced) {
    auto row = loops_.begin();
    for (Op* op : nest_.body()) {
      if (op->code == Loop) {
        const Values carried = appendLoop(b, *row);
        for (size_t i = 0; i < op->results.size(); i++) replaced[op->results[i]] = carried[row->loop.resultSources[i]];
        ++row;
      } else if (op->code == Store) {
        b.append(WarpBarrier);
        Op* leader = b.guard(b.apply(Eq, {member_, b.i32(0)}));
        leader->body().ops.push_back(op);
        b.inside(leader).breakTo(leader);
        b.append(WarpBarrier);
      } else if (!op->isTerminator()) {
        b.region->ops.push_back(op);
      }
    }
  }

  Values appendLoop(Builder& b, const RowLoop& row) {
    b.location = row.loop.op->location;
    if (ordersMemory(row)) b.append(WarpBarrier);
    Values carried;
    for (const SimpleLoop::Carried& value : row.loop.carried)
      carried.push_back(row.isAssociative ? identityOf(b, value.next->op->code, value.next->type) : value.initial);
    if (isResident_) {
      carried = appendStretch(b, row, layout_, b.i32(0), nullptr, carried);
    } else {
      const int span = team_ * layout_.elements();
      Value* count = version_.inKernel(row.count, "length");
      Fold whole(b, quotient(b, count, span), carried, 1);
      carried = whole.end(
          appendStretch(whole.body, row, layout_, times(whole.body, whole.counter, span), nullptr, whole.carried));
      if (!version_.assumeMultiple(row.count, span)) carried = appendRemainder(b, row, count, span, carried);
    }
    if (ordersMemory(row)) b.append(WarpBarrier);
    for (size_t i = 0; row.isAssociative && i < carried.size(); i++) {
      const SimpleLoop::Carried& value = row.loop.carried[i];
      for (int distance = team_ / 2; distance > 0; distance /= 2) {
        Value* other = b.module.addResult(*b.append(ShuffleXor, {carried[i], b.i32(distance)}), carried[i]->type);
        carried[i] = b.apply(value.next->op->code, {carried[i], other});
      }
      carried[i] = b.apply(value.next->op->code, {value.initial, carried[i]});
    }
    return carried;
  }

  // Whether the loop stores what another member may read or write elsewhere in the row.
  bool ordersMemory(const RowLoop& row) const {
    return std::ranges::any_of(writtenIn(row.loop.op->body()), [&](const ir::Memory* memory) {
      return std::ranges::none_of(kept_, [&](const Kept& kept) { return kept.stretch.memory == memory; });
    });
  }

  Values appendRemainder(Builder& b, const RowLoop& row, Value* count, int span, const Values& carried) {
    Value* left = modulo(b, count, span);
    Fold rest(b, quotient(b, plus(b, left, team_ - 1), team_), carried, 1);
    Value* done = times(rest.body, rest.counter, team_);
    Value* first = plus(rest.body, rest.body.sub(count, left), done);
    Value* present = rest.body.apply(Min, {rest.body.sub(left, done), b.i32(team_)});
    return rest.end(appendStretch(rest.body, row, {}, first, present, rest.carried));
  }

  // If `present` is given, only that many members have an element.
  Values appendStretch(Builder& b, const RowLoop& row, Layout layout, Value* first, Value* present, Values carried) {
    Op* guard = b.append(If, {present != nullptr ? b.apply(Lt, {member_, present}) : b.boolean(true)});
    Builder guarded = b.inside(guard);
    b.inside(guard, 1).breakTo(guard, carried);
    Builder& map = present != nullptr ? guarded : b;
    if (present == nullptr) b.region->ops.pop_back();

    Jam jam(row.variance, layout.elements(), 1);
    Value* own = times(map, member_, layout.width);
    const auto offsetOf = [&](Jam::Lane lane) {
      return (lane.x / layout.width * layout.width * team_) + (lane.x % layout.width);
    };
    Value* start = plus(map, plus(map, first, own), version_.inKernel(row.loop.start, "start"));
    jam.set(row.loop.counter, [&](Jam::Lane lane) { return plus(map, start, offsetOf(lane)); });
    appendMap(map, row, jam);
    for (const Jam::Lane lane : jam.lanesOf(Jam::kAlongX)) {
      Values inputs;
      for (Value* input : row.inputs) inputs.push_back(jam.at(input, lane));
      if (row.isAssociative) carried = appendChain(map, row, inputs, carried);
      for (size_t i = 0; !row.isAssociative && i < inputs.size(); i++)
        map.store(stageFor(row, i), plus(map, plus(map, staging_, own), offsetOf(lane)), inputs[i]);
    }
    if (present != nullptr) {
      map.breakTo(guard, carried);
      for (Value*& value : carried) value = b.module.addResult(*guard, value->type);
    }
    if (row.isAssociative) return carried;

    b.append(WarpBarrier);
    const int step = present != nullptr ? 1 : kRun;
    Fold fold(b, present != nullptr ? present : b.i32(team_ * layout.elements() / kRun), carried,
              present != nullptr ? 1 : knob("K_CU", 16));
    carried = fold.carried;
    Value* place = plus(fold.body, staging_, times(fold.body, fold.counter, step));
    for (int element = 0; element < step; element++) {
      Values inputs;
      for (size_t i = 0; i < row.inputs.size(); i++)
        inputs.push_back(fold.body.load(stageFor(row, i), plus(fold.body, place, element)));
      carried = appendChain(fold.body, row, inputs, carried);
    }
    carried = fold.end(carried);
    b.append(WarpBarrier);
    return carried;
  }

  void appendMap(Builder& b, const RowLoop& row, Jam& jam) {
    for (Op* op : row.map) {
      const std::optional<Stretch> stretch = stretchOf(row, *op);
      const auto kept = stretch ? std::ranges::find(kept_, *stretch, &Kept::stretch) : kept_.end();
      if (kept == kept_.end()) {
        jam.append(b, {{op}});
      } else if (op->code == Load && !kept->values.empty()) {
        jam.set(op->result(), [&](Jam::Lane lane) { return kept->values[lane.x]; });
      } else {
        if (op->code == Load || op == kept->lastStore) jam.append(b, {{op}});
        kept->values.clear();
        for (const Jam::Lane lane : jam.lanesOf(Jam::kAlongX))
          kept->values.push_back(jam.at(op->code == Load ? op->result() : op->operands[1], lane));
      }
    }
  }

  static Values appendChain(Builder& b, const RowLoop& row, const Values& inputs, const Values& carried) {
    Cloner cloner{b.module};
    for (size_t i = 0; i < inputs.size(); i++) cloner.values[row.inputs[i]] = inputs[i];
    for (size_t i = 0; i < carried.size(); i++) cloner.values[row.loop.carried[i].argument] = carried[i];
    cloner.append(*b.region, row.chain);
    Values next;
    for (const SimpleLoop::Carried& value : row.loop.carried) next.push_back(lookUp(cloner.values, value.next));
    return next;
  }

  ir::Memory* stageFor(const RowLoop& row, size_t input) {
    const ir::Type type = row.inputs[input]->type;
    ir::Memory*& stage = stages_[{input, type.scalar}];
    if (stage == nullptr)
      stage = version_.module.newMemory("staged", type, ir::Space::Shared, pitch() * (threads_ / team_));
    return stage;
  }

  struct Kept {
    Stretch stretch;
    const Op* lastStore = nullptr;  // the others need not reach memory
    Values values;                  // by lane
  };

  Version& version_;
  const Nest& nest_;
  const std::vector<RowLoop> loops_;
  const MemorySet written_;
  Subscripts subscripts_;
  bool isAligned_ = true;
  bool isForArithmetic_ = false;
  bool isResident_ = false;
  int threads_ = knob("K_RT", 64);
  int team_ = 1;
  Layout layout_;
  std::vector<Kept> kept_;
  std::map<std::pair<size_t, ir::Scalar>, ir::Memory*> stages_;
  Value* member_ = nullptr;
  Value* staging_ = nullptr;  // where the team's part of each stage starts
};

}  // namespace

bool shareRows(Version& version, const Nest& nest, const GpuTraits& gpu, bool mayReassociate) {
  std::optional<std::vector<RowLoop>> loops = splitRowLoops(version, nest, mayReassociate);
  return loops && RowSharer(version, nest, std::move(*loops)).run(gpu);
}

}  // namespace tornado::passes
