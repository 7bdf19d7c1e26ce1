#include "passes/gpu/rows.h"

#include <algorithm>
#include <utility>

#include "passes/arithmetic/fast_math.h"
#include "passes/gpu/row_kernel.h"
#include "passes/rewriting/jam.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using Kind = RowPlan::Kind;

constexpr int kGroupThreads = 256;
constexpr int kSmallTeam = 8;  // whose runs fill a cache line
constexpr int kStagingBytes = 40 << 10;
constexpr int64_t kLeastLength = 32;
constexpr int64_t kUnknownSize = 1024;

class Planner {
 public:
  Planner(Version& version, const Nest& nest, const std::vector<RowLoop>& loops, const GpuTraits& gpu)
      : version_(version), nest_(nest), loops_(loops), gpu_(gpu) {
    const Variance byRow(nest.body(), nest.indices);
    for (const RowLoop& row : loops) {
      length_ = std::min(length_, sizeOf(row.count));
      mapWeight_ += weightOf(row.map);
      chainWeight_ += weightOf(row.chain);
      int bytes = 0;
      for (const Value* input : row.inputs) bytes += input->type.bytes();
      if (!row.isAssociative) stagedBytes_ = std::max(stagedBytes_, bytes);
      isAligned_ &= row.loop.start->is(0);
      ir::walk(row.loop.op->body(), [&](const Op& op) { classify(row, op, byRow); });
    }
  }

  std::optional<RowPlan> choose() {
    if (loops_.empty() || length_ < kLeastLength) return std::nullopt;
    if (along_ == 0) return across_ == 0 ? forArithmetic() : std::nullopt;
    if (along_ <= across_) return std::nullopt;
    const std::optional<RowPlan> plan = resident();
    return plan ? plan : streaming();
  }

 private:
  int64_t sizeOf(const Value* count) const { return version_.expected(count).value_or(kUnknownSize); }
  bool fits(const RowPlan& plan) const { return plan.rows * (plan.span() + kRun) * stagedBytes_ <= kStagingBytes; }

  void classify(const RowLoop& row, const Op& op, const Variance& byRow) {
    if (op.memory == nullptr || row.variance.of(op.operands[0]) == 0) return;
    if (byRow.of(op.operands[0]) == 0) {
      common_++;
      return;
    }
    const auto stride = subscripts_.stride(op.operands[0], row.loop.counter, Jam::kAlongX, row.variance);
    (stride && stride->isConstant() ? along_ : across_)++;
    if (const auto stretch = stretchOf(row, op, subscripts_))
      isAligned_ &= subscripts_.isMultiple(stretch->start, kRun);
  }

  RowPlan shortened(RowPlan plan) const {
    while (plan.runs > 1 && (plan.span() > length_ || !fits(plan))) plan.runs /= 2;
    return plan;
  }

  // No loop reads along its own row. Teams pay only if the rows are too few to fill the GPU.
  std::optional<RowPlan> forArithmetic() const {
    constexpr int kRows = 128;
    constexpr int kTeam = 4;
    constexpr int kFewRows = 256;  // for a multiprocessor
    constexpr int kHeavyMap = 16;
    if (mapWeight_ > kHeavyMap * chainWeight_ && sizeOf(nest_.counts[0]) <= int64_t{kFewRows} * gpu_.multiprocessors) {
      RowPlan plan = shortened({Kind::Arithmetic, std::min(kRows, gpu_.groupThreads / kTeam), kTeam, kRun, 8});
      if (fits(plan)) return plan;
    }
    const int rows = length_ >= kGroupThreads ? kGroupThreads : kRows;
    if (common_ == 0 || length_ < rows) return std::nullopt;
    return RowPlan{Kind::Arithmetic, rows, 1, kRun, rows / kRun};
  }

  RowPlan streaming() const {
    constexpr int kElements = 16;
    constexpr int kGroupsToFill = 2;  // a multiprocessor
    // The more rows a group has, the more share what it stages, or fetches once for all.
    const bool wantsManyRows = stagedBytes_ > 0 || common_ > 0;
    const int team = wantsManyRows || length_ < int64_t{kWarpThreads} * kRun ? kSmallTeam : kWarpThreads;
    const int rows = kGroupThreads / team;
    // Few groups must each have more in flight.
    const int elements = sizeOf(nest_.counts[0]) < int64_t{rows} * kGroupsToFill * gpu_.multiprocessors && wantsManyRows
                             ? 2 * kElements
                             : kElements;
    const int width = isAligned_ ? kRun : 1;
    return shortened({Kind::Streaming, rows, team, width, elements / width});
  }

  std::optional<RowPlan> resident() {
    constexpr int kFewElements = 32;
    constexpr int kMostElements = 128;
    constexpr int kMaxWeight = 12000;
    const auto isAlike = [&](const RowLoop& row) { return row.count == loops_[0].count; };
    if (!version_.expected(loops_[0].count) || !isAligned_ || !std::ranges::all_of(loops_, isAlike))
      return std::nullopt;
    RowPlan plan{.kind = Kind::Resident, .team = kSmallTeam, .width = kRun, .kept = stretchesToKeep()};
    while (plan.team < kWarpThreads && length_ > int64_t{plan.team} * kFewElements) plan.team *= 2;
    const int64_t elements = length_ / plan.team;
    if (plan.kept.empty() || length_ % (int64_t{plan.team} * kRun) != 0 || elements > kMostElements ||
        elements * weightOf(nest_.body()) > kMaxWeight) {
      return std::nullopt;
    }
    plan.runs = static_cast<int>(elements / kRun);
    plan.rows = kGroupThreads / plan.team;
    while (!fits(plan) && plan.rows * plan.team > kWarpThreads) plan.rows /= 2;
    if (!fits(plan)) return std::nullopt;
    version_.assumeConstant(loops_[0].count);
    return plan;
  }

  // Those that are visited twice. If the memory is written, it must be reached in no other way.
  std::vector<RowPlan::Kept> stretchesToKeep() {
    using Access = std::pair<Stretch, const Op*>;
    std::vector<Access> accesses;
    for (const RowLoop& row : loops_) {
      for (const Op* op : row.map) {
        if (const auto stretch = stretchOf(row, *op, subscripts_)) accesses.emplace_back(*stretch, op);
      }
    }
    const ir::Region& body = nest_.loops[0]->body();
    const MemorySet written = writtenIn(body);
    std::vector<RowPlan::Kept> kept;
    for (const auto& [stretch, op] : accesses) {
      const auto same = std::ranges::count(accesses, stretch, &Access::first);
      std::ptrdiff_t all = 0;
      ir::walk(body, [&](const Op& other) { all += other.memory == op->memory ? 1 : 0; });
      if (same < 2 || (written.contains(op->memory) && (same != all || op->memory->element.isNarrow()))) continue;
      if (std::ranges::count(kept, stretch, &RowPlan::Kept::stretch) == 0) kept.push_back({stretch});
      if (op->code == ir::Opcode::Store) std::ranges::find(kept, stretch, &RowPlan::Kept::stretch)->lastStore = op;
    }
    return kept;
  }

  Version& version_;
  const Nest& nest_;
  const std::vector<RowLoop>& loops_;
  const GpuTraits& gpu_;
  Subscripts subscripts_;
  int64_t length_ = INT32_MAX;  // of the shortest loop
  int mapWeight_ = 0;
  int chainWeight_ = 0;
  int stagedBytes_ = 0;  // for an element
  bool isAligned_ = true;
  // Accesses that move with a loop's counter: along the row, in another way, and alike in all rows.
  int along_ = 0;
  int across_ = 0;
  int common_ = 0;
};

}  // namespace

bool shareRows(Version& version, const Nest& nest, const GpuTraits& gpu, bool mayReassociate) {
  using enum ir::Opcode;
  const std::optional<std::vector<RowLoop>> loops = splitRowLoops(version, nest, mayReassociate);
  const std::optional<RowPlan> plan = loops ? Planner(version, nest, *loops, gpu).choose() : std::nullopt;
  if (!plan || !assumeNotEmpty(version, nest) || !version.assumeNoGrid() ||
      !version.assume(version.host(Lt, {nest.counts[0], version.i32(INT32_MAX - plan->rows)}))) {
    return false;
  }
  // The first step is fetched before the loop's test.
  for (const RowLoop& row : *loops) {
    if (!version.assume(version.host(Ge, {row.count, version.i32(plan->span())}))) return false;
  }
  writeRowKernel(version, nest, *loops, *plan);
  if (version.kernel.groupSize > gpu.groupThreads || !fitsSharedMemory(version.kernel, gpu)) return false;
  remark(plan->kind == Kind::Resident ? "rows in registers" : plan->team > 1 ? "shared rows" : "common operands");
  for (const RowLoop& row : *loops) {
    if (plan->team > 1 && row.needsFastMath) adviseFastMath("reordering", row.chain.front()->location);
  }
  return true;
}

}  // namespace tornado::passes
