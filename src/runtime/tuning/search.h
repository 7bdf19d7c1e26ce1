// Looks for the decisions with which a task runs fastest. It starts from those that the task has, changes one at a
// time, keeps a change only if its gain exceeds the noise, and goes round again for as long as that gains something.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "passes/schedule/nest_report.h"

namespace tornado::runtime {

// The task with some schedule for each nest.
class Candidate {
 public:
  virtual ~Candidate() = default;
  virtual const std::vector<passes::NestReport>& nests() const = 0;
  // Runs it once, and gives the nanoseconds. Nothing if it cannot run.
  virtual std::optional<int64_t> time() = 0;
};

class Bench {
 public:
  virtual ~Bench() = default;
  // The decisions are by nest. Null if they cannot be compiled.
  virtual std::unique_ptr<Candidate> schedule(const std::vector<passes::Decisions>& decisions) = 0;
  // Runs the device's compiler, which takes most of the time, on several at once.
  virtual void build(std::span<const std::unique_ptr<Candidate>> candidates) = 0;
  // In nanoseconds.
  virtual int64_t now() = 0;
};

struct SearchState {
  std::unique_ptr<Candidate> best;
  int tried = 1;       // the first included
  double speedUp = 1;  // over the first
  int64_t nanos = 0;   // of the best, or 0 if it has had no rival
  bool isCutShort = false;
};

// Changes only the `nests` with these numbers. Starts nothing after the `deadline`. `progress` is told of each rival.
SearchState search(Bench& bench, std::unique_ptr<Candidate> first, std::span<const int> nests, int64_t deadline,
                   const std::function<void(const SearchState&)>& progress);

}  // namespace tornado::runtime
