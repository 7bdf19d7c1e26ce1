// What the passes know of the device that a kernel is for.
#pragma once

#include <cstdint>

namespace tornado::ir {

struct Target {
  enum class Backend : uint8_t { Cpu, Cuda, OpenCl };
  // How the device runs many iterations at once.
  enum class Threads : uint8_t {
    Lanes,   // in SIMD vectors that we make, on a few cores
    Groups,  // in groups that can share work, as a GPU's do
    Plain,   // its own compiler makes vectors of them, or its groups are too small to share work
  };

  Backend backend = Backend::Cpu;
  Threads threads = Threads::Lanes;
  int processors = 1;  // cores, or a GPU's multiprocessors
  int warpThreads = 32;
  int groupThreads = 1024;
  int sharedBytes = 48 << 10;  // that a group of a scheduled kernel may use
  int vectorBytes = 32;        // of a SIMD register
  int vectorRegisters = 16;
  int architecture = 0;       // of an NVIDIA GPU: 90 for sm_90
  bool emitsPtx = false;      // and not CUDA C
  bool hasFma = true;         // on the CPU device, also instructions that round and that convert halves
  bool hasSubnormals = true;  // of floats
  bool hasDoubles = true;
  bool hasWideAtomics = true;  // on longs and doubles
  bool isSanitized = false;    // it looks for races

  bool isGpu() const { return threads == Threads::Groups; }

  static Target cuda(int multiprocessors) {
    return {.backend = Backend::Cuda, .threads = Threads::Groups, .processors = multiprocessors};
  }
};

}  // namespace tornado::ir
