// Works out what a graph's transfers and tasks together say about each array.
#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "runtime/graph_arrays.h"
#include "runtime/plan_errors.h"

namespace tornado::runtime {

class GraphArrays::Linker {
 public:
  explicit Linker(GraphArrays& graph) : graph_(graph), arrays_(*graph.arrays_) {}

  void declare(const Transfer& transfer, const std::string& graph) {
    const size_t place = placeOf(transfer.array);
    const std::string role = fmt::format("array {} in the transfers of the graph {}", place, graph);
    Transfer ofRow = transfer;
    ofRow.indirect = true;
    forItAndItsRows(place, [&](Use& use) {
      merge(use, &use == &uses[place] ? transfer : ofRow);
      use.role = role;
    });
  }

  // Naming an array names its bytes, also where tasks know them as another array.
  void declareOverlaps(Transfer transfer) {
    transfer.indirect = true;
    for (const auto& [array, offset, bytes] : arrays_.overlapping(*transfer.array, 0, transfer.array->bytes())) {
      if (!array->isUsedByKernel) continue;
      Use& use = uses[placeOf(array)];
      if (use.role.empty()) use.role = array->role;
      if (bytes == array->array().bytes()) {
        merge(use, transfer);
      } else {
        use.windows.push_back({offset, bytes, transfer.upload == Upload::EveryExecution, transfer.download});
      }
    }
  }

  TaskUses add(size_t index, const CompiledTask& task) {
    TaskUses result{&task.queue()};
    for (const CompiledTask::Argument& argument : task.arguments()) {
      const size_t place = add(*argument.binding, argument.written,
                               fmt::format("argument '{}' of the task {}", argument.memory->name, task.name()));
      forItAndItsRows(place, [](Use& use) { use.array->isUsedByKernel = true; });
      const bool reduces = argument.memory->reduction && argument.written && uses[place].rows.empty();
      result.operands.push_back(operandAt(place, index, reduces ? argument.memory->element.bytes() : 0));
      if (const auto cell = argument.binding->array->sharedCell()) result.cells.push_back(*cell);
    }
    return result;
  }

  TaskUses add(size_t index, const std::string& name, std::vector<Fallback::Reach> reached) {
    TaskUses result;
    std::set<const Array*> seen;
    for (size_t i = 0; i < reached.size(); ++i) {
      const auto [binding, reducedElementBytes] = reached[i];
      for (const Array::Part& row : binding.array->parts()) reached.push_back({{row.array, binding.kind}});
      if (!binding.array->parts().empty()) continue;
      // Nothing says what it writes, but it should be the outputs.
      const bool written = arrays_.get(binding.array)->isOutput;
      const size_t place = add(binding, written, fmt::format("array of the task {}", name));
      if (!seen.insert(binding.array.get()).second) continue;
      uses[place].array->isUsedOnHost = true;
      result.operands.push_back(operandAt(place, index, reducedElementBytes));
    }
    return result;
  }

  void finish(const std::vector<Use>& oldUses) {
    for (const Use& use : uses) {
      if (use.array->role.empty()) use.array->role = use.role;
    }
    for (const Use& old : oldUses) {
      const auto found = places_.find(old.array.get());
      if (found == places_.end()) continue;
      uses[found->second].hasRun = old.hasRun;
      uses[found->second].now = old.now;
    }
  }

  std::vector<Use> uses;

 private:
  static void merge(Use& use, Transfer transfer) {
    if (transfer.consumed && !transfer.upload) transfer.upload = Upload::Never;
    Transfer& merged = use.transfer;
    const auto rank = [](const Transfer& of) { return std::pair(!of.indirect, *of.upload); };
    if (transfer.upload && (!merged.upload || rank(transfer) > rank(merged))) {
      merged.upload = transfer.upload;
      merged.indirect = transfer.indirect;
    }
    merged.download |= transfer.download;
    PlanArray& array = *use.array;
    array.isDeclared = true;
    array.isInput |= transfer.upload.has_value();
    array.isOutput |= transfer.download || !transfer.upload;
    array.isConsumed |= transfer.upload == Upload::Never;
    array.isKept |= transfer.upload == Upload::Never || (!transfer.upload && !transfer.download);
  }

  size_t add(const Binding& binding, bool written, const std::string& role) {
    const size_t place = placeOf(binding.array);
    const bool isSmall = binding.array->bytes() <= HostSnapshot::kMostKeptBytes;
    forItAndItsRows(place, [&](Use& use) {
      if (!std::exchange(use.used, true)) use.array->role = use.role = role;
      use.written |= written;
      use.sliced = binding.sliced;
      use.isWorthWatching &= isSmall;
      use.isVariable = binding.kind == Binding::Kind::Variable;
      use.array->isAmbient |= binding.kind == Binding::Kind::Ambient;
    });
    return place;
  }

  Operand operandAt(size_t place, size_t task, size_t reducedElementBytes) {
    Use& use = uses[place];
    if (reducedElementBytes == 0 || use.sliced || use.array->array().bytes() == 0) return {place};
    use.reduced = true;
    return {place, &use.array->reductions[{&graph_, task}], reducedElementBytes};
  }

  size_t placeOf(const std::shared_ptr<PlanArray>& array) {
    const auto [entry, isNew] = places_.try_emplace(array.get(), uses.size());
    if (isNew) uses.push_back({.array = array});
    return entry->second;
  }

  size_t placeOf(const std::shared_ptr<Array>& array) {
    const size_t place = placeOf(arrays_.get(array));
    if (!uses[place].rows.empty()) return place;
    for (const Array::Part& part : array->parts()) {
      const size_t row = placeOf(part.array);
      uses[place].rows.push_back(row);
    }
    return place;
  }

  template <typename Visit>
  void forItAndItsRows(size_t place, const Visit& visit) {
    visit(uses[place]);
    for (const size_t row : uses[place].rows) visit(uses[row]);
  }

  const GraphArrays& graph_;
  PlanArrays& arrays_;
  std::unordered_map<const PlanArray*, size_t> places_;
};

// Each row is used as the whole was.
void GraphArrays::split(const PlanArray& matrix) {
  const size_t place =
      std::ranges::find(uses_, &matrix, [](const Use& use) { return use.array.get(); }) - uses_.begin();
  if (place == uses_.size()) return;
  Use row = uses_[place];
  std::vector<Operand> rows;
  for (const Array::Part& part : matrix.array().parts()) {
    row.array = arrays_->get(part.array);
    rows.push_back({uses_.size()});
    uses_[place].rows.push_back(uses_.size());
    uses_.push_back(row);
  }
  for (TaskUses& task : tasks_) {
    const auto isIt = [&](const Operand& operand) { return operand.place == place; };
    if (task.queue != nullptr || std::erase_if(task.operands, isIt) == 0) continue;
    task.operands.insert(task.operands.end(), rows.begin(), rows.end());
  }
}

void GraphArrays::link(PlanArrays& arrays, const std::string& graph, const std::vector<Transfer>& transfers,
                       std::span<const Runner> tasks) {
  arrays_ = &arrays;
  Linker linker(*this);
  for (const Transfer& transfer : transfers) linker.declare(transfer, graph);
  std::vector<TaskUses> usesOfTasks(tasks.size());
  std::set<const DeviceQueue*> queues;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i].reachedOnHost) usesOfTasks[i] = linker.add(i, *tasks[i].name, *tasks[i].reachedOnHost);
    if (tasks[i].compiled != nullptr) {
      usesOfTasks[i] = linker.add(i, *tasks[i].compiled);
      queues.insert(usesOfTasks[i].queue);
    }
    if (i < tasks_.size()) usesOfTasks[i].step = tasks_[i].step;
  }
  for (const Transfer& transfer : transfers) linker.declareOverlaps(transfer);
  linker.finish(uses_);

  uses_ = std::move(linker.uses);
  tasks_ = std::move(usesOfTasks);
  hasOneQueue_ = queues.size() == 1;
  namesObjects_ = std::ranges::any_of(
      transfers, [](const Transfer& transfer) { return transfer.indirect || transfer.array->isMatrix(); });
  // An earlier task of this execution has given a field another array.
  for (Use& use : uses_) {
    if (isRunning_ && !use.now.hasBegun) concerning("The", use.role, [&] { begin(use); });
  }
}

}  // namespace tornado::runtime
