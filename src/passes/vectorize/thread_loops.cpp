#include "passes/vectorize/thread_loops.h"

#include <array>
#include <climits>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "ir/builder.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::passes {
namespace {

using namespace ir;

// Ends threads as soon as they have nothing left to do, so that they do not seem to wait beside a barrier.
// `last` holds the enclosing ops that only a return follows.
void returnEarly(Region& region, std::unordered_set<const Op*>& last) {
  Op& terminator = *region.terminator();
  if (terminator.code == Opcode::Break && last.contains(terminator.target)) {
    terminator.code = Opcode::Return;
    terminator.target = nullptr;
    terminator.operands.clear();
  }
  if (terminator.code == Opcode::Return && region.ops.size() > 1) last.insert(region.ops[region.ops.size() - 2]);
  for (Op* op : region.ops) {
    for (Region& nested : op->regions) returnEarly(nested, last);
  }
}

class ThreadLoops {
 public:
  ThreadLoops(Module& module, Function& kernel) : kernel_(kernel), out_(module, kernel.body) {}

  void build() {
    const bool waits = synchronizes(kernel_);
    if (waits) {
      std::unordered_set<const Op*> last;
      returnEarly(kernel_.body, last);
    }
    const std::vector<Op*> body = std::exchange(kernel_.body.ops, {});
    position_.fill(out_.i32(0));
    if (kernel_.schedule == Schedule::Loops) return rewrite(body);
    if (waits) return oneThread(body);
    everyThread(body, 2);
    out_.append(Opcode::Return);
  }

 private:
  using Body = std::function<void(Value* index, Op* iteration)>;

  Value* query(Opcode code, int dimension = 0) {
    Op* op = out_.append(code);
    op->attribute = dimension;
    return out_.module.addResult(*op, kI32);
  }

  // Runs `body` for the range's indices below `count`. Breaking from `iteration` goes on to the next index.
  void loopOverRange(int dimension, Value* count, const std::string& name, const Body& body) {
    Region* outer = out_.region;
    Value* end = query(Opcode::RangeEnd, dimension);
    if (count) end = out_.apply(Opcode::Min, {end, out_.apply(Opcode::Max, {count, out_.i32(0)})});
    Op* loop = out_.append(Opcode::Loop, {query(Opcode::RangeBegin, dimension)});
    Value* first = out_.module.addArgument(*loop, kI32, name);
    out_.region = &loop->body();
    Value* index = dimension == 0 ? out_.add(first, query(Opcode::LaneId)) : first;
    Value* step = dimension == 0 ? query(Opcode::LaneCount) : out_.i32(1);
    // Unsigned, as the last step may pass the greatest int.
    out_.inside(out_.guard(out_.negate(out_.apply(Opcode::ULt, {index, end})))).breakTo(loop);
    Op* iteration = out_.append(Opcode::Block);
    out_.region = &iteration->body();
    body(index, iteration);
    out_.region = &loop->body();
    out_.continueTo(loop, {out_.add(first, step)});
    out_.region = outer;
  }

  void setLocalId(int dimension, Value* id) {
    localId_[dimension] = id;
    position_[dimension] =
        out_.add(out_.mul(query(Opcode::GroupId, dimension), query(Opcode::GroupSize, dimension)), id);
  }

  void oneThread(const std::vector<Op*>& body) {
    setLocalId(0, out_.add(query(Opcode::RangeBegin), query(Opcode::LaneId)));
    for (int dimension : {1, 2}) setLocalId(dimension, query(Opcode::RangeBegin, dimension));
    out_.inside(out_.guard(out_.apply(Opcode::Ge, {localId_[0], query(Opcode::RangeEnd)}))).append(Opcode::Return);
    rewrite(body);
  }

  void everyThread(const std::vector<Op*>& body, int dimension) {
    loopOverRange(dimension, nullptr, std::string("local_") + "xyz"[dimension], [&](Value* index, Op* iteration) {
      setLocalId(dimension, index);
      if (dimension == 0) {
        threadEnd_ = iteration;
        return rewrite(body);
      }
      everyThread(body, dimension - 1);
      out_.breakTo(iteration);
    });
  }

  void parallel(Op& op) {
    const int dimension = op.attribute;
    Value* argument = op.body().arguments.front();
    loopOverRange(dimension, op.operands.front(), argument->name, [&](Value* index, Op* iteration) {
      replaced_[argument] = position_[dimension] = index;
      std::fill_n(position_.begin(), dimension, out_.i32(0));
      iterations_[&op] = iteration;
      rewrite(op.body().ops);
    });
    // A check that follows the loop comes after all of its iterations.
    std::fill_n(position_.begin(), dimension + 1, out_.i32(INT32_MAX));
  }

  Value* sourceLane(const Op& shuffle) {
    Value* lastLane = out_.i32(kWarpSize - 1);
    Value* operand = out_.apply(Opcode::And, {shuffle.operands[1], lastLane});
    if (shuffle.code == Opcode::Shuffle) return operand;
    Value* row = out_.add(out_.mul(localId_[2], query(Opcode::GroupSize, 1)), localId_[1]);
    Value* thread = out_.add(out_.mul(row, query(Opcode::GroupSize, 0)), localId_[0]);
    Value* own = out_.apply(Opcode::And, {thread, lastLane});
    if (shuffle.code == Opcode::ShuffleXor) return out_.apply(Opcode::Xor, {own, operand});
    Value* above = out_.add(own, operand);
    return out_.select(out_.apply(Opcode::Gt, {above, lastLane}), own, above);
  }

  void rewrite(const std::vector<Op*>& ops) {
    for (Op* op : ops) {
      for (Value*& operand : op->operands) {
        if (const auto found = replaced_.find(operand); found != replaced_.end()) operand = found->second;
      }
      out_.location = op->location;
      if (op->code == Opcode::Parallel) {
        parallel(*op);
      } else if (op->code == Opcode::LocalId) {
        replaced_[op->result()] = localId_[op->attribute];
      } else {
        adapt(*op);
        out_.region->ops.push_back(op);
      }
    }
  }

  void adapt(Op& op) {
    if (op.code == Opcode::Check) {
      op.code = Opcode::Require;
      op.operands.resize(3, out_.i32(0));
      op.operands.insert(op.operands.end(), position_.begin(), position_.end());
    } else if (op.code == Opcode::ShuffleDown && op.operands[1]->isConstant()) {
      op.code = Opcode::WarpDown;
      op.attribute = static_cast<int32_t>(op.operands[1]->bits & (kWarpSize - 1));
      op.operands.pop_back();
    } else if (info(op.code).signature == Signature::Shuffle) {
      op.operands[1] = sourceLane(op);
      op.code = Opcode::WarpRead;
    } else if (op.code == Opcode::Return && threadEnd_) {
      op.code = Opcode::Break;
      op.target = threadEnd_;
    } else if (op.code == Opcode::Continue && op.target->code == Opcode::Parallel) {
      op.code = Opcode::Break;
      op.target = iterations_.at(op.target);
    }
    Region* outer = out_.region;
    for (Region& region : op.regions) {
      out_.region = &region;
      rewrite(std::exchange(region.ops, {}));
    }
    out_.region = outer;
  }

  Function& kernel_;
  Builder out_;
  std::array<Value*, 3> localId_{};
  std::array<Value*, 3> position_{};  // orders the faults
  Op* threadEnd_ = nullptr;           // what a `return` breaks from, if a lane runs several threads
  std::unordered_map<const Value*, Value*> replaced_;
  std::unordered_map<const Op*, Op*> iterations_;
};

}  // namespace

bool synchronizes(const Function& kernel) {
  bool found = false;
  walk(kernel.body, [&](const Op& op) { found |= op.effect() == Effect::Sync; });
  return found;
}

void buildThreadLoops(Module& module, Function& kernel) { ThreadLoops(module, kernel).build(); }

}  // namespace tornado::passes
