#include "passes/schedule/steps/preload.h"

#include <algorithm>
#include <unordered_set>

#include "passes/rewriting/clone.h"
#include "passes/rewriting/emit.h"
#include "passes/schedule/steps/loop_parts.h"

namespace tornado::passes::steps {
namespace {

using ir::Builder;
using ir::Op;
using ir::Value;
using Values = std::vector<Value*>;
using enum ir::Opcode;

class Preloader {
 public:
  Preloader(LoopNest& nest, Op& loop)
      : nest_(nest), loop_(loop), written_(writtenIn(loop.body())), late_(definedIn({{&loop}})) {
    late_.erase(ir::counterOf(loop));
    findEarly(workOf(loop));
  }

  void run() {
    require(!loads_.empty(), "none of its loads can be made early");
    ir::Region before;
    Builder b(nest_.module, before, loop_.location);
    // A barrier in the loop may be what orders a load after another thread's store.
    if (containsOp(loop_, Barrier) && readsAnyOf(writtenIn(nest_.body()))) b.append(Barrier);
    Value* runs = runsAtAll(nest_, b, loop_);
    const std::vector<Op*> work(workOf(loop_).begin(), workOf(loop_).end());
    Op* terminator = loop_.body().terminator();
    ir::Region body;
    Builder each(nest_.module, body, loop_.location);

    for (auto first = work.begin(); first != work.end();) {
      const auto last = std::find_if(first + 1, work.end(), [](const Op* op) { return op->code == Barrier; });
      const std::span<Op* const> part(std::exchange(first, last), last);
      body.ops.insert(body.ops.end(), part.begin(), part.end());
      const Values loaded = loadedIn(part);
      if (loaded.empty()) continue;
      const auto fetch = [&](Builder& at, Value* counter) {
        Cloner cloner{nest_.module, {{ir::counterOf(loop_), counter}}};
        for (Op* op : std::span(work.data(), part.data())) {
          if (early_.contains(op)) at.region->ops.push_back(cloner.copy(*op));
        }
        return appendEarly(at, part, cloner);
      };
      const Values initial = appendOrZeros(b, runs, [&](Builder& at) { return fetch(at, ir::beginOf(loop_)); });
      Values carried;
      for (size_t i = 0; i < loaded.size(); i++) {
        loop_.operands.push_back(initial[i]);
        nest_.module.addResult(loop_, loaded[i]->type);
        carried.push_back(ready_[loaded[i]] = nest_.module.addArgument(loop_, loaded[i]->type, "next"));
      }
      Value* following = plus(each, ir::counterOf(loop_), 1);
      Guarded more(each, each.apply(Lt, {following, ir::endOf(loop_)}));
      std::ranges::copy(more.end(fetch(more.body, following), carried), std::back_inserter(terminator->operands));
    }
    body.ops.push_back(terminator);
    loop_.body().ops = body.ops;
    substitute(body.ops, ready_);
    before.ops.push_back(&loop_);
    nest_.replace(loop_, before.ops);
    nest_.simplify();
  }

 private:
  bool isEarly(Op& op) const {
    const auto isSteady = [&](const ir::Memory* memory) { return memory->isGlobal() && !written_.contains(memory); };
    return onlyReads(op, isSteady) &&
           std::ranges::none_of(freeValues({{&op}}), [&](const Value* value) { return late_.contains(value); });
  }

  void findEarly(std::span<Op* const> ops) {
    for (Op* op : ops) {
      if (isEarly(*op)) {
        early_.insert(op);
        if (containsOp(*op, Load)) loads_.insert(op);
        for (const Value* result : op->results) late_.erase(result);
      } else if (op->code == If && !late_.contains(op->operands[0])) {
        findEarly(op->body().ops);
      }
      if (!op->regions.empty() && !escapesFrom(*op).empty()) return;
    }
  }

  bool readsAnyOf(const MemorySet& memories) const {
    return std::ranges::any_of(loads_, [&](const Op* load) {
      return ir::contains(*load, [&](const Op& op) { return memories.contains(op.memory); });
    });
  }

  Values loadedIn(std::span<Op* const> ops) const {
    Values loaded;
    for (Op* outer : ops) {
      walkFrom(*outer, [&](const Op& op) {
        if (loads_.contains(&op)) loaded.insert(loaded.end(), op.results.begin(), op.results.end());
      });
    }
    return loaded;
  }

  // Copies what can be done early, under the same guards, and gives the copies of loadedIn().
  Values appendEarly(Builder& b, std::span<Op* const> ops, Cloner& cloner) const {
    Values loaded;
    for (Op* op : ops) {
      Values more;
      if (early_.contains(op)) {
        const Op* twin = b.region->ops.emplace_back(cloner.copy(*op));
        if (loads_.contains(op)) more = twin->results;
      } else if (op->code == If && !loadedIn({{op}}).empty()) {
        Guarded guarded(b, lookUp(cloner.values, op->operands[0]));
        Values otherwise = loadedIn({{op}});
        for (Value*& value : otherwise) value = ready_.contains(value) ? ready_.at(value) : b.zero(value->type);
        more = guarded.end(appendEarly(guarded.body, op->body().ops, cloner), otherwise);
      }
      loaded.insert(loaded.end(), more.begin(), more.end());
    }
    return loaded;
  }

  LoopNest& nest_;
  Op& loop_;
  const MemorySet written_;
  ValueSet late_;   // what cannot be known an iteration early
  ValueMap ready_;  // for each loaded value, the carried one that takes its place
  std::unordered_set<const Op*> early_;
  std::unordered_set<const Op*> loads_;  // the early ops that load
};

}  // namespace

void preload(LoopNest& nest, const Arguments& arguments) {
  Op& loop = arguments.loop(0);
  require(!canFault(loop), "a check in the loop may be what keeps a load in bounds");
  require(bindingOf(loop) == ir::Binding::Serial, "the loop is bound");
  Preloader(nest, loop).run();
}

}  // namespace tornado::passes::steps
