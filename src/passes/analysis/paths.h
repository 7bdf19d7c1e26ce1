// What is known on the way to each op: the loops around it, and the tests that it has passed.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/loops.h"

namespace tornado::passes {

// The last step of a way, linked to those before it. Null is the start.
struct Path {
  enum class Kind : uint8_t {
    Loop,     // into the body of `op`, a loop or a parallel op
    Bound,    // past the test that a loop starts with
    Test,     // past any other test
    After,    // out of `op`, which has results and is or contains a loop
    Unknown,  // past code that may have jumped elsewhere
  };
  Kind kind = Kind::Unknown;
  const ir::Op* op = nullptr;
  const ir::Value* condition = nullptr;  // of a Bound or a Test
  bool holds = false;
  bool mayEndEarly = false;  // of a Loop: something besides its first test leaves it
  const Path* before = nullptr;
};

// What a loop's arguments do.
struct LoopShape {
  explicit LoopShape(const ir::Op& loop) : info(loop), counted(ir::matchCountedLoop(loop, info)) {}

  ir::LoopInfo info;
  std::optional<ir::CountedLoop> counted;
};

// The ops must not change while this lives.
class Paths {
 public:
  explicit Paths(std::span<ir::Op* const> ops);
  Paths(const Paths&) = delete;
  Paths& operator=(const Paths&) = delete;
  ~Paths() = default;

  // Pure ops are not recorded.
  bool contains(const ir::Op& op) const { return paths_.contains(&op); }
  const Path* to(const ir::Op& op) const { return paths_.at(&op); }
  // Whether, on every way to the access, a check has found `index` within 0 and `length`. Null stands for any index.
  bool hasChecked(const ir::Op& access, const ir::Value* index, const ir::Value* length) const;
  // The first step into a loop or a parallel op.
  const Path& into(const ir::Op& loop) const { return *entries_.at(&loop); }
  const std::vector<const ir::Op*>& breaksOf(const ir::Op& op) { return breaks_[&op]; }
  // Any `loop` op will do, also one outside these ops.
  const LoopShape& shapeOf(const ir::Op& loop) { return shapes_.try_emplace(&loop, loop).first->second; }

 private:
  // How far out a jump goes: twice its target's depth, plus one for a `continue`.
  using Reach = int;
  // The condition of a check of an index, linked to those before it.
  struct Checked {
    const ir::Op* test;
    const Checked* before;
  };

  Reach visit(std::span<ir::Op* const> ops, const Path* path, Path* loop);
  Reach visitControl(const ir::Op& op, const Path*& path, bool isBound);
  Path* extend(const Path* path, Path step);

  std::deque<Path> steps_;
  std::deque<Checked> checks_;
  const Checked* latestCheck_ = nullptr;
  std::unordered_map<const ir::Op*, const Checked*> checksBefore_;  // of each access
  std::unordered_map<const ir::Op*, const Path*> paths_;
  std::unordered_map<const ir::Op*, const Path*> entries_;
  std::unordered_map<const ir::Op*, int> depths_;  // of the control ops that are being visited
  std::unordered_map<const ir::Op*, std::vector<const ir::Op*>> breaks_;
  std::unordered_map<const ir::Op*, LoopShape> shapes_;
};

}  // namespace tornado::passes
