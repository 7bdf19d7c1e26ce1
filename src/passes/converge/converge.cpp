// Each thread has a variable `waits`: 0 while it runs, and else the place that it has jumped to. The group as a whole
// goes through the control flow around the barriers. The stretches of code between are each skipped by the threads that
// wait, and a thread runs again when the group comes to its place.
#include "passes/converge/converge.h"
#include "ir/groups.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/loops.h"
#include "passes/converge/group_control.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using ir::Builder;
using ir::Memory;
using ir::Op;
using ir::Value;
using enum ir::Opcode;
using Ops = std::vector<Op*>;

constexpr int kEnded = -1;

bool isGroupBarrier(const Op* op) {
  return op->code == Barrier && op->get<attr::Barrier>().kind == ir::BarrierKind::Group;
}

class Converger {
 public:
  // If `keepsFaulted`, a thread that has faulted comes along too, as the device's barriers would wait for it.
  Converger(ir::Module& module, ir::Function& kernel, Memory* waits, GroupControl::IsMeeting isMeeting,
            bool keepsFaulted)
      : module_(module),
        kernel_(kernel),
        control_(kernel, std::move(isMeeting)),
        keepsFaulted_(keepsFaulted),
        waits_(zeroed(waits)) {
    ir::walk(kernel.body, [&](const Op& op) {
      for (const Value* operand : op.operands) ++uses_[operand];
    });
  }

  void run() {
    Builder b(module_, kernel_.body);
    if (!emit(std::exchange(kernel_.body.ops, {}), b)) b.append(Return);
    Builder start(module_, start_);
    for (Memory* signals : readSignals_) {
      for (const int turn : {0, 1}) start.store(signals, b.i32(turn), b.i32(0));
    }
    if (!readSignals_.empty()) waitForSignals(start);
    kernel_.body.ops.insert(kernel_.body.ops.begin(), start_.ops.begin(), start_.ops.end());
    while (removeDeadCode(module_, kernel_)) {
    }
  }

 private:
  // Why some threads may be waiting at the point that is being emitted.
  struct Waiting {
    bool faulted = false;
    bool jumped = false;
  };

  Memory* newVariable(const std::string& name, ir::Type type) {
    return zeroed(module_.newMemory(name, type, ir::Space::Private, 1));
  }

  Memory* zeroed(Memory* variable) {
    Builder start(module_, start_);
    set(start, variable, start.zero(variable->element));
    return variable;
  }

  bool isFault(const Op& op) const { return keepsFaulted_ && op.code == Check; }
  bool mayFault(const Op& op) const { return keepsFaulted_ && containsOp(op, Check); }
  void waitForSignals(Builder& b) const {
    b.append(Barrier)->get<attr::Barrier>().kind = keepsFaulted_ ? ir::BarrierKind::Exchange : ir::BarrierKind::Group;
  }

  static Value* get(Builder& b, Memory* variable) { return b.load(variable, b.i32(0)); }
  static void set(Builder& b, Memory* variable, Value* value) { b.store(variable, b.i32(0), value); }

  Memory* variableOf(const Value* value) {
    Memory*& variable = variables_[value];
    if (variable == nullptr) variable = newVariable(value->name.empty() ? "kept" : value->name + "_kept", value->type);
    return variable;
  }

  void pass(Builder& b, const std::vector<Value*>& sources, const std::vector<Value*>& receivers) {
    for (size_t i = 0; i < sources.size(); i++) set(b, variableOf(receivers[i]), sources[i]);
  }

  // The values become the results of loads, so their users need no change.
  void receive(Builder& b, const std::vector<Value*>& values) {
    for (Value* value : values) {
      Op* load = b.access(Load, variableOf(value), {b.i32(0)});
      load->results = {value};
      value->kind = Value::Kind::Result;
      value->op = load;
    }
  }

  // `code` is Break for the op's end, Continue for its next iteration, or If for its second arm.
  Value* placeOf(const Op* op, ir::Opcode code) {
    if (op == nullptr) return module_.constant(ir::kI32, kEnded);
    return module_.constant(ir::kI32, places_.try_emplace({op, code}, places_.size() + 1).first->second);
  }

  Value* isRunning(Builder& b) { return b.apply(Eq, {get(b, waits_), b.i32(0)}); }

  void resume(Builder& b, const Op& op, ir::Opcode code) {
    Value* place = get(b, waits_);
    set(b, waits_, b.select(b.apply(Eq, {place, placeOf(&op, code)}), b.i32(0), place));
  }

  // For when no thread is left running, so that the results mean nothing.
  static void leave(Builder b, Op& op) {
    std::vector<Value*> zeros(op.results.size());
    std::ranges::transform(op.results, zeros.begin(), [&](const Value* result) { return b.zero(result->type); });
    b.breakTo(&op, zeros);
  }

  void noteRead(Memory* signals) {
    if (std::ranges::count(readSignals_, signals) == 0) readSignals_.push_back(signals);
  }

  // Signals take two slots in turn, so that a thread that is slow to leave a barrier sees none from after it.
  void leaveIfNoneRuns(Builder& b, Op& loop) {
    noteRead(votes_);
    Value* round = b.add(get(b, round_), b.i32(1));
    set(b, round_, round);
    Value* turn = b.apply(And, {round, b.i32(1)});
    Op* runs = b.guard(isRunning(b));
    b.inside(runs).store(votes_, turn, round);
    b.inside(runs).breakTo(runs);
    waitForSignals(b);
    leave(b.inside(b.guard(b.apply(Ne, {b.load(votes_, turn), round}))), loop);
  }

  void returnIfAnyFaulted(Builder& b) {
    noteRead(faults_);
    Value* turn = get(b, turn_);
    b.inside(b.guard(b.apply(Ne, {b.load(faults_, turn), b.i32(0)}))).append(Return);
    set(b, turn_, b.apply(Xor, {turn, b.i32(1)}));
    waiting_.faulted = false;
  }

  // Returns whether it has terminated the builder's region.
  bool emit(const Ops& ops, Builder& b) {
    Ops stretch;
    ValueSet inStretch;
    const auto isInStretch = [&](const Value* value) { return inStretch.contains(value); };
    for (Op* op : ops) {
      b.location = op->location;
      if (op->isPure() && std::ranges::none_of(op->operands, isInStretch)) {
        // A waiting thread may have any divisor.
        if ((op->code == Div || op->code == Rem) && !op->operands[1]->isConstant()) op->forgetGuardedFacts();
        b.region->ops.push_back(op);
      } else if (op->isTerminator() ? control_.isDeferred(op)
                                    : !control_.isMeeting(*op) && !control_.isCollective(op)) {
        stretch.push_back(op);
        inStretch.insert(op->results.begin(), op->results.end());
      } else {
        emitStretch(std::exchange(stretch, {}), b, op->code == Return && b.region == &kernel_.body);
        inStretch.clear();
        if (op->code == Unreachable) return false;
        op->regions.empty() ? b.region->ops.push_back(op) : emitCollective(*op, b);
        if (isGroupBarrier(op) && waiting_.faulted) returnIfAnyFaulted(b);
        if (op->isTerminator()) return true;
      }
    }
    emitStretch(stretch, b, false);
    return false;
  }

  // After the kernel's last barrier, threads may simply end.
  void emitStretch(const Ops& ops, Builder& b, bool isLast) {
    const auto exits = [&](const Op& op) { return isFault(op) || control_.isDeferred(&op); };
    const bool hasExits = !isLast && std::ranges::any_of(ops, [&](const Op* op) { return ir::contains(*op, exits); });
    const bool isSkipped = !ops.empty() && (waiting_.faulted || waiting_.jumped);
    if (!hasExits && !isSkipped) {
      b.region->ops.insert(b.region->ops.end(), ops.begin(), ops.end());
      return;
    }
    Op* guard = isSkipped ? b.guard(isRunning(b)) : b.append(Block);
    Builder inside = b.inside(guard);
    const std::vector<Value*> kept = moveInto(inside, ops);
    if (!ops.back()->isTerminator()) inside.breakTo(guard);
    if (hasExits) redirectExits(guard->body(), *guard);
    receive(b, kept);
  }

  // Gives the results that are used after the ops, and which are now stored in variables.
  std::vector<Value*> moveInto(Builder& b, const Ops& ops) {
    std::unordered_map<const Value*, int> usesHere;
    for (Op* op : ops) {
      walkFrom(*op, [&](const Op& user) {
        for (const Value* operand : user.operands) ++usesHere[operand];
      });
    }
    std::vector<Value*> kept;
    ValueMap originals;
    for (Op* op : ops) {
      b.region->ops.push_back(op);
      for (Value*& result : op->results) {
        if (usesHere[result] == uses_[result]) continue;
        kept.push_back(result);
        result = originals[kept.back()] = module_.newValue(result->type, Value::Kind::Result, op, result->name);
        set(b, variableOf(kept.back()), result);
      }
    }
    substitute(ops, originals);
    return kept;
  }

  void redirectExits(ir::Region& region, Op& guard) {
    for (Op* op : std::exchange(region.ops, {})) {
      for (ir::Region& nested : op->regions) redirectExits(nested, guard);
      Builder b(module_, region, op->location);
      if (isFault(*op)) {
        Builder failed = b.inside(b.guard(b.negate(std::exchange(op->operands[0], b.boolean(false)))));
        op->get<attr::Fault>().onlyReports = true;
        failed.region->ops.push_back(op);
        failed.store(faults_, get(failed, turn_), b.i32(1));
        set(failed, waits_, b.i32(kEnded));
        failed.breakTo(&guard);
        waiting_.faulted = true;
      } else if (control_.isDeferred(op)) {
        if (op->code == Break) pass(b, op->operands, op->target->results);
        if (op->code == Continue) pass(b, op->operands, op->target->body().arguments);
        set(b, waits_, placeOf(op->target, op->code));
        b.breakTo(&guard);
        waiting_.jumped = true;
      } else {
        region.ops.push_back(op);
      }
    }
  }

  void emitCollective(Op& op, Builder& b) {
    const Waiting after{waiting_.faulted || mayFault(op), waiting_.jumped || control_.losesThreads(&op)};
    control_.isMasked(&op) ? emitMasked(op, b, after) : emitCommon(op, b, after);
    waiting_ = after;
  }

  // Whether the loop could go on long after its last thread has stopped running.
  bool mayRunEmpty(Op& loop) const {
    const bool endsAtFault = std::ranges::any_of(loop.body().ops, isGroupBarrier);
    if (control_.losesThreads(&loop) || (!endsAtFault && mayFault(loop))) return true;
    const auto counted = ir::matchCountedLoop(loop, ir::LoopInfo(loop));
    const bool isBounded = counted && counted->comparison != Ne &&
                           ir::LoopInfo::step(*counted->increment, counted->variable)->isConstant();
    return !isBounded && (waiting_.jumped || (waiting_.faulted && !endsAtFault));
  }

  void emitCommon(Op& op, Builder& b, Waiting after) {
    const bool votes = op.code == Loop && mayRunEmpty(op);
    const Waiting atStart = op.code == Loop ? after : waiting_;
    b.region->ops.push_back(&op);
    for (ir::Region& region : op.regions) {
      const Ops ops = std::exchange(region.ops, {});
      Builder inside(module_, region, op.location);
      waiting_ = atStart;
      if (votes) leaveIfNoneRuns(inside, op);
      if (!emit(ops, inside)) leave(inside, op);
    }
  }

  void emitMasked(Op& op, Builder& b, Waiting after) {
    if (op.code == Loop) {
      pass(b, op.operands, op.body().arguments);
      Op* rounds = b.append(Loop);
      Builder body = b.inside(rounds);
      waiting_ = {after.faulted, true};
      leaveIfNoneRuns(body, *rounds);
      receive(body, op.body().arguments);
      emit(op.body().ops, body);
      resume(body, op, Continue);
      body.continueTo(rounds);
    } else if (op.code == If) {
      Value* skips = b.apply(And, {isRunning(b), b.negate(op.operands[0])});
      set(b, waits_, b.select(skips, placeOf(&op, If), get(b, waits_)));
      waiting_.jumped = true;
      emit(op.regions[0].ops, b);
      resume(b, op, If);
      waiting_.jumped = true;
      emit(op.regions[1].ops, b);
    } else {
      emit(op.body().ops, b);
    }
    resume(b, op, Break);
    receive(b, op.results);
  }

  ir::Module& module_;
  ir::Function& kernel_;
  const GroupControl control_;
  bool keepsFaulted_;
  std::unordered_map<const Value*, int> uses_;
  std::unordered_map<const Value*, Memory*> variables_;
  std::map<std::pair<const Op*, ir::Opcode>, int> places_;
  Waiting waiting_;

  ir::Region start_;  // zeroes the variables
  Memory* waits_;
  Memory* round_ = newVariable("vote_round", ir::kI32);
  Memory* turn_ = newVariable("fault_turn", ir::kI32);
  Memory* votes_ = module_.newMemory("votes", ir::kI32, ir::Space::Shared, 2);
  Memory* faults_ = module_.newMemory("faults", ir::kI32, ir::Space::Shared, 2);
  std::vector<Memory*> readSignals_;
};

}  // namespace

void convergeAtBarriers(ir::Module& module, ir::Function& kernel) {
  if (std::ranges::none_of(kernel.body.ops, [](const Op* op) { return containsOp(*op, Barrier); })) return;
  Memory* waits = module.newMemory(kMaskName, ir::kI32, ir::Space::Private, 1);
  Converger(module, kernel, waits, [](const Op& op) { return op.code == Barrier; }, true).run();
}

void convergeBeforeLowering(ir::Module& module, Memory* waits, bool atShuffles) {
  const auto isMeeting = [=](const Op& op) {
    return op.code == Barrier ||
           (atShuffles && (op.memory == waits || info(op.code).signature == ir::Signature::Shuffle));
  };
  Converger(module, module.entry, waits, isMeeting, false).run();
}

}  // namespace tornado::passes
