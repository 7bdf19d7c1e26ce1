// Gives each thread of a group the values of the row that it is working for. A thread works for different rows at
// different times, so it computes a value again if it can, and otherwise gets it through shared memory. Either happens
// where the value was first made, and only if some thread asks.
#pragma once

#include <compare>
#include <map>
#include <vector>

#include "passes/schedule/steps/team_barriers.h"
#include "passes/schedule/steps/team_plan.h"

namespace tornado::passes::steps {

// A way of giving the group's rows to its threads: a thread has row (thread / divisor * passes + pass) % rows.
struct Seating {
  int divisor = 1;
  int passes = 1;
  int pass = 0;
  bool isOfOwners = false;  // only one of the threads that have a row takes part
  auto operator<=>(const Seating&) const = default;
};

class TeamValues {
 public:
  // A value as the threads of one seating have it, of whom those that `send` can pass it on.
  struct Copy {
    Seating seating;
    ir::Value* value;
    ir::Value* sends;
  };

  // `start` stands ahead of all work. The group has the rows from `first`, as far as they are below `end`.
  TeamValues(const TeamPlan& plan, TeamWork& work, ir::Builder start, ir::Value* thread, ir::Value* first,
             ir::Value* end);

  ir::Value* slotIn(Seating seating) { return seatIn(seating).slot; }
  ir::Value* existsIn(Seating seating) { return seatIn(seating).exists; }
  // A thread whose row does not exist gets the last one's values, or zeros for those that are passed on.
  ir::Value* in(Seating seating, ir::Value* value);

  bool differsByRow(const ir::Value* value) const {
    return value == ir::counterOf(plan_.row) || sources_.contains(value);
  }
  // Whether it follows from something that is passed on.
  bool isHandedDown(const ir::Value* value) const {
    return sources_.contains(value) && sources_.at(value).isHandedDown;
  }

  // Copies of the op will be appended to `place`, and run where `guard` holds.
  void repeatOnDemand(ir::Op& op, ir::Value* guard, ir::Region& place);
  // A barrier can go between the two regions.
  void passOnDemand(const ir::Value* value, std::vector<Copy> copies, ir::Region& sending, ir::Region& receiving);

 private:
  struct Seat {
    ir::Value* slot;
    ir::Value* exists;
    ValueMap values;
  };
  struct Source {
    ir::Region* place;
    bool isHandedDown;
    ir::Op* op = nullptr;
    ir::Value* guard = nullptr;
    std::vector<Copy> copies;
    ir::Region* sending = nullptr;
    ir::Memory* cells = nullptr;
  };

  Seat& seatIn(Seating seating);
  void repeat(Seating seating, const Source& source);
  ir::Value* receive(Seating seating, const ir::Value* value, Source& source);

  const TeamPlan& plan_;
  TeamWork& work_;
  ir::Builder start_;
  ir::Value* thread_;
  ir::Value* first_;
  ir::Value* end_;  // null if all of every group's rows exist
  std::map<Seating, Seat> seats_;
  std::unordered_map<const ir::Value*, Source> sources_;
};

}  // namespace tornado::passes::steps
