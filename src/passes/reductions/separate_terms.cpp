#include "passes/reductions/separate_terms.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "passes/outline/outline.h"
#include "passes/reductions/combine.h"
#include "passes/reductions/parallel_box.h"
#include "passes/reductions/workload.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/replace.h"
#include "support/remarks.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

constexpr double kLeastLoads = 32;  // in an iteration
constexpr int64_t kMostTerms = 1 << 22;

class Separator {
 public:
  explicit Separator(Version& version) : version_(version) {}

  bool storeTerms(ReductionTarget target) {
    target.copyBytes = 0;
    const Workload workload = surveyWorkload(version_, target);
    const std::optional<ParallelBox> nest =
        workload.loopedLoads >= kLeastLoads ? makeParallelBox(version_, version_.kernel) : std::nullopt;
    if (!nest || !reducesOnlyTotalsOnce(*nest->loops[0]) || !assumeFewTerms(*nest)) return false;

    ir::Region start;
    Builder b(version_.module, start, nest->loops[0]->location);
    Value* number = b.i32(0);
    for (size_t d = nest->depth(); d-- > 0;)
      number = plus(b, times(b, number, version_.inKernel(nest->counts[d], "count")), nest->indices[d]);
    const auto isUnsure = [](Op* op) { return !escapesFrom(*op).empty(); };
    const std::vector<Op*> certain(nest->body().begin(), std::ranges::find_if(nest->body(), isUnsure));
    replaceOps(b.module, nest->loops[0]->body(), [&](Builder& at, const Op& op) {
      if (op.code != Reduce) return false;
      const ir::Type type = op.operands[1]->type;
      ir::Memory* terms = b.module.newMemory(op.memory->name + "_terms", type, ir::Space::Temporary, capacity_);
      if (std::ranges::count(certain, &op) == 0) b.store(terms, number, identityOf(b, combineOf(op), type));
      at.store(terms, number, op.operands[1]);
      sites_.push_back({op.memory, version_.onHost(op.operands[0]), combineOf(op), terms});
      return true;
    });
    nest->body().insert(nest->body().begin(), start.ops.begin(), start.ops.end());
    remark("terms in a buffer");
    return true;
  }

  void launchReduction(Builder& host) const {
    ir::Region code;
    Builder b(host.module, code, host.location);
    Op* loop = b.append(Parallel, {count_});
    b.append(Return);
    Value* number = b.module.addArgument(*loop, ir::kI32, "term");
    Builder each = b.inside(loop);
    for (const Site& site : sites_)
      appendReduce(each, site.combine, site.memory, site.index, each.load(site.terms, number));
    each.continueTo(loop);
    outlineKernel(host, code.ops, {count_, b.i32(1), b.i32(1)}).dimensions = 1;
  }

 private:
  struct Site {
    ir::Memory* memory;
    Value* index;  // on the host
    ir::Opcode combine;
    ir::Memory* terms;
  };

  bool reducesOnlyTotalsOnce(const Op& parallel) {
    return !ir::contains(parallel, [&](const Op& op) {
      if (op.code == Reduce) return !op.memory->isGlobal() || version_.onHost(op.operands[0]) == nullptr;
      return op.code == Scan || ((op.code == Loop || op.code == For) && containsOp(op, Reduce));
    });
  }

  bool assumeFewTerms(const ParallelBox& nest) {
    Version& v = version_;
    const auto assumeItRuns = [&](Value* count) { return v.assume(v.host(Gt, {count, v.i32(0)})); };
    if (!std::ranges::all_of(nest.counts, assumeItRuns)) return false;
    Value* count = v.i64(1);
    for (Value* factor : nest.counts)
      count = v.host(Min, {v.host(Mul, {count, v.convert(factor, ir::kI64)}), v.i64(kMostTerms + 1)});
    const ir::Bits expected = v.expected(count).value_or(kMostTerms + 1);
    if (expected > kMostTerms) return false;
    capacity_ = static_cast<int32_t>(std::bit_ceil(static_cast<uint64_t>(expected)));
    count_ = v.convert(count, ir::kI32);
    return v.assume(v.host(Le, {count, v.i64(capacity_)}));
  }

  Version& version_;
  int32_t capacity_ = 0;
  Value* count_ = nullptr;  // on the host
  std::vector<Site> sites_;
};

void separateIn(ir::Module& module, ir::Region& region, Forecast& forecast, const ReductionTarget& target) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) {
      if (forecast.isLikely(*op, nested)) separateIn(module, nested, forecast, target);
    }
    region.ops.push_back(op);
    const ir::Function* kernel = op->code == Launch ? &module.kernels[op->get<attr::Launch>().kernel] : nullptr;
    if (kernel == nullptr || kernel->dimensions == 0 || kernel->keepsIterationsApart || !reducesOrScans(*kernel))
      continue;
    Version version(module, *op, forecast);
    Separator separator(version);
    if (!separator.storeTerms(target)) continue;
    region.ops.pop_back();
    std::ranges::copy(version.install(*op), std::back_inserter(region.ops));
    Op* choice = region.ops.back();
    Builder host(module, choice->body(), op->location);
    host.region->ops.pop_back();
    separator.launchReduction(host);
    host.breakTo(choice);
  }
}

}  // namespace

void separateTerms(ir::Module& module, const Expectation& expectation, const ReductionTarget& target) {
  Forecast forecast(module, expectation);
  separateIn(module, module.entry.body, forecast, target);
}

}  // namespace tornado::passes
