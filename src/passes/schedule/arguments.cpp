#include "passes/schedule/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "ir/syntax.h"

namespace tornado::passes {
namespace {

std::map<std::string, ir::Memory*> memoriesByWord(const LoopNest& nest) {
  std::map<std::string, ir::Memory*> memories;
  MemorySet seen;
  ir::walk(nest.body(), [&](const ir::Op& op) {
    if (op.memory == nullptr || !seen.insert(op.memory).second) return;
    std::string base = op.memory->name;
    std::erase_if(base, [](char c) { return !ir::syntax::isNameCharacter(c); });
    if (base.empty()) base = "array";
    std::string word = base;
    for (int number = 2; !memories.emplace(word, op.memory).second; number++) word = fmt::format("{}{}", base, number);
  });
  return memories;
}

}  // namespace

const std::string& Arguments::word(size_t place) const {
  if (place >= words_.size()) refuse(fmt::format("its words are {}", usage_));
  return words_[place];
}

std::vector<ir::Op*> Arguments::loops(size_t first) const {
  std::vector<ir::Op*> loops{&loop(first)};
  for (size_t place = first + 1; place < size(); place++) {
    require(std::ranges::count(loops, &loop(place)) == 0, "it names a loop twice");
    loops.push_back(&loop(place));
  }
  return loops;
}

const std::string& Arguments::newName(size_t place) const {
  const std::string& name = word(place);
  if (nest_.find(name) != nullptr) refuse(fmt::format("there is a loop {} already", name));
  if (!std::ranges::all_of(name, ir::syntax::isNameCharacter)) refuse(fmt::format("{} is not a name", name));
  return name;
}

ir::Memory& Arguments::memory(size_t place) const {
  const auto memories = memoriesByWord(nest_);
  const auto found = memories.find(word(place));
  if (found == memories.end()) refuse(fmt::format("the kernel uses no array {}", word(place)));
  return *found->second;
}

int Arguments::number(size_t place, int least, int most) const {
  const std::string& text = word(place);
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value < least || value > most)
    refuse(fmt::format("{} is not a number from {} to {}", text, least, most));
  return value;
}

size_t Arguments::placeAmong(std::string_view word, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, word);
  if (found == choices.end())
    refuse(fmt::format("{} is not one of {}", word, fmt::join(choices.begin(), choices.end(), ", ")));
  return found - choices.begin();
}

std::string wordFor(const LoopNest& nest, const ir::Memory& memory) {
  for (const auto& [word, named] : memoriesByWord(nest)) {
    if (named == &memory) return word;
  }
  return memory.name;
}

}  // namespace tornado::passes
