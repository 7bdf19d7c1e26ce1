// Applies steps to a nest, and keeps the record that is its schedule.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "passes/schedule/decisions.h"
#include "passes/schedule/loop_nest.h"
#include "passes/schedule/schedule.h"

namespace tornado::passes {

class Scheduler {
 public:
  explicit Scheduler(LoopNest& nest, Chooser chooser = {}) : nest(nest), chooser_(std::move(chooser)) {}

  LoopNest& nest;

  // If the step refuses, the nest is as it was and the reason is kept. Either way, pointers into it are stale.
  bool apply(const Step& step);
  // Each word is a text, a number, or a vector of texts.
  template <typename... Words>
  bool apply(std::string_view name, const Words&... words) {
    Step step{std::string(name)};
    (addWord(step, words), ...);
    return apply(step);
  }

  // For a number that timing on the device might improve on.
  int choose(std::initializer_list<int> options);

  // For trying several steps, and taking them all back.
  struct Mark {
    Version::Checkpoint checkpoint;
    size_t steps;
  };
  Mark mark() { return {nest.version.save(), schedule_.size()}; }
  void rollBack(Mark mark);

  // For the report: why a rule left out something that it would have liked to do.
  void explain(std::string_view what, std::string_view why);

  const Schedule& schedule() const { return schedule_; }
  // Also those of steps that were taken back.
  const Decisions& decisions() const { return decisions_; }
  const std::vector<std::string>& refusals() const { return refusals_; }

 private:
  template <typename Word>
  static void addWord(Step& step, const Word& word) {
    if constexpr (std::is_arithmetic_v<Word>) {
      step.words.push_back(std::to_string(word));
    } else if constexpr (std::is_same_v<Word, std::vector<std::string>>) {
      step.words.insert(step.words.end(), word.begin(), word.end());
    } else {
      step.words.emplace_back(word);
    }
  }

  Chooser chooser_;
  Decisions decisions_;
  Schedule schedule_;
  std::vector<std::string> refusals_;
};

std::vector<std::string> namesOf(std::span<ir::Op* const> loops);

}  // namespace tornado::passes
