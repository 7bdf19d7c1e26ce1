// The host's part of a task: a lowered module's entry function, flattened into steps.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/ir.h"
#include "passes/analysis/launch_test.h"
#include "passes/specialize/expectation.h"
#include "runtime/host_arithmetic.h"

namespace tornado::runtime {

class HostProgram {
 public:
  // The ops that reach outside the program.
  class Effects {
   public:
    virtual ~Effects() = default;
    virtual void launch(int kernel, std::span<const ir::Bits, 3> extent, std::span<const ir::Bits> scalars) = 0;
    virtual void clear(const ir::Memory& memory) = 0;
    virtual ir::Bits load(const ir::Memory& memory, int32_t index) = 0;
    virtual void print(int site, std::span<const ir::Bits> values) = 0;
    // Throws.
    virtual void fault(int site, int32_t first, int32_t second) = 0;
  };

  // The module outlives the program. Throws Error(Internal) for an op that only a device can run.
  explicit HostProgram(const ir::Module& module);

  // To be set before run(), which leaves them as they are.
  std::span<ir::Bits> parameters() { return {slots_.data(), parameterCount_}; }
  void setGrid(const passes::GridFacts& grid);
  void setLength(const ir::Memory& buffer, int32_t elements);
  void run(Effects& effects);

 private:
  class Flattener;

  struct Step {
    enum class Kind : uint8_t { Op, Compute, Jump, JumpUnless, Return };
    Kind kind = Kind::Op;
    const ir::Op* op = nullptr;
    std::vector<uint32_t> inputs;   // slots; a Jump copies them to its outputs, all at once
    std::vector<uint32_t> outputs;  // slots
    size_t place = 0;               // of a jump, its label; of a Compute, in arithmetic_
  };

  std::span<ir::Bits> gather(const Step& step);
  void perform(const Step& step, std::span<const ir::Bits> inputs, Effects& effects);

  // What follows from the parameters and the grid alone, such as the tests that choose a kernel's version. It runs
  // only when they have changed.
  std::vector<Step> setup_;
  std::optional<std::vector<ir::Bits>> setUpFor_;
  passes::GridFacts grid_;
  std::vector<int32_t> lengths_;  // by Memory::id
  std::vector<Step> steps_;
  std::vector<HostArithmetic> arithmetic_;
  std::vector<size_t> labels_;  // places in steps_
  std::vector<ir::Bits> slots_;
  std::vector<ir::Bits> inputs_;
  std::vector<passes::LaunchTest> tests_;
  std::vector<bool> hasWarned_;  // for each test
  size_t parameterCount_ = 0;
};

}  // namespace tornado::runtime
