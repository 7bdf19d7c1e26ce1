// Structured control leaves many jumps that need not run. A jump to a jump goes straight on, one instruction under a
// branch gets a guard instead, and a loop's test is repeated at its foot:
//   head: setp %p, %i, %n          becomes           setp %p, %i, %n
//         @%p bra done                               @%p bra done
//         work                                 body: work
//         bra head                                   setp %p, %i, %n
//                                                    @!%p bra body
#include <algorithm>
#include <ranges>

#include "codegen/ptx/code.h"

namespace tornado::codegen::ptx {
namespace {

constexpr size_t kLongestRepeatedTest = 8;

bool isPinned(const Instruction& instruction) { return instruction.kind == Instruction::Kind::Pinned; }
bool isJump(const Block& block) { return block.taken == kNone && block.next != kNone; }

// From the last block to the first, so that one step passes a whole chain.
void skipEmptyBlocks(Code& code) {
  for (const Label label : code.order | std::views::reverse) {
    Block& block = code.blocks[label];
    for (Label* target : {&block.taken, &block.next}) {
      if (*target == kNone) continue;
      const Block& via = code.blocks[*target];
      if (isJump(via) && via.instructions.empty() && !via.isLatch && !via.staysRolled) *target = via.next;
    }
    if (block.taken != block.next) continue;
    block.taken = kNone;
    block.condition = {};
  }
  removeUnreachable(code);
}

// A latch that only branches lead to costs nothing: they can go straight to the head.
void repeatTests(Code& code) {
  for (const Label label : code.order) {
    if (!isJump(code.blocks[label])) continue;
    Block& latch = code.blocks[code.blocks[label].next];
    if (!std::exchange(latch.isLatch, false)) continue;
    Block& head = code.blocks[latch.next];
    if (head.taken == kNone || head.instructions.size() > kLongestRepeatedTest ||
        std::ranges::any_of(head.instructions, isPinned)) {
      continue;
    }
    const Label body = code.blocks[head.taken].heat > code.blocks[head.next].heat ? head.taken : head.next;
    code.blocks[body].staysRolled |= std::exchange(head.staysRolled, false);
    latch = head;
  }
  for (Block& block : code.blocks) block.isLatch = false;
}

void guardShortArms(Code& code) {
  std::vector<int> entries(code.blocks.size());
  for (const Label label : code.order) {
    for (const Label successor : {code.blocks[label].taken, code.blocks[label].next}) {
      if (successor != kNone) entries[successor]++;
    }
  }
  for (const Label label : code.order) {
    Block& block = code.blocks[label];
    if (block.taken == kNone) continue;
    // Where an arm leads, if its one instruction can do with a guard.
    const auto after = [&](Label start) {
      const Block& arm = code.blocks[start];
      const bool fits = entries[start] == 1 && isJump(arm) && arm.instructions.size() == 1 &&
                        !isPinned(arm.instructions[0]) && arm.instructions[0].guard.reg == kNone &&
                        std::ranges::count(arm.instructions[0].outputs, block.condition.reg) == 0;
      return fits ? arm.next : start;
    };
    const Label join = after(block.taken);
    if (join != after(block.next)) continue;
    for (const auto& [arm, guard] : {std::pair(block.taken, block.condition), {block.next, !block.condition}}) {
      if (arm != join) block.instructions.emplace_back(code.blocks[arm].instructions[0]).guard = guard;
    }
    block.condition = {};
    block.taken = kNone;
    block.next = join;
  }
  removeUnreachable(code);
}

}  // namespace

void removeUnreachable(Code& code) {
  std::vector<bool> isReached(code.blocks.size());
  for (std::vector work{code.order.front()}; !work.empty();) {
    const Label label = work.back();
    work.pop_back();
    if (label == kNone || isReached[label]) continue;
    isReached[label] = true;
    work.insert(work.end(), {code.blocks[label].taken, code.blocks[label].next});
  }
  std::erase_if(code.order, [&](Label label) { return !isReached[label]; });
}

void layOut(Code& code) {
  skipEmptyBlocks(code);
  repeatTests(code);
  skipEmptyBlocks(code);
  guardShortArms(code);
  std::ranges::stable_partition(code.order, [&](Label label) { return code.blocks[label].heat >= 0; });
}

}  // namespace tornado::codegen::ptx
