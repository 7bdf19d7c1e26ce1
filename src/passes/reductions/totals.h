// Reductions into an element that is the same for the whole launch. Each thread keeps a total of its own, each group
// combines those of its threads, and a second kernel those of the groups. No atomic is involved, so the order of the
// terms depends only on the number of groups.
#pragma once

#include <optional>
#include <vector>

#include "passes/reductions/group_fold.h"
#include "passes/reductions/partition.h"

namespace tornado::passes {

// The index of a `reduce` or `scan` as the host computes it, or null if iterations may differ in it.
class HostIndices {
 public:
  HostIndices(ir::Builder& host, const ir::Op& launch);
  ir::Value* of(const ir::Op& op);

 private:
  ir::Builder host_;
  ValueSet inside_;
  ValueMap onHost_;
};

// Its steps are in the order in which a kernel needs them.
class Totals {
 public:
  Totals(ir::Builder& host, const ir::Op& launch);

  bool empty() const { return totals_.empty(); }
  void begin(ir::Builder& builder, const Partition& partition);
  // The whole group runs this.
  void fold(ir::Builder& builder);
  void storePartials(ir::Builder& builder) const;
  void launchCombiner(ir::Builder& host, ir::Value* groups);

 private:
  struct Total {
    ir::Memory* memory;
    ir::Value* index;  // on the host
    ir::Opcode combine;
    ir::Type type;
    std::vector<ir::Op*> sites;
    ir::Memory* partials = nullptr;  // one for each group
    ir::Memory* own = nullptr;
    // A comparison cannot tell 0.0 from -0.0, so it matters which iteration gave a zero in `own`.
    std::vector<ir::Memory*> ownPosition;
  };

  void newAccumulators(ir::Builder& builder, size_t depth);
  static void accumulate(ir::Builder& builder, const Total& total, ir::Value* term,
                         const std::vector<ir::Value*>& position);
  ir::Value* shareOf(ir::Builder& builder, const Total& total) const;

  int threads_ = 1;
  std::vector<Total> totals_;
  std::optional<GroupFold> fold_;
};

}  // namespace tornado::passes
