#include "runtime/task_grid.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/limits.h"
#include "passes/parallelize/iteration_space.h"
#include "passes/simplify/simplify.h"
#include "runtime/grid.h"
#include "support/error.h"
#include "support/large_stack.h"

namespace tornado::runtime {

TaskGrid::TaskGrid(TaskCode& code, std::string_view task, const DeviceInfo& device, const std::optional<Grid>& wish)
    : code_(code),
      task_(task),
      device_(device),
      runsGroups_(code.module.entry.mapping == ir::Mapping::UserGrid ||
                  std::ranges::count(code.module.kernels, ir::Mapping::UserGrid, &ir::Function::mapping) != 0),
      isLowered_(!code.module.kernels.empty()),
      expectation_{std::vector<ir::Bits>(code.module.entry.parameters.size()), std::nullopt},
      wish_(wish) {
  code.readScalars(expectation_.parameters);
  for (uint32_t id = 0; id < code.bindings.size() && id < code.module.memories.size(); id++) {
    if (const auto& array = code.bindings[id].array; array && !code.bindings[id].sliced)
      expectation_.lengths[id] = static_cast<ir::Bits>(array->bytes() / code.module.memories[id].element.bytes());
  }
  const auto prepare = [&] {
    ir::checkLimits(code.module);
    use_ = passes::threadUseOf(code.module.entry);
    unlowered_ = passes::copyOfEntry(code.module);
    completeWish();
    endedAxes_ = axesToEnd();
    for (const int axis : endedAxes_) {
      passes::endSurplusThreads(code.module, axis);
      passes::endSurplusThreads(*unlowered_, axis);
      expectation_.parameters.push_back(complete_.global[axis]);
      isSimplified_ = false;
    }
  };
  runsGroups_ && !isLowered_ ? runOnLargeStack(prepare) : completeWish();
  expectation_.grid = facts();
}

void TaskGrid::set(const std::optional<Grid>& wish) {
  if (wish == wish_) return;
  wish_ = wish;
  isAnnounced_ = false;
  completeWish();
  // What was compiled ahead of its first grid is not what that grid would get.
  const bool isFirst = wish_ && !expectation_.grid->given && !isLowered_ && (runsGroups_ || !hasRun_);
  suitsCompilation_ = !isFirst && (!unlowered_ || isCoveredByCompilation());
}

void TaskGrid::completeWish() {
  if (!runsGroups_) return;
  complete_ = wish_.value_or(Grid{});
  const Extent standard = standardLocalSize(complete_, device_.maxGroupThreads);
  Extent asked = complete_.local.value_or(standard);
  if (!complete_.local && use_.halvesGroup) asked[0] = static_cast<int64_t>(std::bit_ceil<uint64_t>(asked[0]));
  const int64_t width = std::max<int64_t>(complete_.global[0], 1);
  complete_.local = asked;
  harmOfSurplus_.clear();
  faultOfSurplus_.clear();

  // TornadoVM cuts a group to the grid's width, and kernels that do not test their index rely on that.
  bool isCut = asked[0] > width;
  if (isCut && (use_.observesGroups || use_.usesWarps) && fitsDevice(asked, device_)) {
    runOnLargeStack([&] {
      const passes::Expectation whole{expectation_.parameters, facts()};
      const ir::Op* harm = passes::findHarmOfSurplus(simplified().entry, whole, static_cast<int>(width));
      isCut = harm != nullptr;
      if (!isCut) return;
      harmOfSurplus_ = fmt::format("{} at {}", harm->code == ir::Opcode::Check ? "fault" : "write further elements",
                                   passes::placeOf(*harm));
    });
  }
  if (isCut) (*complete_.local)[0] = width;
  isTooLarge_ = !fitsDevice(*complete_.local, device_);
  if (isTooLarge_) complete_.local = standard;
  isTooLarge_ = isTooLarge_ && wish_ && wish_->local;
  if (hasUnneededThreads() && !isExact()) runOnLargeStack([&] { lookForFaultOfSurplus(); });
}

// TornadoVM checks nothing, so kernels get by without testing their index where a local size does not divide the grid.
void TaskGrid::lookForFaultOfSurplus() {
  passes::Expectation whole{expectation_.parameters, facts()};
  writeGlobalSizes(whole.parameters);
  const ir::Op* check = passes::findFaultOfSurplus(simplified().entry, whole, complete_.global);
  if (check != nullptr) faultOfSurplus_ = passes::placeOf(*check);
}

// Whether there are surplus threads that no other thread could miss.
bool TaskGrid::hasUnneededThreads() const {
  return unlowered_ && wish_ && !use_.observesGroups && !use_.usesWarps && !isEmpty(complete_) &&
         hasSurplusThreads(complete_);
}

// Whether they are ended, because the user has not asked for them or because they would fault.
bool TaskGrid::isExact() const {
  return hasUnneededThreads() && (!wish_->local || isTooLarge_ || !faultOfSurplus_.empty());
}

std::vector<int> TaskGrid::axesToEnd() const {
  std::vector<int> axes;
  for (int axis = 0; isExact() && axis < 3; axis++) {
    if (complete_.global[axis] % (*complete_.local)[axis] != 0) axes.push_back(axis);
  }
  return axes;
}

bool TaskGrid::runsSurplusThreads() const { return hasSurplusThreads(complete_) && !isExact(); }

passes::GridFacts TaskGrid::facts() const {
  passes::GridFacts facts = factsOf(runsGroups_ ? complete_ : wish_);
  facts.given = wish_.has_value();
  return facts;
}

const ir::Module& TaskGrid::simplified() {
  if (!std::exchange(isSimplified_, true)) passes::simplify(*unlowered_);
  return *unlowered_;
}

passes::GridFit TaskGrid::fitFor(const passes::GridFacts& grid) {
  ir::Module copy = passes::copyOfEntry(simplified());
  passes::Expectation expectation{expectation_.parameters, grid};
  if (grid != expectation_.grid) writeGlobalSizes(expectation.parameters);
  return passes::fitToGrid(copy, expectation, device_.sanitizes);
}

// Grids are of one kind if their groups are alike, and about as many.
bool TaskGrid::isCoveredByCompilation() {
  if (!std::ranges::includes(endedAxes_, axesToEnd())) return false;
  const passes::GridFacts grid = facts();
  if (isEmpty(complete_) || grid == expectation_.grid) return true;
  std::array<int64_t, 7> kind{};
  for (const int axis : {0, 1, 2}) {
    const auto count = static_cast<uint64_t>(grid.groupCount[axis]);
    kind[axis] = grid.groupSize[axis];
    kind[3 + axis] = static_cast<int64_t>(use_.sizesArrays ? count : std::bit_ceil(count));
  }
  kind.back() = passes::roomFor(grid).groups;
  if (const auto known = covered_.find(kind); known != covered_.end()) return known->second;
  bool isCovered = false;
  try {
    runOnLargeStack([&] {
      if (!compiledFit_) compiledFit_ = fitFor(*expectation_.grid);
      isCovered = compiledFit_->covers(fitFor(grid));
    });
  } catch (const Error&) {
    return false;  // compiling again will say why
  }
  return covered_[kind] = isCovered;
}

void TaskGrid::writeGlobalSizes(std::span<ir::Bits> scalars) const {
  auto scalar = scalars.last(endedAxes_.size()).begin();
  for (const int axis : endedAxes_) {
    const int64_t size = (*complete_.local)[axis];
    const int64_t launched = (complete_.global[axis] + size - 1) / size * size;
    *scalar++ = isExact() ? complete_.global[axis] : std::min<int64_t>(launched, INT32_MAX);
  }
}

void TaskGrid::readScalars(std::span<ir::Bits> scalars) const {
  code_.readScalars(scalars.first(scalars.size() - endedAxes_.size()));
  writeGlobalSizes(scalars);
}

void TaskGrid::announce(OnceWarnings& warnings) {
  hasRun_ = true;
  if (isAnnounced_) return;
  const auto say = [&](std::string_view topic, const std::string& text) {
    warnings.say(fmt::format("{} {}", topic, code_.module.entry.name), text);
  };
  if (isAwaited()) {
    say("no grid",
        fmt::format("The task {} reads its thread's index but has no grid, so it runs on one thread. Give it "
                    "a WorkerGrid, of one thread if that is meant.",
                    task_));
  }
  if (isTooLarge_) {
    const std::string sizes = fmt::format("[{}]", fmt::join(*wish_->local, ", "));
    const std::string problem =
        fmt::format("is too large for {}, which takes {} threads and at most [{}]", device_.name,
                    device_.maxGroupThreads, fmt::join(device_.maxGroupSize, ", "));
    if (use_.observesGroups) {
      fail(ErrorKind::InvalidArgument, "The local size {} {}. Smaller groups could give another result.", sizes,
           problem);
    }
    say(sizes, fmt::format("The local size {} of the task {} {}. Using [{}].", sizes, task_, problem,
                           fmt::join(*complete_.local, ", ")));
  } else if (!harmOfSurplus_.empty() && !wish_->local) {
    say(harmOfSurplus_,
        fmt::format("The task {} halves its group step by step, but its {} threads are no power of two, and more would "
                    "{}. Test the global index there, or set a local size.",
                    task_, complete_.global[0], harmOfSurplus_));
  } else if (!harmOfSurplus_.empty()) {
    say(harmOfSurplus_,
        fmt::format(
            "The local size of the task {} is cut from {} to its global size of {}, as the threads beyond would "
            "{}. Test the global index there, or ask for smaller groups.",
            task_, (*wish_->local)[0], complete_.global[0], harmOfSurplus_));
  } else if (!faultOfSurplus_.empty()) {
    say(faultOfSurplus_,
        fmt::format("The task {} runs no threads beyond its global size of [{}], as they would fault at "
                    "{}. Test the global index there, or choose a local size that divides the grid.",
                    task_, fmt::join(complete_.global, ", "), faultOfSurplus_));
  }
  isAnnounced_ = true;
}

}  // namespace tornado::runtime
