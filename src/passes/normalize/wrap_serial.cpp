#include "passes/normalize/wrap_serial.h"

#include <utility>

namespace tornado::passes {

using enum ir::Opcode;

bool isSerialLoops(const ir::Module& module, const ir::Function& kernel) {
  bool loops = false;
  bool isPlain = kernel.mapping == ir::Mapping::Loops && kernel.dimensions == 0;
  ir::walk(kernel.body, [&](const ir::Op& op) {
    loops |= op.code == Loop;
    isPlain &= op.effect() != ir::Effect::Fault && op.effect() != ir::Effect::Sync && op.code != Reduce &&
               op.code != Scan && (op.memory == nullptr || op.memory != module.printLog);
  });
  return loops && isPlain;
}

void wrapSerial(Version& version) {
  ir::Region& body = version.kernel.body;
  std::vector<ir::Op*> work = std::exchange(body.ops, {});
  ir::Builder b(version.module, body, work.front()->location);
  ir::Op* once = b.append(Parallel, {b.i32(1)});
  version.module.addArgument(*once, ir::kI32, "once");
  once->body().ops = std::move(work);
  ir::walk(once->body(), [&](ir::Op& op) {
    if (op.code != Return) return;
    op.become(Continue);
    op.target = once;
  });
  b.append(Return);
  version.kernel.dimensions = 1;
  version.extent.fill(version.i32(1));
}

}  // namespace tornado::passes
