// Finds a place for each private array of a row whose work `team` shares out. An array stays with its thread if no
// other needs it. If each member of a team only ever touches elements of its own, it gets those alone, which can then
// be registers. Any other array moves to shared memory, which has a copy for each row unless it is filled once for all.
#pragma once

#include <unordered_map>
#include <vector>

#include "passes/schedule/steps/team_plan.h"

namespace tornado::passes::steps {

class TeamArrays {
 public:
  // Changes the accesses to arrays that are divided among members. Refuses an array that can go nowhere.
  TeamArrays(ir::Module& module, const TeamPlan& plan);

  // Redirects the accesses to arrays that have moved, in a copy of work for the group's row number `slot`.
  void redirect(ir::Region& region, ir::Value* slot) const;

  // Has all of a group's threads clear all rows' copies of an array that has moved.
  void clearTogether(ir::Builder& builder, const ir::Memory* array, ir::Value* thread, int threads) const;

  bool isCommon(const ir::Memory* array) const { return places_.contains(array) && places_.at(array).pitch == 0; }
  bool hasMoved(const ir::Memory* array) const { return places_.contains(array); }

  // One of the arrays that have moved for each piece of shared memory.
  const std::vector<const ir::Memory*>& firstTenants() const { return firstTenants_; }

 private:
  struct Place {
    ir::Memory* memory;
    int pitch;  // from one row's copy to the next
  };

  ir::Module& module_;
  std::unordered_map<const ir::Memory*, Place> places_;
  std::vector<const ir::Memory*> firstTenants_;
};

}  // namespace tornado::passes::steps
