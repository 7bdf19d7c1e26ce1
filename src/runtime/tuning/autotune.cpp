#include "runtime/tuning/autotune.h"

#include <algorithm>

#include "runtime/device_lost.h"
#include "runtime/status_line.h"
#include "runtime/tuning/device_bench.h"
#include "support/log.h"

namespace tornado::runtime {
namespace {

constexpr int64_t kNanosInSecond = 1'000'000'000;
// One run of a task with a loop on the host may take this part of the budget.
constexpr int64_t kRunsInBudget = 400;

bool wantsTuning(const CompiledTask& task, const passes::NestReport& nest) {
  if (nest.tuningClass.empty()) return false;
  const std::optional<TuningRecord> record = task.records()->find(nest);
  return !record || record->seconds < task.options().autoTuneSeconds;
}

// As another task of the same code has been tuned since this one was compiled.
bool lacksItsRecord(const CompiledTask& task, const passes::NestReport& nest) {
  return nest.source == passes::NestReport::Source::Rules && !areDefaults(task.records()->decisionsFor(nest));
}

std::string outcomeOf(const SearchState& state) {
  const std::string time = state.nanos == 0 ? "" : fmt::format(", {:.3g} ms", static_cast<double>(state.nanos) / 1e6);
  const std::string gain = state.speedUp > 1 ? fmt::format("{:.2f}x as fast", state.speedUp) : "none faster";
  return fmt::format("{} tried, {}{}", state.tried == 1 ? "1 schedule" : fmt::format("{} schedules", state.tried), gain,
                     time);
}

// Returns whether anything was gained.
bool searchAndRecord(CompiledTask& task) {
  const int seconds = task.options().autoTuneSeconds;
  const TaskRecords& records = *task.records();
  DeviceBench bench(task);
  const int64_t start = bench.now();
  std::unique_ptr<Candidate> first =
      bench.schedule([&](const passes::NestReport& nest) { return records.decisionsFor(nest); });
  // If it faults, so will the task, which is the one to say so.
  const auto launched = first ? bench.limitRuns(*first, seconds * kNanosInSecond / kRunsInBudget) : std::nullopt;
  if (!launched) return false;
  std::vector<int> nests;
  for (const passes::NestReport& nest : first->nests()) {
    if (launched->contains(nest.number) && wantsTuning(task, nest)) nests.push_back(nest.number);
  }
  if (nests.empty()) return false;

  note("Tuning {} on {}, for up to {} s.", task.name(), task.queue().device().info().name, seconds);
  const auto elapsed = [&] { return (bench.now() - start) / kNanosInSecond; };
  const SearchState state = [&] {
    StatusLine line(STDERR_FILENO);
    return search(bench, std::move(first), nests, start + seconds * kNanosInSecond, [&](const SearchState& sofar) {
      line.show(fmt::format("[tornado] Tuning: {}, {} of {} s", outcomeOf(sofar), elapsed(), seconds));
    });
  }();
  for (const int number : nests) {
    const passes::NestReport& nest = state.best->nests()[number];
    records.store(nest, {nest.decisions, seconds});
  }
  note("Tuned {} in {} s: {}.{}", task.name(), elapsed(), outcomeOf(state),
       state.isCutShort ? " With more tornado.autotune.seconds the search would go on." : "");
  return state.speedUp > 1;
}

bool tuneIfPossible(CompiledTask& task, OnceWarnings& warnings) {
  if (task.queue().device().info().simulated) {
    warnings.say("tuning", "Nothing is tuned on the simulator, as it gives counts and no times.");
    return false;
  }
  if (task.code().module.printLog != nullptr) {
    warn("The task {} is not tuned, as its kernels print.", task.name());
    return false;
  }
  task.queue().finish();
  try {
    return searchAndRecord(task);
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::runtime_error& error) {
    warn("The task {} is not tuned, for which it needs a copy of each array that it writes: {}", task.name(),
         error.what());
    return false;
  }
}

}  // namespace

bool autoTune(CompiledTask& task, OnceWarnings& warnings) {
  const std::vector<passes::NestReport>& nests = task.kernels().nests;
  const bool isFirst = warnings.isNew("tuning " + task.code().module.entry.name);
  if (std::ranges::all_of(nests, &std::string::empty, &passes::NestReport::tuningClass)) {
    if (isFirst) note("{} has no schedule that could be tuned.", task.name());
    return false;
  }
  if (task.options().autoTuneSeconds == 0) return false;
  if (std::ranges::any_of(nests, [&](const auto& nest) { return wantsTuning(task, nest); })) {
    if (tuneIfPossible(task, warnings)) return true;
  } else if (isFirst) {
    note("{} has been tuned before. More seconds than it had then would tune it again.", task.name());
  }
  return std::ranges::any_of(nests, [&](const auto& nest) { return lacksItsRecord(task, nest); });
}

}  // namespace tornado::runtime
