#include "passes/legalize/local_memory.h"

#include <algorithm>
#include <map>
#include <utility>

#include "passes/rewriting/rewrite.h"
#include "support/error.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// CUDA's limit is 512 KB, for these arrays and the compiler's own spills.
constexpr int64_t kMaxPrivateBytes = int64_t{500} * 1024;
constexpr ir::BarrierKind kEndsZeroing = ir::BarrierKind::Exchange;

void lowerPrivateAtomics(ir::Module& module, ir::Region& region, ValueMap& results) {
  for (Op* op : std::exchange(region.ops, {})) {
    for (ir::Region& nested : op->regions) lowerPrivateAtomics(module, nested, results);
    if (!ir::isAtomic(op->code) || op->memory->space != ir::Space::Private) {
      region.ops.push_back(op);
      continue;
    }
    ir::Builder b(module, region, op->location);
    Value* old = results[op->result()] = b.load(op->memory, op->operands[0]);
    Value* updated = op->operands.back();
    if (op->code == AtomicAdd) updated = b.add(old, updated);
    if (op->code == AtomicCas) updated = b.select(b.apply(Eq, {old, op->operands[1]}), updated, old);
    b.store(op->memory, op->operands[0], updated);
  }
}

// An atomic on a narrow element takes its whole word.
void padToWholeWords(ir::Memory& array) {
  while (array.length * array.element.bytes() % 4 != 0) array.length++;
}

void zeroSharedArrays(ir::Module& module, ir::Function& kernel, const std::map<uint32_t, ir::Memory*>& arrays) {
  ir::Region start;
  ir::Builder b(module, start);
  Value* thread = b.i32(0);
  Value* threads = b.i32(1);
  for (const int axis : {2, 1, 0}) {
    Value* size = b.threadIndex(GroupSize, axis);
    Value* before = b.mul(thread, size);
    thread = b.add(before, b.threadIndex(LocalId, axis));
    threads = b.mul(threads, size);
  }
  thread->name = "thread";
  threads->name = "threads";
  for (const auto& [id, array] : arrays) {
    LoopBody body = beginCountedLoop(b, thread, b.i32(array->length));
    body.builder.store(array, body.counter, b.zero(array->element.widened()));
    endCountedLoop(body, threads);
  }
  b.append(Barrier)->get<attr::Barrier>().kind = kEndsZeroing;
  kernel.body.ops.insert(kernel.body.ops.begin(), start.ops.begin(), start.ops.end());
}

}  // namespace

bool zeroesSharedArrays(const ir::Function& kernel) {
  return std::ranges::any_of(kernel.body.ops, [](const Op* op) {
    return op->code == Barrier && op->get<attr::Barrier>().kind == kEndsZeroing;
  });
}

void prepareLocalMemory(ir::Module& module) {
  for (ir::Function& kernel : module.kernels) {
    ValueMap results;
    lowerPrivateAtomics(module, kernel.body, results);
    substitute(kernel.body.ops, results);

    std::map<uint32_t, ir::Memory*> shared;
    MemorySet counted;
    int64_t privateBytes = 0;
    ir::walk(kernel.body, [&](const Op& op) {
      if (ir::isAtomic(op.code) && op.memory->space == ir::Space::Shared) padToWholeWords(*op.memory);
      if (op.memory == nullptr || !counted.insert(op.memory).second) return;
      if (op.memory->space == ir::Space::Shared) shared.emplace(op.memory->id, op.memory);
      if (op.memory->space == ir::Space::Private)
        privateBytes += int64_t{op.memory->length} * op.memory->element.bytes();
      if (privateBytes <= kMaxPrivateBytes) return;
      fail(ErrorKind::Unsupported,
           "With this array each thread needs {} bytes of its own, and the limit is {}. Pass one array that has room "
           "for every iteration.{}",
           privateBytes, kMaxPrivateBytes, ir::callChain(op.location));
    });
    if (!shared.empty()) zeroSharedArrays(module, kernel, shared);
  }
}

}  // namespace tornado::passes
