#include "runtime/graph_arrays.h"

#include <algorithm>
#include <set>

#include "runtime/plan_errors.h"

namespace tornado::runtime {

std::shared_ptr<PlanArray> PlanArrays::get(const std::shared_ptr<Array>& array) {
  std::shared_ptr<PlanArray> entry = find(*array);
  if (!entry) arrays_[array.get()] = entry = std::make_shared<PlanArray>(array, budget_);
  return entry;
}

std::shared_ptr<PlanArray> PlanArrays::find(const Array& array) const {
  const auto found = arrays_.find(&array);
  return found == arrays_.end() ? nullptr : found->second.lock();
}

void PlanArrays::forgetUnused() {
  std::erase_if(arrays_, [](const auto& entry) { return entry.second.expired(); });
}

void GraphArrays::declare(Use& use, const Transfer& transfer) {
  Transfer& merged = use.transfer;
  const auto rank = [](const Transfer& of) { return std::pair(!of.indirect, *of.upload); };
  if (transfer.upload && (!merged.upload || rank(transfer) > rank(merged))) {
    merged.upload = transfer.upload;
    merged.indirect = transfer.indirect;
  }
  merged.download |= transfer.download;
  merged.consumed |= transfer.consumed;
  use.array->declared = true;
  use.array->consumed |= transfer.consumed;
}

void GraphArrays::link(PlanArrays& arrays, const std::string& graph, const std::vector<Transfer>& transfers,
                       std::span<CompiledTask* const> tasks) {
  std::vector<Use> uses;
  std::unordered_map<const Array*, size_t> places;
  const auto placeOf = [&](const std::shared_ptr<Array>& array) {
    const auto [entry, isNew] = places.try_emplace(array.get(), uses.size());
    if (isNew) uses.push_back({.array = arrays.get(array)});
    return entry->second;
  };

  for (const Transfer& transfer : transfers) {
    const size_t place = placeOf(transfer.array);
    declare(uses[place], transfer);
    uses[place].role = fmt::format("array {} in the transfers of the graph {}", place, graph);
  }

  std::vector<TaskUses> usesOfTasks(tasks.size());
  std::set<const DeviceQueue*> queues;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i] == nullptr) continue;
    queues.insert(usesOfTasks[i].queue = &tasks[i]->queue());
    for (const CompiledTask::Argument& argument : tasks[i]->arguments()) {
      const size_t place = usesOfTasks[i].places.emplace_back(placeOf(argument.binding->array));
      Use& use = uses[place];
      if (!use.used) {
        use.array->role = use.role =
            fmt::format("argument '{}' of the task {}", argument.memory->name, tasks[i]->name());
      }
      use.used = true;
      use.sliced = argument.binding->sliced;
      use.written |= argument.written;
      use.kind = std::max(use.kind, argument.binding->kind);
      if (argument.memory->reduction && argument.written && use.reducesOn == nullptr) {
        use.reducesOn = &tasks[i]->queue();
        use.elementBytes = argument.memory->element.bytes();
      }
    }
  }

  for (Use& use : uses) {
    if (use.array->role.empty()) use.array->role = use.role;
    if (use.kind == Binding::Kind::Ambient && use.array->declared) use.kind = Binding::Kind::Argument;
    if (use.kind != Binding::Kind::Argument) use.transfer = {.upload = Upload::EveryExecution, .download = true};
    // Writes would show at once, and a later graph would see the host's edits. bind() tests the rest.
    use.mayAlias = (!use.written || use.transfer.download) && !use.array->consumed && use.reducesOn == nullptr &&
                   queues.size() == 1;
  }
  for (const Use& old : uses_) {
    const auto found = places.find(&old.array->array());
    if (found == places.end()) continue;
    Use& use = uses[found->second];
    use.start = old.start;
    use.hasRun = old.hasRun;
    use.wasOnlyOnDevice = old.wasOnlyOnDevice;
  }
  uses_ = std::move(uses);
  usesOfTasks_ = std::move(usesOfTasks);
  arrays.forgetUnused();
}

bool GraphArrays::isSupply(const Use& use) {
  return !use.used && use.array->consumed && use.transfer.upload.value_or(Upload::Never) != Upload::Never;
}

bool GraphArrays::suppliesOthers() const { return std::ranges::any_of(uses_, isSupply); }

bool GraphArrays::has(const Array& array) const {
  return std::ranges::any_of(uses_, [&](const Use& use) { return &use.array->array() == &array; });
}

bool GraphArrays::changesEitherSide(const Use& use) {
  return use.written || (use.transfer.download && use.array->hostIsStale());
}

bool GraphArrays::dependsOnGraphsInFlight() const {
  return std::ranges::any_of(uses_, [](const Use& use) {
    return use.array->isBeingWritten || (use.array->isBeingUsed && changesEitherSide(use));
  });
}

void GraphArrays::reserve() {
  for (const TaskUses& task : usesOfTasks_) {
    for (const size_t place : task.places) {
      const Use& use = uses_[place];
      if (!use.sliced) concerning("The", use.role, [&] { use.array->reserve(*task.queue, use.mayAlias); });
    }
  }
}

void GraphArrays::begin(Use& use) {
  PlanArray& array = *use.array;
  const Upload upload = use.transfer.upload.value_or(use.used ? Upload::FirstExecution : Upload::Never);
  if (use.kind == Binding::Kind::Ambient && !use.written) {
    array.takeFromHostIfChanged();
  } else if (upload == Upload::EveryExecution ||
             (upload == Upload::FirstExecution && !use.hasRun && !array.hostIsStale())) {
    array.takeFromHost();
  }
  use.hasRun = true;
  use.wasOnlyOnDevice = array.hostIsStale();
  use.hostIsCurrent = !array.isOnSomeDevice();
  use.touched = false;
  array.isBeingUsed = true;
  array.isBeingWritten |= changesEitherSide(use);
}

void GraphArrays::begin(DeviceQueue* home) {
  for (Use& use : uses_) use.wasOnlyOnDevice = use.array->hostIsStale();  // in case a later step fails
  for (Use& use : uses_) concerning("The", use.role, [&] { begin(use); });
  for (Use& use : uses_) {
    concerning("The", use.role, [&] {
      if (home != nullptr && isSupply(use)) use.array->bufferOn(*home, true);
      if (use.reducesOn != nullptr && !use.transfer.consumed) restartReduction(use);
    });
  }
}

// Before the first task, not the one that reduces, so that an earlier task can still set the start value.
void GraphArrays::restartReduction(Use& use) {
  const size_t bytes = use.array->array().bytes();
  if (bytes == 0) return;
  DeviceQueue& queue = *use.reducesOn;
  Buffer& buffer = use.array->bufferOn(queue, !use.start || bytes > use.elementBytes);
  if (use.start) {
    queue.upload(buffer, use.start->data, 0, use.elementBytes);
    use.array->markWritten(queue);
    return;
  }
  auto start = std::make_shared<StartValue>();
  queue.read(buffer, 0, std::span(start->storage).first(use.elementBytes));
  use.start = std::move(start);
}

void GraphArrays::bind(Use& use, CompiledTask& task, const CompiledTask::Argument& argument) {
  DeviceQueue& queue = task.queue();
  const bool needsContents = task.needsContents(argument);
  if (use.kind == Binding::Kind::Variable) use.array->takeFromHost();
  if (!std::exchange(use.touched, true)) {
    const bool maySeeHostEdits = use.transfer.upload == Upload::EveryExecution || !needsContents;
    use.alias = use.mayAlias && maySeeHostEdits ? use.array->aliasOn(queue) : nullptr;
    // So that a profile has the same transfers on every device. These find nothing to do.
    use.profiledAliasOn = use.alias != nullptr && queue.isProfiled() ? &queue : nullptr;
    if (use.profiledAliasOn != nullptr && needsContents) {
      queue.upload(*use.alias, use.array->array(), 0, use.alias->bytes());
    }
  }
  task.bind(argument, use.alias != nullptr ? *use.alias : use.array->bufferOn(queue, needsContents, use.hostIsCurrent));
  if (argument.written && use.alias == nullptr) use.array->markWritten(queue);
}

void GraphArrays::bind(size_t index, CompiledTask& task) {
  const TaskUses& taskUses = usesOfTasks_[index];
  for (size_t i = 0; i < taskUses.places.size(); ++i) {
    Use& use = uses_[taskUses.places[i]];
    if (use.sliced) continue;
    if (use.array->isMapped()) refuseSharedBuffers(task, taskUses, i);
    concerning("The", use.role, [&] { bind(use, task, task.arguments()[i]); });
  }
}

// Kernels are compiled on the promise that different arrays do not overlap.
void GraphArrays::refuseSharedBuffers(const CompiledTask& task, const TaskUses& taskUses, size_t mapped) const {
  const CompiledTask::Argument& argument = task.arguments()[mapped];
  for (size_t i = 0; i < taskUses.places.size(); ++i) {
    const CompiledTask::Argument& other = task.arguments()[i];
    const bool share = &uses_[taskUses.places[i]].array->owner() == &uses_[taskUses.places[mapped]].array->owner();
    if (i == mapped || !share || (!argument.written && !other.written)) continue;
    fail(ErrorKind::InvalidArgument,
         "The arguments '{}' and '{}' of the task {} are mapped to one buffer, and it is written",
         argument.memory->name, other.memory->name, task.name());
  }
}

bool GraphArrays::writeBackVariables(size_t index) {
  bool any = false;
  for (const size_t place : usesOfTasks_[index].places) {
    if (uses_[place].kind != Binding::Kind::Variable) continue;
    uses_[place].array->updateHost();
    any = true;
  }
  return any;
}

void GraphArrays::end() {
  for (const Use& use : uses_) {
    use.array->isBeingUsed = use.array->isBeingWritten = false;
    if (use.transfer.download) concerning("The", use.role, [&] { use.array->updateHost(); });
    if (use.touched && use.written && use.profiledAliasOn != nullptr) {
      use.profiledAliasOn->download(*use.alias, use.array->array(), 0, use.alias->bytes());
    }
  }
}

// The next execution starts from the host's arrays, which the user may have corrected.
void GraphArrays::abandon() {
  for (const Use& use : uses_) {
    use.array->isBeingUsed = use.array->isBeingWritten = false;
    if (use.used && !use.wasOnlyOnDevice) use.array->takeFromHost();
  }
}

void GraphArrays::releaseReplaceable() {
  for (const Use& use : uses_) {
    if (!use.array->hostIsStale() && !use.array->consumed) use.array->release();
  }
}

}  // namespace tornado::runtime
