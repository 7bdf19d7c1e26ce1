// The words of a step, as its pass reads them. A word that is missing or does not fit is a refusal.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "passes/schedule/loop_nest.h"
#include "passes/schedule/refusal.h"

namespace tornado::passes {

class Arguments {
 public:
  Arguments(const LoopNest& nest, std::span<const std::string> words, std::string_view usage)
      : nest_(nest), words_(words), usage_(usage) {}

  size_t size() const { return words_.size(); }
  const std::string& word(size_t place) const;
  ir::Op& loop(size_t place) const { return nest_.loop(word(place)); }
  // All the words from `first` on, which name different loops.
  std::vector<ir::Op*> loops(size_t first = 0) const;
  // For a loop that the step makes.
  const std::string& newName(size_t place) const;
  // One that the kernel uses, by wordFor().
  ir::Memory& memory(size_t place) const;
  int number(size_t place, int least, int most) const;
  // The word's place among the choices, as an enum in their order.
  template <typename Enum>
  Enum keyword(size_t place, std::initializer_list<std::string_view> choices) const {
    return static_cast<Enum>(placeAmong(word(place), choices));
  }

 private:
  static size_t placeAmong(std::string_view word, std::initializer_list<std::string_view> choices);

  const LoopNest& nest_;
  std::span<const std::string> words_;
  std::string_view usage_;
};

// What a step calls a memory that the kernel uses: its name, numbered if an earlier one has that too.
std::string wordFor(const LoopNest& nest, const ir::Memory& memory);

}  // namespace tornado::passes
