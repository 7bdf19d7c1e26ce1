#include "passes/vectorize/thread_loops.h"

#include <algorithm>
#include <array>
#include <climits>
#include <unordered_map>
#include <unordered_set>

#include "passes/rewriting/rewrite.h"
#include "passes/vectorize/inner_lanes.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::passes {
namespace {

using namespace ir;

// Ends threads as soon as they have nothing left to do, so that they do not seem to wait beside a barrier.
// `last` holds the enclosing ops that only a return follows.
void returnEarly(Region& region, std::unordered_set<const Op*>& last) {
  Op& terminator = *region.terminator();
  if (terminator.code == Opcode::Break && last.contains(terminator.target)) {
    terminator.become(Opcode::Return);
    terminator.target = nullptr;
    terminator.operands.clear();
  }
  if (terminator.code == Opcode::Return && region.ops.size() > 1) last.insert(region.ops[region.ops.size() - 2]);
  for (Op* op : region.ops) {
    for (Region& nested : op->regions) returnEarly(nested, last);
  }
}

bool waitsOutsidePhases(const Region& region) {
  return std::ranges::any_of(region.ops, [](const Op* op) {
    return op->effect() == Effect::Sync ||
           (op->code != Opcode::Parallel && std::ranges::any_of(op->regions, waitsOutsidePhases));
  });
}

class ThreadLoops {
 public:
  ThreadLoops(Module& module, Function& kernel)
      : kernel_(kernel), out_(module, kernel.body), hasScalarGrid_(hasInnerLanes(kernel)) {}

  void build() {
    const bool waits = synchronizes(kernel_);
    if (waits) {
      std::unordered_set<const Op*> last;
      returnEarly(kernel_.body, last);
    }
    const std::vector<Op*> body = std::exchange(kernel_.body.ops, {});
    position_.fill(out_.i32(0));
    if (waits) {
      startThread();
    } else if (kernel_.mapping != Mapping::Loops) {
      // What a group does once counts as its first thread's.
      for (const int dimension : {0, 1, 2}) setIndex(dimension, out_.i32(0));
    }
    hasPhases_ = !waits && kernel_.mapping != Mapping::Loops;
    rewrite(body);
  }

 private:
  Value* query(Opcode code, int dimension = 0) { return out_.threadIndex(code, dimension); }

  void setIndex(int dimension, Value* index) {
    localId_[dimension] = position_[dimension] = index;
    if (kernel_.mapping == Mapping::Loops) return;
    position_[dimension] =
        out_.add(out_.mul(query(Opcode::GroupId, dimension), groupSizeOf(out_, kernel_, dimension)), index);
  }

  void startThread() {
    setIndex(0, out_.add(query(Opcode::RangeBegin), query(Opcode::LaneId)));
    for (int dimension : {1, 2}) setIndex(dimension, query(Opcode::RangeBegin, dimension));
    const Value* width = groupSizeOf(out_, kernel_, 0);
    if (width->isConstant() && width->bits % kWarpSize == 0) return;
    // No vector is longer than such a group.
    if (kernel_.mapping == Mapping::FixedGroups && width->bits >= 4 && kWarpSize % width->bits == 0) return;
    out_.inside(out_.guard(out_.apply(Opcode::Ge, {localId_[0], query(Opcode::RangeEnd)}))).append(Opcode::Return);
  }

  void parallel(Op& op) {
    const int dimension = op.get<attr::Parallel>().axis;
    Region* outer = out_.region;
    const std::vector<Op*> body = std::exchange(op.body().ops, {});
    Value* argument = op.body().arguments.front();
    const std::array<Value*, 3> positionOutside = position_;
    const auto iteration = [&](Region& into, Value* index) {
      out_.region = &into;
      setIndex(dimension, replaced_[argument] = index);
      std::fill_n(position_.begin(), dimension, out_.i32(0));
      out_.region = &(iterations_[&op] = out_.append(Opcode::Block))->body();
      rewrite(body);
    };
    Value* limit =
        kernel_.mapping == Mapping::Loops ? query(Opcode::RangeEnd, dimension) : groupSizeOf(out_, kernel_, dimension);
    Value* end = out_.apply(Opcode::Min, {limit, out_.apply(Opcode::Max, {op.operands[0], out_.i32(0)})});
    if (dimension == 0 && !hasScalarGrid_) {
      op.operands[0] = end;
      outer->ops.push_back(&op);
      iteration(op.body(), argument);
    } else if (Value* begin = rangeBeginOf(out_, kernel_, dimension); begin->is(0) && end->is(1)) {
      iteration(*outer, begin);
    } else {
      LoopBody loop = beginCountedLoop(out_, begin, end);
      loop.counter->name = argument->name;
      iteration(loop.loop->body(), loop.counter);
      endCountedLoop(loop, out_.i32(1));
    }
    out_.region = outer;
    // A check that follows the loop comes after all of its iterations.
    std::fill_n(position_.begin(), dimension + 1, out_.i32(INT32_MAX));
    if (hasPhases_) position_ = positionOutside;
  }

  Value* ownLane() {
    // A phase that shuffles has a warp in each vector.
    if (hasPhases_) return query(Opcode::LaneId);
    Value* row = out_.add(out_.mul(localId_[2], query(Opcode::GroupSize, 1)), localId_[1]);
    Value* thread = out_.add(out_.mul(row, query(Opcode::GroupSize, 0)), localId_[0]);
    return out_.apply(Opcode::And, {thread, out_.i32(kWarpSize - 1)});
  }

  Value* sourceLane(const Op& shuffle) {
    Value* lastLane = out_.i32(kWarpSize - 1);
    Value* operand = out_.apply(Opcode::And, {shuffle.operands[1], lastLane});
    if (shuffle.code == Opcode::Shuffle) return operand;
    Value* own = ownLane();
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
      if (op->is(&attr::Parallel::isInner)) {
        op->body().ops.pop_back();
        adapt(*op);
        out_.region->ops.push_back(op);
      } else if (op->code == Opcode::Parallel) {
        parallel(*op);
      } else if (op->code == Opcode::LocalId) {
        replaced_[op->result()] = localId_[op->get<attr::Axis>().axis];
      } else {
        adapt(*op);
        out_.region->ops.push_back(op);
      }
    }
  }

  void adapt(Op& op) {
    if (op.code == Opcode::Check) {
      op.become(Opcode::Require);
      op.operands.resize(3, out_.i32(0));
      op.operands.insert(op.operands.end(), position_.begin(), position_.end());
    } else if (op.code == Opcode::ShuffleDown && op.operands[1]->isConstant() && !hasPhases_) {
      op.become(Opcode::WarpDown);
      op.get<attr::Lanes>().offset = static_cast<int32_t>(op.operands[1]->bits & (kWarpSize - 1));
      op.operands.pop_back();
    } else if (info(op.code).signature == Signature::Shuffle) {
      op.operands[1] = sourceLane(op);
      op.become(Opcode::WarpRead);
    } else if (op.code == Opcode::Continue && op.target->code == Opcode::Parallel) {
      op.become(Opcode::Break);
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
  bool hasScalarGrid_;
  bool hasPhases_ = false;
  std::array<Value*, 3> localId_{};
  std::array<Value*, 3> position_{};  // orders the faults
  std::unordered_map<const Value*, Value*> replaced_;
  std::unordered_map<const Op*, Op*> iterations_;
};

}  // namespace

bool synchronizes(const Function& kernel) { return waitsOutsidePhases(kernel.body); }

Value* groupSizeOf(Builder& b, const Function& kernel, int dimension) {
  const bool isOneRow =
      kernel.mapping == Mapping::FixedGroups ||
      (kernel.mapping == Mapping::UserGrid && kernel.groupWidth != 0 && kernel.groupWidth == kernel.groupSize);
  if (isOneRow) return b.i32(dimension == 0 ? kernel.groupSize : 1);
  const bool isFixed = dimension == 0 && kernel.groupWidth != 0;
  return isFixed ? b.i32(kernel.groupWidth) : b.threadIndex(Opcode::GroupSize, dimension);
}

Value* rangeBeginOf(Builder& b, const Function& kernel, int dimension) {
  return kernel.mapping == Mapping::Loops ? b.threadIndex(Opcode::RangeBegin, dimension) : b.i32(0);
}

void buildThreadLoops(Module& module, Function& kernel) { ThreadLoops(module, kernel).build(); }

}  // namespace tornado::passes
