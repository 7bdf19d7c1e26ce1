#include "passes/schedule/scheduler.h"

#include <fmt/format.h>

#include <algorithm>

#include "passes/schedule/step_table.h"
#include "support/remarks.h"

namespace tornado::passes {

bool Scheduler::apply(const Step& step) {
  const std::span<const StepKind> kinds = stepKinds();
  const auto kind = std::ranges::find(kinds, step.name, &StepKind::name);
  if (kind == kinds.end()) {
    explain(toString(step), "there is no such step");
    return false;
  }
  Mark before = mark();
  const Remarks remarks;  // of the passes that the step uses, to be taken back with it
  try {
    kind->apply(nest, Arguments(nest, step.words, kind->usage));
  } catch (const Refusal& refusal) {
    rollBack(std::move(before));
    explain(toString(step), refusal.what());
    return false;
  }
  for (const std::string& optimization : remarks.all()) nest.note(optimization);
  nest.nameLoops();
  schedule_.push_back(step);
  return true;
}

int Scheduler::choose(std::initializer_list<int> options) {
  return decisions_.emplace_back(options, chooser_ ? chooser_(options) : *options.begin()).taken;
}

void Scheduler::rollBack(Mark mark) {
  nest.version.restore(std::move(mark.checkpoint));
  schedule_.resize(mark.steps);
}

void Scheduler::explain(std::string_view what, std::string_view why) {
  std::string line = fmt::format("{}: {}", what, why);
  if (std::ranges::count(refusals_, line) == 0) refusals_.push_back(std::move(line));
}

std::vector<std::string> namesOf(std::span<ir::Op* const> loops) {
  std::vector<std::string> names;
  for (const ir::Op* loop : loops) names.push_back(nameOf(*loop));
  return names;
}

}  // namespace tornado::passes
