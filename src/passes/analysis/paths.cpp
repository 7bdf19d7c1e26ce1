#include "passes/analysis/paths.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace tornado::passes {
namespace {

using ir::Op;
using enum ir::Opcode;

constexpr int kNowhere = std::numeric_limits<int>::max();
constexpr int kMostChecksSearched = 1000;

}  // namespace

Paths::Paths(std::span<Op* const> ops) { visit(ops, nullptr, nullptr); }

Path* Paths::extend(const Path* path, Path step) {
  step.before = path;
  return &steps_.emplace_back(step);
}

bool Paths::hasChecked(const Op& access, const ir::Value* index, const ir::Value* length) const {
  const Checked* checked = checksBefore_.at(&access);
  for (int seen = 0; checked != nullptr && seen < kMostChecksSearched; seen++, checked = checked->before) {
    const std::vector<ir::Value*>& operands = checked->test->operands;
    if (operands[1] == length && (index == nullptr || operands[0] == index)) return true;
  }
  return false;
}

// `loop` is the step into the loop whose body these ops are, if they are one.
Paths::Reach Paths::visit(std::span<Op* const> ops, const Path* path, Path* loop) {
  Reach furthest = kNowhere;
  const Checked* checkedOutside = latestCheck_;
  bool isFirst = loop != nullptr && loop->op->code == Loop;
  for (const Op* op : ops) {
    if (op->isPure()) continue;
    paths_[op] = path;
    if (op->memory != nullptr) checksBefore_[op] = latestCheck_;
    if (const Op* test = op->code == Check ? op->operands[0]->producer(ULt) : nullptr)
      latestCheck_ = &checks_.emplace_back(test, latestCheck_);
    const Op* jump = std::exchange(isFirst, false) ? ir::guardedJump(*op) : nullptr;
    const bool isBound = jump != nullptr && (jump->code != Continue || jump->target != loop->op);
    Reach reach = kNowhere;
    if (!op->regions.empty()) {
      reach = visitControl(*op, path, isBound);
    } else if (op->isTerminator() && op->code != Unreachable) {
      if (op->code == Break) breaks_[op->target].push_back(op);
      const auto depth = depths_.find(op->target);
      reach = depth == depths_.end() ? -1 : (2 * depth->second) + (op->code == Continue ? 1 : 0);
    }
    if (loop != nullptr && !isBound) loop->mayEndEarly |= reach <= 2 * depths_.at(loop->op);
    furthest = std::min(furthest, reach);
  }
  latestCheck_ = checkedOutside;
  return furthest;
}

// Moves `path` to behind the op.
Paths::Reach Paths::visitControl(const Op& op, const Path*& path, bool isBound) {
  const auto depth = static_cast<int>(depths_.size());
  depths_[&op] = depth;
  std::array<Reach, 2> reach{kNowhere, kNowhere};
  std::array<bool, 2> goesOn{};
  for (size_t arm = 0; arm < op.regions.size(); arm++) {
    Path* loop = op.code == Loop || op.code == Parallel ? extend(path, {Path::Kind::Loop, &op}) : nullptr;
    if (loop != nullptr) entries_[&op] = loop;
    const Path* inside = loop != nullptr ? loop : path;
    if (op.code == If) inside = extend(path, {Path::Kind::Test, &op, op.operands[0], arm == 0});
    const size_t breaks = breaks_[&op].size();
    reach[arm] = visit(op.regions[arm].ops, inside, loop);
    goesOn[arm] = breaks_[&op].size() > breaks;
  }
  depths_.erase(&op);

  const Reach furthest = std::min(reach[0], reach[1]);
  Reach unexplained = furthest;
  if (op.code == If && goesOn[0] != goesOn[1]) {
    path = extend(path, {isBound ? Path::Kind::Bound : Path::Kind::Test, &op, op.operands[0], goesOn[0]});
    unexplained = reach[goesOn[0] ? 0 : 1];
  }
  if (unexplained < 2 * depth) path = extend(path, {Path::Kind::Unknown, &op});
  const auto isLoop = [](const Op& part) { return part.code == Loop; };
  if (!op.results.empty() && ir::contains(op, isLoop)) path = extend(path, {Path::Kind::After, &op});
  return furthest;
}

}  // namespace tornado::passes
