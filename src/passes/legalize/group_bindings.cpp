#include "passes/legalize/group_bindings.h"

#include <algorithm>
#include <bit>

#include "passes/analysis/subscripts.h"
#include "passes/analysis/variance.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes {
namespace {

using ir::Binding;
using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

bool waits(const Op& op) { return op.effect() == ir::Effect::Sync; }

// The loop, and those that are perfectly nested in it and bound alike.
std::vector<Op*> chainFrom(Op* loop, Binding binding) {
  std::vector<Op*> chain;
  for (; loop != nullptr && bindingOf(*loop) == binding; loop = soleLoopIn(loop->body())) chain.push_back(loop);
  return chain;
}

int64_t threadsOf(const std::vector<Op*>& chain) {
  int64_t threads = 1;
  for (const Op* loop : chain) threads = std::min<int64_t>(threads * constantCountOf(*loop).value_or(0), INT32_MAX);
  return threads;
}

// Where the work puts the counters together again, it gets the number that they are the digits of.
void findNumber(const std::vector<Op*>& chain, Value* number) {
  Subscripts subscripts;
  Polynomial whole;
  for (const Op* loop : chain) {
    whole = (whole * Polynomial::constant(constantCountOf(*loop).value_or(0))) + subscripts.of(ir::counterOf(*loop)) -
            subscripts.of(ir::beginOf(*loop));
  }
  ValueMap found;
  ir::walk(chain.back()->body(), [&](const Op& op) {
    if (op.code == Add && op.operands[1] == ir::counterOf(*chain.back()) && subscripts.of(op.result()) == whole)
      found[op.result()] = number;
  });
  substitute(chain.back()->body().ops, found);
}

// Gives each loop its digit of `number`, and appends the work that is in them.
void appendWork(Builder& b, const std::vector<Op*>& chain, Value* number, const std::vector<Value*>& counts,
                const std::vector<Value*>& begins) {
  ValueMap counters;
  for (size_t i = chain.size(); i-- > 0;) {
    Value* digit = number;
    if (i > 0 && counts[i]->isConstant() && std::has_single_bit(static_cast<uint64_t>(counts[i]->bits))) {
      digit = modulo(b, number, static_cast<int>(counts[i]->bits));
      number = quotient(b, number, static_cast<int>(counts[i]->bits));
    } else if (i > 0) {
      number = b.apply(Div, {digit, counts[i]});
      if (Op* division = number->producer(Div)) division->markSafe();
      digit = b.sub(digit, times(b, number, counts[i]));
    }
    counters[ir::counterOf(*chain[i])] = named(plus(b, digit, begins[i]), nameOf(*chain[i]));
  }
  for (const Op* loop : chain) {
    const std::span<Op* const> work = workOf(*loop).first(workOf(*loop).size() - (loop == chain.back() ? 0 : 1));
    substitute(work, counters);
    b.region->ops.insert(b.region->ops.end(), work.begin(), work.end());
  }
}

class Lowering {
 public:
  explicit Lowering(LoopNest& nest) : nest_(nest), version_(nest.version) {}

  void run() {
    const std::vector<Op*> groups = chainFrom(soleLoopIn(nest_.body()), Binding::Groups);
    require(!groups.empty(), "the outermost loop is not bound to groups");
    findThreads(groups.back()->body());
    require(threads_ > 0 && threads_ <= nest_.target.groupThreads, "a group would have no threads, or too many");

    std::vector<Value*> counts;
    std::vector<Value*> begins;
    Value* total = version_.i64(1);
    for (const Op* loop : groups) {
      Value* count = nest_.countOnHost(*loop);
      require(count != nullptr, "the host does not know how many groups there are");
      total = version_.host(Mul, {total, version_.convert(count, ir::kI64)});
      require(version_.assume(version_.host(Le, {total, version_.i64(INT32_MAX)})), "there would be too many groups");
      counts.push_back(version_.inKernel(count, "tiles"));
      begins.push_back(version_.inKernel(version_.onHost(ir::beginOf(*loop)), "first"));
    }
    ir::Region made;
    Builder b(nest_.module, made, groups.front()->location);
    Value* thread = named(b.threadIndex(LocalId, 0), "thread");
    appendWork(b, groups, b.threadIndex(GroupId, 0), counts, begins);
    nest_.replace(*groups.front(), made.ops);
    for (const std::vector<Op*>& chain : nests_) lowerThreads(chain, thread);
    requireUniformBarriers(thread);

    runAsGroups(version_, static_cast<int>(threads_), version_.convert(total, ir::kI32));
    version_.kernel.groupWidth = 0;
    require(fitsSharedMemory(version_.kernel, {.sharedBytes = nest_.target.sharedBytes}),
            "it needs more shared memory than a group has");
  }

 private:
  void findThreads(const ir::Region& region) {
    for (Op* op : region.ops) {
      require(op->code != Reduce && op->code != Scan, "a reduction's loops must be on the grid");
      if (op->code == For && bindingOf(*op) == Binding::Threads) {
        const std::vector<Op*>& chain = nests_.emplace_back(chainFrom(op, Binding::Threads));
        threads_ = std::max(threads_, threadsOf(chain));
        ir::walk(chain.back()->body(), [](const Op& part) {
          require(part.code != For || bindingOf(part) == Binding::Serial, "the bound loops are not perfectly nested");
          require(part.code != Reduce && part.code != Scan, "a reduction's loops must be on the grid");
        });
        continue;
      }
      require(op->code != For || bindingOf(*op) == Binding::Serial, "the bound loops are not perfectly nested");
      require(op->effect() != ir::Effect::Write || op->memory->space == ir::Space::Private,
              "all of a group's threads would make the same store");
      for (const ir::Region& nested : op->regions) findThreads(nested);
    }
  }

  void lowerThreads(const std::vector<Op*>& chain, Value* thread) {
    std::vector<Value*> counts;
    std::vector<Value*> begins;
    for (const Op* loop : chain) {
      counts.push_back(version_.i32(constantCountOf(*loop).value_or(0)));
      begins.push_back(ir::beginOf(*loop));
    }
    findNumber(chain, thread);
    ir::Region made;
    Builder b(nest_.module, made, chain.front()->location);
    if (threadsOf(chain) == threads_) {
      appendWork(b, chain, thread, counts, begins);
    } else {
      Guarded takesPart(b, b.apply(Lt, {thread, version_.i32(threadsOf(chain))}));
      appendWork(takesPart.body, chain, thread, counts, begins);
      takesPart.end();
    }
    nest_.replace(*chain.front(), made.ops);
  }

  void requireUniformBarriers(Value* thread) const {
    if (std::ranges::none_of(nest_.body().ops, [](const Op* op) { return ir::contains(*op, waits); })) return;
    std::vector<Op*> ops = nest_.body().ops;
    std::erase(ops, thread->op);
    const Variance variance(ops, {thread});
    ir::walk(nest_.body(), [&](const Op& op) {
      require(variance.ofControl(op) == 0 || !containsOp(op, Barrier), "only some threads would reach a barrier");
    });
  }

  LoopNest& nest_;
  Version& version_;
  std::vector<std::vector<Op*>> nests_;  // of loops that are bound to threads
  int64_t threads_ = 0;
};

}  // namespace

void lowerGroupBindings(LoopNest& nest) { Lowering(nest).run(); }

}  // namespace tornado::passes
