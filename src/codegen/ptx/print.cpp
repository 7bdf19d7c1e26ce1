// Names the registers and labels, and writes the text.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "codegen/ptx/code.h"

namespace tornado::codegen::ptx {
namespace {

constexpr size_t kLongestName = 40;

// "%sum_f" for a float called sum. With a number after it, that is no special register and no other stem's register.
std::string stemOf(const Code::Variable& variable) {
  std::string stem = "%";
  for (const char c : variable.name.substr(0, kLongestName)) {
    const bool isPlain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (isPlain || (stem.size() > 1 && stem.back() != '_')) stem += isPlain ? c : '_';
  }
  if (stem.size() > 1 && stem.back() != '_') stem += '_';
  stem += variable.type.isBool() ? 'p' : variable.type.isFloat() ? 'f' : 'r';
  return variable.type.isWide() ? stem + 'd' : stem;
}

class Printer {
 public:
  Printer(const Code& code, std::vector<std::string>* files)
      : code_(code), files_(files), names_(code.registers.size()), labels_(code.blocks.size(), kNone) {}

  std::string run() {
    const size_t count = code_.order.size();
    std::vector<std::vector<Jump>> jumps;
    jumps.reserve(count);
    for (size_t i = 0; i < count; i++) {
      jumps.push_back(jumpsOf(code_.blocks[code_.order[i]], i + 1 < count ? code_.order[i + 1] : kNone));
      for (const Jump& jump : jumps.back()) {
        if (jump.target != kNone) labels_[jump.target] = 0;
      }
    }
    int numbered = 0;
    for (const Label label : code_.order) {
      if (labels_[label] != kNone) labels_[label] = ++numbered;
    }
    for (size_t i = 0; i < count; i++) block(code_.order[i], jumps[i]);

    std::string declarations;
    for (const auto& [stem, family] : families_)
      declarations += fmt::format("  .reg .{} {}<{}>;\n", family.type, stem, family.count);
    return declarations + '\n' + text_;
  }

 private:
  struct Jump {
    Condition guard;
    Label target = kNone;  // or else it returns
  };
  struct Family {
    std::string_view type;
    int count = 0;
  };

  // None to the block that follows. Of two jumps, the one that is likelier to be taken comes first.
  std::vector<Jump> jumpsOf(const Block& block, Label following) const {
    if (block.next == kNone) return {Jump{}};
    const auto to = [&](Label target, Condition guard = {}) {
      const Block& there = code_.blocks[target];
      return Jump{guard, there.next == kNone && there.instructions.empty() ? kNone : target};
    };
    if (block.taken == kNone) return block.next == following ? std::vector<Jump>{} : std::vector{to(block.next)};
    if (block.next == following) return {to(block.taken, block.condition)};
    if (block.taken == following) return {to(block.next, !block.condition)};
    if (code_.blocks[block.next].heat > code_.blocks[block.taken].heat)
      return {to(block.next, !block.condition), to(block.taken)};
    return {to(block.taken, block.condition), to(block.next)};
  }

  void block(Label label, const std::vector<Jump>& jumps) {
    const Block& block = code_.blocks[label];
    if (labels_[label] != kNone) fmt::format_to(std::back_inserter(text_), "$L__{}:\n", labels_[label]);
    if (block.staysRolled) text_ += "  .pragma \"nounroll\";\n";
    for (const Instruction& instruction : block.instructions) line(instruction);
    for (const Jump& jump : jumps) {
      line({.pattern = jump.target == kNone ? "ret" : fmt::format("bra $L__{}", labels_[jump.target]),
            .location = block.location,
            .guard = jump.guard});
    }
  }

  void line(const Instruction& instruction) {
    locate(ir::userLocation(instruction.location));
    text_ += "  ";
    if (const Condition guard = instruction.guard; guard.reg != kNone)
      text_.append(guard.isNegated ? "@!" : "@").append(name(guard.reg)) += ' ';
    auto output = instruction.outputs.begin();
    auto input = instruction.inputs.begin();
    for (const char c : instruction.pattern) {
      if (c == '=') {
        text_ += name(*output++);
      } else if (c == '#') {
        text_ += input->reg != kNone ? name(input->reg) : input->text;
        ++input;
      } else {
        text_ += c;
      }
    }
    text_ += instruction.pattern.ends_with("\n  }") ? "\n" : ";\n";
  }

  void locate(const ir::Location* location) {
    if (files_ == nullptr || location == nullptr || location->line <= 0 || location->file.empty()) return;
    if (located_ != nullptr && located_->line == location->line && located_->file == location->file) return;
    located_ = location;
    auto file = std::ranges::find(*files_, location->file);
    if (file == files_->end()) file = files_->insert(file, location->file);
    fmt::format_to(std::back_inserter(text_), "  .loc {} {} 0\n", file - files_->begin() + 1, location->line);
  }

  const std::string& name(Register reg) {
    std::string& name = names_[reg];
    if (!name.empty()) return name;
    name = stemOf(code_.registers[reg]);
    Family& family = families_.try_emplace(name, Family{bitsName(code_.registers[reg].type)}).first->second;
    return name += std::to_string(family.count++);
  }

  const Code& code_;
  std::vector<std::string>* files_;
  std::vector<std::string> names_;
  std::vector<int> labels_;  // the number of each block that is jumped to
  std::map<std::string, Family> families_;
  const ir::Location* located_ = nullptr;
  std::string text_;
};

}  // namespace

std::string print(const Code& code, std::vector<std::string>* files) { return Printer(code, files).run(); }

}  // namespace tornado::codegen::ptx
