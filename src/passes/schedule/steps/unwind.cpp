#include "passes/schedule/steps/unwind.h"

namespace tornado::passes::steps {

void unwind(LoopNest& nest, const Arguments& arguments) {
  constexpr int kMostCopies = 32;
  constexpr int kShortLoop = 40;
  const int copies = arguments.number(0, 1, kMostCopies);
  bool isFound = false;
  ir::walk(nest.body(), [&](ir::Op& op) {
    if (op.code != ir::Opcode::Loop || weightOf({{&op}}) > kShortLoop) return;
    if (ir::contains(op, [](const ir::Op& part) { return part.memory != nullptr; })) return;
    op.get<attr::Loop>().unroll = copies;
    isFound = true;
  });
  require(isFound, "there is no such loop");
}

}  // namespace tornado::passes::steps
