// A stretch of the host's program that only computes. Most of a time loop's steps are such arithmetic, which chooses
// the versions of its kernels. The loop comes back to the same values at its next turn or execution, so a long stretch
// remembers what it gave for them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/ir.h"

namespace tornado::runtime {

// Values live in numbered slots.
class HostArithmetic {
 public:
  void add(const ir::Op& op, std::span<const uint32_t> inputs, uint32_t output);
  // After the last add(). By slot: whether it keeps its value until forget(), and how often the program reads it.
  void finish(const std::vector<bool>& isFixed, std::span<const int> reads);

  void run(std::span<ir::Bits> slots);
  void forget();

 private:
  struct Computation {
    ir::Opcode code = ir::Opcode::Add;
    ir::Type resultType;
    ir::Type operandType;
    uint8_t inputCount = 0;
    std::array<uint32_t, 3> inputs{};
    uint32_t output = 0;
  };

  void compute(std::span<ir::Bits> slots) const;
  bool recall(size_t place, std::span<ir::Bits> slots) const;

  std::vector<Computation> computations_;
  bool remembers_ = false;
  std::vector<uint32_t> inputs_;                 // that vary
  std::vector<uint32_t> outputs_;                // that others read
  std::vector<ir::Bits> records_;                // each has the inputs' values, and then the outputs'
  std::unordered_map<uint64_t, size_t> places_;  // in records_, by a hash of the inputs
};

}  // namespace tornado::runtime
