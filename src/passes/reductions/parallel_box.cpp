#include "passes/reductions/parallel_box.h"

#include <algorithm>

namespace tornado::passes {

using ir::Op;
using enum ir::Opcode;

std::optional<ParallelBox> makeParallelBox(Version& version, ir::Function& kernel) {
  if (kernel.mapping != ir::Mapping::Loops || kernel.body.ops[0]->code != Parallel) return std::nullopt;
  ParallelBox nest;
  std::vector<Op*> sunk;
  for (Op* loop = kernel.body.ops[0];;) {
    nest.loops.insert(nest.loops.begin(), loop);
    nest.indices.insert(nest.indices.begin(), loop->body().arguments[0]);
    nest.counts.insert(nest.counts.begin(), version.onHost(loop->operands[0]));
    if (nest.counts.front() == nullptr) return std::nullopt;
    if (std::ssize(nest.loops) == kernel.dimensions) break;
    const std::vector<Op*>& ops = loop->body().ops;
    if (ops.size() < 2 || ops[ops.size() - 2]->code != Parallel) return std::nullopt;
    sunk.insert(sunk.end(), ops.begin(), ops.end() - 2);
    loop = ops[ops.size() - 2];
  }
  const auto onlyReads = [](const Op* op) { return op->isPure() || (op->code == Load && op->memory->isGlobal()); };
  if (!std::ranges::all_of(sunk, onlyReads)) return std::nullopt;
  for (size_t i = 0; i < nest.depth(); i++) {
    std::vector<Op*>& ops = nest.loops[i]->body().ops;
    if (i > 0) ops.erase(ops.begin(), ops.end() - 2);
    nest.loops[i]->operands[0] = version.inKernel(nest.counts[i], "count");
  }
  nest.body().insert(nest.body().begin(), sunk.begin(), sunk.end());
  return nest;
}

}  // namespace tornado::passes
