#include "simulator/ptx/analysis.h"

#include <algorithm>
#include <numeric>

#include "simulator/ptx/builder.h"

namespace tornado::sim {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

std::vector<uint32_t> reversePostorder(const std::vector<Block>& blocks) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(blocks.size());
  std::vector<std::pair<uint32_t, size_t>> stack{{0, blocks[0].successors.size()}};
  seen[0] = true;
  while (!stack.empty()) {
    auto& [block, left] = stack.back();
    if (left == 0) {
      order.push_back(block);
      stack.pop_back();
    } else if (const uint32_t next = blocks[block].successors[--left]; !seen[next]) {
      seen[next] = true;
      stack.emplace_back(next, blocks[next].successors.size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

void permute(std::vector<Block>& blocks, const std::vector<uint32_t>& order) {
  std::vector<uint32_t> place(blocks.size(), kNone);
  for (uint32_t i = 0; i < order.size(); ++i) place[order[i]] = i;
  std::vector<Block> sorted;
  sorted.reserve(order.size());
  for (const uint32_t index : order) {
    for (uint32_t& successor : sorted.emplace_back(std::move(blocks[index])).successors) successor = place[successor];
  }
  blocks = std::move(sorted);
}

// PTX has unlimited registers, so take the most values that are alive at once, each from its first mention to its last.
uint32_t registerPressure(const Function& function) {
  struct Life {
    uint32_t first = kNone;
    uint32_t last = 0;
    int words = 0;
  };
  std::vector<Life> lives(function.rows);
  std::vector<uint32_t> starts;
  std::vector<std::pair<uint32_t, uint32_t>> loops;
  uint32_t now = 0;
  const auto mention = [&](Slot slot, uint32_t time) {
    if (slot.bank != Bank::kFrame || slot.predicate) return;
    Life& life = lives[slot.row];
    life = {std::min(life.first, time), time, slot.wide ? 2 : 1};
  };
  const auto visit = [&](const Op& op) {
    for (const Slot slot : op.in) mention(slot, now);
    mention(op.out, ++now);
  };
  for (const Block& block : function.blocks) {
    starts.push_back(now);
    std::for_each(function.ops.begin() + block.firstOp, function.ops.begin() + block.endOp, visit);
    visit(block.control);
    for (const uint32_t successor : block.successors) {
      if (successor < starts.size()) loops.emplace_back(starts[successor], now);
    }
  }
  std::vector<int> change(now + 2);
  for (Life& life : lives) {
    if (life.words == 0) continue;
    for (const auto& [start, end] : loops) {
      if (life.first <= start && life.last > start) life.last = std::max(life.last, end);
    }
    change[life.first] += life.words;
    change[life.last + 1] -= life.words;
  }
  std::partial_sum(change.begin(), change.end(), change.begin());
  return std::ranges::max(change);
}

std::vector<const Function*> reachableFrom(const Module& module, const Function& kernel) {
  std::vector<const Function*> reached{&kernel};
  const auto reach = [&](const Function& function) {
    if (std::ranges::find(reached, &function) == reached.end()) reached.push_back(&function);
  };
  for (size_t done = 0; done < reached.size();) {
    const Function& function = *reached[done++];
    if (function.blocks.empty()) invalidPtx("{} uses {}, which is not defined", kernel.name, function.name);
    for (const uint32_t index : function.usedFunctions) reach(module.functions[index]);
    if (!function.callsIndirectly) continue;
    for (const Function& other : module.functions) {
      if (!other.isKernel && !other.blocks.empty()) reach(other);
    }
  }
  return reached;
}

}  // namespace

void orderBlocks(Function& function) {
  std::vector<Block>& blocks = function.blocks;
  permute(blocks, reversePostorder(blocks));
  const uint32_t count = blocks.size();
  std::vector<std::vector<uint32_t>> predecessors(count);
  for (uint32_t block = 0; block < count; ++block) {
    for (const uint32_t successor : blocks[block].successors) predecessors[successor].push_back(block);
  }

  // A block's key is the headers of the loops around it, outermost first, and then the block itself.
  std::vector<std::vector<uint32_t>> keys(count);
  std::vector<uint32_t> work;
  for (uint32_t header = 0; header < count; ++header) {
    keys[header].push_back(header);
    const uint32_t latch = blocks.size();
    for (const uint32_t source : predecessors[header]) {
      if (source < header) continue;
      std::ranges::replace(blocks[source].successors, header, latch);
      work.push_back(source);
    }
    if (work.empty()) continue;
    blocks.push_back({.successors = {header}});
    keys.push_back(keys[header]);
    keys.back().push_back(kNone);
    while (!work.empty()) {
      const uint32_t block = work.back();
      work.pop_back();
      if (block <= header || (!keys[block].empty() && keys[block].back() == header)) continue;
      keys[block].push_back(header);
      work.insert(work.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
  std::vector<uint32_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
  permute(blocks, order);
}

void assignResources(const Module& module, Function& kernel) {
  // The most that any GPU has. A driver loads more than a block may use without asking, so a launch checks that.
  constexpr uint32_t kMaxStaticShared = 227 << 10;
  constexpr uint32_t kRegistersPerBlock = 64 << 10;
  constexpr uint32_t kReservedRegisters = 8;

  uint32_t pressure = 0;
  kernel.sharedLayout.resize(kDynamicShared + 1);
  for (const Function* function : reachableFrom(module, kernel)) {
    pressure = std::max(pressure, registerPressure(*function));
    kernel.localBytes += function->addressableBytes;
    for (const uint32_t number : function->usedShared) {
      if (kernel.sharedLayout.size() <= number) kernel.sharedLayout.resize(number + 1);
      if (number == kDynamicShared || kernel.sharedLayout[number].bytes != 0) continue;
      const SharedVariable& variable = module.shared[number];
      kernel.sharedLayout[number] = {alignUp(kernel.sharedBytes, variable.alignment), variable.bytes};
      kernel.sharedBytes = kernel.sharedLayout[number].offset + variable.bytes;
      if (kernel.sharedBytes > kMaxStaticShared) {
        invalidPtx("{} uses too much shared data ({} bytes, {} max)", kernel.name, kernel.sharedBytes,
                   kMaxStaticShared);
      }
    }
  }

  // With launch bounds ptxas spills until the block fits. Registers are given out to four warps at a time, in eights.
  uint32_t limit = kernel.maxRegisters;
  if (kernel.maxThreads != 0) {
    const uint64_t threads = uint64_t{alignUp(kernel.maxThreads, 4 * kWarpSize)} * kernel.minBlocks;
    limit = std::min<uint64_t>(limit, std::max<uint64_t>(kRegistersPerBlock / threads / 8 * 8, 24));
  }
  kernel.registers = std::min(pressure + kReservedRegisters, limit);
}

}  // namespace tornado::sim
