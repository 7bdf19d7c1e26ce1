#include "runtime/batches.h"

#include <algorithm>

#include "runtime/plan_errors.h"
#include "support/large_stack.h"

namespace tornado::runtime {
namespace {

using passes::Interval;

class BatchCode final : public TaskCode {
 public:
  BatchCode(std::shared_ptr<TaskCode> whole, std::shared_ptr<const std::vector<ir::Bits>> ofBatch)
      : scalars(whole->module.entry.parameters.size()), whole_(std::move(whole)), ofBatch_(std::move(ofBatch)) {
    module = std::move(whole_->module);
    bindings = whole_->bindings;
    translationNanos = whole_->translationNanos;
    whole_->readScalars(scalars);
  }

  TaskCode& origin() override { return whole_->origin(); }

  // All the batches of an execution get the scalars that were tested here.
  bool isCurrent() override {
    if (!whole_->isCurrent()) return false;
    whole_->readScalars(scalars);
    return std::ranges::all_of(assumptions, [&](const auto& known) { return scalars[known.first] == known.second; });
  }

  void readScalars(std::span<ir::Bits> all) override {
    std::ranges::copy(*ofBatch_, std::ranges::copy(scalars, all.begin()).out);
  }

  void print(const ir::PrintSite& site, std::span<const ir::Bits> values) override { whole_->print(site, values); }

  std::vector<ir::Bits> scalars;
  std::vector<std::pair<size_t, ir::Bits>> assumptions;

 private:
  std::shared_ptr<TaskCode> whole_;
  std::shared_ptr<const std::vector<ir::Bits>> ofBatch_;
};

// Numbers the arrays of a graph.
struct ArrayList {
  size_t placeOf(const Binding& binding, const ir::Memory& memory, const std::string& task) {
    if (binding.kind == Binding::Kind::Variable) {
      fail(ErrorKind::Unsupported, "the task {} writes the field '{}'; use an array of one element", task, memory.name);
    }
    const size_t place = std::ranges::find(arrays, binding.array) - arrays.begin();
    if (place == arrays.size()) {
      arrays.push_back(binding.array);
      bytes.push_back(binding.array ? binding.array->bytes() : 0);
      roles.push_back(fmt::format("argument '{}' of the task {}", memory.name, task));
    }
    return place;
  }

  std::vector<std::shared_ptr<Array>> arrays;
  std::vector<size_t> bytes;
  std::vector<std::string> roles;
};

class Overlapping {
 public:
  explicit Overlapping(DeviceQueue& queue) : queue_(queue) { queue.setOverlapping(true); }
  ~Overlapping() {
    queue_.abandon();
    queue_.setOverlapping(false);
  }
  Overlapping(const Overlapping&) = delete;
  Overlapping& operator=(const Overlapping&) = delete;

 private:
  DeviceQueue& queue_;
};

}  // namespace

bool Batches::areNeeded(std::span<const NamedCode> tasks, size_t batchBytes) {
  const auto isLarge = [&](const Binding& binding) { return binding.array && binding.array->bytes() > batchBytes; };
  return std::ranges::any_of(tasks,
                             [&](const NamedCode& task) { return std::ranges::any_of(task.code->bindings, isLarge); });
}

Batches::Batches(std::span<NamedCode> tasks, size_t batchBytes, DeviceQueue& queue, MemoryBudget& budget)
    : queue_(queue), budget_(budget), scalars_(std::make_shared<std::vector<ir::Bits>>()) {
  ArrayList list;
  std::vector<std::shared_ptr<BatchCode>> codes;
  std::vector<passes::BatchTask> inputs;
  for (const NamedCode& task : tasks) {
    BatchCode& code = *codes.emplace_back(std::make_shared<BatchCode>(task.code, scalars_));
    code.bindings.resize(code.module.memories.size());
    inputs.push_back({task.name, &code.module, code.scalars, std::vector<size_t>(code.bindings.size())});
    for (const ir::Memory& memory : code.module.memories) {
      if (memory.space != ir::Space::Argument) continue;
      inputs.back().arrays[memory.id] = list.placeOf(code.bindings[memory.id], memory, task.name);
    }
  }
  runOnLargeStack([&] { batching_ = passes::splitIntoBatches(inputs, list.bytes, batchBytes); });

  for (const passes::Slice& slice : batching_.slices) {
    if (!list.arrays[slice.array]->parts().empty())
      fail(ErrorKind::Unsupported, "the plan also uses rows of the {} by themselves", list.roles[slice.array]);
    parts_.push_back({.slice = slice, .array = list.arrays[slice.array], .role = list.roles[slice.array]});
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    BatchCode& code = *codes[i];
    for (const size_t index : inputs[i].assumed) code.assumptions.emplace_back(index, code.scalars[index]);
    for (Binding& binding : code.bindings)
      binding.sliced = std::ranges::count(parts_, binding.array, &Part::array) != 0;
    tasks[i].code = codes[i];
  }
  setScalars(0);
}

// The code outside the loops runs even if they do not.
int64_t Batches::count() const {
  return std::max<int64_t>(batching_.iterations.size() - 1, 0) / batching_.iterationsPerBatch + 1;
}

Interval Batches::iterationsOf(int64_t batch) const {
  const int64_t first = batching_.iterations.first + batch * batching_.iterationsPerBatch;
  return {first, std::min(first + batching_.iterationsPerBatch, batching_.iterations.end)};
}

// What lies outside the array is left to the kernel's own checks.
Interval Batches::windowOf(const Part& part, int64_t batch) const {
  const Interval iterations = iterationsOf(batch);
  if (iterations.size() == 0) return {};
  const Interval elements = part.slice.footprint.over(iterations);
  const auto size = static_cast<int64_t>(part.slice.elementBytes);
  const auto length = static_cast<int64_t>(part.array->bytes()) / size;
  return {std::clamp<int64_t>(elements.first, 0, length) * size, std::clamp<int64_t>(elements.end, 0, length) * size};
}

void Batches::reserve() {
  for (Part& part : parts_) {
    if (!part.charge) concerning("The", part.role, [&] { reserve(part); });
  }
}

void Batches::reserve(Part& part) {
  const size_t elements = part.slice.footprint.over({0, batching_.iterationsPerBatch}).size();
  const size_t bytes = std::min(elements * part.slice.elementBytes, part.array->bytes());
  const size_t sets = std::min<size_t>(count(), part.sets.size());
  MemoryBudget::Charge charge = budget_.charge(queue_.device(), sets * bytes);
  std::byte* address = part.array->stableAddress();
  part.isInPlace = address != nullptr && queue_.device().alias({address, bytes}) != nullptr;
  for (size_t set = 0; set < sets && !part.isInPlace; ++set) part.sets[set] = queue_.allocate(bytes);
  part.charge = std::move(charge);
}

void Batches::releaseBuffers() {
  for (Part& part : parts_) {
    part.sets = {};
    part.charge.reset();
  }
}

void Batches::run(PlanArrays& planArrays, GraphArrays& graphArrays, std::span<CompiledTask* const> tasks) {
  for (Part& part : parts_) {
    concerning("The", part.role, [&] { part.array->checkAlive(); });
    part.aliases.clear();
    const auto moveToHost = [&](const Array& array) {
      const std::shared_ptr<PlanArray> residence = planArrays.find(array);
      if (!residence) return;
      const bool isNeeded = residence->hostIsStale() || (!residence->isCopied() && part.slice.needsContents);
      if (isNeeded) concerning("The", part.role, [&] { residence->fetch(0, array.bytes()); });
      if (!part.slice.written) return;
      residence->takeFromHost();
      residence->releaseOutdatedBuffers();
    };
    moveToHost(*part.array);
    for (const Array::Part& row : part.array->parts()) moveToHost(*row.array);
  }

  const Overlapping overlapping(queue_);
  if (tasks.size() == 1 || !mayFault(tasks)) {
    for (Part& part : parts_) part.moves = {part.slice.needsContents, part.slice.written};
    return runOnEachBatch(graphArrays, tasks, 0);
  }
  // A fault must find the tasks before it finished, and those after it not begun.
  for (size_t i = 0; i < tasks.size(); ++i) {
    for (Part& part : parts_) part.moves = {};
    for (const CompiledTask::Argument& argument : tasks[i]->arguments()) {
      if (!argument.binding->sliced) continue;
      Moves& moves = partOf(argument).moves;
      moves = {true, moves.out || argument.written};
    }
    runOnEachBatch(graphArrays, tasks.subspan(i, 1), i);
  }
}

Batches::Part& Batches::partOf(const CompiledTask::Argument& argument) {
  return *std::ranges::find(parts_, argument.binding->array, &Part::array);
}

bool Batches::mayFault(std::span<CompiledTask* const> tasks) {
  for (int64_t batch = 0; batch < count(); ++batch) {
    setScalars(batch);
    for (CompiledTask* task : tasks) {
      task->readScalars();
      if (task->mayFault()) return true;
    }
  }
  return false;
}

// Nothing is flushed on the way, as the work after a flush waits for all the work before it.
void Batches::runOnEachBatch(GraphArrays& graphArrays, std::span<CompiledTask* const> tasks, size_t firstIndex) {
  upload(0);
  for (int64_t batch = 0; batch < count(); ++batch) {
    select(batch);
    for (size_t i = 0; i < tasks.size(); ++i) {
      CompiledTask& task = *tasks[i];
      task.readScalars();
      graphArrays.bind(firstIndex + i, task);
      for (const CompiledTask::Argument& argument : task.arguments()) {
        if (argument.binding->sliced) task.bind(argument, *partOf(argument).current);
      }
      concerning("The task", task.name(), [&] { task.run(); });
    }
    // In this order, since a download to memory that is not pinned makes the host wait for the kernels.
    if (batch + 1 < count()) upload(batch + 1);
    download(batch);
  }
  queue_.finish();
}

void Batches::upload(int64_t batch) {
  for (Part& part : parts_) {
    if (part.isInPlace || !part.moves.in) continue;
    const Interval window = windowOf(part, batch);
    queue_.upload(*part.sets[batch % 2], 0, *part.array, window.first, window.size());
  }
}

void Batches::setScalars(int64_t batch) {
  const Interval iterations = iterationsOf(batch);
  *scalars_ = {iterations.first, iterations.end};
  for (const Part& part : parts_) {
    scalars_->push_back(windowOf(part, batch).first / static_cast<int64_t>(part.slice.elementBytes));
  }
}

void Batches::select(int64_t batch) {
  setScalars(batch);
  for (Part& part : parts_) {
    if (part.isInPlace) {
      const Interval window = windowOf(part, batch);
      const std::span memory(part.array->stableAddress() + window.first, window.size());
      part.aliases.push_back(queue_.device().alias(memory));
    }
    part.current = part.isInPlace ? part.aliases.back().get() : part.sets[batch % 2].get();
  }
}

void Batches::download(int64_t batch) {
  for (Part& part : parts_) {
    if (part.isInPlace || !part.moves.out) continue;
    const Interval window = windowOf(part, batch);
    queue_.download(*part.current, 0, *part.array, window.first, window.size());
  }
}

}  // namespace tornado::runtime
