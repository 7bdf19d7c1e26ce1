#include "passes/schedule/choose_schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "passes/legalize/bindings.h"
#include "passes/reductions/combine.h"
#include "passes/schedule/random_schedule.h"
#include "passes/schedule/refusal.h"
#include "passes/schedule/rules.h"

namespace tornado::passes {
namespace {

using Source = NestReport::Source;

// Takes the steps back if they do not make a kernel that the target can launch.
bool attempt(Scheduler& scheduler, const std::function<bool(Scheduler&)>& write) {
  Scheduler::Mark start = scheduler.mark();
  try {
    if (write(scheduler)) {
      lowerBindings(scheduler.nest);
      return true;
    }
  } catch (const Refusal& refusal) {
    const Schedule& steps = scheduler.schedule();
    scheduler.explain(steps.empty() ? "the loops as they stand" : toString(steps), refusal.what());
  }
  scheduler.rollBack(std::move(start));
  return false;
}

void record(const Scheduler& scheduler, Source source, NestReport& report) {
  report.source = source;
  report.schedule = scheduler.schedule();
  report.decisions = scheduler.decisions();
  report.refusals = scheduler.refusals();
}

bool follow(LoopNest& nest, const Schedule& steps, Source source, NestReport& report) {
  Scheduler scheduler(nest);
  const bool lowered = attempt(scheduler, [&](Scheduler&) {
    for (const Step& step : steps) scheduler.apply(step);
    return true;
  });
  record(scheduler, lowered ? source : Source::None, report);
  return lowered;
}

void followRules(LoopNest& nest, Chooser chooser, Source source, NestReport& report) {
  Scheduler scheduler(nest, std::move(chooser));
  const bool taken = std::ranges::any_of(rulesFor(nest.target), [&](Rule rule) { return attempt(scheduler, rule); });
  record(scheduler, taken ? source : Source::None, report);
}

// Counts that round up to the same power of two are of one class.
std::string sizeClassOf(const LoopNest& nest) {
  std::string text;
  for (const ir::Op* loop : nest.loops())
    text += fmt::format("{} ", std::bit_ceil(static_cast<uint64_t>(nest.expectedCount(*loop))));
  return text;
}

void followTunedRules(LoopNest& nest, const ScheduleOptions& options, NestReport& report) {
  std::string tuningClass = sizeClassOf(nest);
  Version::Checkpoint start = nest.version.save();
  followRules(nest, {}, Source::Rules, report);
  if (report.source == Source::None || report.decisions.empty()) return;
  for (const Step& step : report.schedule) tuningClass += step.name + ' ';
  report.tuningClass = tuningClass + toString(report.decisions);
  Decisions tuned = options.tuned(report);
  if (areDefaults(tuned)) return;
  nest.version.restore(std::move(start));
  followRules(nest, repeat(std::move(tuned)), Source::Tuned, report);
}

// Why the nest can have no schedule but its default, if that is so.
std::string_view reasonToKeepDefault(const LoopNest& nest) {
  switch (regroupingOf(nest.version.kernel)) {
    case Regrouping::Rounds: return "the nest's floating-point reduction would round differently than by default";
    case Regrouping::Forbidden: return "the nest scans or searches in order, so it can have only its default schedule";
    case Regrouping::Free: break;
  }
  return {};
}

}  // namespace

NestReport chooseSchedule(LoopNest& nest, int number, const ScheduleOptions& options) {
  NestReport report = startReport(nest, number);
  const auto given = options.given.find(number);
  const bool isGiven = given != options.given.end();
  if (const std::string_view reason = reasonToKeepDefault(nest); !reason.empty()) {
    followRules(nest, {}, Source::Rules, report);
    if (isGiven && given->second != report.schedule)
      report.mistakes.push_back(fmt::format("{}: {}", toString(given->second), reason));
  } else if (isGiven) {
    const bool followed = follow(nest, given->second, Source::Given, report);
    report.mistakes = std::exchange(report.refusals, {});
    if (!followed) followRules(nest, {}, Source::Rules, report);
  } else if (options.seed != 0) {
    Schedule steps = drawSchedule(nest, options.seed << 16 | static_cast<uint64_t>(number));
    while (!follow(nest, steps, Source::Random, report) && !steps.empty()) steps.pop_back();
  } else if (options.tuned) {
    followTunedRules(nest, options, report);
  } else {
    followRules(nest, {}, Source::Rules, report);
  }
  report.refusals.insert(report.refusals.begin(), report.mistakes.begin(), report.mistakes.end());
  return report;
}

}  // namespace tornado::passes
