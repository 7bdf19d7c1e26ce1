#include "passes/schedule/steps/pipeline.h"

#include <algorithm>

#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/rewriting/replace.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

// Leaves the sum's later terms last, as they may become constants.
Value* addFirst(Builder& b, Value* term, Value* sum) {
  const Op* add = sum->producer(Add);
  if (add == nullptr || !add->is(&attr::Arithmetic::neverOverflows)) return plus(b, term, sum);
  return plus(b, addFirst(b, term, add->operands[0]), add->operands[1]);
}

class Pipeliner {
 public:
  Pipeliner(LoopNest& nest, Op& loop) : nest_(nest), loop_(loop), counter_(ir::counterOf(loop)) {
    const std::span<Op* const> work = workOf(loop);
    const auto first = std::ranges::find(work, Barrier, &Op::code);
    const auto second = first != work.end() ? std::ranges::find(first + 1, work.end(), Barrier, &Op::code) : first;
    require(second != work.end(), "it does not start by staging");
    fetch_.assign(work.begin(), first);
    fill_.assign(first + 1, second);
    use_.assign(second + 1, work.end());
    findTables();
    for (const Op* op : fetch_) {
      if (!op->isPure()) kept_.insert(kept_.end(), op->results.begin(), op->results.end());
    }
  }

  void run() {
    ir::Region made;
    Builder before(nest_.module, made, loop_.location);
    Value* begin = ir::beginOf(loop_);
    Guarded runs(before,
                 nest_.assumeItRuns(loop_) ? before.boolean(true) : before.apply(Lt, {begin, ir::endOf(loop_)}));
    appendFill(runs.body, begin, appendFetch(runs.body, begin));
    runs.end();
    made.ops.push_back(&loop_);

    Op* jump = loop_.body().terminator();
    loop_.body().ops.clear();
    Builder b(nest_.module, loop_.body(), loop_.location);
    Value* next = plus(b, counter_, 1);
    Guarded more(b, b.apply(Lt, {next, ir::endOf(loop_)}));
    Values nothing;
    for (const Value* value : kept_) nothing.push_back(b.zero(value->type));
    const Values fetched = more.end(appendFetch(more.body, next), nothing);
    // The work may share values with the copy. All else of these is dead.
    b.region->ops.insert(b.region->ops.end(), fetch_.begin(), fetch_.end());
    std::ranges::copy_if(fill_, std::back_inserter(b.region->ops), &Op::isPure);
    ir::Region work{.ops = use_};
    takeHalves(work, counter_);
    b.region->ops.insert(b.region->ops.end(), work.ops.begin(), work.ops.end());
    appendFill(b, next, fetched);
    b.region->ops.push_back(jump);
    nest_.replace(loop_, made.ops);
    nest_.simplify();
  }

 private:
  void findTables() {
    const MemorySet written = writtenIn(nest_.body());
    for (Op* outer : fetch_) {
      walkFrom(*outer, [&](const Op& op) {
        require(!written.contains(op.memory) && op.effect() != ir::Effect::Sync, "it does not start by staging");
      });
    }
    for (Op* outer : fill_) {
      require(outer->isPure() || outer->results.empty(), "it does not start by staging");
      walkFrom(*outer, [&](const Op& op) {
        require(op.effect() != ir::Effect::Sync, "it does not start by staging");
        if (op.memory == nullptr) return;
        require(op.code == Store && op.memory->space == ir::Space::Shared, "it does not start by staging");
        if (doubled_.contains(op.memory)) return;
        doubled_[op.memory] =
            nest_.module.newMemory(op.memory->name, op.memory->element, ir::Space::Shared, 2 * op.memory->length);
      });
    }
    for (const Value* input : freeValues(workOf(loop_).first(fetch_.size() + 1 + fill_.size())))
      require(std::ranges::count(ir::carriedBy(loop_), input) == 0, "what it stages depends on the iteration before");
  }

  Values appendFetch(Builder& b, Value* counter) const {
    Cloner cloner{nest_.module, {{counter_, counter}}};
    cloner.append(*b.region, fetch_);
    Values fetched;
    for (Value* value : kept_) fetched.push_back(cloner.values.at(value));
    return fetched;
  }

  // What is computed from the fetched values waits until here, so that the work need not wait for them.
  void appendFill(Builder& b, Value* counter, const Values& fetched) const {
    Cloner cloner{nest_.module, {{counter_, counter}}};
    for (size_t i = 0; i < kept_.size(); i++) cloner.values[kept_[i]] = fetched[i];
    ir::Region fill;
    for (const Op* op : fetch_) {
      if (op->isPure()) fill.ops.push_back(cloner.copy(*op));
    }
    cloner.append(fill, fill_);
    takeHalves(fill, counter);
    b.region->ops.insert(b.region->ops.end(), fill.ops.begin(), fill.ops.end());
    b.append(Barrier);
  }

  void takeHalves(ir::Region& region, Value* counter) const {
    replaceOps(nest_.module, region, [&](Builder& b, Op& op) {
      const auto doubled = doubled_.find(op.memory);
      if (doubled == doubled_.end()) return false;
      op.operands[0] = addFirst(b, times(b, modulo(b, counter, 2), op.memory->length), op.operands[0]);
      op.memory = doubled->second;
      return false;
    });
  }

  LoopNest& nest_;
  Op& loop_;
  Value* counter_;
  std::vector<Op*> fetch_;  // the body, between its first two barriers
  std::vector<Op*> fill_;
  std::vector<Op*> use_;
  Values kept_;  // what the fetch loads
  std::unordered_map<const ir::Memory*, ir::Memory*> doubled_;
};

}  // namespace

void pipeline(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  require(bindingOf(loop) == ir::Binding::Serial && !isParallel(loop), "its iterations do not run in order");
  Pipeliner(nest, loop).run();
}

}  // namespace tornado::passes::steps
