#include "passes/reductions/partition.h"

#include <utility>

#include "passes/reductions/group_fold.h"
#include "passes/rewriting/emit.h"

namespace tornado::passes {

using ir::Builder;
using ir::Op;
using ir::Value;
using enum ir::Opcode;

namespace {

constexpr int32_t kNoSite = -1;

// Of a value that is not negative.
Value* divideUp(Builder& b, Value* value, Value* divisor) {
  return b.add(b.apply(Div, {b.sub(value, b.i32(1)), divisor}), b.i32(1));
}

}  // namespace

Partition::Partition(ir::Module& module, ir::Function& kernel, const GroupLayout& layout)
    : module_(module),
      threads_(layout.threads),
      innermostSplit_(layout.innermostSplit),
      dimensions_(kernel.dimensions),
      block_(module.newOp(Block, {}, kernel.body.ops[0]->location)),
      position_(dimensions_) {
  kernel.mapping = ir::Mapping::FixedGroups;
  kernel.dimensions = kernel.groupWidth = 0;
  kernel.groupSize = this->threads();
  block_->body().ops = std::exchange(kernel.body.ops, {});

  ir::Region start;
  Builder b(module, start, block_->location);
  visit(block_->body(), {b.threadIndex(GroupCount, 0), b.threadIndex(GroupId, 0)}, std::vector(dimensions_, b.i32(-1)),
        0);
  block_->body().ops.insert(block_->body().ops.begin(), start.ops.begin(), start.ops.end());
  if (checks_.empty()) return;
  for (const char* name : {"failed_site", "failed_first", "failed_second"}) module.addResult(*block_, ir::kI32, name);
  for (size_t i = 0; i < dimensions_; i++) module.addResult(*block_, ir::kI32, "failed_at");
  for (Op* end : ends_) end->operands.assign(block_->results.size(), b.i32(kNoSite));
}

// `position` orders the checks. Those around a loop come before or after all of its iterations.
void Partition::visit(ir::Region& region, Team team, std::vector<Value*> position, size_t depth) {
  for (Op* op : std::exchange(region.ops, {})) {
    Builder b(module_, region, op->location);
    const bool hasLoop = containsOp(*op, Parallel);
    if (op->code == Parallel) {
      appendLoop(b, *op, team, position, depth);
    } else if (op->code == Check) {
      std::vector<Value*> fault{b.i32(op->get<attr::Fault>().site), op->operands[1], op->operands[2]};
      fault.insert(fault.end(), position.begin(), position.end());
      b.inside(b.guard(b.negate(op->operands[0]))).breakTo(block_, std::move(fault));
      checks_.push_back(op);
    } else if (op->code == Reduce && op->memory->isGlobal() && depth < dimensions_) {
      Guarded once(b, isFirstOfThoseWhoRepeat(b, team, depth));
      once.body.region->ops.push_back(op);
      once.end();
    } else if (op->code == Return) {
      b.breakTo(block_);
      ends_.push_back(region.terminator());
    } else {
      for (ir::Region& nested : op->regions) visit(nested, team, position, depth);
      region.ops.push_back(op);
    }
    if (hasLoop) position[depth] = b.i32(INT32_MAX);
  }
}

// All the groups and threads that share the loops below this depth repeat the code around them.
Value* Partition::isFirstOfThoseWhoRepeat(Builder& b, Team team, size_t depth) const {
  int repeating = 1;
  for (size_t axis = 0; axis < dimensions_ - depth; axis++) repeating *= threads_[axis];
  return b.apply(Eq, {b.apply(Or, {team.group, modulo(b, b.threadIndex(LocalId, 0), repeating)}), b.i32(0)});
}

Value* Partition::threadAlong(Builder& b, int axis) const {
  int below = 1;
  for (int inner = 0; inner < axis; inner++) below *= threads_[inner];
  if (threads_[axis] == 1) return b.i32(0);
  Value* thread = quotient(b, b.threadIndex(LocalId, 0), below);
  return below * threads_[axis] == threads() ? thread : modulo(b, thread, threads_[axis]);
}

void Partition::appendLoop(Builder& b, Op& parallel, Team team, std::vector<Value*> position, size_t depth) {
  const int axis = parallel.get<attr::Parallel>().axis;
  Value* step = b.i32(threads_[axis]);
  // The host launches no nest whose outermost loop is empty.
  Value* count = depth == 0 ? parallel.operands[0] : b.apply(Max, {parallel.operands[0], b.i32(0)});

  Team inner{b.i32(1), b.i32(0)};
  if (axis > innermostSplit_) {
    Value* parts = b.apply(Min, {b.apply(Max, {count, b.i32(1)}), team.groups});
    inner.groups = b.apply(Div, {team.groups, parts});
    inner.group = b.apply(Rem, {team.group, inner.groups});
    team = {parts, b.apply(Div, {team.group, inner.groups})};
  }
  Value* first = b.i32(0);
  if (!team.groups->is(1)) {
    Value* size = b.mul(divideUp(b, count, b.mul(team.groups, step)), step);
    first = b.mul(team.group, size);
    count = b.apply(Min, {size, b.sub(count, first)});
  }

  LoopBody loop = beginCountedLoop(b, threadAlong(b, axis), count);
  Value* number = parallel.body().arguments[0];
  position_[depth] = position[depth] = named(plus(loop.builder, first, loop.counter), number->name);
  substitute(parallel.body().ops, {{number, position[depth]}});
  for (Op* jump : jumpsTo(parallel, Continue)) jump->become(Break);
  parallel.become(Block);
  parallel.operands.clear();
  parallel.body().arguments.clear();
  visit(parallel.body(), inner, std::move(position), depth + 1);
  loop.builder.region->ops.push_back(&parallel);
  endCountedLoop(loop, step);
}

void Partition::reportEarliestFault(Builder& b) const {
  if (checks_.empty()) return;
  const std::vector<Value*>& fault = block_->results;
  Value* hasFailed = b.apply(Ne, {fault[0], b.i32(kNoSite)});
  Guarded earliest(b, comesFirst(b, threads(), hasFailed, std::span(fault).last(dimensions_), Min));
  for (Op* check : checks_) {
    check->operands = {earliest.body.apply(Ne, {fault[0], b.i32(check->get<attr::Fault>().site)}), fault[1], fault[2]};
    earliest.body.region->ops.push_back(check);
  }
  earliest.end();
}

}  // namespace tornado::passes
