#include "runtime/tuning/device_bench.h"

#include <algorithm>

#include "ir/text.h"
#include "runtime/compile_jobs.h"
#include "runtime/device_lost.h"
#include "runtime/kernel_fault.h"
#include "support/large_stack.h"

namespace tornado::runtime {
namespace {

class SilentCode final : public TaskCode {
 public:
  explicit SilentCode(const CompiledTask& task) : scalars_(task.scalars().begin(), task.scalars().end()) {
    runOnLargeStack([&] { module = ir::parse(task.records()->lowered()); });
    for (ir::Function& test : module.tests) test.name.clear();  // the task itself gives the warning
    bindings = task.code().bindings;
  }

  void readScalars(std::span<ir::Bits> scalars) override { std::ranges::copy(scalars_, scalars.begin()); }
  void print(const ir::PrintSite& /*site*/, std::span<const ir::Bits> /*values*/) override {}

 private:
  std::vector<ir::Bits> scalars_;
};

Options silent(Options options) {
  options.printKernel = options.printIr = options.printOptimizations = options.printSchedule = false;
  options.printCompileTimes = options.threadInfo = options.fusion = options.autoTune = false;
  options.printKernelDir.clear();
  return options;
}

// Whatever goes wrong with a candidate only rules it out, unless the device is gone.
template <typename Work>
bool succeeds(const Options& options, const Work& work) {
  try {
    work();
    return true;
  } catch (const DeviceLost&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (options.debug) note("A schedule is left out of the tuning: {}", error.what());
    return false;
  }
}

}  // namespace

class DeviceBench::Trial final : public Candidate {
 public:
  Trial(DeviceBench& bench, const Decider& decider)
      : compiled(bench.task_.name(), std::make_shared<SilentCode>(bench.task_), bench.task_.grid(), bench.queue_,
                 bench.task_.budget(), bench.options_, bench.task_.kernels().compilerFlags(), nullptr, decider),
        bench_(bench) {
    compiled.readScalars();
    for (const CompiledTask::Argument& argument : compiled.arguments()) {
      Buffer* own = bench.task_.boundTo(*argument.memory);
      const auto copy = bench.copies_.find(own);
      if (own == nullptr || (argument.written && copy == bench.copies_.end()))
        fail(ErrorKind::Internal, "It uses '{}' as the task does not", argument.memory->name);
      compiled.bind(argument, copy != bench.copies_.end() ? *copy->second.buffer : *own);
    }
    compiled.beforeLaunch = [this](const ir::Function& kernel) {
      if (++launches_[&kernel] > bench_.mostLaunches_) throw Enough();
      bench_.launched_.insert(kernel.provenance.nest);
    };
  }

  const std::vector<passes::NestReport>& nests() const override { return compiled.kernels().nests; }

  std::optional<int64_t> time() override {
    isBroken = isBroken || !succeeds(bench_.options_, [&] {
                 try {
                   run();
                 } catch (...) {
                   bench_.queue_.abandon();
                   throw;
                 }
               });
    return isBroken ? std::nullopt : std::optional(bench_.kernelNanos_);
  }

  CompiledTask compiled;
  bool isBroken = false;

 private:
  struct Enough : std::exception {};

  void run() {
    DeviceQueue& queue = bench_.queue_;
    // What a task does, and how long it takes, may depend on what it has overwritten.
    for (auto& [own, copy] : bench_.copies_) {
      if (copy.needsContents) queue.copy(*copy.buffer, 0, bench_.task_.queue(), *own, 0, own->bytes());
    }
    launches_.clear();
    bench_.launched_.clear();
    bench_.kernelNanos_ = 0;
    bench_.wasCut_ = false;
    try {
      compiled.run();
    } catch (const Enough&) {
      bench_.wasCut_ = true;
    }
    queue.finish();
  }

  DeviceBench& bench_;
  std::map<const ir::Function*, int64_t> launches_;
};

DeviceBench::DeviceBench(CompiledTask& task)
    : task_(task), options_(silent(task.options())), queue_(task.queue().id(), task.queue().device()) {
  queue_.addKernelTimesTo(&kernelNanos_);
  for (const CompiledTask::Argument& argument : task.arguments()) {
    Buffer* own = task.boundTo(*argument.memory);
    if (!argument.written || copies_.contains(own)) continue;
    copies_[own] = {task.budget().charge(queue_.device(), own->bytes()),
                    BufferPool::allocate(queue_.device(), own->bytes())};
  }
  // Arrays that are mapped onto each other share a buffer.
  for (const CompiledTask::Argument& argument : task.arguments()) {
    const auto copy = copies_.find(task.boundTo(*argument.memory));
    if (copy != copies_.end()) copy->second.needsContents |= task.needsContents(argument);
  }
}

std::unique_ptr<Candidate> DeviceBench::schedule(const Decider& decider) {
  std::unique_ptr<Candidate> trial;
  succeeds(options_, [&] { trial = std::make_unique<Trial>(*this, decider); });
  return trial;
}

std::unique_ptr<Candidate> DeviceBench::schedule(const std::vector<passes::Decisions>& decisions) {
  return schedule([&](const passes::NestReport& nest) { return decisions.at(nest.number); });
}

void DeviceBench::build(std::span<const std::unique_ptr<Candidate>> candidates) {
  const auto trial = [&](size_t i) -> Trial& { return static_cast<Trial&>(*candidates[i]); };
  const std::vector<std::exception_ptr> failures =
      runCompileJobs(candidates.size(), [&](size_t i) { trial(i).compiled.kernels().compileLikelyKernels(); },
                     options_.compileThreads, {.descriptor = -1});
  for (size_t i = 0; i < failures.size(); i++) {
    if (failures[i]) trial(i).isBroken = !succeeds(options_, [&] { std::rethrow_exception(failures[i]); });
  }
}

std::optional<std::set<int>> DeviceBench::limitRuns(Candidate& first, int64_t nanos) {
  constexpr int64_t kGrowth = 4;
  for (mostLaunches_ = kGrowth;; mostLaunches_ *= kGrowth) {
    const std::optional<int64_t> time = first.time();
    if (!time) return std::nullopt;
    // Each launch also costs the host something, which the device's clock does not show.
    constexpr int64_t kNanosToLaunch = 5000;
    if (!wasCut_ || std::max(*time, mostLaunches_ * kNanosToLaunch) * kGrowth > nanos) return launched_;
  }
}

}  // namespace tornado::runtime
