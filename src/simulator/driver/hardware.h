#pragma once

#include <cstdint>
#include <string>

#include "simulator/machine/program.h"
#include "simulator/simulator.h"

namespace tornado::sim {

// The machine that is simulated. All its devices are alike.
struct Hardware {
  static constexpr int kMaxDevices = 16;
  static constexpr int kMultiprocessors = 4;
  static constexpr int kMaxThreadsPerBlock = 1024;
  static constexpr int kRegistersPerBlock = 64 << 10;
  static constexpr int kSharedBytesPerBlock = 48 << 10;
  static constexpr Dim3 kMaxBlock{1024, 1024, 64};
  static constexpr Dim3 kMaxGrid{INT32_MAX, 65535, 65535};

  int architecture = 0;
  int threadsPerMultiprocessor = 0;
  int blocksPerMultiprocessor = 0;
  int optInSharedBytes = 0;
  int devices = 1;
  uint64_t memoryBytes = 0;

  // From TORNADO_SIMULATE, unless `architecture` is given, and the other TORNADO_SIMULATE_ variables.
  static Hardware configured(std::string architecture);
  static int driverVersion();
  static int ptxVersion();
  static int maxThreadsPerBlock(const Function& kernel);

  int attribute(CUdevice_attribute attribute) const;
  int activeBlocks(const Function& kernel, int threads, uint64_t dynamicSharedBytes) const;
};

}  // namespace tornado::sim
