#include "passes/vectorize/invariant_loads.h"

#include <utility>

#include "passes/vectorize/whole_loop.h"
#include "support/remarks.h"

namespace tornado::passes {

using namespace ir;

void hoistInvariantLoads(Module& module, Region& code) {
  for (Op* op : std::exchange(code.ops, {})) {
    for (Region& nested : op->regions) hoistInvariantLoads(module, nested);
    if (std::optional<WholeLoop> loop = matchWholeLoop(*op)) {
      const MemorySet written = writtenIn(op->body());
      ValueMap before;
      std::erase_if(op->body().ops, [&](const Op* load) {
        if (load->code != Opcode::Load || written.contains(load->memory)) return false;
        Builder b(module, code, load->location);
        Value* index = recompute(b, load->operands[0], loop->inside, before);
        if (!index) return false;
        Op* runs = b.append(Opcode::If, {b.apply(Opcode::Lt, {loop->start, loop->end})});
        Builder yes = b.inside(runs);
        yes.breakTo(runs, {yes.load(load->memory, index)});
        b.inside(runs, 1).breakTo(runs, {b.zero(load->result()->type)});
        runs->results = load->results;
        runs->result()->op = runs;
        loop->inside.erase(runs->result());
        remark("invariant loads");
        return true;
      });
    }
    code.ops.push_back(op);
  }
}

}  // namespace tornado::passes
