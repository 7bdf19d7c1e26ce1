#include "runtime/host_arithmetic.h"

#include <algorithm>

#include "ir/evaluate.h"

namespace tornado::runtime {
namespace {

// Looking up a slot costs about as much as computing one.
constexpr size_t kLeastSavedOps = 8;
constexpr size_t kMostRememberedValues = 1 << 16;

}  // namespace

void HostArithmetic::add(const ir::Op& op, std::span<const uint32_t> inputs, uint32_t output) {
  Computation computation{op.code, op.result()->type, op.operands[0]->type, static_cast<uint8_t>(inputs.size())};
  std::ranges::copy(inputs, computation.inputs.begin());
  computation.output = output;
  computations_.push_back(computation);
}

void HostArithmetic::finish(const std::vector<bool>& isFixed, std::span<const int> reads) {
  std::unordered_map<uint32_t, int> ownReads;  // of the slots that are computed here
  for (const Computation& computation : computations_) {
    for (const uint32_t slot : std::span(computation.inputs).first(computation.inputCount)) {
      if (const auto own = ownReads.find(slot); own != ownReads.end()) {
        own->second++;
      } else if (!isFixed[slot]) {
        inputs_.push_back(slot);
      }
    }
    ownReads[computation.output] = 0;
  }
  std::ranges::sort(inputs_);
  inputs_.erase(std::ranges::unique(inputs_).begin(), inputs_.end());
  for (const Computation& computation : computations_) {
    if (reads[computation.output] > ownReads[computation.output]) outputs_.push_back(computation.output);
  }
  remembers_ = computations_.size() >= inputs_.size() + outputs_.size() + kLeastSavedOps;
}

void HostArithmetic::run(std::span<ir::Bits> slots) {
  if (!remembers_) return compute(slots);
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (const uint32_t slot : inputs_) hash = (hash * kMixer) + static_cast<uint64_t>(slots[slot]);
  const auto known = places_.find(hash);
  if (known != places_.end() && recall(known->second, slots)) return;
  compute(slots);
  if (known != places_.end() || records_.size() >= kMostRememberedValues) return;
  places_.emplace(hash, records_.size());
  for (const uint32_t slot : inputs_) records_.push_back(slots[slot]);
  for (const uint32_t slot : outputs_) records_.push_back(slots[slot]);
}

void HostArithmetic::forget() {
  places_.clear();
  records_.clear();
}

void HostArithmetic::compute(std::span<ir::Bits> slots) const {
  for (const auto& [code, resultType, operandType, inputCount, inputs, output] : computations_) {
    const std::array operands{slots[inputs[0]], slots[inputs[1]], slots[inputs[2]]};
    slots[output] = ir::evaluate(code, resultType, operandType, operands);
  }
}

bool HostArithmetic::recall(size_t place, std::span<ir::Bits> slots) const {
  for (const uint32_t slot : inputs_) {
    if (slots[slot] != records_[place++]) return false;
  }
  for (const uint32_t slot : outputs_) slots[slot] = records_[place++];
  return true;
}

}  // namespace tornado::runtime
