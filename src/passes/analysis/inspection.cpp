// What is loaded is unknown. Where an unknown decides a branch both ways are taken, so the accesses that are recorded
// include all that can happen.
#include "passes/analysis/inspection.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "ir/evaluate.h"
#include "passes/simplify/dead_code.h"

namespace tornado::passes {
namespace {

using ir::Op;
using ir::Value;
using enum ir::Opcode;

// About a second, and 100 MB.
constexpr int64_t kMostSteps = int64_t{1} << 27;
constexpr size_t kMostTouches = size_t{3} << 21;
constexpr int64_t kSampleIterations = 1024;

using Slot = std::optional<ir::Bits>;
using Slots = std::vector<uint32_t>;

// The ops and values that decide where and whether the accesses happen.
class Slice {
 public:
  Slice(const ir::Function& kernel, const std::vector<LoopAccess>& accesses) {
    for (const LoopAccess& access : accesses) {
      ops_.insert(access.op);
      values_.insert(access.op->operands[0]);
      if (access.row != nullptr) values_.insert(access.row->operands[0]);
    }
    for (size_t known = 0; known != ops_.size() + values_.size(); grow(kernel.body))
      known = ops_.size() + values_.size();
  }

  bool has(const Op& op) const { return ops_.contains(&op); }
  bool has(const Value* value) const { return values_.contains(value); }

 private:
  // Returns whether the region has anything of the slice.
  bool grow(const ir::Region& region) {
    bool any = false;
    for (auto at = region.ops.rbegin(); at != region.ops.rend(); ++at) {
      const Op& op = **at;
      const bool isUsed = std::ranges::any_of(op.results, [&](const Value* result) { return has(result); });
      bool isNeeded = has(op) || (isUsed && (ir::canEvaluate(op.code) || !op.regions.empty()));
      for (const ir::Region& nested : op.regions) isNeeded |= grow(nested);
      if (op.isTerminator()) isNeeded = op.target == nullptr || has(*op.target);
      if (!isNeeded) continue;
      any = true;
      ops_.insert(&op);
      const std::vector<Value*>* destinations = destinationsOf(op);
      for (size_t i = 0; i < op.operands.size() && op.memory == nullptr; i++) {
        if (destinations == nullptr || has((*destinations)[i])) values_.insert(op.operands[i]);
      }
    }
    return any;
  }

  std::unordered_set<const Op*> ops_;
  ValueSet values_;
};

class Inspector {
 public:
  Inspector(const ir::Function& kernel, const Knowledge& knowledge, Dependences& dependences, const Dependence& doubt)
      : knowledge_(knowledge),
        dependences_(dependences),
        accesses_(dependences.accesses.to(*doubt.store->memory)),
        slice_(kernel, accesses_),
        result_(doubt) {
    const auto hasRow = [](const LoopAccess& access) { return access.row != nullptr; };
    byRows_ = std::ranges::all_of(accesses_, hasRow);
    if (!byRows_ && std::ranges::any_of(accesses_, hasRow)) return;
    for (size_t i = 0; i < accesses_.size(); i++) {
      numbers_[accesses_[i].op] = static_cast<uint32_t>(i);
      // With every row at offset 0, an index is the place within its row.
      if (byRows_) slots_[slotOf(accesses_[i].row->result())] = 0;
    }
    run(nodesOf(kernel.body));
    if (!stopped_) result_ = {};
  }

  Dependence result() const { return result_; }

 private:
  // What the jumps of one kind to an op have brought.
  struct Arrivals {
    bool any = false;
    std::vector<Slot> values;
  };
  struct Node {
    const Op* op = nullptr;
    Slots inputs;
    Slots outputs;
    Slots arguments;
    std::vector<std::vector<Node*>> regions;
    Arrivals* destination = nullptr;  // of a jump
    Arrivals breaks;
    Arrivals continues;
    std::optional<uint32_t> bound;  // of a counted loop
    uint32_t access = 0;
  };
  struct Touch {
    uint64_t element;
    uint32_t access;
    int32_t iteration;
    auto operator<=>(const Touch&) const = default;
  };

  uint32_t slotOf(const Value* value) {
    const auto [entry, isNew] = places_.try_emplace(value, static_cast<uint32_t>(slots_.size()));
    if (isNew) slots_.push_back(slice_.has(value) ? knowledge_(value) : std::nullopt);
    return entry->second;
  }

  Slots slotsOf(const std::vector<Value*>& values) {
    Slots slots(values.size());
    std::ranges::transform(values, slots.begin(), [&](const Value* value) { return slotOf(value); });
    return slots;
  }

  std::vector<Node*> nodesOf(const ir::Region& region) {
    std::vector<Node*> nodes;
    for (const Op* op : region.ops) {
      if (!slice_.has(*op) || (op->isPure() && slots_[slotOf(op->result())])) continue;
      Node& node = nodes_[op] = {op, slotsOf(op->operands), slotsOf(op->results)};
      nodes.push_back(&node);
      if (!op->regions.empty()) node.arguments = slotsOf(op->body().arguments);
      for (const ir::Region& nested : op->regions) node.regions.push_back(nodesOf(nested));
      if (op->target != nullptr)
        node.destination = &(op->code == Break ? nodes_.at(op->target).breaks : nodes_.at(op->target).continues);
      if (op->code == Loop) {
        if (const auto& counted = dependences_.accesses.paths.shapeOf(*op).counted) node.bound = slotOf(counted->bound);
      }
      if (op->memory == nullptr) continue;
      node.access = numbers_.at(op);
      if (byRows_) node.arguments = {slotOf(accesses_[node.access].row->operands[0])};
    }
    return nodes;
  }

  void run(const std::vector<Node*>& region) {
    steps_ += std::ssize(region);
    for (Node* node : region) {
      if (node->op->isPure()) {
        compute(*node);
      } else if (node->op->memory != nullptr) {
        touch(*node);
      } else if (node->op->isTerminator()) {
        if (node->destination != nullptr) arrive(*node->destination, node->inputs);
      } else if (!runControl(*node)) {
        return;
      }
    }
  }

  void compute(const Node& node) {
    std::array<ir::Bits, 3> bits{};
    Slot& result = slots_[node.outputs[0]] = std::nullopt;
    for (size_t i = 0; i < node.inputs.size(); i++) {
      if (!slots_[node.inputs[i]]) return;
      bits[i] = *slots_[node.inputs[i]];
    }
    const Op& op = *node.op;
    // A device's result may differ in its last bits.
    if (ir::isInexactFunction(op.code) || op.is(&attr::Arithmetic::isFast)) return;
    result = ir::evaluate(op.code, op.result()->type, op.operands[0]->type, {bits.data(), node.inputs.size()});
  }

  void touch(const Node& node) {
    const Slot index = slots_[node.inputs[0]];
    const Slot row = byRows_ ? slots_[node.arguments[0]] : 0;
    stopped_ |= !index || !row || touches_.size() == kMostTouches;
    if (stopped_ || *index < 0) return;
    touches_.push_back({(static_cast<uint64_t>(*row) << 32) | static_cast<uint32_t>(*index), node.access, iteration_});
  }

  void arrive(Arrivals& arrivals, const Slots& inputs) {
    arrivals.values.resize(inputs.size());
    for (size_t i = 0; i < inputs.size(); i++) {
      const Slot& value = slots_[inputs[i]];
      arrivals.values[i] = !arrivals.any || arrivals.values[i] == value ? value : std::nullopt;
    }
    arrivals.any = true;
  }

  // Returns whether control may go on behind the op.
  bool runControl(Node& node) {
    node.breaks.any = false;
    if (node.op->code == Parallel) {
      runParallel(node);
      return !stopped_;
    }
    if (node.op->code == Loop) {
      runLoop(node);
    } else {
      const Slot condition = node.op->code == If ? slots_[node.inputs[0]] : 1;
      if (condition != 0) run(node.regions[0]);
      if (condition != 1) run(node.regions[1]);
    }
    for (size_t i = 0; node.breaks.any && i < node.outputs.size(); i++) slots_[node.outputs[i]] = node.breaks.values[i];
    return node.breaks.any && !stopped_;
  }

  void runLoop(Node& node) {
    node.continues.any = false;
    arrive(node.continues, node.inputs);
    for (bool isFirst = true; std::exchange(node.continues.any, false) && !stopped_; isFirst = false) {
      // A loop that the data may keep going is followed only until its arguments say nothing more.
      const bool isOpenEnded = !isFirst && (node.bound ? !slots_[*node.bound] : node.breaks.any);
      bool changed = isFirst;
      for (size_t i = 0; i < node.arguments.size(); i++) {
        Slot& argument = slots_[node.arguments[i]];
        const Slot next = isOpenEnded && argument != node.continues.values[i] ? std::nullopt : node.continues.values[i];
        changed |= std::exchange(argument, next) != next;
      }
      if (!changed) return;
      run(node.regions[0]);
      stopped_ |= steps_ > kMostSteps;
    }
  }

  void runParallel(Node& node) {
    const bool isSubject = node.op == &dependences_.accesses.loop;
    const Slot count = slots_[node.inputs[0]];
    stopped_ |= !count;
    for (int32_t i = 0; !stopped_ && i < *count; i++) {
      slots_[node.arguments[0]] = i;
      if (isSubject) iteration_ = i;
      const int64_t before = steps_;
      run(node.regions[0]);
      // Even at the pace of the cheapest iteration so far, the rest would take too long.
      cheapest_ = isSubject ? std::min(cheapest_, steps_ - before) : cheapest_;
      const bool isHopeless = isSubject && i == kSampleIterations && cheapest_ * *count > kMostSteps;
      stopped_ |= steps_ > kMostSteps || isHopeless;
    }
    if (isSubject) findMeeting();
  }

  void findMeeting() {
    std::ranges::sort(touches_);
    // The first and the last iteration in which an access touches the element.
    std::vector<std::pair<Touch, Touch>> uses;
    for (size_t i = 0; i < touches_.size(); i++) {
      const Touch& touch = touches_[i];
      if (uses.empty() || uses.back().first.access != touch.access) uses.emplace_back(touch, touch);
      uses.back().second = touch;
      if (i + 1 < touches_.size() && touches_[i + 1].element == touch.element) continue;
      for (const auto& [first, last] : uses) {
        for (const auto& [otherFirst, otherLast] : uses) {
          const bool isOneIteration = first.iteration == otherLast.iteration && last.iteration == otherFirst.iteration;
          if (isOneIteration || !dependences_.matters(accesses_[first.access], accesses_[otherFirst.access])) continue;
          result_ = {Dependence::Kind::Evident, accesses_[first.access].op, accesses_[otherFirst.access].op};
          stopped_ = true;
          return;
        }
      }
      uses.clear();
    }
    touches_.clear();
  }

  const Knowledge& knowledge_;
  Dependences& dependences_;
  const std::vector<LoopAccess>& accesses_;
  Slice slice_;
  Dependence result_;
  bool byRows_ = false;
  bool stopped_ = false;
  int64_t steps_ = 0;
  int64_t cheapest_ = kMostSteps;
  int32_t iteration_ = 0;
  std::unordered_map<const Op*, uint32_t> numbers_;
  std::unordered_map<const Op*, Node> nodes_;
  std::unordered_map<const Value*, uint32_t> places_;
  std::vector<Slot> slots_;
  std::vector<Touch> touches_;
};

}  // namespace

Dependence inspect(const ir::Function& kernel, const Knowledge& knowledge, Dependences& dependences,
                   const Dependence& doubt) {
  return Inspector(kernel, knowledge, dependences, doubt).result();
}

}  // namespace tornado::passes
