// Control flow under masks. Uniform loads, checks and loops only ever run with at least one active lane, so they stay
// as they are. Lanes that jump to a divergent join are set aside in that join's variables, and when no lane is left,
// control goes to the innermost place where some are waiting.
#include "passes/vectorize/masks.h"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/rewriting/clone.h"
#include "passes/vectorize/interleaved.h"
#include "passes/vectorize/lane_builder.h"
#include "passes/vectorize/split_vectors.h"

namespace tornado::passes {
namespace {

using namespace ir;

// An arm of at most this many cheap ops is faster computed than branched around.
constexpr int kMostSpeculatedOps = 16;
// So many cost less than a branch that is mispredicted.
constexpr int kMostUntestedOps = 32;

// Whether the op only chooses between values that are cheap to compute.
bool isChoice(const Op& op) {
  if (op.code != Opcode::If) return false;
  return std::ranges::all_of(op.regions, [&](const Region& arm) {
    return arm.terminator()->target == &op && arm.ops.size() <= kMostSpeculatedOps &&
           std::all_of(arm.ops.begin(), arm.ops.end() - 1, [](const Op* nested) {
             return (nested->isPure() && !nested->hasGuardedFacts() && !isInexactFunction(nested->code)) ||
                    isChoice(*nested);
           });
  });
}

class Vectorizer {
 public:
  Vectorizer(Module& module, Region& into, const Divergence& divergence, int lanes)
      : divergence_(divergence), out_(module, into, divergence, lanes), lanes_(lanes) {}

  void run(const Region& scalar, const Entry& entry) {
    if (entry.first) out_.define(entry.first, entry.firstValue);
    if (entry.lanesLeft && lanes_ > 1) out_.activateFirst(entry.lanesLeft);
    if (entry.isWholeWarp) out_.assumeWholeWarp();
    Op* block = out_.append(Opcode::Block);
    if (!entry.returnsAfterFault) resume_ = block;
    out_.fillRegion(block, 0, [&] {
      emit(scalar);
      if (!scalar.terminator()->isTerminator()) out_.breakTo(block);
    });
  }

 private:
  struct WaitingLanes {
    Memory* mask = nullptr;
    std::vector<Memory*> values;
  };

  bool isUniform(const Value* value) const { return divergence_.shape(value).isUniform(); }

  void emit(const Region& region) {
    for (Op* op : region.ops) emit(*op);
  }

  void emit(Op& op) {
    out_.location = op.location;
    if (op.code == Opcode::Require) return check(op);
    if (op.code == Opcode::Parallel) return runInEachLane(op);
    if (op.code == Opcode::If && !isUniform(op.operands[0]) && isChoice(op)) return choose(op);
    if (op.effect() == Effect::Control && !runsThrough_ && isBetterRunThrough(op)) return runThrough(op);
    if (op.effect() == Effect::Control) return control(op);
    if (!op.isTerminator()) return out_.translate(op);
    if (op.target && !divergence_.isDivergent({op.target, op.code})) return jump(op);
    if (op.target) setAside(op, out_.mask());
    resumeOthers();
  }

  // The active lanes are done here.
  void resumeOthers() {
    if (resume_) return out_.breakTo(resume_);
    out_.append(Opcode::Return);
  }

  void when(Value* condition, const std::function<void(Op*)>& fill) {
    Op* branch = out_.guard(condition);
    out_.fillRegion(branch, 0, [&] { fill(branch); });
  }

  void goOnWith(Value* mask) {
    out_.setMask(mask);
    if (!runsThrough_) when(out_.negate(out_.any(mask)), [&](Op*) { resumeOthers(); });
  }

  // Fills a region of `op`, after which the waiting lanes take their turn.
  void resumingAfter(Op* op, const std::function<void()>& fill) {
    Op* outer = std::exchange(resume_, op);
    fill();
    resume_ = outer;
  }

  static const std::vector<Value*>& receivers(Join join) {
    return join.second == Opcode::Break ? join.first->results : join.first->body().arguments;
  }

  std::vector<Value*> formsFor(const std::vector<Value*>& receivers, const std::vector<Value*>& values) {
    std::vector<Value*> forms;
    forms.reserve(values.size());
    for (size_t i = 0; i < values.size(); ++i) forms.push_back(out_.formFor(receivers[i], values[i]));
    return forms;
  }

  void jump(const Op& op) {
    out_.append(op.code, formsFor(receivers({op.target, op.code}), op.operands))->target = targets_.at(op.target);
  }

  void open(Join join) {
    WaitingLanes& waiting = waiting_[join];
    waiting.mask = out_.variable("waiting", out_.zero(out_.maskType()));
    for (const Value* receiver : receivers(join)) {
      const std::string name = receiver->name.empty() ? "saved" : receiver->name + "_saved";
      waiting.values.push_back(out_.variable(name, out_.zero(out_.formType(receiver))));
    }
  }

  void setAside(const Op& jump, Value* mask) {
    const Join join{jump.target, jump.code};
    const WaitingLanes& waiting = waiting_.at(join);
    const std::vector<Value*> values = formsFor(receivers(join), jump.operands);
    for (size_t i = 0; i < values.size(); ++i) {
      Memory* variable = waiting.values[i];
      out_.set(variable, divergence_.needsBlend(join, i) ? out_.blend(mask, values[i], out_.get(variable)) : values[i]);
    }
    out_.set(waiting.mask, out_.make(Opcode::Or, mask->type, {out_.get(waiting.mask), mask}));
  }

  // Gives the values that the lanes brought.
  std::vector<Value*> close(Join join, bool allArrive) {
    const WaitingLanes& waiting = waiting_.at(join);
    if (allArrive) {
      out_.setMask(out_.allLanes());
    } else {
      goOnWith(out_.get(waiting.mask));
    }
    std::vector<Value*> values;
    values.reserve(waiting.values.size());
    for (Memory* variable : waiting.values) values.push_back(out_.get(variable));
    return values;
  }

  void control(const Op& old) {
    const Join end{&old, Opcode::Break};
    const bool divergent = divergence_.isDivergent(end);
    const bool splits = old.code == Opcode::If && !isUniform(old.operands[0]);
    const bool allEnter = out_.allActive();
    const bool allArrive = allEnter && divergence_.keepsLanes(old);
    if (divergent) open(end);
    Op* op = splits                   ? out_.append(Opcode::Block)
             : old.code == Opcode::If ? out_.append(Opcode::If, {out_.form(old.operands[0])})
                                      : out_.append(old.code, formsFor(old.body().arguments, old.operands));
    targets_[&old] = op;
    if (old.code == Opcode::Loop) op->attributes = old.attributes;
    resumingAfter(divergent ? op : resume_, [&] {
      if (splits) return out_.fillRegion(op, 0, [&] { split(old); });
      if (old.code == Opcode::Loop) {
        out_.assumeAllActive(allArrive && !divergent);
        return out_.fillRegion(op, 0, [&] { iteration(old, *op); });
      }
      for (size_t i = 0; i < old.regions.size(); ++i) {
        out_.assumeAllActive(allEnter);
        out_.fillRegion(op, i, [&] { emit(old.regions[i]); });
      }
    });
    out_.assumeAllActive(allArrive);
    const std::vector<Value*> brought = divergent ? close(end, allArrive) : std::vector<Value*>();
    for (size_t i = 0; i < old.results.size(); ++i) {
      const Value* result = old.results[i];
      out_.define(result, divergent ? brought[i] : out_.module.addResult(*op, out_.formType(result), result->name));
    }
  }

  // Leaves a scalar copy of the op, whose body has no terminator, to be vectorised in its turn.
  void runInEachLane(Op& parallel) {
    Op* lanes = out_.append(Opcode::Loop, {out_.make(Opcode::LaneBits, kI32, {out_.mask()})});
    Value* waiting = out_.module.addArgument(*lanes, kI32, "lanes");
    out_.fillRegion(lanes, 0, [&] {
      out_.inside(out_.guard(out_.apply(Opcode::Eq, {waiting, out_.i32(0)}))).breakTo(lanes);
      Value* lane = out_.apply(Opcode::TrailingZeros, {waiting});
      Cloner cloner{out_.module};
      for (Value* value : freeValues({{&parallel}})) cloner.values[value] = out_.extract(value, lane);
      out_.region->ops.push_back(cloner.copy(parallel));
      out_.region->terminator()->body().ops.pop_back();
      out_.continueTo(lanes, {out_.apply(Opcode::And, {waiting, out_.sub(waiting, out_.i32(1))})});
    });
  }

  void iteration(const Op& old, Op& loop) {
    for (const Value* argument : old.body().arguments) {
      out_.define(argument, out_.module.addArgument(loop, out_.formType(argument), argument->name));
    }
    const Join next{&old, Opcode::Continue};
    if (!divergence_.isDivergent(next)) return emit(old.body());
    const bool allArrive = out_.allActive();
    open(next);
    Op* block = out_.append(Opcode::Block);
    resumingAfter(block, [&] { out_.fillRegion(block, 0, [&] { emit(old.body()); }); });
    out_.continueTo(&loop, close(next, allArrive));
  }

  // Has `handle` deal with the lanes in which a varying condition has this outcome. It is given their mask and that of
  // the other active lanes, and is skipped if a scalar test shows that there are none.
  void separate(Value* condition, bool outcome, const std::function<void(Value* these, Value* others)>& handle) {
    const auto divide = [&](Value* holds) {
      Value* active = out_.mask();
      Value* ifTrue = out_.both(active, holds);
      Value* ifFalse = out_.both(active, out_.invert(holds));
      handle(outcome ? ifTrue : ifFalse, outcome ? ifFalse : ifTrue);
    };
    Value* possible = out_.mayBe(condition, outcome);
    if (!possible) return divide(out_.form(condition));
    when(possible, [&](Op* guard) {
      divide(out_.recompute(condition));
      out_.breakTo(guard);
    });
  }

  void split(const Op& branch) {
    const int first = divergence_.firstArm(branch);
    const Region& arm = branch.regions[first];
    separate(branch.operands[0], first == 0, [&](Value* taking, Value* others) {
      const Op& end = *arm.terminator();
      // A loop mostly goes on, so setting lanes aside is kept out of its way.
      if (arm.ops.size() == 1 && end.code == Opcode::Break && end.target->code == Opcode::Loop) {
        return when(out_.any(taking), [&](Op* guard) {
          setAside(end, taking);
          goOnWith(others);
          out_.breakTo(guard);
        });
      }
      if (arm.ops.size() > 1) {
        when(isWanted(taking), [&](Op* guard) {
          out_.setMask(taking);
          resumingAfter(guard, [&] { emit(arm); });
        });
      } else if (end.target) {
        setAside(end, taking);
      }
      goOnWith(others);
    });
    emit(branch.regions[1 - first]);
  }

  void choose(const Op& branch) {
    for (const Region& arm : branch.regions) {
      std::for_each(arm.ops.begin(), arm.ops.end() - 1, [&](Op* op) { emit(*op); });
    }
    const std::vector<Value*> ifTrue = formsFor(branch.results, branch.regions[0].terminator()->operands);
    const std::vector<Value*> ifFalse = formsFor(branch.results, branch.regions[1].terminator()->operands);
    for (size_t i = 0; i < ifTrue.size(); ++i) {
      const bool differ = divergence_.needsBlend({&branch, Opcode::Break}, i);
      Value* condition = out_.form(branch.operands[0]);
      out_.define(branch.results[i], differ ? out_.blend(condition, ifTrue[i], ifFalse[i]) : ifTrue[i]);
    }
  }

  // Unlike a test of an index, such a branch is hard to predict.
  bool dependsOnData(const Value* condition) const {
    if (!divergence_.shape(condition).isVarying()) return false;
    if (!condition->type.isBool() || condition->kind != Value::Kind::Result || !condition->op->isPure()) return true;
    return std::ranges::any_of(condition->op->operands, [&](const Value* operand) { return dependsOnData(operand); });
  }

  // Whether the op is short, branches on the data, and would do no harm with no lane active.
  bool isBetterRunThrough(Op& outer) const {
    int count = 0;
    bool isUnpredictable = false;
    const bool doesHarm = contains(outer, [&](const Op& op) {
      if (op.isTerminator()) return op.code != Opcode::Break;
      if (++count > kMostUntestedOps) return true;
      isUnpredictable |= op.code == Opcode::If && dependsOnData(op.operands[0]);
      if (op.code == Opcode::If || op.code == Opcode::Block) return false;
      if (op.code != Opcode::Load && op.code != Opcode::Store)
        return !op.isPure() || isInexactFunction(op.code) || op.code == Opcode::Div || op.code == Opcode::Rem;
      if (op.memory->space == Space::Private) return !divergence_.isVarying(op.memory) || !op.operands[0]->is(0);
      return divergence_.shape(op.operands[0]).stride != 1 || op.results.size() + op.operands.size() != 2;
    });
    return !doesHarm && isUnpredictable && escapesFrom(outer).empty();
  }

  void runThrough(Op& op) {
    walkFrom(op, [](Op& part) {
      if (part.hasGuardedFacts()) part.forgetGuardedFacts();
    });
    runsThrough_ = true;
    control(op);
    runsThrough_ = false;
  }

  // Whether there is any reason to run code for these lanes.
  Value* isWanted(Value* mask) { return runsThrough_ ? out_.boolean(true) : out_.any(mask); }

  void check(const Op& op) {
    Value* condition = op.operands[0];
    if (isUniform(condition)) {
      return when(out_.negate(out_.form(condition)), [&](Op*) {
        report(op, lanes_ > 1 ? out_.mask() : nullptr);
        resumeOthers();
      });
    }
    // The lanes that pass go on, as one of them may yet have a fault that is earlier in iteration order.
    separate(condition, false, [&](Value* failed, Value* passed) {
      when(out_.any(failed), [&](Op* guard) {
        report(op, failed);
        goOnWith(passed);
        out_.breakTo(guard);
      });
    });
  }

  void report(const Op& op, Value* failed) {
    Value* lane = failed ? out_.apply(Opcode::TrailingZeros, {out_.make(Opcode::LaneBits, kI32, {failed})}) : nullptr;
    std::vector<Value*> operands;
    for (size_t i = 1; i < op.operands.size(); ++i) operands.push_back(out_.extract(op.operands[i], lane));
    out_.append(Opcode::Report, std::move(operands))->attributes = op.attributes;
  }

  const Divergence& divergence_;
  LaneBuilder out_;
  int lanes_;
  bool runsThrough_ = false;
  Op* resume_ = nullptr;  // the innermost op at whose end lanes wait
  std::unordered_map<const Op*, Op*> targets_;
  std::map<Join, WaitingLanes> waiting_;
};

}  // namespace

void emitLanes(Builder& out, const Region& scalar, const Divergence& divergence, Width width, const Entry& entry) {
  Region vectors;
  Vectorizer(out.module, vectors, divergence, width.lanes()).run(scalar, entry);
  keepFieldsInterleaved(out.module, vectors);
  if (width.lanes() > 1) splitVectors(out.module, vectors, width);
  out.region->ops.insert(out.region->ops.end(), vectors.ops.begin(), vectors.ops.end());
}

}  // namespace tornado::passes
