// Runs part of a launch on the calling thread, and serves the calls that the kernel makes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "backends/cpu/fiber.h"
#include "backends/cpu/program.h"
#include "codegen/llvm/work.h"
#include "passes/vectorize/vectorize.h"

namespace tornado::cpu {

inline constexpr int kMaxGroupThreads = ir::kMostGroupThreads;

// An iteration or a global id, as z, y, x so that it compares in order.
using Position = std::array<int32_t, 3>;

struct PlacedFault {
  Position position;
  runtime::Fault fault;
};

class Worker : public codegen::llvm::Work {
 public:
  static Worker& ofThisThread();

  // Gets ready to run the kernel with these arguments, and forgets any fault.
  void start(const Kernel& kernel, const Work& launch);
  void runRange(const std::array<int32_t, 3>& from, const std::array<int32_t, 3>& to);
  void runGroups(const std::array<int32_t, 3>& from, const std::array<int32_t, 3>& to);
  // Gives the earliest fault since start().
  std::optional<PlacedFault> finish();

 private:
  static constexpr int kWarpSize = passes::kWarpSize;

  // Consecutive threads of one row and one warp, which one call of the kernel runs as its lanes.
  struct Strand {
    enum class State : uint8_t { Ready, AtBarrier, Ended };
    std::array<int32_t, 3> localId;
    int thread;  // the first, counted through the group
    int lanes;
    State state;
    Fiber fiber;
  };
  using WarpValues = std::array<std::byte, kWarpSize * sizeof(int64_t)>;

  static codegen::llvm::FaultFunction onFault;
  static codegen::llvm::BarrierFunction onBarrier;
  static codegen::llvm::ExchangeFunction onExchange;
  static codegen::llvm::ShiftFunction onShift;

  void divideGroup();
  void forEachGroup(const auto& run);
  static void strandMain(void* worker);
  const std::byte* shareWithWarp(const void* values, int bytesEach);
  void yield(Strand::State state);
  Strand* nextStrand();

  const Kernel* kernel_ = nullptr;
  std::array<int32_t, 3> groupsBegin_{};
  std::array<int32_t, 3> groupsEnd_{};
  std::vector<Strand> strands_;
  Strand* running_ = nullptr;
  Fiber caller_;
  Stacks stacks_;
  std::vector<std::byte> sharedMemory_;
  // Strands take turns. What a warp publishes in one round it reads in the next, while it publishes in the other half.
  unsigned round_ = 0;
  std::array<std::array<WarpValues, kMaxGroupThreads / kWarpSize>, 2> exchanged_{};
  std::optional<PlacedFault> earliest_;
};

}  // namespace tornado::cpu
