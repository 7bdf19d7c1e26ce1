#include "passes/schedule/steps/team_barriers.h"

#include <algorithm>
#include <utility>

#include "ir/loops.h"
#include "passes/rewriting/rewrite.h"

namespace tornado::passes::steps {
namespace {

using ir::Op;

struct Touch {
  const ir::Memory* memory;
  bool writes;
  const Op* job;
  bool operator==(const Touch&) const = default;
};

using Touches = std::vector<Touch>;

void add(Touches& touches, const Touches& more) {
  for (const Touch& touch : more) {
    if (std::ranges::count(touches, touch) == 0) touches.push_back(touch);
  }
}

bool conflict(const Touches& earlier, const Touches& later) {
  return std::ranges::find_first_of(earlier, later, [](const Touch& a, const Touch& b) {
           return a.memory == b.memory && (a.writes || b.writes) && a.job != b.job;
         }) != earlier.end();
}

class Placer {
 public:
  Placer(ir::Module& module, const TeamWork& work) : module_(module), work_(work) {}

  // Takes, and gives, what has been touched since the last barrier.
  Touches visit(ir::Region& region, Touches open) {
    for (Op* op : std::exchange(region.ops, {})) {
      const Touches own = touchesOf(*op);
      const bool waits = conflict(open, own);
      if (waits) ir::Builder(module_, region, op->location).append(ir::Opcode::Barrier);
      if (waits || op->code == ir::Opcode::Barrier) open.clear();
      region.ops.push_back(op);
      if (!work_.together.contains(op)) {
        add(open, own);
        continue;
      }
      for (ir::Region& nested : op->regions) add(open, ir::repeats(*op) ? visitLoop(*op) : visit(nested, {}));
    }
    return open;
  }

 private:
  Touches touchesOf(Op& op) const {
    Touches touches;
    if (work_.together.contains(&op)) {
      for (const ir::Region& region : op.regions) {
        for (Op* nested : region.ops) add(touches, touchesOf(*nested));
      }
      return touches;
    }
    const Op* job = work_.jobs.contains(&op) ? work_.jobs.at(&op) : &op;
    walkFrom(op, [&](const Op& part) {
      if (part.memory != nullptr && part.memory->space != ir::Space::Private)
        add(touches, {{part.memory, part.effect() == ir::Effect::Write, job}});
    });
    return touches;
  }

  Touches visitLoop(Op& loop) {
    Touches left = visit(loop.body(), {});
    Touches passedOn = left;
    if (!work_.together.at(&loop)) std::erase_if(passedOn, [](const Touch& touch) { return touch.memory->isGlobal(); });
    for (Touch& touch : passedOn) touch.job = touch.job != nullptr ? &loop : nullptr;
    visit(loop.body(), passedOn);
    return left;
  }

  ir::Module& module_;
  const TeamWork& work_;
};

}  // namespace

void placeBarriers(ir::Module& module, ir::Region& region, const TeamWork& work) {
  Placer(module, work).visit(region, {});
}

}  // namespace tornado::passes::steps
