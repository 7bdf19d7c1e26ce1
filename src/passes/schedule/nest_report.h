// What became of one of a task's nests, for people and for the autotuner.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "passes/schedule/decisions.h"
#include "passes/schedule/schedule.h"

namespace tornado::passes {

class LoopNest;

struct NestReport {
  enum class Source : uint8_t { None, Rules, Tuned, Given, Random };

  int number = 0;                      // among the task's nests
  std::string loops;                   // in their normal form, with the names that steps use
  std::vector<std::string> obstacles;  // what shows the order of the iterations, and so rules out most steps
  Source source = Source::None;
  Schedule schedule;
  Decisions decisions;
  std::vector<std::string> refusals;  // the steps that were tried and did not apply, each with the reason
  std::vector<std::string> mistakes;  // those of them that the user gave
  // Empty unless the rules left something to tune. Nests of one kernel that agree in it may share their decisions: it
  // holds the size class, and what the rules do by default.
  std::string tuningClass;
};

// Fills in what is known before any step.
NestReport startReport(const LoopNest& nest, int number);

// In several lines.
std::string describe(const NestReport& report);

}  // namespace tornado::passes
