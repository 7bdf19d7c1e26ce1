// Which control flow a whole group follows together, and which its threads only seem to follow, each by its own mask.
#pragma once

#include <functional>
#include <unordered_set>
#include <vector>

#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

// Unlike in Divergence, a value is common only if a thread that no longer loads or checks anything can compute it.
class GroupControl {
 public:
  // A meeting is an op that all threads have to run together, such as a barrier.
  using IsMeeting = std::function<bool(const ir::Op&)>;
  GroupControl(const ir::Function& kernel, IsMeeting isMeeting);

  bool isMeeting(const ir::Op& op) const { return isMeeting_(op); }

  // Whether every thread enters the control op: it has a meeting, or it is a jump on a common condition.
  bool isCollective(const ir::Op* op) const { return collective_.contains(op); }
  // Whether the threads differ on their way through a collective op, so that the group has to go every way.
  bool isMasked(const ir::Op* op) const { return masked_.contains(op); }
  // Whether a thread that takes the jump, or return, only starts to wait for the group to come to its target.
  bool isDeferred(const ir::Op* jump) const { return deferred_.contains(jump); }
  // Whether a deferred jump leads out of the collective op.
  bool losesThreads(const ir::Op* op) const { return losing_.contains(op); }

 private:
  using OpSet = std::unordered_set<const ir::Op*>;

  void visit(const ir::Region& region);
  void visitCollective(const ir::Op& op);
  void visitJump(const ir::Op& jump, bool byAll);
  void pass(const std::vector<ir::Value*>& sources, const std::vector<ir::Value*>& receivers);

  IsMeeting isMeeting_;
  ValueSet own_;  // those that are not common
  OpSet collective_;
  OpSet masked_;
  OpSet deferred_;
  OpSet losing_;
  std::vector<const ir::Op*> path_;
};

}  // namespace tornado::passes
