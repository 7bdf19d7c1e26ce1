// The part of a kernel that a rehearsal has to run: the accesses that it watches, the ops at which threads wait for
// each other, and what leads to their indices and conditions. Most of a kernel's arithmetic is no part of it.
#pragma once

#include <unordered_map>
#include <vector>

#include "passes/analysis/value_sources.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes {

inline bool isSignal(const ir::Op& op) { return ir::isAtomic(op.code) && !op.is(&attr::Atomic::isPartOfUpdate); }

class RehearsalScript {
 public:
  RehearsalScript(const ir::Function& kernel, MemorySet watched, bool watchesChecks);

  const ir::Function& kernel;
  const MemorySet written;

  bool watches(const ir::Op& op) const;
  bool watchesChecks() const { return watchesChecks_; }
  bool needs(const ir::Value* value) const { return needed_.contains(value); }
  // Whether an atomic's result is used, so that what a thread loads may be another's signal.
  bool hasSignals() const { return hasSignals_; }

  struct Control {
    bool isPlayed = false;
    bool hasEvent = false;  // something in it is watched, or waits
    bool hasBarrier = false;
    bool fillsShared = false;
    bool escapes = false;  // a jump in it goes beyond it
    int continues = 0;
    const ir::Op* exit = nullptr;  // of a loop: its first jump out
  };
  const Control& of(const ir::Op& control) const { return controls_.at(&control); }

 private:
  void survey(const ir::Region& region);
  void play(const ir::Op& control);
  void play(const ir::Region& region);

  MemorySet watched_;
  bool watchesChecks_;
  bool hasSignals_ = false;
  std::unordered_map<const ir::Op*, Control> controls_;
  std::vector<const ir::Op*> enclosing_;
  std::vector<const ir::Value*> pending_;
  ValueSet needed_;
};

}  // namespace tornado::passes
