// A jump passes values by moving them into its target's registers, and most such moves need no instruction:
//   add %next, %i, 1          becomes     add %i, %i, 1
//   mov %i, %next
// The driver allocates the machine's registers, so there is no limit to keep here.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "codegen/ptx/code.h"

namespace tornado::codegen::ptx {
namespace {

using Kind = Instruction::Kind;

// Keeps the moves for which `keeps(output, input)` holds.
void filterMoves(Instruction& moves, const auto& keeps) {
  size_t kept = 0;
  for (size_t i = 0; i < moves.outputs.size(); i++) {
    if (!keeps(moves.outputs[i], moves.inputs[i])) continue;
    moves.outputs[kept] = moves.outputs[i];
    std::swap(moves.inputs[kept++], moves.inputs[i]);
  }
  moves.outputs.resize(kept);
  moves.inputs.resize(kept);
}

// When a register holds a value that may still be read: from each key to just before its value. An instruction reads at
// an even time, and writes at the next.
using Life = std::map<int, int>;

bool overlap(const Life& few, const Life& many) {
  return std::ranges::any_of(few, [&](const auto& span) {
    const auto after = many.lower_bound(span.second);
    return after != many.begin() && std::prev(after)->second > span.first;
  });
}

class Lives {
 public:
  explicit Lives(const Code& code) : blocks_(code.blocks.size()), mentions_(code.registers.size()) {
    int now = 0;
    for (const Label label : code.order) {
      const Block& block = code.blocks[label];
      const auto read = [&](Register reg) {
        if (reg != kNone) mentions_[reg].reads.emplace_back(label, now + 1);
      };
      blocks_[label].start = now;
      for (const Instruction& instruction : block.instructions) {
        for (const Operand& input : instruction.inputs) read(input.reg);
        for (const Register output : instruction.outputs) mentions_[output].writes.push_back(now + 1);
        now += 2;
      }
      read(block.condition.reg);
      blocks_[label].end = now += 2;
      for (const Label successor : {block.taken, block.next}) {
        if (successor != kNone) blocks_[successor].predecessors.push_back(label);
      }
    }
  }

  // Walks back from each read to the writes that reach it.
  Life of(Register reg) {
    const std::vector<int>& writes = mentions_[reg].writes;
    std::vector<std::pair<int, int>> spans;
    spans.reserve(writes.size());
    for (const int write : writes) spans.emplace_back(write, write + 1);
    for (auto work = mentions_[reg].reads; !work.empty();) {
      const auto [label, end] = work.back();
      work.pop_back();
      const auto after = std::ranges::lower_bound(writes, end);
      const int written = after != writes.begin() ? *std::prev(after) : -1;
      spans.emplace_back(std::max(written, blocks_[label].start), end);
      if (written >= blocks_[label].start) continue;
      for (const Label before : blocks_[label].predecessors) {
        if (std::exchange(blocks_[before].lastAsked, reg) != reg) work.emplace_back(before, blocks_[before].end);
      }
    }
    std::ranges::sort(spans);
    Life life;
    for (const auto& [start, end] : spans) {
      if (life.empty() || life.rbegin()->second < start) life.emplace_hint(life.end(), start, end);
      life.rbegin()->second = std::max(life.rbegin()->second, end);
    }
    return life;
  }

 private:
  struct Place {
    int start = 0;
    int end = 0;
    std::vector<Label> predecessors;
    Register lastAsked = kNone;
  };
  struct Mentions {
    std::vector<int> writes;
    std::vector<std::pair<Label, int>> reads;  // each with the time after it
  };

  std::vector<Place> blocks_;
  std::vector<Mentions> mentions_;
};

// Sets of registers that have become one.
class Merged {
 public:
  explicit Merged(Code& code) : code_(code), analysis_(code), leaders_(code.registers.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  Register leader(Register reg) {
    while (reg != kNone && leaders_[reg] != reg) reg = leaders_[reg] = leaders_[leaders_[reg]];
    return reg;
  }

  void tryToMerge(Register target, Register source) {
    Register few = leader(source);
    Register many = leader(target);
    if (few == many) return;
    const Code::Variable named = code_.registers[code_.registers[many].name.empty() ? few : many];
    if (life(few).size() > life(many).size()) std::swap(few, many);
    if (overlap(life(few), life(many))) return;
    life(many).merge(life(few));
    leaders_[few] = many;
    code_.registers[many] = named;
  }

 private:
  Life& life(Register reg) {
    const auto [entry, isNew] = lives_.try_emplace(reg);
    if (isNew) entry->second = analysis_.of(reg);
    return entry->second;
  }

  Code& code_;
  Lives analysis_;
  std::vector<Register> leaders_;
  std::unordered_map<Register, Life> lives_;
};

// A register is written only once no other move reads it. What is then left are cycles, and a copy opens each.
void spellMoves(Instruction& moves, Code& code, std::vector<Instruction>& out) {
  const auto move = [&](Register target, const Operand& source) {
    const std::string pattern = fmt::format("mov.{} =, #", bitsName(code.registers[target].type));
    out.push_back({Kind::Pure, pattern, {target}, {source}, moves.location});
  };
  filterMoves(moves, [](Register output, const Operand& input) { return output != input.reg; });
  std::unordered_map<Register, Operand> pending;
  std::unordered_map<Register, int> readers;
  for (size_t i = 0; i < moves.outputs.size(); i++) {
    pending[moves.outputs[i]] = moves.inputs[i];
    readers[moves.inputs[i].reg]++;
  }
  for (Register target : moves.outputs) {
    while (pending.contains(target) && readers[target] == 0) {
      const Operand source = pending.extract(target).mapped();
      move(target, source);
      readers[target = source.reg]--;
    }
  }
  for (const Register first : moves.outputs) {
    if (!pending.contains(first)) continue;
    const Register copy = code.newRegister(code.registers[first].type);
    move(copy, first);
    for (Register target = first; pending.contains(target);) {
      const Register source = pending.extract(target).mapped().reg;
      move(std::exchange(target, source), source == first ? copy : source);
    }
  }
}

}  // namespace

void removeUnused(Code& code) {
  std::vector<std::vector<Register>> sources(code.registers.size());
  std::vector<Register> work;
  for (const Label label : code.order) {
    work.push_back(code.blocks[label].condition.reg);
    for (const Instruction& instruction : code.blocks[label].instructions) {
      for (size_t i = 0; i < instruction.inputs.size(); i++) {
        const Register input = instruction.inputs[i].reg;
        if (instruction.kind == Kind::Moves) {
          sources[instruction.outputs[i]].push_back(input);
        } else if (instruction.kind == Kind::Pure) {
          for (const Register output : instruction.outputs) sources[output].push_back(input);
        } else {
          work.push_back(input);
        }
      }
    }
  }
  std::vector<bool> isNeeded(code.registers.size());
  while (!work.empty()) {
    const Register reg = work.back();
    work.pop_back();
    if (reg == kNone || isNeeded[reg]) continue;
    isNeeded[reg] = true;
    work.insert(work.end(), sources[reg].begin(), sources[reg].end());
  }
  for (Block& block : code.blocks) {
    for (Instruction& instruction : block.instructions) {
      if (instruction.kind == Kind::Moves)
        filterMoves(instruction, [&](Register output, const Operand&) -> bool { return isNeeded[output]; });
    }
    std::erase_if(block.instructions, [&](const Instruction& instruction) {
      return (instruction.kind == Kind::Pure || instruction.kind == Kind::Moves) &&
             std::ranges::none_of(instruction.outputs, [&](Register output) -> bool { return isNeeded[output]; });
    });
  }
}

void coalesce(Code& code) {
  Merged merged(code);
  std::vector<Label> hottestFirst = code.order;
  std::ranges::stable_sort(hottestFirst, {}, [&](Label label) { return -code.blocks[label].heat; });
  for (const Label label : hottestFirst) {
    for (const Instruction& moves : code.blocks[label].instructions) {
      for (size_t i = 0; moves.kind == Kind::Moves && i < moves.outputs.size(); i++) {
        if (moves.inputs[i].reg != kNone) merged.tryToMerge(moves.outputs[i], moves.inputs[i].reg);
      }
    }
  }
  for (const Label label : code.order) {
    Block& block = code.blocks[label];
    block.condition.reg = merged.leader(block.condition.reg);
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      for (Register& output : instruction.outputs) output = merged.leader(output);
      for (Operand& input : instruction.inputs) input.reg = merged.leader(input.reg);
      if (instruction.kind == Kind::Moves) {
        spellMoves(instruction, code, block.instructions);
      } else {
        block.instructions.push_back(std::move(instruction));
      }
    }
  }
}

}  // namespace tornado::codegen::ptx
