#include "runtime/graph_arrays.h"

#include <algorithm>
#include <set>

namespace tornado::runtime {

std::shared_ptr<PlanArray> PlanArrays::get(const std::shared_ptr<Array>& array) {
  std::shared_ptr<PlanArray> entry = find(*array);
  if (!entry) arrays_[array.get()] = entry = std::make_shared<PlanArray>(array);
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

void GraphArrays::link(PlanArrays& arrays, const std::vector<Transfer>& transfers,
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
  }

  std::vector<std::vector<size_t>> usesOfTasks(tasks.size());
  std::set<const DeviceQueue*> queues;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i] == nullptr) continue;
    queues.insert(&tasks[i]->queue());
    for (const CompiledTask::Argument& argument : tasks[i]->arguments()) {
      const size_t place = usesOfTasks[i].emplace_back(placeOf(argument.binding->array));
      Use& use = uses[place];
      use.used = true;
      use.written |= argument.written;
      use.kind = std::max(use.kind, argument.binding->kind);
      if (argument.memory->reduction && argument.written && use.reducesOn == nullptr) {
        use.reducesOn = &tasks[i]->queue();
        use.elementBytes = argument.memory->element.bytes();
      }
    }
  }

  for (Use& use : uses) {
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

void GraphArrays::begin(DeviceQueue* home) {
  for (Use& use : uses_) {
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
    use.touched = false;
  }
  for (Use& use : uses_) {
    if (home != nullptr && isSupply(use)) use.array->bufferOn(*home, true);
    if (use.reducesOn != nullptr && !use.transfer.consumed) restartReduction(use);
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

void GraphArrays::bind(size_t index, CompiledTask& task) {
  DeviceQueue& queue = task.queue();
  for (size_t i = 0; i < task.arguments().size(); ++i) {
    const CompiledTask::Argument& argument = task.arguments()[i];
    Use& use = uses_[usesOfTasks_[index][i]];
    const bool needsContents = task.needsContents(argument);
    if (use.kind == Binding::Kind::Variable) use.array->takeFromHost();
    if (!std::exchange(use.touched, true)) {
      const bool maySeeHostEdits = use.transfer.upload == Upload::EveryExecution || !needsContents;
      use.alias = use.mayAlias && maySeeHostEdits ? use.array->aliasOn(queue) : nullptr;
    }
    task.bind(argument, use.alias != nullptr ? *use.alias : use.array->bufferOn(queue, needsContents));
    if (argument.written && use.alias == nullptr) use.array->markWritten(queue);
  }
}

bool GraphArrays::writeBackVariables(size_t index) {
  bool any = false;
  for (const size_t place : usesOfTasks_[index]) {
    if (uses_[place].kind != Binding::Kind::Variable) continue;
    uses_[place].array->updateHost();
    any = true;
  }
  return any;
}

void GraphArrays::end() {
  for (const Use& use : uses_) {
    if (use.transfer.download) use.array->updateHost();
  }
}

// The next execution starts from the host's arrays, which the user may have corrected.
void GraphArrays::abandon() {
  for (const Use& use : uses_) {
    if (use.used && !use.wasOnlyOnDevice) use.array->takeFromHost();
  }
}

}  // namespace tornado::runtime
