// The two kernels of a reduction. Each group takes a contiguous share of the iterations; each thread runs the loop's
// body on an accumulator of its own; warps combine those by shuffles; a second kernel combines the groups.
#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "passes/arithmetic/fast_math.h"
#include "passes/outline/outline.h"
#include "passes/reductions/reduction.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Memory;
using ir::Op;
using ir::Opcode;
using ir::Value;
using enum ir::Opcode;

constexpr int kWarpSize = 32;
constexpr int kMaxGroups = 1024;

Value* combined(Builder& b, Opcode combine, Value* earlier, Value* later) {
  return isComparison(combine) ? b.select(b.apply(combine, {later, earlier}), later, earlier)
                               : b.apply(combine, {earlier, later});
}

// A comparison cannot tell 0.0 from -0.0, and keeps the first or the last that it meets. Threads interleave their
// iterations, so a second reduction finds that zero: as the least or greatest of its iteration and sign, in an int.
Value* rankOfZero(Builder& b, Value* zero, Value* iteration) {
  const ir::Type bits = zero->type.isWide() ? ir::kI64 : ir::kI32;
  Value* sign = b.select(b.apply(Lt, {b.apply(Bitcast, bits, {zero}), b.zero(bits)}), b.i32(1), b.i32(0));
  return b.add(b.add(b.add(iteration, iteration), sign), b.i32(INT32_MIN));
}

Value* withSignOfRank(Builder& b, Value* total, Value* rank) {
  Value* zero = b.zero(total->type);
  Value* isNegative = b.apply(Ne, {b.apply(And, {rank, b.i32(1)}), b.i32(0)});
  return b.select(b.apply(Eq, {total, zero}), b.select(isNegative, b.apply(Neg, {zero}), zero), total);
}

struct Share {
  Opcode combine;
  Value* value;
};

// Leaves each warp's totals in shared memory, for groupTotal().
std::vector<Memory*> reduceWarps(Builder& b, const std::vector<Share>& shares, int groupSize) {
  std::vector<Memory*> totals;
  std::vector<Value*> values;
  const int lanes = std::min(kWarpSize, groupSize);
  for (auto [combine, value] : shares) {
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
      value = combined(b, combine, value,
                       b.module.addResult(*b.append(ShuffleDown, {value, b.i32(distance)}), value->type));
    }
    values.push_back(value);
    totals.push_back(b.module.newMemory("warp_totals", value->type, ir::Space::Shared, groupSize / lanes));
  }
  Value* thread = b.threadIndex(LocalId, 0);
  Op* leader = b.guard(b.apply(Eq, {b.apply(And, {thread, b.i32(kWarpSize - 1)}), b.i32(0)}));
  Builder lead = b.inside(leader);
  for (size_t i = 0; i < values.size(); i++)
    lead.store(totals[i], lead.apply(Div, {thread, b.i32(kWarpSize)}), values[i]);
  lead.breakTo(leader);
  b.append(Barrier);
  return totals;
}

Value* groupTotal(Builder& b, Opcode combine, Memory* warpTotals) {
  Value* total = b.load(warpTotals, b.i32(0));
  for (int warp = 1; warp < warpTotals->length; warp++)
    total = combined(b, combine, total, b.load(warpTotals, b.i32(warp)));
  return total;
}

class ReductionKernels {
 public:
  ReductionKernels(ir::Module& module, std::vector<Reduction> reductions, ReductionShape shape)
      : module_(module), shape_(shape), reductions_(std::move(reductions)) {
    for (const Reduction& reduction : reductions_)
      addTotal(reduction.memory->name, reduction.memory->element, reduction.combine);
    for (size_t i = 0; i < reductions_.size(); i++) {
      const Opcode combine = reductions_[i].combine;
      if (!isComparison(combine)) continue;
      rankOf_[i] = totals_.size();
      addTotal(reductions_[i].memory->name + "_zero", ir::kI32, combine == Lt || combine == Gt ? Min : Max);
    }
  }

  void rewrite(ir::Region& host, size_t position) {
    Op& launch = *host.ops[position];
    ir::Function& kernel = module_.kernels[launch.get<attr::Launch>().kernel];
    reduceIterations(kernel);
    ir::Region replacement;
    Builder outer(module_, replacement, launch.location);
    Op* nonEmpty = outer.guard(outer.apply(Gt, {launch.operands[0], outer.i32(0)}));
    Builder b = outer.inside(nonEmpty);
    const int iterationsPerGroup = kernel.keepsIterationsApart ? shape_.groupSize : shape_.iterationsPerGroup;
    Value* wanted = b.add(b.apply(Div, {b.sub(launch.operands[0], b.i32(1)), b.i32(iterationsPerGroup)}), b.i32(1));
    Value* groups = launch.operands[0] = b.apply(Min, {wanted, b.i32(kMaxGroups)});
    groups->name = groups->isConstant() ? "" : "groups";
    b.region->ops.push_back(&launch);
    ir::Function& second = outlineKernel(b, combineGroups(groups, launch.location), {b.i32(1), b.i32(1), b.i32(1)});
    second.name += ".combine";
    for (ir::Function* function : {&kernel, &second}) {
      function->mapping = ir::Mapping::FixedGroups;
      function->dimensions = 0;
      function->groupSize = shape_.groupSize;
      listBuffers(*function);
    }
    b.breakTo(nonEmpty);
    host.ops.erase(host.ops.begin() + position);
    host.ops.insert(host.ops.begin() + position, replacement.ops.begin(), replacement.ops.end());
  }

 private:
  struct Total {
    std::string name;
    Opcode combine;
    Memory* partials;  // one for each group
  };

  void addTotal(const std::string& name, ir::Type type, Opcode combine) {
    totals_.push_back({name, combine, module_.newMemory(name + "_partials", type, ir::Space::Temporary, kMaxGroups)});
  }

  Memory* newAccumulator(Builder& b, const Total& total) {
    Memory* accumulator = module_.newMemory(total.name + "_own", total.partials->element, ir::Space::Private, 1);
    b.store(accumulator, b.i32(0), identityOf(b, total.combine, accumulator->element));
    return accumulator;
  }

  std::vector<Memory*> newAccumulators(Builder& b) {
    std::vector<Memory*> accumulators;
    accumulators.reserve(totals_.size());
    for (const Total& total : totals_) accumulators.push_back(newAccumulator(b, total));
    return accumulators;
  }

  void accumulate(Builder& b, size_t total, Memory* memory, Value* index, Value* value) const {
    b.store(memory, index, combined(b, totals_[total].combine, b.load(memory, index), value));
  }

  // Appends the loop's body, which then works on the accumulators.
  void appendIteration(Builder& b, Op& iteration, Value* number, const std::vector<Memory*>& accumulators) {
    std::vector<Memory*> cells = accumulators;
    for (size_t i = 0; i < reductions_.size(); i++) {
      if (rankOf_.contains(i)) cells[i] = newAccumulator(b, totals_[i]);
      walkFrom(iteration, [&](Op& op) {
        if (op.memory != reductions_[i].memory || op.operands[0] != reductions_[i].index) return;
        op.memory = cells[i];
        op.operands[0] = b.i32(0);
      });
      allowFusingInto(*cells[i], iteration);
    }
    b.region->ops.push_back(&iteration);
    for (const auto& [i, rank] : rankOf_) {
      Value* best = b.load(cells[i], b.i32(0));
      accumulate(b, i, accumulators[i], b.i32(0), best);
      accumulate(b, rank, accumulators[rank], b.i32(0),
                 b.select(b.apply(Eq, {best, b.zero(best->type)}), rankOfZero(b, best, number),
                          identityOf(b, totals_[rank].combine, ir::kI32)));
    }
  }

  std::vector<Share> sharesOf(Builder& b, const std::vector<Memory*>& accumulators) const {
    std::vector<Share> shares;
    shares.reserve(accumulators.size());
    for (size_t i = 0; i < accumulators.size(); i++)
      shares.push_back({totals_[i].combine, b.load(accumulators[i], b.i32(0))});
    return shares;
  }

  void reduceIterations(ir::Function& kernel) {
    Op& parallel = *std::exchange(kernel.body.ops, {})[0];
    Builder b(module_, kernel.body, parallel.location);
    const std::vector<Memory*> accumulators = newAccumulators(b);

    Value* count = parallel.operands[0];
    Value* group = b.threadIndex(GroupId, 0);
    Value* rounds = b.add(
        b.apply(Div, {b.sub(count, b.i32(1)), b.mul(b.threadIndex(GroupCount, 0), b.i32(shape_.groupSize))}), b.i32(1));
    Value* size = b.mul(rounds, b.i32(shape_.groupSize));
    Value* first = b.mul(group, size);
    LoopBody body = beginCountedLoop(b, b.threadIndex(LocalId, 0), b.apply(Min, {size, b.sub(count, first)}));
    Value* index = body.builder.add(first, body.counter);
    index->op->markSafe();
    index->name = parallel.body().arguments[0]->name;
    substitute(parallel.body().ops, {{parallel.body().arguments[0], index}});
    for (Op* jump : jumpsTo(parallel, Continue)) jump->become(Break);
    parallel.become(Block);
    parallel.operands.clear();
    parallel.body().arguments.clear();
    appendIteration(body.builder, parallel, index, accumulators);
    endCountedLoop(body, b.i32(shape_.groupSize));
    const std::vector<Op*> checks = deferChecks(b, *body.loop, body.counter);

    std::vector<Share> shares = sharesOf(b, accumulators);
    if (!checks.empty()) shares.push_back({Min, body.loop->results[0]});
    const std::vector<Memory*> totals = reduceWarps(b, shares, shape_.groupSize);
    if (!checks.empty()) reportEarliestFault(b, *body.loop, checks, groupTotal(b, Min, totals.back()));
    Op* leader = b.guard(b.apply(Eq, {b.threadIndex(LocalId, 0), b.i32(0)}));
    Builder lead = b.inside(leader);
    for (size_t i = 0; i < totals_.size(); i++)
      lead.store(totals_[i].partials, group, groupTotal(lead, totals_[i].combine, totals[i]));
    lead.breakTo(leader);
    b.append(Return);
  }

  // A group's threads interleave their iterations, so its first thread to fault may not be the JVM's. A failed check
  // therefore only leaves the loop, with (counter, site, first, second), and the group finds the earliest.
  std::vector<Op*> deferChecks(Builder& b, Op& loop, Value* counter) {
    std::vector<Op*> checks;
    if (!containsOp(loop, Check)) return checks;
    for (const char* name : {"failed_at", "failed_site", "failed_first", "failed_second"})
      module_.addResult(loop, ir::kI32, name);
    jumpsTo(loop, Break)[0]->operands = {b.i32(INT32_MAX), b.i32(-1), b.i32(0), b.i32(0)};
    const auto visit = [&](const auto& self, ir::Region& region) -> void {
      for (Op* op : std::exchange(region.ops, {})) {
        for (ir::Region& nested : op->regions) self(self, nested);
        if (op->code != Check) {
          region.ops.push_back(op);
          continue;
        }
        Builder at(module_, region, op->location);
        at.inside(at.guard(at.negate(op->operands[0])))
            .breakTo(&loop, {counter, b.i32(op->get<attr::Fault>().site), op->operands[1], op->operands[2]});
        checks.push_back(op);
      }
    };
    visit(visit, loop.body());
    return checks;
  }

  static void reportEarliestFault(Builder& b, const Op& loop, const std::vector<Op*>& checks, Value* earliest) {
    Op* isEarliest = b.guard(b.apply(Eq, {loop.results[0], earliest}));
    Builder inside = b.inside(isEarliest);
    for (Op* check : checks) {
      check->operands = {inside.apply(Ne, {loop.results[1], b.i32(check->get<attr::Fault>().site)}), loop.results[2],
                         loop.results[3]};
      inside.region->ops.push_back(check);
    }
    inside.breakTo(isEarliest);
  }

  std::vector<Op*> combineGroups(Value* groups, const ir::Location* location) {
    ir::Region region;
    Builder b(module_, region, location);
    const std::vector<Memory*> accumulators = newAccumulators(b);
    LoopBody body = beginCountedLoop(b, b.threadIndex(LocalId, 0), groups);
    for (size_t i = 0; i < totals_.size(); i++)
      accumulate(body.builder, i, accumulators[i], b.i32(0), body.builder.load(totals_[i].partials, body.counter));
    endCountedLoop(body, b.i32(shape_.groupSize));
    const std::vector<Memory*> totals = reduceWarps(b, sharesOf(b, accumulators), shape_.groupSize);
    Op* leader = b.guard(b.apply(Eq, {b.threadIndex(LocalId, 0), b.i32(0)}));
    Builder lead = b.inside(leader);
    for (size_t i = 0; i < reductions_.size(); i++) {
      Value* total = groupTotal(lead, totals_[i].combine, totals[i]);
      if (const auto rank = rankOf_.find(i); rank != rankOf_.end())
        total = withSignOfRank(lead, total, groupTotal(lead, totals_[rank->second].combine, totals[rank->second]));
      accumulate(lead, i, reductions_[i].memory, reductions_[i].index, total);
    }
    lead.breakTo(leader);
    b.append(Return);
    return region.ops;
  }

  ir::Module& module_;
  ReductionShape shape_;
  std::vector<Reduction> reductions_;
  std::vector<Total> totals_;  // one for each reduction, and then the ranks
  std::map<size_t, size_t> rankOf_;
};

void lowerIn(ir::Module& module, ir::Region& host, const std::vector<Reduction>& reductions, ReductionShape shape) {
  for (size_t i = host.ops.size(); i-- > 0;) {
    for (ir::Region& nested : host.ops[i]->regions) lowerIn(module, nested, reductions, shape);
    if (host.ops[i]->code != Launch) continue;
    std::vector<Reduction> own = reductionsOf(module.kernels[host.ops[i]->get<attr::Launch>().kernel], reductions);
    if (!own.empty()) ReductionKernels(module, std::move(own), shape).rewrite(host, i);
  }
}

}  // namespace

Value* identityOf(Builder& b, Opcode combine, ir::Type type) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  // Converting saturates, and -0.0 is the float that adds nothing even to -0.0.
  double value = -0.0;
  if (combine == Mul || combine == And) value = combine == Mul ? 1 : -1;
  if (combine == Min || combine == Lt || combine == Le) value = kInfinity;
  if (combine == Max || combine == Gt || combine == Ge) value = -kInfinity;
  return b.convert(b.module.constant(ir::kF64, ir::bitsOf(value)), type);
}

std::vector<Reduction> reductionsOf(const ir::Function& kernel, const std::vector<Reduction>& all) {
  std::vector<Reduction> own;
  std::ranges::copy_if(all, std::back_inserter(own),
                       [&](const Reduction& reduction) { return reduction.loop == kernel.body.ops[0]; });
  return own;
}

void copyReductions(const ir::Function& from, const ir::Function& to, std::vector<Reduction>& all) {
  for (const Reduction& reduction : reductionsOf(from, all)) all.emplace_back(reduction).loop = to.body.ops[0];
}

void lowerReductions(ir::Module& module, const std::vector<Reduction>& reductions, ReductionShape shape) {
  lowerIn(module, module.entry.body, reductions, shape);
}

}  // namespace tornado::passes
