#include "passes/analysis/steady_loads.h"

#include <map>
#include <set>
#include <utility>
#include <vector>

namespace tornado::passes {
namespace {

using namespace ir;

// Cuts the code at its barriers, and unites the pieces that a jump connects.
class Intervals {
 public:
  explicit Intervals(const Region& body) : current_(fresh()) { visit(body); }

  ValueSet steadyLoads() {
    std::set<std::pair<size_t, const Memory*>> written;
    for (const auto& [op, piece] : accesses_) {
      if (op->effect() == Effect::Write) written.emplace(intervalOf(piece), op->memory);
    }
    ValueSet steady;
    for (const auto& [op, piece] : accesses_) {
      if (op->code != Opcode::Load || op->memory->space == Space::Private) continue;
      if (!written.contains({intervalOf(piece), op->memory})) steady.insert(op->results.begin(), op->results.end());
    }
    return steady;
  }

 private:
  size_t fresh() { return unitedWith_.emplace_back(unitedWith_.size()); }

  size_t intervalOf(size_t piece) {
    while (unitedWith_[piece] != piece) piece = unitedWith_[piece] = unitedWith_[unitedWith_[piece]];
    return piece;
  }

  void visit(const Region& region) {
    for (const Op* op : region.ops) {
      if (op->code == Opcode::Barrier) current_ = fresh();
      if (op->memory) accesses_.emplace_back(op, current_);
      if (op->target) unitedWith_[intervalOf(current_)] = intervalOf(destinations_.at({op->target, op->code}));
      if (op->regions.empty()) continue;
      const size_t start = destinations_[{op, Opcode::Continue}] = current_;
      const size_t end = destinations_[{op, Opcode::Break}] = fresh();
      for (const Region& nested : op->regions) {
        current_ = start;
        visit(nested);
      }
      current_ = end;
    }
  }

  std::vector<size_t> unitedWith_;
  size_t current_;
  std::map<std::pair<const Op*, Opcode>, size_t> destinations_;
  std::vector<std::pair<const Op*, size_t>> accesses_;
};

}  // namespace

ValueSet steadyLoads(const Function& kernel) { return Intervals(kernel.body).steadyLoads(); }

}  // namespace tornado::passes
